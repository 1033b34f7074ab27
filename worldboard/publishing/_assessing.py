"""Whether a version can rank, by the same tests that its board would use."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest

import numpy as np
from numpy.typing import ArrayLike

from worldboard import results, stats
from worldboard._plurals import counted, plural
from worldboard.schemas import Assessment, CanRank, Loss, Reason, Trial
from worldboard.tracks import Manifest, Track, get_track

_AT_A_BOUND = 0.02
"""Of the range of scores."""
_COARSE = 0.25
_ENOUGH_RUNS_OF_A_PART = 5
_HALVINGS = 12
_MOST_RUNS_ADVISED = 100
_GRAVEST_FIRST: tuple[CanRank | None, ...] = ("no", "cannot_tell", "yes", None)


@dataclass(frozen=True)
class Attempt:
    """One entry's play of the ranked episodes, or of a part of them."""

    name: str
    scores: Sequence[Sequence[float]]
    """[runs][tasks]"""
    lost: Sequence[Loss] = ()
    seconds_each: float | None = None
    baseline: bool = True


def part_to_play(manifest: Manifest, most: int) -> Manifest:
    """At most so many ranked episodes: the same runs of tasks from every family."""
    ranked = [manifest.episodes[at] for at in manifest.positions(manifest.ranked_split)]
    families = defaultdict(list)
    for task, family in {each.task: each.family for each in ranked}.items():
        families[family].append(task)
    runs = sorted({each.run for each in ranked})
    task_count = sum(map(len, families.values()))
    runs = runs[: min(most, max(most // task_count, _ENOUGH_RUNS_OF_A_PART))]
    wanted = most // len(runs)
    # Spread over each family, as neighbours are often of one world.
    each_wanted = math.ceil(wanted / len(families))
    spread = (_spread_first(tasks, each_wanted) for tasks in families.values())
    chosen = [task for turn in zip_longest(*spread) for task in turn if task is not None][:wanted]
    kept = tuple(each for each in ranked if each.task in chosen and each.run in runs)
    return manifest.model_copy(update={"episodes": kept})


def assess(
    manifest: Manifest, attempts: Sequence[Attempt], *, played: int | None = None, how_to_play: str
) -> Assessment:
    """`played` counts the episodes of each attempt, if that was not all.

    `how_to_play` is the fix where there are too few attempts.
    """
    episodes = len(manifest.positions(manifest.ranked_split))
    board = _Board(manifest, get_track(manifest.track), attempts, (played or episodes) / episodes)
    reasons = [*board.on_size(), *board.on_noise(), *board.on_cautions()]
    reasons += board.on_attempts(how_to_play)
    reasons.sort(key=lambda reason: _GRAVEST_FIRST.index(reason.points_to))
    return Assessment(
        can_rank=reasons[0].points_to or "cannot_tell",
        reasons=reasons,
        track=manifest.track,
        hidden=manifest.ranked_split == "test",
        tasks=board.tasks,
        runs=board.runs,
        unit=board.rule.unit,
        episodes=episodes,
        sealed_tasks=len(manifest.tasks("private")),
        smallest_gap=board.smallest_gap,
        widest_interval=board.widest_interval(),
        usual_gap=board.usual_gap(),
        trials=[trial for trial, _ in board.trials],
        played=(played or episodes) if attempts else 0,
    )


class _Board:
    def __init__(
        self, manifest: Manifest, track: Track, attempts: Sequence[Attempt], share_played: float
    ) -> None:
        self._manifest, self._track, self._share_played = manifest, track, share_played
        self.rule = rule = track.aggregation
        self.runs = manifest.runs(manifest.ranked_split)
        self.tasks = len(manifest.tasks(manifest.ranked_split))
        self._span = rule.ceiling - rule.floor
        self._can_separate = self._separates_steadily(self._span, self.runs)
        self.smallest_gap = self._smallest_gap()
        sign = 1 if stats.lower_is_better(rule.aggregate) else -1
        tried = ((self._trial(each), each) for each in attempts)
        self.trials = sorted(tried, key=lambda pair: sign * pair[0].score)

    def on_size(self) -> Iterator[Reason]:
        size = f"{counted(self.tasks, 'task')} and {counted(self.runs, self.rule.unit)} of each"
        if not self._can_separate:
            lacking = "a score has no interval" if self.runs == 1 else "there is too little data"
            yield Reason(
                points_to="no",
                text=f"With {size}, {lacking}: not even a perfect entry could be told from one "
                "that scores nothing.",
                fix=self._more_data(),
            )
        elif self.smallest_gap is not None:
            is_coarse = self.smallest_gap > _COARSE * self._span
            yield Reason(
                points_to=None,
                text=f"With {size}, no lead under {self.smallest_gap:.2g} can be told from luck"
                f"{', so most entries will tie' if is_coarse else ''}.",
                fix=self._more_data() if is_coarse else "",
            )

    def on_noise(self) -> Iterator[Reason]:
        gap, width = self.usual_gap(), self.widest_interval()
        if gap is not None and f"{gap:.2g}" != f"{self.smallest_gap or 0:.2g}":
            text = f"At the noise that was seen, a lead needs to be about {gap:.2g}."
            yield Reason(points_to=None, text=text)
        elif gap is None and self._can_separate and width is not None:
            text = f"An erratic entry's 95% interval would be {width:.2f} wide."
            yield Reason(points_to=None, text=text)

    def on_cautions(self) -> Iterator[Reason]:
        for caution in self._track.cautions(self._manifest.rules):
            yield Reason(points_to="cannot_tell", text=caution)
        for reference in self._track.references(self._manifest.rules):
            if reference.score >= self.rule.ceiling - _AT_A_BOUND * self._span:
                yield Reason(
                    points_to="no",
                    text=f"{reference.label} takes no skill, and scores {reference.score:.3f}.",
                    fix="Use harder data.",
                )

    def on_attempts(self, how_to_play: str) -> Iterator[Reason]:
        for _, attempt in self.trials:
            for loss in attempt.lost:
                yield Reason(
                    points_to=None,
                    text=f"{attempt.name} lost {counted(loss.episodes, 'episode')}. {loss.reason}",
                    fix="If it met a limit, raise that: real entries may need more.",
                )
        if self._can_separate:
            yield from self._on_ceiling()
            yield self._on_order(how_to_play)

    def widest_interval(self) -> float | None:
        if not math.isfinite(self._span):
            return None
        # Over runs, a run's tasks rise and fall together.
        runs, tasks = np.indices((self.runs, self.tasks))
        is_high = (runs if self.rule.over == "runs" else runs + tasks) % 2
        swinging = np.where(is_high, self.rule.ceiling, self.rule.floor)
        ci = results.estimate(swinging, self.rule.aggregate, self.rule).ci
        return None if ci is None else ci[1] - ci[0]

    def usual_gap(self) -> float | None:
        """Half the widest interval of a difference of means, as it would be on all episodes."""
        pairs = combinations((attempt.scores for _, attempt in self.trials), 2)
        bounds, over = self.rule.bounds, self.rule.over
        compared = (stats.compare(a, b, bounds=bounds, over=over).difference.ci for a, b in pairs)
        halves = [(ci[1] - ci[0]) / 2 * math.sqrt(self._share_played) for ci in compared if ci]
        return max(*halves, self.smallest_gap or 0) if halves and self._can_separate else None

    def _on_ceiling(self) -> Iterator[Reason]:
        baselines = [pair for pair in self.trials if pair[0].baseline]
        if not baselines:
            return
        (best, bests), (weakest, weakests) = baselines[0], baselines[-1]
        if self._is_near(weakests, self.rule.ceiling):
            yield Reason(
                points_to="no",
                text=f"Even the weakest baseline, {weakest.name}, is at the ceiling with "
                f"{weakest.score:.3f}. There is no room for a better entry.",
                fix="Use harder data.",
            )
        elif self._share_played == 1 and not self._can_be_led(weakests):
            yield Reason(
                points_to="no",
                text=f"Not even a perfect entry could be told from the weakest baseline, "
                f"{weakest.name}, which scores {weakest.score:.3f}.",
                fix=self._more_data(),
            )
        elif self._is_near(bests, self.rule.ceiling):
            yield Reason(
                points_to="cannot_tell",
                text=f"The baseline {best.name} is at the ceiling with {best.score:.3f}, so "
                "entries that are as good will tie.",
                fix="Add harder tasks.",
            )

    def _on_order(self, how_to_play: str) -> Reason:
        if len(self.trials) < 2:
            what = f"Only {self.trials[0][0].name} has" if self.trials else "Nothing has"
            if len(self._track.baselines) < 2:
                how_to_play = "Make a draft, and submit two agents of your own to it."
            return Reason(
                points_to="cannot_tell",
                text=f"{what} played it, so it is not known whether entries' scores differ.",
                fix=how_to_play,
            )
        board = self._standings([attempt.scores for _, attempt in self.trials])
        where = "" if self._share_played == 1 else " on the part that was played"
        if board.leads:
            ahead, behind = (self.trials[int(place)][0] for place in board.leads[0])
            return Reason(
                points_to="yes",
                text=f"{ahead.name} ({ahead.score:.3f}) leads {behind.name} ({behind.score:.3f}) "
                f"by more than the noise{where}.",
            )
        if all(self._is_near(attempt, self.rule.floor) for _, attempt in self.trials):
            return Reason(
                points_to="cannot_tell",
                text=f"All that played it sit at the floor{where}. It may be hard, or broken.",
                fix="Make a draft, and submit an agent that should do well.",
            )
        fix = "Make a draft, and submit a stronger agent."
        if self._share_played < 1:
            fix = how_to_play
        elif board.runs_needed and board.runs_needed > self.runs:
            needed = counted(board.runs_needed, self.rule.unit)
            fix = f"About {needed} of each task would tell the first from the last."
        return Reason(
            points_to="cannot_tell",
            text=f"No two of those that played it can be told apart{where}.",
            fix=fix,
        )

    def _trial(self, attempt: Attempt) -> Trial:
        found = results.estimate(attempt.scores, self.rule.aggregate, self.rule)
        each = attempt.seconds_each
        return Trial(
            name=attempt.name,
            baseline=attempt.baseline,
            score=found.value,
            ci=found.ci,
            lost=sum(loss.episodes for loss in attempt.lost),
            seconds=None if each is None else round(each * len(self._manifest.schedule()), 1),
        )

    def _more_data(self) -> str:
        if not self._track.takes_runs:
            return f"Add more {plural(self.rule.unit)} to the data."
        runs = self.runs + 1
        while runs <= _MOST_RUNS_ADVISED:
            if self._separates_steadily(_COARSE * self._span, runs):
                return f"Add tasks, or set `runs` to {runs} or more."
            runs += 1 + runs // 8
        return "Add tasks."

    def _smallest_gap(self) -> float | None:
        if not self._can_separate or self.rule.bounds is None or not math.isfinite(self._span):
            return None
        too_small, enough = 0.0, self._span
        for _ in range(_HALVINGS):
            gap = (too_small + enough) / 2
            is_enough = self._separates_steadily(gap, self.runs)
            too_small, enough = (too_small, gap) if is_enough else (gap, enough)
        return enough

    def _separates_steadily(self, gap: float, runs: int) -> bool:
        shape, low = (runs, self.tasks), self.rule.floor
        high = min(low + (gap if math.isfinite(gap) else 1), self.rule.ceiling)
        return self._standings([np.full(shape, high), np.full(shape, low)]).separates

    def _can_be_led(self, attempt: Attempt) -> bool:
        if not math.isfinite(self._span):
            return True
        perfect = np.full(np.shape(attempt.scores), self.rule.ceiling)
        return self._standings([perfect, attempt.scores]).separates

    def _is_near(self, attempt: Attempt, bound: float) -> bool:
        distance = abs(float(np.mean(attempt.scores)) - bound)
        return distance <= _AT_A_BOUND * self._span if math.isfinite(self._span) else not distance

    def _standings(self, tables: Sequence[ArrayLike]) -> stats.Standings:
        by_place = {str(place): table for place, table in enumerate(tables)}
        rule = self.rule
        return stats.standings(by_place, rule.aggregate, bounds=rule.bounds, over=rule.over)


def _spread_first(tasks: list[str], count: int) -> list[str]:
    evenly = [tasks[turn * len(tasks) // count] for turn in range(count)]
    return list(dict.fromkeys([*evenly, *tasks]))
