"""Reads rollouts that carry their own context and truth, as `worldboard diagnose` takes them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.tracks._folders import naturally
from worldboard.tracks._uploads._archives import check_count
from worldboard.tracks._uploads._kinds import Kind, stem
from worldboard.tracks._uploads._refusals import about, some
from worldboard.tracks.video._reading._axes import Wanted
from worldboard.tracks.video._reading._clips import Clip, Contents, Words, opened
from worldboard.tracks.video._reading._decoding import (
    Stored,
    as_array,
    read_frames,
    read_samples,
    read_vectors,
)
from worldboard.tracks.video._reading._labels import (
    Labelled,
    Role,
    labelled,
    only,
    samples_among,
    wrapping_folders,
)
from worldboard.tracks.video._reading._levels import Levels
from worldboard.tracks.video._rollouts import Prediction, Rollout, Shape

_LAYOUT = (
    "Give each rollout a `context`, a `truth` and a `prediction`: as the arrays of an npz file, "
    "or as folders of frames in the way of worldproof."
)


@dataclass(frozen=True)
class _Found:
    id: str
    samples: Sequence[Stored]
    parts: Mapping[Role, Stored]
    context_id: str | None
    is_failure: bool | None
    is_lossy: bool


def read_with_truth(path: Path) -> Iterator[tuple[Rollout, Prediction]]:
    """One at a time, by name, with twins straight after the first of them. Raises SubmissionError.

    A failure's `success` is its own, or else the truth of a twin that is marked as no failure.
    """
    with opened(path) as contents:
        families: dict[object, list[_Found]] = defaultdict(list)
        for place, found in enumerate(_find(contents, stem(path.resolve().name))):
            families[place if found.context_id is None else found.context_id].append(found)
        levels: dict[Role, Levels] = defaultdict(Levels)
        for family in families.values():
            yield from _read_family(family, levels)


def _read_family(
    family: list[_Found], levels: dict[Role, Levels]
) -> Iterator[tuple[Rollout, Prediction]]:
    succeeded = next((each for each in family if each.is_failure is False), None)
    first = None
    for found in family:
        with about(f"rollout {found.id}"):
            rollout, prediction = _read(found, levels)
        if first is None:
            first = rollout
        elif _are_twins(first, rollout):
            rollout = replace(rollout, twin_of=first.id)
        if found.is_failure and succeeded and rollout.success is None:
            with about(f"rollout {succeeded.id}"):
                other, _ = _read(succeeded, levels)
            if _are_twins(other, rollout):
                rollout = replace(rollout, success=other.truth)
        yield rollout, prediction


def _are_twins(a: Rollout, b: Rollout) -> bool:
    """A context's id is not enough: it is also shared by reruns of the same actions."""
    is_rerun = np.array_equal(a.actions, b.actions) and np.array_equal(a.truth, b.truth)
    return a.truth.shape == b.truth.shape and np.array_equal(a.context, b.context) and not is_rerun


def _read(found: _Found, levels: dict[Role, Levels]) -> tuple[Rollout, Prediction]:
    parts = found.parts
    (truth,), is_truth_lossy = read_frames(parts[Role.TRUTH], Wanted(), levels[Role.TRUTH])
    steps = len(truth)
    wanted = Wanted.of(Shape(*truth.shape), "the truth has")
    any_length = replace(wanted, frames=None)
    context, _ = read_frames(parts[Role.CONTEXT], any_length, levels[Role.CONTEXT])
    frames, is_lossy = read_samples(found.samples, wanted, levels[Role.PREDICTION])
    success = None
    if Role.SUCCESS in parts:
        success = read_frames(parts[Role.SUCCESS], wanted, levels[Role.SUCCESS])[0][0]
    actions, latents, true_latents = (
        read_vectors(parts[role], steps) if role in parts else None
        for role in (Role.ACTIONS, Role.LATENTS, Role.TRUE_LATENTS)
    )
    if latents is not None and true_latents is not None and latents.shape != true_latents.shape:
        raise SubmissionError(
            f"Its latents are {list(latents.shape)}, but its true latents are "
            f"{list(true_latents.shape)}. Encode both with the same model."
        )
    if actions is None:
        actions = np.zeros((steps, 0), np.float32)
    return (
        Rollout(found.id, context[0], actions, truth, success=success),
        Prediction(frames, latents, true_latents, is_lossy or is_truth_lossy or found.is_lossy),
    )


