"""Draws scenarios that are proved crossable, and makes data sets of them."""

import itertools
from collections.abc import Iterable, Sequence

from worldboard.errors import DatasetError
from worldboard.limits import Limits
from worldboard.tracks import PUBLIC_SECRET, Dataset, Episode, Split, draw_seed
from worldboard.tracks._dice import Dice
from worldboard.tracks.embodied._briefing import PHASE
from worldboard.tracks.embodied._histories import chronicle
from worldboard.tracks.embodied._layouts import KINDS, lay_out
from worldboard.tracks.embodied._routes import shortest_steps
from worldboard.tracks.embodied._scenario import BODY_RADIUS_MM, ORIENTATIONS, Rules, Scenario

SHORTEST_MM = range(5000, 24_001)
"""At 5 m or more, no step both passes the halfway mark and arrives."""

_USUAL_RULES = Rules()
_ELBOW_ROOM_MM = 150
_MEMORY_MIB = 16
_RUNS = 2 * len(ORIENTATIONS)
_DESCRIPTION = (
    "Reach the far side of a fallen tree, with no map and no coordinates. The world, and not the "
    "agent, says who crossed. These are clearings of our own in the published design of the "
    'report "The world keeps score now", so scores are not comparable with its own.'
)


def draw_scenario(kind: str, dice: Dice) -> Scenario:
    """With the far side to the north."""
    while True:
        history, trees = chronicle(lay_out(kind, dice), dice)
        draft = Scenario(history=history, goal=trees[0])
        world = draft.world()
        # A route that needs millimetres would test arithmetic, so a stouter body must get by too.
        steps = shortest_steps(world)
        if not steps or not shortest_steps(draft.world(BODY_RADIUS_MM + _ELBOW_ROOM_MM)):
            continue
        if any(world.step(step) for step in steps) or not world.is_across:
            raise RuntimeError(f"The world does not accept the route of a {kind} scenario.")
        if world.walked_mm in SHORTEST_MM and len(steps) < _USUAL_RULES.calls:
            return draft.model_copy(update={"witness": steps, "shortest_mm": world.walked_mm})


def draw_dataset(
    kinds: Sequence[str] = KINDS,
    orientations: Sequence[str] = ORIENTATIONS,
    seeds: Iterable[int] = range(3),
    *,
    rules: Rules = _USUAL_RULES,
    twins: bool = False,
    secret: bytes | None = None,
) -> Dataset:
    """A task for each kind and orientation, with a run for each seed. Raises DatasetError.

    The scenarios do not depend on `rules`. With `twins`, a seed has one layout in all its
    orientations. With a secret the split is `test`, and without one `dev`.
    """
    seeds = list(seeds)
    _check("kind", kinds, KINDS)
    _check("orientation", orientations, ORIENTATIONS)
    _check("seed", seeds, seeds)
    split: Split = "dev" if secret is None else "test"
    drawn = [
        _episode(
            PUBLIC_SECRET if secret is None else secret,
            ("drawn", kind, "" if twins else orientation, seed),
            (split, f"{kind}/{orientation}", run),
            kind,
            orientation,
        )
        for kind, orientation in itertools.product(kinds, orientations)
        for run, seed in enumerate(seeds)
    ]
    return _dataset(drawn, rules)


def make_clearing(secret: bytes | None) -> Dataset:
    """A task for each kind. Its runs go twice through the orientations, each in a new layout."""
    secrets: dict[Split, bytes | None] = {"dev": PUBLIC_SECRET, "test": secret}
    drawn = [
        _episode(key, ("clearing", split, kind, run), (split, kind, run), kind, orientation)
        for split, key in secrets.items()
        if key is not None
        for kind in KINDS
        for run, orientation in zip(range(_RUNS), itertools.cycle(ORIENTATIONS))
    ]
    return _dataset(drawn, _USUAL_RULES)


def _episode(
    secret: bytes,
    labels: tuple[object, ...],
    slot: tuple[Split, str, int],
    kind: str,
    orientation: str,
) -> tuple[Episode, Scenario]:
    split, task, run = slot
    episode = Episode(
        split=split,
        task=task,
        family=PHASE,
        run=run,
        agent_seed=draw_seed(secret, "agent", *labels),
        files=(f"{split}/{task}/{run}.json",),
        groups={"kind": kind, "orientation": orientation},
    )
    dice = Dice(secret, "scenario", *labels, width=32)
    return episode, draw_scenario(kind, dice).oriented(orientation)


def _dataset(drawn: Sequence[tuple[Episode, Scenario]], rules: Rules) -> Dataset:
    return Dataset(
        title="The clearing",
        description=_DESCRIPTION,
        episodes=[episode for episode, _ in drawn],
        files={
            episode.files[0]: scenario.model_dump_json(exclude_none=True).encode()
            for episode, scenario in drawn
        },
        rules=rules.model_dump(),
        limits=Limits(kept_mib=_MEMORY_MIB if rules.restart_after else 0),
    )


def _check(noun: str, asked: Sequence[object], known: Sequence[object]) -> None:
    if not asked or len(set(asked)) < len(asked):
        raise DatasetError(f"Give at least one {noun}, and each only once.")
    if unknown := [each for each in asked if each not in known]:
        choices = ", ".join(map(str, known))
        raise DatasetError(f"There is no {noun} {unknown[0]!r}. Use some of: {choices}.")
