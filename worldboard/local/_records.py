"""The records of a local run. Their transcripts wait on disk, as they can add up to gigabytes."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import replace

from worldboard.evidence import Record


class Records:
    """They are given back in the manifest's order, one at a time."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._kept: dict[int, tuple[Record, int, int]] = {}
        weakref.finalize(self, self._file.close)

    def append(self, record: Record) -> None:
        light = replace(record, transcript=b"")
        self._kept[record.position] = (light, len(record.transcript), self._file.tell())
        self._file.write(record.transcript)
        self._file.flush()

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[Record]:
        for _, (light, size, at) in sorted(self._kept.items()):
            yield replace(light, transcript=os.pread(self._file.fileno(), size, at))
