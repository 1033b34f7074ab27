"""Keeps the inputs of an organiser's hidden data from telling its futures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from worldboard.errors import DatasetError
from worldboard.states import Trajectory
from worldboard.states._windows import CONTEXT, SCORED_CHANNELS, Flags, Windows
from worldboard.tracks import Dataset, Split
from worldboard.tracks.state._storage import load

_STRETCH = 4


class Screen:
    """Is shown one game's windows, one at a time."""

    def __init__(self) -> None:
        self._shown: set[int] = set()
        self._futures: set[int] = set()
        self._sizes: set[int] = set()
        self._unborn: dict[int, bytes] = {}
        self._unborn_vary = False

    def admits(self, window: Windows, unborn: Flags, *, public: bool) -> bool:
        """False if its future has been handed out, or it would hand out another's."""
        context, future = _fingerprints(window, 0)
        shown, hidden = (context | future, set()) if public else (context, future)
        if not (shown.isdisjoint(self._futures) and hidden.isdisjoint(self._shown)):
            return False
        self._shown |= shown
        self._futures |= hidden
        self._sizes.add(window.entities)
        for slot in np.flatnonzero(unborn):
            rows = (window.registry, window.mutable_mask, window.gameplay_mask)
            said = b"".join(each[0, slot].tobytes() for each in rows)
            self._unborn_vary |= self._unborn.setdefault(int(slot), said) != said
        return True

    @property
    def slots_tell(self) -> bool:
        """Whether slots differ by episode before they are in use, and so may tell what spawns."""
        return len(self._sizes) > 1 or self._unborn_vary


def unborn_in(window: Windows, trajectory: Trajectory) -> Flags:
    """[N]: the slots in which nothing has lived by the end of the context."""
    ((_, first),) = window.sources
    return np.asarray((trajectory.states[: first + CONTEXT, :, 2] <= 0.5).all(axis=0))


def veiled(windows: Windows, unborn: Flags) -> Windows:
    """A batch of one, whose padding and unborn slots become blank and mutable alike."""
    blank = np.pad(unborn, (0, windows.entities - len(unborn)), constant_values=True)[None]
    return replace(
        windows,
        registry=np.where(blank[..., None], np.float32(0), windows.registry),
        states=np.where(blank[:, None, :, None], np.float32(0), windows.states),
        mutable_mask=windows.mutable_mask | blank,
        gameplay_mask=windows.gameplay_mask & ~blank[..., None],
    )


def check_apart(dataset: Dataset) -> None:
    """That the sealed windows are not the others over again. Raises DatasetError.

    Games repeat some states by chance, as they do after a serve, so a few may be alike.
    """
    for game in {each.family for each in dataset.episodes if each.split == "private"}:
        known: set[int] = set()
        for context, future in _every_window(dataset, game, "dev", "test"):
            known |= context | future
        sealed = [future for _, future in _every_window(dataset, game, "private") if future]
        repeated = sum(future <= known for future in sealed)
        if 2 * repeated > len(sealed):
            raise DatasetError(
                f"{repeated} of the {len(sealed)} held-out windows of {game} are in the rest of "
                "the data too, so sealing would not hide them. Keep each episode in one of the two."
            )


def _every_window(dataset: Dataset, game: str, *splits: Split) -> Iterator[tuple[set[int], ...]]:
    for episode in dataset.episodes:
        if episode.family == game and episode.split in splits and episode.files:
            windows = load(dataset.files[episode.files[0]])
            yield from (_fingerprints(windows, row) for row in range(len(windows)))


def _fingerprints(windows: Windows, row: int) -> tuple[set[int], set[int]]:
    """Of what the context shows, and of what only the future does.

    They are of stretches of frames, as a game on a grid often repeats one frame by chance. A
    context that begins within the future's last stretch is known by its single frames.
    """
    frames = [
        frame[frame[:, 2] > 0.5, :SCORED_CHANNELS].tobytes()
        for frame in (*windows.states[row], *windows.truth.states[row])
    ]
    stretches = [
        hash(tuple(frames[end - _STRETCH : end])) for end in range(_STRETCH, len(frames) + 1)
    ]
    in_context = CONTEXT - _STRETCH + 1
    # Any episode may have a frame in which nothing lives.
    context = {*stretches[:in_context], *map(hash, filter(None, frames[: _STRETCH - 1]))}
    return context, {*stretches[in_context:], *map(hash, filter(None, frames[-1:]))} - context
