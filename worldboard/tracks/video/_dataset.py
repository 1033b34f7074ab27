"""From recordings to a data set: its files, its table of scenes and runs, and its rules."""

from collections import Counter
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from worldboard import metrics
from worldboard.errors import DatasetError
from worldboard.limits import MIB, Limits
from worldboard.tracks import PUBLIC_SECRET, Dataset, Episode, Split, draw_seed
from worldboard.tracks._outputs import LARGEST_CALL_BYTES
from worldboard.tracks.video._measures import Curve
from worldboard.tracks.video._rollouts import Recording, Rollout, Shape
from worldboard.tracks.video._rules import FAMILY, Rules
from worldboard.tracks.video._storage import dump_recording, load_recording
from worldboard.tracks.video._window import cautions, copy_last_curve

POOLED = "all"
"""The one task of data whose scenes make no table."""

# The judge holds an episode's frames, and twice their transcript, within its 2 GiB.
_MOST_RECORDED_BYTES = 96 * MIB
_MOST_PREDICTED_BYTES = 192 * MIB
_MOST_SAMPLES = 16
LIMITS = Limits(output_mib=320, reply_seconds=60, episode_seconds=600)


@dataclass(frozen=True)
class Filed:
    """A recording whose frames are put away."""

    name: str
    scene: str
    rollouts: int


Table = Mapping[str, Sequence[Filed]]
"""Each task's recordings, equally many."""


class Shelf:
    """Takes recordings one at a time, and keeps only their files."""

    def __init__(self, files: MutableMapping[str, bytes]) -> None:
        self.files = files
        self.notes: Counter[str] = Counter()
        """What was left out, and how much of it."""
        self._shape: Shape | None = None

    def add(self, recording: Recording) -> Filed:
        """Raises DatasetError."""
        for rollout in recording.rollouts:
            self._check(rollout)
        kept = _thinned(recording.rollouts)
        if left_out := len(recording.rollouts) - len(kept):
            reason = "as the judge cannot hold more of one episode (set a smaller `size`)"
            self.notes[reason] += left_out
        name, data = dump_recording(replace(recording, rollouts=kept))
        self.files[name] = data
        return Filed(name, recording.scene, len(kept))

    def load(self, filed: Filed) -> Recording:
        return load_recording(self.files[filed.name])

    def table(self, filed: Iterable[Filed]) -> Table:
        """Scenes are the tasks if they have equally many recordings, and enough to resample."""
        distinct = []
        for each, copies in Counter(filed).items():
            distinct.append(each)
            if copies > 1:
                self.notes["as their episodes repeat others"] += (copies - 1) * each.rollouts
        scenes: dict[str, list[Filed]] = {}
        for each in distinct:
            scenes.setdefault(each.scene, []).append(each)
        sizes = {len(each) for each in scenes.values()}
        return (
            scenes
            if len(scenes) == 1 or (len(sizes) == 1 and 1 not in sizes)
            else {POOLED: distinct}
        )

    def rules(self, ranked: Table, fps: float | None) -> Rules:
        assert self._shape is not None
        shape, filed = self._shape, [each for runs in ranked.values() for each in runs]
        curves: list[Curve] = [
            copy_last_curve(rollout) for each in filed for rollout in self.load(each).rollouts
        ]
        window = metrics.usable_window(curves)
        rollout_bytes = shape.horizon * shape.height * shape.width * shape.channels
        room = _MOST_PREDICTED_BYTES // (rollout_bytes * max(each.rollouts for each in filed))
        return Rules(
            shape=shape,
            window=window,
            fps=fps,
            cautions=cautions(curves, window, len(filed)),
            most_samples=min(_MOST_SAMPLES, room),
        )

    def _check(self, rollout: Rollout) -> None:
        shape = Shape(*rollout.truth.shape)
        self._shape = self._shape or shape
        if shape != self._shape:
            raise DatasetError(
                f"Rollout {rollout.id} is {describe(shape)}, and those before it are "
                f"{describe(self._shape)}. Set one `size` for all."
            )
        if shape.horizon < 2:
            raise DatasetError(
                "A horizon of 1 cannot rank models, as the first step is nearly free. Set "
                "`horizon` to 2 or more."
            )
        if rollout.truth[0].nbytes > LARGEST_CALL_BYTES:
            raise DatasetError(
                f"Frames of {shape.width} by {shape.height} are too large for a model to send in "
                "one call. Set a `size` of at most 640 by 360, or as many pixels."
            )
        if _bytes_of(rollout) > _MOST_RECORDED_BYTES:
            raise DatasetError(
                f"A rollout of {describe(shape)} and its context take more than the judge's "
                f"{_MOST_RECORDED_BYTES // MIB} MiB. Set a smaller `size`, `horizon` or `context`."
            )
        if not np.isfinite(rollout.actions).all():
            raise DatasetError(
                f"Rollout {rollout.id} has an action that is NaN or infinite. Correct it, or "
                "leave its episode out."
            )


def describe(shape: Shape) -> str:
    colour = "grey" if shape.channels == 1 else "RGB"
    return f"{shape.horizon} {colour} frames of {shape.width} by {shape.height}"


def episodes_of(table: Table, split: Split) -> list[Episode]:
    return [
        Episode(
            split=split,
            task=task,
            family=FAMILY,
            run=run,
            agent_seed=draw_seed(PUBLIC_SECRET, "agent", split, run),
            files=(each.name,),
            groups={"scene": task} if len(table) > 1 else {},
        )
        for task, runs in table.items()
        for run, each in enumerate(runs)
    ]


def public_dataset(title: str, description: str, recordings: Iterable[Recording]) -> Dataset:
    shelf = Shelf({})
    table = shelf.table(map(shelf.add, recordings))
    rules = shelf.rules(table, fps=None).model_dump(mode="json")
    return Dataset(title, description, tuple(episodes_of(table, "dev")), shelf.files, rules, LIMITS)


def _thinned(rollouts: tuple[Rollout, ...]) -> tuple[Rollout, ...]:
    """As many as the judge can hold, evenly spread."""
    most = _MOST_RECORDED_BYTES // max(map(_bytes_of, rollouts))
    if len(rollouts) <= most:
        return rollouts
    return tuple(rollouts[index * len(rollouts) // most] for index in range(most))


def _bytes_of(rollout: Rollout) -> int:
    return rollout.context.nbytes + rollout.truth.nbytes
