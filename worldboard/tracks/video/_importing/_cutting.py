"""Decides which frames of which episodes become rollouts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import TypeVar

from worldboard.errors import DatasetError
from worldboard.tracks.video._importing._settings import USUAL_HORIZON, Settings
from worldboard.tracks.video._importing._takes import Notes, Take, Unusable

T = TypeVar("T")

_FEWEST_VIDEOS = 8


@dataclass(frozen=True)
class Cut:
    """Lengths in frames that are kept, one in every `stride`."""

    context: int
    horizon: int
    gap: int
    stride: int

    @classmethod
    def choose(cls, settings: Settings, takes: Sequence[Take], *, hidden: bool) -> "Cut":
        lengths = [len(range(0, take.frames, settings.stride)) for take in takes]
        allowed = min(USUAL_HORIZON, max(median_high(lengths) - settings.context, 2))
        horizon = settings.horizon or allowed
        if max(lengths) < settings.context + horizon:
            strided = f" at a `stride` of {settings.stride}" if settings.stride > 1 else ""
            raise DatasetError(
                f"The longest episode has {max(lengths)} frames{strided}, but a rollout needs "
                f"{settings.context + horizon}: a `context` of {settings.context} and a `horizon` "
                f"of {horizon}. Set them shorter, or give longer episodes."
            )
        # All contexts are handed out, so none may be nearer to a hidden frame than its own is.
        usual_gap = horizon if hidden else horizon // 4
        gap = usual_gap if settings.gap is None else settings.gap
        return cls(settings.context, horizon, gap, settings.stride)

    def room(self, frames: int) -> int:
        """How many rollouts fit in an episode."""
        kept = len(range(0, frames, self.stride))
        return (kept + self.gap) // (self.context + self.horizon + self.gap)

    def windows(self, frames: int, count: int) -> list[range]:
        """The frames of each rollout, in the middle of its own equal share of the episode."""
        length = self.context + self.horizon
        shared = len(range(0, frames, self.stride)) + self.gap
        margin = (shared // count - length - self.gap) // 2
        starts = (index * shared // count + margin for index in range(count))
        return [range(at * self.stride, (at + length) * self.stride, self.stride) for at in starts]


def allot(
    takes: Sequence[Take], cut: Cut, settings: Settings, notes: Notes
) -> list[tuple[Take, int]]:
    """Each episode's number of rollouts. More episodes come first, as intervals resample them."""
    usable = []
    for take in takes:
        if cut.room(take.frames):
            usable.append(take)
        else:
            needed = (cut.context + cut.horizon - 1) * cut.stride + 1
            why = f"a rollout needs {needed} frames"
            notes.left_out(Unusable(why, f"{take.name} has {take.frames}"))
    chosen = _spread(_from_few_videos(usable, settings.rollouts), settings.rollouts)
    if len(chosen) < len(usable):
        notes.add(f"{len(chosen):,} of {len(usable):,} episodes are used, spread over the data.")
    rooms = [min(cut.room(take.frames), settings.per_recording) for take in chosen]
    counts, left = [0] * len(chosen), settings.rollouts
    while left and (unfilled := [at for at, room in enumerate(rooms) if counts[at] < room]):
        for at in _spread(unfilled, left):
            counts[at] += 1
            left -= 1
    return list(zip(chosen, counts, strict=True))


def _from_few_videos(takes: list[Take], wanted: int) -> list[Take]:
    """Each video of a large data set is a long download, and holds hundreds of episodes."""
    videos: dict[str, list[Take]] = defaultdict(list)
    for take in takes:
        videos[take.video].append(take)
    groups = list(videos.values())
    for count in range(_FEWEST_VIDEOS, len(groups)):
        if sum(map(len, picked := _spread(groups, count))) >= wanted:
            return [take for group in picked for take in group]
    return takes


def _spread(items: list[T], most: int) -> list[T]:
    if len(items) <= most:
        return items
    return [items[(2 * index + 1) * len(items) // (2 * most)] for index in range(most)]
