"""Handing in a submission, and following it."""

import hashlib
import io
import json
import os
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from worldboard.client._connection import ApiError, route
from worldboard.client._destination import Destination
from worldboard.client._outages import Outage
from worldboard.client._uploads import UploadCalls
from worldboard.errors import InputError, PlatformError
from worldboard.limits import MIB
from worldboard.sandboxes import packed
from worldboard.schemas import Benchmark, Receipt, Submission, UploadOrder
from worldboard.schemas.accounts import Caller
from worldboard.tracks import chosen_among

_LARGEST_IN_ONE_PIECE = 8 * MIB


class SubmissionCalls(UploadCalls):
    def destination(
        self, benchmark: str, version: int | None = None, conditions: Iterable[str] = ()
    ) -> Destination:
        """Asks the site about the token, the version and its conditions, and sends nothing."""
        self.require_token("Submitting needs a token")
        caller = self.patiently(partial(self._call, Caller, "GET", route("me")))
        about = route("benchmarks", benchmark)
        query = None if version is None else {"version": version}
        target = self.patiently(partial(self._call, Benchmark, "GET", about, params=query))
        chosen_among([each.name for each in target.conditions], _listed(conditions))
        return Destination(caller, target)

    def submit(
        self,
        benchmark: str,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        team: str | None = None,
        version: int | None = None,
        private: bool = False,
        conditions: Iterable[str] = (),
        on_progress: Callable[[int, int], None] = lambda _sent, _size: None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Upload a file or a folder: a program, or a model's outputs.

        `on_progress` is given the bytes sent, and their total.
        A `private` submission stays with its team, and off the board, until it is published.
        It also plays `conditions`: names from the benchmark's, or "all".
        A large file goes in parts, and a later call sends only those that have not arrived.
        Calls with the same `idempotency_key` give the same submission. It is new if left out.
        """
        source = Path(path)
        name = default_name(source) if name is None else name
        fields = self._fields(benchmark, name, team, version, private, conditions)
        headers = _key_header(idempotency_key)
        with packed(source) as upload:
            # Asked first, so that a slip does not cost a long upload.
            destination = self.destination(benchmark, version, fields.get("condition", ""))
            destination.check_size(size := upload.stat().st_size)
            with upload.open("rb") as file:
                fields["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
            if size <= _LARGEST_IN_ONE_PIECE:
                return self.patiently(
                    partial(self._post_file, upload, fields, headers, on_progress)
                )
            terms = {key: value for key, value in fields.items() if key != "private"}
            order = UploadOrder.model_validate(
                terms | {"size": size, "file_name": fields["name"][:100]}
            )
            upload_id = self._send_in_parts(upload, order, headers, on_progress)
        return self._post_fields(fields | {"upload": upload_id}, headers)

    def submit_image(
        self,
        benchmark: str,
        reference: str,
        name: str | None = None,
        *,
        team: str | None = None,
        version: int | None = None,
        private: bool = False,
        conditions: Iterable[str] = (),
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Submit an image in a registry that the site lists. It is pinned to its present digest."""
        fields = self._fields(benchmark, name or "", team, version, private, conditions)
        return self._post_fields(fields | {"image": reference}, _key_header(idempotency_key))

    def submit_model(
        self,
        benchmark: str,
        model: str,
        settings: Mapping[str, Any] | None = None,
        name: str | None = None,
        *,
        team: str | None = None,
        version: int | None = None,
        private: bool = False,
        conditions: Iterable[str] = (),
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Have the starter kit play with a language model that the site lists."""
        lines = (f"{key}={json.dumps(value)}" for key, value in (settings or {}).items())
        fields = self._fields(benchmark, name or "", team, version, private, conditions)
        fields["settings"] = "\n".join(lines)
        return self._post_fields(fields | {"model": model}, _key_header(idempotency_key))

    def _post_file(
        self,
        path: Path,
        fields: Mapping[str, str],
        headers: Mapping[str, str],
        on_progress: Callable[[int, int], None],
    ) -> Receipt:
        with _ReportingFile(path, on_progress) as file:
            files = {"file": ("submission", file, "application/octet-stream")}
            address = route("submissions")
            return self._call(Receipt, "POST", address, data=fields, files=files, headers=headers)

    def _post_fields(self, fields: Mapping[str, str], headers: Mapping[str, str]) -> Receipt:
        # As parts with no file name, since httpx sends a form without any as another type.
        parts = {name: (None, value.encode(errors="replace")) for name, value in fields.items()}
        address = route("submissions")
        return self.patiently(
            partial(self._call, Receipt, "POST", address, files=parts, headers=headers)
        )

    def _fields(
        self,
        benchmark: str,
        name: str,
        team: str | None,
        version: int | None,
        private: bool,
        conditions: Iterable[str],
    ) -> dict[str, str]:
        self.require_token("Submitting needs a token")
        given = {
            "team": team,
            "version": version,
            "private": "true" if private else None,
            "condition": ",".join(_listed(conditions)) or None,
        }
        chosen = {field: str(value) for field, value in given.items() if value is not None}
        fields = {"benchmark": benchmark, "name": name, **chosen}
        # An argument that was not UTF-8 holds half a surrogate pair.
        return {field: text.encode(errors="replace").decode() for field, text in fields.items()}

    def submission(self, submission_id: str) -> Submission:
        return self._get(Submission, route("submissions", submission_id))

    def wait(
        self,
        submission_id: str,
        *,
        timeout: float | None = None,
        on_update: Callable[[Submission], None] = lambda _: None,
    ) -> Submission:
        """The submission once it and its conditions have ended, however. Outlasts a restart.

        Raises TimeoutError after `timeout` seconds.
        """
        started, outage = time.monotonic(), Outage(self._on_notice)
        while True:
            try:
                submission = self._call(Submission, "GET", route("submissions", submission_id))
            except (ApiError, PlatformError) as error:
                pause = outage.pause_after(error, self._patience)
            else:
                outage = Outage(self._on_notice)
                on_update(submission)
                if submission.settled:
                    return submission
                pause = min(0.25 + (time.monotonic() - started) / 100, 3)
            if timeout is not None:
                if (left := started + timeout - time.monotonic()) <= 0:
                    raise TimeoutError(
                        f"Submission {submission_id} has not ended in {timeout:g} s."
                    )
                pause = min(pause, left)
            time.sleep(pause)

    def add_conditions(self, submission_id: str, conditions: Iterable[str]) -> Submission:
        """Have it play these too. Its score stays."""
        path = route("submissions", submission_id, "conditions")
        return self._idempotent(Submission, "POST", path, json={"conditions": _listed(conditions)})

    def cancel(self, submission_id: str) -> Submission:
        return self._call(Submission, "POST", route("submissions", submission_id, "cancel"))

    def publish(self, submission_id: str) -> Submission:
        """Put a private or withdrawn submission on its board."""
        return self._idempotent(Submission, "POST", route("submissions", submission_id, "publish"))

    def withdraw(self, submission_id: str) -> Submission:
        """Take a scored submission off its board."""
        return self._idempotent(Submission, "POST", route("submissions", submission_id, "withdraw"))


class _ReportingFile(io.FileIO):
    def __init__(self, path: Path, report: Callable[[int, int], None]) -> None:
        super().__init__(path)
        self._report = report
        self._size = path.stat().st_size

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._report(self.tell(), self._size)
        return data


def _key_header(key: str | None) -> dict[str, str]:
    key = secrets.token_hex(16) if key is None else key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise InputError("An idempotency key is printable ASCII, such as a UUID. Choose another.")
    return {"Idempotency-Key": key}


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def default_name(source: Path) -> str:
    source = source.resolve()
    # Entries of one name share a row of the board, and every such file is called agent.py.
    name = source.parent.name if source.name.lower() == "agent.py" else source.name
    return (name.strip() or "agent").encode(errors="replace").decode()[:100]
