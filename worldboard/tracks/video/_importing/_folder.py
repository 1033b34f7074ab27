"""A plain folder of videos. Each is one episode, and may have its actions in an npy beside it."""

from functools import partial
from statistics import mode

import numpy as np

from worldboard.errors import DatasetError, SubmissionError
from worldboard.tracks._uploads._archives import whole_file
from worldboard.tracks._uploads._arrays import StoredArray
from worldboard.tracks.video._importing._files import Files, in_order, is_video
from worldboard.tracks.video._importing._frames import Probe, probe
from worldboard.tracks.video._importing._settings import Settings
from worldboard.tracks.video._importing._takes import Notes, Shoot, Take, Unusable
from worldboard.tracks.video._rollouts import Floats

_SAME_RATE = 0.05
"""Phones stray this far from the rate that they state."""


def read_folder(files: Files, settings: Settings, notes: Notes) -> Shoot:
    if settings.camera or settings.actions:
        raise DatasetError(
            f"`{'camera' if settings.camera else 'actions'}` is for LeRobot data sets, but "
            f"{files.title} has no meta/info.json. Leave it out."
        )
    probes = _probe_enough(files, settings, notes)
    if not probes:
        raise notes.nothing_left()
    usual = mode(round(each.fps, 1) for each in probes.values())
    fps = next(each.fps for each in probes.values() if round(each.fps, 1) == usual)
    aspects = [each.width / each.height for each in probes.values()]
    if max(aspects) > 1.01 * min(aspects):
        notes.add("The videos differ in shape, so some are cropped about their centres.")
    has_actions = settings.actions is None and any(
        _beside(name, files) in files.names for name in probes
    )
    if not has_actions:
        notes.add("There are no actions.")
    takes = []
    for name, video in probes.items():
        is_same = abs(video.fps / fps - 1) <= _SAME_RATE
        if not is_same and (has_actions or video.fps < fps):
            why = f"the frame rate is not the usual {fps:.4g}"
            notes.left_out(Unusable(why, f"{name} has {video.fps:.4g}"))
            continue
        rate = video.fps if is_same else fps
        frames = video.frames if is_same else int((video.frames - 1) * fps / video.fps) + 1
        actions = partial(_actions, files, _beside(name, files) if has_actions else None, frames)
        takes.append(Take(name, name, 0, frames, 1 / rate, actions, is_whole_video=is_same))
    return Shoot("videos", fps, takes, mode(aspects))


def _probe_enough(files: Files, settings: Settings, notes: Notes) -> dict[str, Probe]:
    names = in_order(filter(is_video, files.names))
    if not names:
        raise DatasetError(
            f"{files.title} has no meta/info.json and no videos. Give a LeRobot v3.0 data set, or "
            "a folder of mp4, mov, mkv, webm or avi files."
        )
    # Twice as many leaves room for those that turn out too short.
    tried = names[:: max(1, len(names) // (2 * settings.rollouts))]
    if len(tried) < len(names):
        notes.add(f"{len(tried):,} of the {len(names):,} videos were opened.")
    probes = {}
    for name in tried:
        try:
            probes[name] = probe(files.fetch(name), name)
        except Unusable as problem:
            notes.left_out(problem)
    return probes


def _beside(video: str, files: Files) -> str:
    return files.spelt(f"{video.rpartition('.')[0]}.npy")


def _actions(files: Files, name: str | None, frames: int) -> Floats:
    if name is None:
        return np.zeros((frames, 0), np.float32)
    if name not in files.names:
        raise Unusable("the actions are missing", f"there is no {name}")
    try:
        with files.fetch(name).open("rb") as file:
            actions = StoredArray.of(whole_file(file, name)).numbers()
    except SubmissionError as error:
        raise Unusable("the actions cannot be read", str(error)) from None
    if actions.shape[:1] not in ((frames,), (frames - 1,)):
        example = f"{name} has shape {list(actions.shape)}, for {frames} frames"
        raise Unusable("there is not one action for each frame", example)
    return actions.reshape(len(actions), -1).astype(np.float32)
