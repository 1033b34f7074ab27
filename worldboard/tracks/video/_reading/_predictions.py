"""Finds each rollout's prediction in an upload, by its id or by its row in a stack."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from worldboard.errors import SubmissionError
from worldboard.tracks._uploads._arrays import StoredArray
from worldboard.tracks._uploads._kinds import Kind
from worldboard.tracks._uploads._refusals import about, shown, some
from worldboard.tracks.video._reading._axes import Wanted, layout_of
from worldboard.tracks.video._reading._clips import Clip, Contents, opened
from worldboard.tracks.video._reading._decoding import Stored, as_array, read_samples, read_vectors
from worldboard.tracks.video._reading._labels import (
    Labelled,
    Role,
    is_note,
    labelled,
    only,
    predictions_among,
    samples_among,
)
from worldboard.tracks.video._reading._levels import Levels
from worldboard.tracks.video._rollouts import Prediction, Shape


@dataclass(frozen=True)
class _Found:
    samples: Sequence[Stored]
    latents: Stored | None


def read_predictions(
    source: IO[bytes] | Path, ids: Sequence[str], shape: Shape
) -> Iterator[tuple[str, Prediction]]:
    """In the order of `ids`, one in memory at a time. Raises SubmissionError.

    A missing rollout is refused before any is decoded. Rollouts with other ids are passed over.
    """
    wanted, levels = Wanted.of(shape, "the benchmark needs"), Levels()
    with opened(source) as contents:
        found = _find(contents, ids, wanted)
        widths: dict[int | None, str] = {}
        for id in ids:
            with about(f"rollout {id}"):
                prediction = _read(found[id], contents, shape, wanted, levels)
                latents = prediction.latents
                widths.setdefault(None if latents is None else latents.shape[1], id)
                _check_latents_agree(widths)
            yield id, prediction
            del prediction


def _read(
    found: _Found, contents: Contents, shape: Shape, wanted: Wanted, levels: Levels
) -> Prediction:
    first = found.samples[0]
    manifest = contents.manifest(first) if isinstance(first, Clip) else {}
    frames, is_lossy = read_samples(found.samples, wanted, levels)
    latents = read_vectors(found.latents, shape.horizon) if found.latents else None
    return Prediction(frames, latents, lossy=is_lossy or manifest.get("lossy_source") is True)


def _check_latents_agree(widths: dict[int | None, str]) -> None:
    if len(widths) > 1:
        theirs, its = ("no latents" if each is None else f"latents of {each}" for each in widths)
        raise SubmissionError(
            f"It has {its}, but {next(iter(widths.values()))} has {theirs}. Give latents of one "
            "size for every rollout, or for none."
        )


def _find(contents: Contents, ids: Sequence[str], wanted: Wanted) -> dict[str, _Found]:
    known = set(ids)
    everything = labelled([_with_ids_as_given(clip, known) for clip in contents.clips], known)
    parts: dict[str, list[Labelled]] = defaultdict(list)
    for each in everything:
        if owners := [word for word in each.owner if word in known]:
            parts[owners[-1]].append(each)
    found = {}
    for id, own in parts.items():
        with about(f"rollout {id}"):
            if samples := samples_among(own):
                found[id] = _Found(samples, only(own, Role.LATENTS))
    if not found:
        found = _unnamed(everything, contents.listed_order(known) or ids, wanted)
    if missing := [id for id in ids if id not in found]:
        why = _why_missing(missing, ids, parts, everything)
        raise SubmissionError(f"{why} {contents.passed_over}".strip())
    return found


def _with_ids_as_given(clip: Clip, ids: set[str]) -> Clip:
    """A benchmark's ids are in lower case, which a file's name may not have kept."""
    return replace(clip, words=tuple(w.lower() if w.lower() in ids else w for w in clip.words))


def _unnamed(everything: list[Labelled], ids: Sequence[str], wanted: Wanted) -> dict[str, _Found]:
    """The rollouts of an upload that has one prediction, whose name is no id."""
    candidates = predictions_among(everything)
    if len(candidates) != 1:
        return {}
    clip = candidates[0].clip
    latents = only(everything, Role.LATENTS)
    listed = only(everything, Role.IDS) or _list_of(ids, everything)
    stack = as_array(clip) if clip.kind is Kind.ARRAY else None
    order = as_array(listed).texts() if listed else list(ids)
    if stack is None or (len(order) == 1 and stack.shape[:1] != (1,)):
        return {order[0]: _Found([clip], latents)} if len(order) == 1 else {}
    if repeated := [id for id, count in Counter(order).items() if count > 1]:
        raise SubmissionError(f"`ids` lists {shown(repeated[0])} twice. List each rollout once.")
    if stack.shape[:1] != (len(order),):
        raise SubmissionError(_why_not_a_stack(stack, order, wanted, is_listed=bool(listed)))
    rows = as_array(latents) if latents else None
    if rows and rows.shape[:1] != (len(order),):
        raise SubmissionError(
            f"{rows.name} has shape {list(rows.shape)}, but must be [{len(order)}, "
            f"{wanted.frames}, D]: latents for each rollout, in the order of the frames."
        )
    return {
        id: _Found([stack.row(index)], rows.row(index) if rows else None)
        for index, id in enumerate(order)
    }


def _list_of(ids: Sequence[str], everything: list[Labelled]) -> Clip | None:
    """The array that holds ids, whatever it is called."""
    for clip in filter(is_note, (each.clip for each in everything)):
        array = as_array(clip)
        if array.dtype.kind in "US" and not set(ids).isdisjoint(array.texts()):
            return clip
    return None


def _why_not_a_stack(stack: StoredArray, order: list[str], wanted: Wanted, is_listed: bool) -> str:
    shape = [len(order), wanted.frames, *(wanted.size or ()), wanted.channels]
    advice = "Stack them in the order of their ids, or save each under its id with numpy.savez."
    if len(stack.shape) == 6 and stack.shape[1] == len(order):
        advice = "If its first axis is of samples, swap the first two."
    elif not is_listed and stack.shape and stack.shape[0] < len(order):
        try:
            layout_of(stack.shape[1:], wanted, stack.name)
            advice = (
                f"If the rest are in order, rollout {order[stack.shape[0]]} is missing. {advice}"
            )
        except SubmissionError:
            pass
    return (
        f"There is one array, of shape {list(stack.shape)}, but "
        f"{'`ids` lists' if is_listed else wanted.by} {len(order)} rollouts: {shape}. {advice}"
    )


def _why_missing(
    missing: list[str],
    ids: Sequence[str],
    parts: dict[str, list[Labelled]],
    everything: list[Labelled],
) -> str:
    first = missing[0]
    if first in parts:
        return (
            f"rollout {first}: There is no prediction, only "
            f"{some(each.clip.name for each in parts[first])}. Save the predicted frames under "
            "the name `prediction`."
        )
    others = f", and so {'are' if missing[2:] else 'is'} {some(missing[1:])}" if missing[1:] else ""
    claimed = {id(each) for own in parts.values() for each in own}
    strays = some(each.clip.name for each in everything if id(each) not in claimed)
    return (
        f"rollout {first} is missing{others}. The benchmark needs all {len(ids)}, each under its "
        f"id, as in {first}.npy." + (f" These have other names: {strays}." if strays else "")
    )
