"""Names an image by what it holds, so that the name is the same on any machine and back end."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace

from worldboard.sandboxes._rootfs import Files
from worldboard.sandboxes._unpacker.wire import Launch


class ContentDigest:
    """The times and the order of files do not count."""

    def __init__(self, launch: Launch, base: str | None) -> None:
        self._head = json.dumps([base, asdict(launch)], sort_keys=True).encode()
        self._entries: list[bytes] = []

    def passing(self, files: Files) -> Files:
        for entry, content in files:
            digest = hashlib.sha256(json.dumps(vars(replace(entry, modified=0))).encode())
            yield entry, _shown_to(digest.update, content)
            self._entries.append(digest.digest())

    def __str__(self) -> str:
        """Once all files have passed."""
        return (
            f"sha256:{hashlib.sha256(b''.join([self._head, *sorted(self._entries)])).hexdigest()}"
        )


def _shown_to(look: Callable[[bytes], None], pieces: Iterable[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        look(piece)
        yield piece
