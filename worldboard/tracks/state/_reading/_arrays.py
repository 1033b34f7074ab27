"""Predictions in npy files: those of one npz, or of one folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from worldboard.errors import SubmissionError
from worldboard.states._windows import CONTEXT
from worldboard.tracks._uploads._archives import Member
from worldboard.tracks._uploads._arrays import StoredArray
from worldboard.tracks._uploads._kinds import stem
from worldboard.tracks._uploads._refusals import some
from worldboard.tracks.state._reading._expected import (
    IDS,
    STATES,
    TERMINALS,
    Expected,
    Row,
    refusal,
)

_COLUMN = re.compile(
    rf"(?P<table>|.*?[/_.-])(?P<column>{'|'.join(IDS + STATES + TERMINALS)})", re.I
)
"""Such as "ids", "pong/ids" and "pong_ids"."""
_LARGEST_WINDOW = 16 * 1024 * 1024
_SAVING = "Save it with numpy.savez(file, ids=ids, states=states), with the ids of the download."


def rows_of_arrays(members: Sequence[Member], expected: Expected) -> Iterator[Row]:
    """Arrays are columns with a row for each window, or are named by a window or an input file."""
    keyed = {re.sub(r"(?i)\.npy$", "", "/".join(each.parts)): each for each in members}
    tables: dict[str, dict[str, Member]] = {}

    for key, member in keyed.items():
        if match := _COLUMN.fullmatch(key):
            tables.setdefault(match["table"].rstrip("/_.-"), {})[match["column"].lower()] = member
        elif expected.ids_named(_name(key)):
            tables.setdefault(key, {})["states"] = member
    found = False
    for table, columns in tables.items():
        states, ids, terminals = (_first(columns, each) for each in (STATES, IDS, TERMINALS))
        is_input = f"{table}/past_actions".lstrip("/") in keyed
        if states is None:
            continue
        found = True
        # The download's own files may lie beside the predictions.
        if is_input and StoredArray.of(states).shape[1:2] == (CONTEXT,):
            continue
        if named := _ids(ids) if ids else expected.ids_named(_name(table)):
            yield from _rows(named, states, terminals)
        else:
            # Such as the context_states that a researcher keeps beside a prediction.
            expected.pass_over(
                f"{_file_of(states)} has no column ids for {some([_name(states.name)])}, or an "
                f"empty one, so those rows belong to no window. {_SAVING}"
            )
    if members and not found:
        expected.pass_over(
            f"{_file_of(members[0])} has no column states, but "
            f"{some(_name('/'.join(each.parts)) or 'one bare array' for each in members)}. "
            f"{_SAVING}"
        )


def _rows(ids: Sequence[str], states: Member, terminals: Member | None) -> Iterator[Row]:
    file = _file_of(states)
    all_states = _column("states", states, ids, axes=3)
    all_terminals = _column("terminals", terminals, ids, axes=1) if terminals else None
    for id in ids:
        yield Row(id, file, next(all_states), next(all_terminals) if all_terminals else None)


def _column(column: str, member: Member, ids: Sequence[str], axes: int) -> Iterator[NDArray[Any]]:
    """A row for each id. `axes` is how many a row has."""
    id = ids[0]
    try:
        array = StoredArray.of(member)
        if array.dtype.kind not in "biuf":
            raise SubmissionError(f"its dtype is {array.dtype}. Save plain numbers, as float32.")
        is_one_row = len(ids) == 1 and len(array.shape) == axes
        if not is_one_row and array.shape[:1] != (len(ids),):
            raise SubmissionError(
                f"its shape is {list(array.shape)}, but there are {len(ids):,} ids. Give a row "
                "for each id, along the first axis."
            )
        if array.bytes > len(ids) * _LARGEST_WINDOW:
            raise SubmissionError(f"{array.described} is far too large. Keep x, y and alive.")
        if is_one_row:
            yield array.load()
        elif array.is_fortran:
            yield from array.load()
        else:
            for index, id in enumerate(ids):  # noqa: B007 (a refusal names it)
                yield array.row(index).load()
    except SubmissionError as error:
        raise refusal(id, _file_of(member), f"column {column}: {error}") from None


def _ids(member: Member) -> list[str]:
    try:
        return StoredArray.of(member).texts()
    except SubmissionError as error:
        raise SubmissionError(
            f"{_file_of(member)}, column ids: {error} For ids, use numpy.array(ids, dtype=str)."
        ) from None


def _first(columns: Mapping[str, Member], names: Sequence[str]) -> Member | None:
    return next((columns[name] for name in names if name in columns), None)


def _name(key: str) -> str:
    return stem(key.rpartition("/")[2])


def _file_of(member: Member) -> str:
    """The npz or the folder that it is in."""
    return Member(member.parts[:-1], None, member.open).name
