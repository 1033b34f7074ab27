"""A recording as a version's file.

A file is named by its digest and its number of rollouts, and their ids follow from that name. So
an upload is checked without opening a hidden file, an id tells nothing of where its rollout is
from, and a recording is the same file in any split, which lets a site notice its reuse.
"""

import hashlib

from worldboard.tracks import Episode
from worldboard.tracks._packing import pack, unpack
from worldboard.tracks.video._rollouts import Recording, Rollout


def dump_recording(recording: Recording) -> tuple[str, bytes]:
    """The file's name and bytes. The rollouts' own ids are not kept."""
    rollouts = recording.rollouts
    place = {rollout.id: index for index, rollout in enumerate(rollouts)}
    header = {
        "scene": recording.scene,
        "twins": [place.get(rollout.twin_of or "") for rollout in rollouts],
        "failures": [rollout.success is not None for rollout in rollouts],
    }
    arrays = [
        array
        for each in rollouts
        for array in (each.context, each.actions.astype("f4"), each.truth, each.success)
        if array is not None
    ]
    data = pack(header, arrays)
    return f"{_stem(data)}.{len(rollouts)}.rollouts", data


def load_recording(data: bytes) -> Recording:
    header, arrays = unpack(data)
    ids = _ids(_stem(data), len(header["twins"]))
    rollouts = (
        Rollout(
            id,
            context=next(arrays),
            actions=next(arrays),
            truth=next(arrays),
            twin_of=None if twin is None else ids[twin],
            success=next(arrays) if failed else None,
        )
        for id, twin, failed in zip(ids, header["twins"], header["failures"], strict=True)
    )
    return Recording(header["scene"], tuple(rollouts))


def rollout_ids(episode: Episode) -> list[str]:
    (name,) = episode.files
    stem, count, _ = name.rpartition("/")[2].split(".")
    return _ids(stem, int(count))


def _stem(data: bytes) -> str:
    return f"r{hashlib.sha256(data).hexdigest()[:12]}"


def _ids(stem: str, count: int) -> list[str]:
    return [f"{stem}_{index}" for index in range(count)]
