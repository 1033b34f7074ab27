"""Finds the npz and parquet files of an upload, however they are packed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from worldboard.errors import SubmissionError
from worldboard.tracks._folders import is_ignored
from worldboard.tracks._uploads._archives import Archives, Member, whole_file
from worldboard.tracks._uploads._kinds import CONTAINERS, Kind, kind_of_name, stem
from worldboard.tracks._uploads._recognition import looks_like_rollouts
from worldboard.tracks._uploads._refusals import NO_PICKLES, about, damaged, too_deep
from worldboard.tracks.state._reading._arrays import rows_of_arrays
from worldboard.tracks.state._reading._expected import Expected, Row

_PARQUET = (".parquet", ".pq")
_DEEPEST = 4


def looks_like_predictions(file: IO[bytes]) -> bool:
    """Whether it is meant as predictions, however broken."""
    try:
        with Archives() as archives:
            if _is_parquet(archives.decompressed(archives.admit(whole_file(file)))):
                return True
    except SubmissionError:
        return False
    finally:
        file.seek(0)
    return looks_like_rollouts(file, (".npz", *_PARQUET))


def read_predictions(file: IO[bytes], expected: Expected) -> Iterator[Row]:
    """One window at a time. Raises SubmissionError."""
    with Archives() as archives:
        yield from _rows(archives, archives.admit(whole_file(file)), expected, _DEEPEST)


def _rows(archives: Archives, file: Member, expected: Expected, depth: int) -> Iterator[Row]:
    file = archives.decompressed(file)
    kind = file.kind()
    if _is_parquet(file):
        from worldboard.tracks.state._reading._parquet import rows_of_parquet

        yield from rows_of_parquet(file, expected)
    elif kind is Kind.PICKLE:
        raise SubmissionError(f"{file.name} is a pickle. {NO_PICKLES}")
    elif kind is Kind.ARRAY:
        yield from rows_of_arrays([file], expected)
    elif kind not in (Kind.ZIP, Kind.TAR):
        raise damaged(file.name, "it is neither npz nor parquet")
    elif depth:
        members = _listed(archives, file)
        arrays = [each for each in members if kind_of_name(each.parts[-1]) is Kind.ARRAY]
        yield from rows_of_arrays(arrays, expected)
        inner = [each for each in members if _may_hold_rows(each.parts[-1])]
        for member in inner:
            yield from _rows(archives, member, expected, depth - 1)
        for member in members:
            if kind_of_name(member.parts[-1]) is Kind.PICKLE:
                expected.pass_over(f"{member.name} is a pickle. {NO_PICKLES}")
    else:
        expected.pass_over(too_deep(file.name, _DEEPEST))


def _listed(archives: Archives, archive: Member) -> list[Member]:
    """In the order in which they lie, and named from the top of the upload."""
    with about(archive.name):
        members = sorted(archives.members(archive), key=lambda member: member.place)
    return [
        replace(each, parts=(*archive.parts, *each.parts))
        for each in members
        if not any(map(is_ignored, each.parts))
    ]


def _may_hold_rows(name: str) -> bool:
    if kind_of_name(name) is Kind.COMPRESSED:
        # A log or a table that is compressed is still none of ours.
        return name.lower().endswith(".tgz") or _may_hold_rows(name.rpartition(".")[0])
    return kind_of_name(name) in CONTAINERS or stem(name).lower().endswith(_PARQUET)


def _is_parquet(file: Member) -> bool:
    return file.open().read(0, 4) == b"PAR1"
