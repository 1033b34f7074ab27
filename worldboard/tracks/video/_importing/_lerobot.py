"""LeRobot v3.0: where each episode lies in the videos and the tables that it shares with others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from math import isfinite
from typing import Any

import numpy as np

from worldboard.errors import DatasetError
from worldboard.tracks.video._importing._files import INFO, Files, in_order
from worldboard.tracks.video._importing._frames import probe
from worldboard.tracks.video._importing._info import Info
from worldboard.tracks.video._importing._settings import Settings
from worldboard.tracks.video._importing._tables import Tables
from worldboard.tracks.video._importing._takes import Notes, Shoot, Take, Unusable
from worldboard.tracks.video._rollouts import Floats

_EPISODES = "meta/episodes/"
_MOVING_CAMERAS = ("wrist", "hand", "gripper")


@dataclass(frozen=True)
class _Episode:
    """None is what its row leaves out."""

    index: int
    frames: int
    data: str | None
    video: str | None
    start: float | None
    period: float


def read_lerobot(files: Files, settings: Settings, notes: Notes) -> Shoot:
    info, tables = Info.read(files), Tables(files)
    camera = _choose_camera(info, files, settings.camera)
    columns = _choose_actions(info, settings.actions)
    notes.add(f"The camera is {camera}.")
    notes.add(f"The actions are {', '.join(columns)}." if columns else "There are no actions.")
    episodes = _read_episodes(files, info, tables, camera)
    if any(each.video is None or each.start is None for each in episodes):
        videos = in_order(info.videos_among(files.names, camera))
        episodes = list(_placed_by_counting(episodes, videos, files))
    _check_apart(episodes)
    actions = _reader_of_actions(files, tables, columns)
    takes = []
    for each in episodes:
        name = f"episode {each.index}"
        if each.video is None or each.start is None or each.video not in files.names:
            notes.left_out(Unusable("the video is missing", each.video or name))
        elif columns and each.data is not None and each.data not in files.names:
            notes.left_out(Unusable("the actions are missing", each.data))
        else:
            own = partial(actions, each)
            takes.append(Take(name, each.video, each.start, each.frames, each.period, own))
    return Shoot(camera.rpartition(".")[2], info.fps, takes)


def _choose_camera(info: Info, files: Files, wanted: str | None) -> str:
    cameras = [name for name, feature in info.features.items() if feature.dtype == "video"]
    if not cameras:
        has_images = any(feature.dtype == "image" for feature in info.features.values())
        raise DatasetError(
            "The data set keeps its frames as images in parquet, but videos are what is read. "
            "Convert it with lerobot's dataset tools."
            if has_images
            else f"{INFO} lists no feature whose dtype is video. Give a data set with a camera."
        )
    present = [camera for camera in cameras if info.videos_among(files.names, camera)]
    if not present:
        raise DatasetError(
            f"There is no video of any camera, such as {info.video_file(cameras[0], 0, 0)}. "
            "Download the videos too."
        )
    if wanted is None:
        # All that a moving camera sees moves, which leaves no dynamic region to tell apart.
        return min(
            present,
            key=lambda name: (
                info.features[name].is_depth or "depth" in name.lower(),
                any(word in name.lower() for word in _MOVING_CAMERAS),
            ),
        )
    named = [each for each in cameras if each == wanted]
    named = named or [each for each in cameras if each.endswith(f".{wanted}")]
    if len(named) != 1 or named[0] not in present:
        problem = "has no videos here" if len(named) == 1 else "names no single camera"
        raise DatasetError(f"`camera` {wanted} {problem}. Use one of: {', '.join(present)}.")
    return named[0]


def _choose_actions(info: Info, wanted: tuple[str, ...] | None) -> Sequence[str]:
    numeric = [
        name
        for name, feature in info.features.items()
        if feature.dtype.startswith(("float", "int", "uint", "bool"))
    ]
    if wanted is None:
        whole = [name for name in ("action", "actions") if name in numeric]
        return whole[:1] or [name for name in numeric if name.startswith(("action.", "actions."))]
    if unknown := [name for name in wanted if name not in numeric]:
        raise DatasetError(
            f"`actions` names {unknown[0]}, which is no column of numbers. Use none, or some of: "
            f"{', '.join(numeric)}."
        )
    return wanted


def _read_episodes(files: Files, info: Info, tables: Tables, camera: str) -> list[_Episode]:
    names = files.under(_EPISODES, ".parquet")
    if not names:
        raise DatasetError(
            f"There is no parquet file under {_EPISODES}, where LeRobot v3.0 lists its episodes. "
            "Download the whole of meta/."
        )
    columns = [
        *("episode_index", "length", "dataset_from_index", "dataset_to_index"),
        *(f"data/{field}" for field in ("chunk_index", "file_index")),
        *(f"videos/{camera}/{field}" for field in ("chunk_index", "file_index", "from_timestamp")),
    ]
    episodes = {}
    for name in names:
        for number, row in enumerate(tables.rows(name, columns)):
            try:
                episode = _episode(row, info, camera, files)
            except (KeyError, OverflowError, TypeError, ValueError):
                raise DatasetError(
                    f"Row {number} of {name} lacks a sound episode_index, length, file index or "
                    "timestamp. Write the list of episodes again with lerobot."
                ) from None
            episodes[episode.index] = episode
    return [episodes[index] for index in sorted(episodes)]


def _episode(row: dict[str, Any], info: Info, camera: str, files: Files) -> _Episode:
    def file_of(prefix: str) -> tuple[int, int] | None:
        chunk, file = row.get(f"{prefix}/chunk_index"), row.get(f"{prefix}/file_index")
        return None if file is None else (int(chunk or 0), int(file))

    frames = row.get("length")
    frames = int(row["dataset_to_index"] - row["dataset_from_index"] if frames is None else frames)
    data, video = file_of("data"), file_of(f"videos/{camera}")
    start = row.get(f"videos/{camera}/from_timestamp")
    if frames < 0 or (start is not None and not (isfinite(start) and start >= 0)):
        raise ValueError
    return _Episode(
        int(row["episode_index"]),
        frames,
        files.spelt(info.data_file(*data)) if data else None,
        files.spelt(info.video_file(camera, *video)) if video else None,
        start,
        1 / info.fps,
    )


def _placed_by_counting(
    episodes: list[_Episode], videos: list[str], files: Files
) -> Iterator[_Episode]:
    """With no timestamps, episodes follow each other. Each video must end where an episode does."""
    waiting = list(reversed(episodes))
    for video in videos:
        if not waiting:
            break
        try:
            found = probe(files.fetch(video), video)
        except Unusable as problem:
            raise DatasetError(f"The episodes cannot be found, as {problem}.") from None
        used = 0
        while waiting and used < found.frames:
            episode = waiting.pop()
            yield replace(episode, video=video, start=used / found.fps, period=1 / found.fps)
            used += episode.frames
        if used != found.frames:
            raise DatasetError(
                f"{_EPISODES} has no video timestamps, and its lengths come to {used:,} frames "
                f"where {video} has {found.frames:,}, so frames cannot be matched to actions. Add "
                "the columns videos/CAMERA/chunk_index, file_index and from_timestamp."
            )
    yield from (replace(episode, video=None, start=None) for episode in reversed(waiting))


def _check_apart(episodes: list[_Episode]) -> None:
    placed = [
        (each.video, each.start or 0, each) for each in episodes if each.video and each.frames
    ]
    placed.sort(key=lambda each: each[:2])
    for (video, start, first), (next_video, next_start, second) in pairwise(placed):
        if video == next_video and next_start < start + (first.frames - 0.5) * first.period:
            raise DatasetError(
                f"Episodes {first.index} and {second.index} overlap in {video}, at "
                f"{next_start:.2f} s, so one's context could show the other's future. Correct "
                f"their from_timestamp and length in {_EPISODES}."
            )


def _reader_of_actions(
    files: Files, tables: Tables, columns: Sequence[str]
) -> Callable[[_Episode], Floats]:
    episodes_in = cache(tables.episodes_in)
    every = files.under("data/", ".parquet")

    def read(episode: _Episode) -> Floats:
        if not columns:
            return np.zeros((episode.frames, 0), np.float32)
        name = episode.data or next((n for n in every if episode.index in episodes_in(n)), None)
        if name is None:
            raise Unusable("the actions are missing", f"no table has episode {episode.index}")
        return tables.actions(name, episode.index, episode.frames, columns)

    return read
