"""The records of a local run. Their transcripts wait on disk, as they can add up to gigabytes."""

from collections.abc import Iterator
from dataclasses import replace

from worldboard.evidence import Record
from worldboard.tracks._spool import Spool


class Records:
    """They are given back in the manifest's order, one at a time."""

    def __init__(self) -> None:
        self._kept: dict[int, Record] = {}
        self._transcripts = Spool()

    def append(self, record: Record) -> None:
        self._kept[record.position] = replace(record, transcript=b"")
        self._transcripts[str(record.position)] = record.transcript

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[Record]:
        for position, light in sorted(self._kept.items()):
            yield replace(light, transcript=self._transcripts[str(position)])
