"""From a data set's files to its recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from worldboard.errors import DatasetError
from worldboard.limits import MIB
from worldboard.tracks import Progress
from worldboard.tracks._folders import files_under
from worldboard.tracks._uploads._refusals import MOST_BYTES, some
from worldboard.tracks.video._importing._cutting import Cut, allot
from worldboard.tracks.video._importing._files import INFO, Files, in_order, is_info, is_video
from worldboard.tracks.video._importing._folder import read_folder
from worldboard.tracks.video._importing._frames import probe, read_windows
from worldboard.tracks.video._importing._hub import files_of
from worldboard.tracks.video._importing._lerobot import read_lerobot
from worldboard.tracks.video._importing._settings import USUAL_WIDTH, Settings
from worldboard.tracks.video._importing._takes import Notes, Shoot, Take, Unusable
from worldboard.tracks.video._rollouts import Floats, Recording, Rollout

_GLANCE = 10_000
_MOST_FILES_TO_A_VIDEO = 5


@dataclass(frozen=True)
class Source:
    title: str
    fps: float
    """Of the rollouts, after any `stride`."""
    notes: Sequence[str]
    """What was chosen or left out. It is complete once `recordings` has been read."""
    recordings: Iterator[Recording]
    """Decoded one at a time. Raises DatasetError at its end if none could be used."""


def recognises(path: Path) -> bool:
    """Whether it is meant as video data. A demo video among other data does not make it so."""
    if path.is_file():
        return is_video(path.name)
    if (path / INFO).is_file():
        return True
    names = [each.relative_to(path).as_posix() for each in islice(files_under(path), _GLANCE)]
    videos = sum(map(is_video, names))
    return any(map(is_info, names)) or 0 < len(names) <= _MOST_FILES_TO_A_VIDEO * videos


def read_recordings(
    path: Path, settings: Mapping[str, str], progress: Progress, *, hidden: bool = False
) -> Source:
    """No frame is in two rollouts, so no context shows a future. Raises DatasetError."""
    chosen, notes = Settings.parse(settings), Notes()
    files = files_of(path)
    if root := _lerobot_root(files):
        files = root
        shoot = read_lerobot(files, chosen, notes)
    else:
        shoot = read_folder(files, chosen, notes)
    if not shoot.takes:
        raise notes.nothing_left()
    cut = Cut.choose(chosen, shoot.takes, hidden=hidden)
    plan = allot(shoot.takes, cut, chosen, notes)
    size = _size(files, [take for take, _ in plan], shoot, chosen, notes)
    if (needed := (cut.context + cut.horizon) * size[0] * size[1] * 3) > MOST_BYTES:
        raise DatasetError(
            f"One rollout would take {needed // MIB:,} MiB. Set a smaller `size` or `horizon`."
        )
    fps = shoot.fps / cut.stride
    notes.add(f"A context has {cut.context} of the frames, which come {fps:.4g} to a second.")
    recordings = _recordings(files, shoot.scene, plan, cut, size, notes, progress)
    return Source(files.title, fps, notes.sentences, recordings)


def _lerobot_root(files: Files) -> Files | None:
    roots = [name[: -len(INFO)] for name in in_order(filter(is_info, files.names))]
    if roots[1:] and "" not in roots:
        raise DatasetError(
            f"{files.title} holds several LeRobot data sets: {some(roots)}. Give one's folder."
        )
    return files.inside(min(roots, key=len)) if roots else None


def _size(
    files: Files, takes: list[Take], shoot: Shoot, settings: Settings, notes: Notes
) -> tuple[int, int]:
    """Height and width. It goes by the video, since what a data set says of that is often wrong."""
    if settings.width and settings.height:
        return settings.height, settings.width
    problems: dict[str, Unusable] = {}
    for take in takes:
        if take.video in problems:
            continue
        try:
            first = probe(files.fetch(take.video), take.video)
        except Unusable as problem:
            problems[take.video] = problem
            continue
        width = settings.width or min(USUAL_WIDTH, first.width)
        height = width / (shoot.aspect or first.width / first.height)
        # H.264 takes only even sizes, and predictions may come as mp4.
        return max(2, int(height + 1e-6) // 2 * 2), settings.width or max(2, width // 2 * 2)
    for take in takes:
        notes.left_out(problems[take.video])
    raise notes.nothing_left()


def _recordings(
    files: Files,
    scene: str,
    plan: list[tuple[Take, int]],
    cut: Cut,
    size: tuple[int, int],
    notes: Notes,
    progress: Progress,
) -> Iterator[Recording]:
    widths: list[int] = []
    for number, (take, count) in enumerate(plan):
        progress(number, len(plan))
        windows = cut.windows(take.frames, count)
        try:
            actions = _actions(take, windows, cut, widths[0] if widths else None)
            clips = list(read_windows(files.fetch(take.video), take, windows, size))
        except Unusable as problem:
            notes.left_out(problem)
            continue
        widths.append(actions[0].shape[1])
        rollouts = (
            Rollout(f"ep{number:04}-{index:02}", clip[: cut.context], taken, clip[cut.context :])
            for index, (clip, taken) in enumerate(zip(clips, actions, strict=True))
        )
        yield Recording(scene, tuple(rollouts))
    progress(len(plan), len(plan))
    if not widths:
        raise notes.nothing_left()
    notes.warn()


def _actions(take: Take, windows: list[range], cut: Cut, width: int | None) -> list[Floats]:
    """Row t holds the actions taken from the frame before future frame t up to that frame."""
    every = take.actions()
    own = every.shape[1] * cut.stride
    if width not in (None, own):
        raise Unusable("the actions differ in size from the rest", take.name)
    actions = [
        every[each[cut.context - 1] : each[-1]].reshape(cut.horizon, own) for each in windows
    ]
    if not all(np.isfinite(each).all() for each in actions):
        raise Unusable("an action is NaN, infinite or missing", take.name)
    return actions
