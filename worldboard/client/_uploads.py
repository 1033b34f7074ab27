"""Sending a large file in parts, so that what has arrived is never sent again."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from worldboard.client._connection import ApiError, Connection, route
from worldboard.errors import InputError
from worldboard.limits import MIB
from worldboard.schemas import Upload, UploadOrder, UploadPart

Progress = Callable[[int, int], None]

_TRIES = 3
"""At a part that arrives damaged, and at an upload that is lost on the way."""
_REPORT_BYTES = MIB // 4


class _OtherBytes(Exception):
    """The site holds a part that this file lacks."""


class UploadCalls(Connection):
    def _send_in_parts(
        self, path: Path, order: UploadOrder, headers: Mapping[str, str], on_progress: Progress
    ) -> str:
        """The id of the complete upload. The site finds an earlier one by the file's checksum."""
        for tries_left in reversed(range(_TRIES)):
            body = order.model_dump(exclude_defaults=True)
            upload = self.patiently(
                partial(self._call, Upload, "POST", route("uploads"), json=body, headers=headers)
            )
            try:
                self._send_missing(path, upload, order.sha256, on_progress)
                return upload.id
            except _OtherBytes:
                order = order.model_copy(update={"restart": True})
            except ApiError as error:
                # It may have expired while this machine slept.
                if error.status != 404 or not tries_left:
                    raise
        raise _changed(path)

    def _send_missing(
        self, path: Path, upload: Upload, sha256: str | None, on_progress: Progress
    ) -> None:
        stored, missing = {part.position: part.sha256 for part in upload.parts}, set(upload.missing)
        sizes = [
            min(upload.part_bytes, upload.size - start)
            for start in range(0, upload.size, upload.part_bytes)
        ]
        sent = upload.size - sum(sizes[position] for position in missing)
        if sent:
            self._on_notice(f"The site has {100 * sent // upload.size}% of this file already.")
        on_progress(sent, upload.size)
        whole = hashlib.sha256()
        with path.open("rb") as file:
            for position, size in enumerate(sizes):
                if len(data := file.read(size)) != size:
                    raise _changed(path)
                whole.update(data)
                digest = hashlib.sha256(data).hexdigest()
                if stored.get(position, digest) != digest:
                    raise _OtherBytes
                if position in missing:
                    part = UploadPart(position=position, sha256=digest)
                    self._send_part(upload, part, data, sent, on_progress)
                    sent += size
        if whole.hexdigest() != sha256:
            raise _changed(path)

    def _send_part(
        self, upload: Upload, part: UploadPart, data: bytes, sent: int, on_progress: Progress
    ) -> None:
        def body() -> Iterator[bytes]:
            for start in range(0, len(data), _REPORT_BYTES):
                yield (piece := data[start : start + _REPORT_BYTES])
                on_progress(sent + start + len(piece), upload.size)

        def put() -> UploadPart:
            path = route("uploads", upload.id, "parts", str(part.position))
            headers = {"Content-Type": "application/octet-stream", "Content-Length": str(len(data))}
            query = {"sha256": part.sha256}
            return self._call(
                UploadPart, "PUT", path, params=query, headers=headers, content=body()
            )

        for tries_left in reversed(range(_TRIES)):
            try:
                self.patiently(put)
                return
            except ApiError as error:
                if error.status != 400 or not tries_left:
                    raise


def _changed(path: Path) -> InputError:
    return InputError(f"{path} changed while it was sent. Submit it again once it is complete.")
