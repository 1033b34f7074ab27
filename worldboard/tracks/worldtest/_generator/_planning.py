"""Planning: a part of where a purposeful play ends, which aimless play does not come to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worldboard import queries
from worldboard.autumn import World
from worldboard.tracks.worldtest._generator._variant import Frames, Unfair, Variant
from worldboard.tracks.worldtest._luck import with_other_luck
from worldboard.tracks.worldtest._task import PLAIN_ACTIONS, Planning, every_click

Mask = NDArray[np.bool_]

_AIMLESS_PLAYS = 24
_PLANS = 12
_WINDOWS = 4
_OTHER_LUCKS = 24
_FEWEST_STEPS = 4
_ATTEMPTS_THAT_ASK_LESS = (2, 12, 24)
_SMALL_GRID = 5
_SEARCH_STEPS = 1000
"""What the search for a shorter plan may cost."""


@dataclass(frozen=True)
class _Goal:
    frame: Frames
    mask: Mask

    def met(self, frames: Frames) -> NDArray[np.bool_]:
        met: NDArray[np.bool_] = (frames[:, self.mask] == self.frame[self.mask]).all(axis=1)
        return met


def draw_planning(variant: Variant) -> Planning:
    return _Planner(variant).draw()


class _Planner:
    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._first = variant.start.frame()
        self._aimless = np.concatenate(
            [self._first[None], *(variant.start.clone().rollout(p) for p in self._aimless_plays())]
        )

    def draw(self) -> Planning:
        variant = self._variant
        horizon = variant.rules.planning_calls
        # A late attempt takes any plan, however long or short.
        longest = horizon // 2 if variant.attempt < 10 else horizon
        fewest = _FEWEST_STEPS - sum(variant.attempt >= late for late in _ATTEMPTS_THAT_ASK_LESS)
        why = "random play reached all that purposeful play did. Add something that takes a plan."
        for _ in range(_PLANS):
            steps = variant.rng.randint(_FEWEST_STEPS + 2, longest)
            plan, frames = variant.play(variant.start.clone(), steps)
            if not (goals := list(self._rare_goals(frames[-1]))):
                continue
            if not (goal := self._sure_goal(goals, plan)):
                why = "every rare goal needed luck. Let actions decide more."
                continue
            if len(witness := self._shortened(plan, goal)) >= fewest:
                return Planning(
                    program=variant.program,
                    seed=variant.seed,
                    test_seed=variant.test_seed,
                    goal=variant.named(np.where(goal.mask, goal.frame, variant.background)),
                    mask=goal.mask.astype(int).tolist(),
                    witness=witness,
                )
        raise Unfair(why)

    def _aimless_plays(self) -> Iterator[list[str]]:
        size, horizon = self._variant.size, self._variant.rules.planning_calls
        clicks = every_click(size)
        by_tool, by_action = [*PLAIN_ACTIONS * len(clicks), *clicks], [*PLAIN_ACTIONS, *clicks]
        yield ["noop"] * horizon
        for play in range(_AIMLESS_PLAYS):
            yield self._variant.rng.choices(by_tool if play % 4 else by_action, k=horizon)

    def _rare_goals(self, reached: Frames) -> Iterator[_Goal]:
        """Squares around something that the plan has changed."""
        variant = self._variant
        changed = reached != self._first
        things = changed & (reached != variant.background)
        cells = np.flatnonzero(things if things.any() else changed).tolist()
        for _ in range(_WINDOWS if cells else 0):
            side = min(variant.size, variant.rng.randint(3, 5 + variant.attempt // 2))
            mask = np.zeros(reached.shape, dtype=bool)
            mask[variant.window_around(variant.rng.choice(cells), side)] = True
            if self._is_rare(goal := _Goal(reached, mask)):
                yield goal

    def _is_rare(self, goal: _Goal) -> bool:
        shows_something = (goal.frame[goal.mask] != self._variant.background).any()
        return bool(shows_something and not goal.met(self._aimless).any())

    def _sure_goal(self, goals: list[_Goal], plan: list[str]) -> _Goal | None:
        """The first that is still rare without the cells that chance can touch."""
        if not self._other_luck:
            return goals[0]
        frame = goals[0].frame
        ends = np.array([world.clone().rollout(plan)[-1] for world in self._other_luck])
        sure = (ends == frame).all(axis=0)
        # An empty cell that chance spared in these plays may still be in its way.
        things = sure & (frame != self._variant.background)
        trimmed = (_Goal(frame, g.mask & (sure if sure[g.mask].all() else things)) for g in goals)
        return next(filter(self._is_rare, trimmed), None)

    @cached_property
    def _other_luck(self) -> list[World]:
        variant = self._variant
        count = _OTHER_LUCKS * variant.stochastic
        return with_other_luck(variant.program, variant.seed_in_test, count, variant.rng)

    def _shortened(self, plan: list[str], goal: _Goal) -> list[str]:
        variant = self._variant

        def works(actions: list[str], worlds: list[World]) -> bool:
            return all(goal.met(world.clone().rollout(actions)).any() for world in worlds)

        shorter = plan
        for step in reversed(range(len(plan))):
            without = shorter[:step] + shorter[step + 1 :]
            if without and works(without, [variant.start, *self._other_luck[:2]]):
                shorter = without
        if variant.stochastic:
            return shorter if works(shorter, self._other_luck) else plan
        # Every click can be tried only on the smallest grids.
        moves = None if variant.size <= _SMALL_GRID else {"noop", *variant.arrows, *shorter}
        best = queries.reach(
            variant.start,
            variant.named(goal.frame),
            goal.mask.astype(int).tolist(),
            horizon=len(shorter),
            actions=moves,
            max_steps=_SEARCH_STEPS,
        )
        return list(best.actions or shorter)