def _find(contents: Contents, title: str) -> Iterator[_Found]:
    owned = _by_rollout(contents)
    owners = sorted(owned, key=lambda words: list(map(naturally, words)))
    wrapping = wrapping_folders(owners)
    taken: set[str] = set()
    for owner in owners:
        name = "-".join(owner[wrapping:]) or title
        with about(f"rollout {_as_id(name)}"):
            found = list(_rollouts_of(name, owned[owner], contents))
        for each in found:
            id, copy = _as_id(each.id), 1
            while id in taken:
                id, copy = f"{_as_id(each.id)}-{copy + 1}", copy + 1
            taken.add(id)
            yield replace(each, id=id)


def _by_rollout(contents: Contents) -> dict[Words, list[Labelled]]:
    everything = labelled(contents.clips)
    owned: dict[Words, list[Labelled]] = {
        each.owner: [] for each in everything if each.role is Role.TRUTH
    }
    if not owned:
        names = some(clip.name for clip in contents.clips)
        raise SubmissionError(f"No rollout has its truth: there is only {names}. {_LAYOUT}")
    # Predictions may lie in a folder of their own, as they do beside a benchmark's download.
    namesakes: dict[str, list[Words]] = defaultdict(list)
    for owner in filter(None, owned):
        namesakes[owner[-1]].append(owner)
    for each in everything:
        named = [namesakes[word] for word in each.owner if word in namesakes]
        if each.owner in owned:
            owned[each.owner].append(each)
        elif named and len(named[-1]) == 1:
            owned[named[-1][0]].append(each)
        elif each.is_explicit:
            owned[each.owner] = [each]
    return owned


def _rollouts_of(name: str, own: list[Labelled], contents: Contents) -> Iterator[_Found]:
    """One rollout, or one for each row if its arrays are stacks."""
    manifest = contents.manifest(own[0].clip)
    samples = samples_among(own)
    clips = {
        role: clip for role in Role if role is not Role.PREDICTION and (clip := only(own, role))
    }
    lacking = [role.name.lower() for role in (Role.CONTEXT, Role.TRUTH) if role not in clips]
    if lacking := lacking + ["prediction"] * (not samples):
        raise SubmissionError(f"It has no {' and no '.join(lacking)}. {_LAYOUT}")
    notes = {
        role: as_array(clips.pop(role)).texts()
        for role in (Role.IDS, Role.CONTEXT_ID, Role.IS_FAILURE)
        if role in clips
    }
    count = _rows(clips[Role.TRUTH])
    for role, values in notes.items():
        if len(values) != (count or 1):
            raise SubmissionError(
                f"`{role.name.lower()}` has {len(values)} values. Give one for each rollout: "
                f"{count or 1}."
            )
    stacks: dict[Clip, Stored] = {
        clip: _stack(clip, count) if count else clip for clip in (*samples, *clips.values())
    }
    for row in range(count or 1):
        at = {key: as_array(each).row(row) if count else each for key, each in stacks.items()}
        said = {role: values[row] for role, values in notes.items()}
        context_id = said.get(Role.CONTEXT_ID, manifest.get("context_id"))
        failure = str(said.get(Role.IS_FAILURE, manifest.get("is_failure")))
        yield _Found(
            said.get(Role.IDS, f"{name}-{row}" if count else name),
            [at[clip] for clip in samples],
            {role: at[clip] for role, clip in clips.items()},
            None if context_id in (None, "") else str(context_id),
            {"True": True, "1": True, "False": False, "0": False}.get(failure),
            manifest.get("lossy_source") is True,
        )


def _rows(truth: Clip) -> int | None:
    shape = as_array(truth).shape if truth.kind is Kind.ARRAY else ()
    if len(shape) != 5 or not all(shape):
        return None
    check_count(shape[0])
    return shape[0]


def _stack(clip: Clip, count: int) -> Stored:
    array = as_array(clip)
    if array.shape[:1] != (count,):
        raise SubmissionError(
            f"{array.name} has shape {list(array.shape)}, but the truth is a stack of {count} "
            "rollouts. Give every array a row for each."
        )
    return array


def _as_id(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name)[-100:] or "rollout"
