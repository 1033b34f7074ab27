"""A data set's files on disk, so that an import's memory does not grow with its length."""

import os
import tempfile
import weakref
from collections.abc import Iterator, MutableMapping


class Spool(MutableMapping[str, bytes]):
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        weakref.finalize(self, self._file.close)

    def __setitem__(self, name: str, data: bytes) -> None:
        self._places[name] = (len(data), self._file.tell())
        self._file.write(data)
        self._file.flush()

    def __getitem__(self, name: str) -> bytes:
        return os.pread(self._file.fileno(), *self._places[name])

    def __delitem__(self, name: str) -> None:
        del self._places[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
