"""Whether `worldtest` can be solved by knowing its worlds, and by nothing less.

    python -m benchmarks.worldtest_fairness [--secret TEXT] [--worlds NAME ...] [--runs N]

Generates both splits, then plays an oracle and each shortcut through the real judge. Exits with 1
if the oracle scores under 0.99 in a family, a rule for masked frames beats chance by more than its
interval, or a fixed step or aimless planning scores 0.1 or more.
"""

import argparse
import hashlib
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import NormalDist, fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress

from benchmarks.harness import figures
from worldboard import queries
from worldboard.autumn import World
from worldboard.protocol import Agent, Json
from worldboard.tracks import PUBLIC_SECRET, Case, Dataset, Episode, Manifest, Verdict
from worldboard.tracks.worldtest import track
from worldboard.tracks.worldtest._catalogue import our_worlds
from worldboard.tracks.worldtest._generator import Suite
from worldboard.tracks.worldtest._judge import published_change_score, sharp_change_score
from worldboard.tracks.worldtest._shipped import RULES
from worldboard.tracks.worldtest._task import HIDDEN, PLAIN_ACTIONS, load_task

CHANCE = 1 / 6
ORACLE_AT_LEAST = 0.99
SHORTCUT_UNDER = 0.1
ARGUMENTS = {"click": ("x", "y"), "choose": ("option",), "report_change": ("step",)}

Calls = Generator[str, Json, None]
"""Gives calls such as "click 3 4", and is sent the `data` that each one leads to."""
Policy = Callable[[Json, Any, Random], Calls]
"""Is given the test's first `data`, and the task, which only the oracle reads."""
Names = NDArray[np.str_]


class Player:
    """The judge's channel to a policy, which skips exploration."""

    def __init__(self, policy: Policy, task: Any, rng: Random) -> None:
        self._begin = lambda data: policy(data, task, rng)
        self._calls: Calls | None = None
        self._heard: Json = {}

    def send(self, message: Json) -> None:
        self._heard = message

    def receive(self) -> Json:
        if self._heard["phase"] == "explore":
            return {"tool": "go_to_test"}
        try:
            if self._calls is None:
                self._calls = self._begin(self._heard["data"])
                call = next(self._calls)
            else:
                call = self._calls.send(self._heard["data"])
        except StopIteration:
            call = "noop"
        tool, *values = call.split()
        arguments = zip(ARGUMENTS.get(tool, ()), map(int, values), strict=True)
        return {"tool": tool, "args": dict(arguments)}


def judged(dataset: Dataset, episode: Episode, policy: Policy) -> Verdict:
    (name,) = episode.files
    player = Player(policy, load_task(dataset.files[name]), Random(episode.agent_seed))
    agent = Agent(player, track=track.name, family=episode.family, seed=episode.agent_seed)
    return track.judge(Case(episode, dataset.rules, {name: dataset.files[name]}), agent)


# The oracle knows the programs and exploration's seed, but not how chance falls in the test.


def oracle_masked_frame(data: Json, task: Any, _: Random) -> Calls:
    behind = queries.behind_mask(World(task.program, task.seed), data["actions"], data["frames"])
    hidden = np.array(data["frames"][-1]) == HIDDEN
    possible = [np.array(frame)[hidden].tolist() for frame in behind.frames]
    fits = [np.ravel(option).tolist() in possible for option in data["options"]]
    yield f"choose {np.argmax(fits)}"


def oracle_change_detection(_: Json, task: Any, __: Random) -> Calls:
    belief = queries.Belief(World(task.program, task.seed))
    for action in task.witness:
        data = yield action
        if belief.observe(action, data["grid"]) == "no":
            yield f"report_change {data['step']}"


def oracle_planning(_: Json, task: Any, __: Random) -> Calls:
    for action in task.witness:  # noqa: UP028 (a list cannot be sent the observations)
        yield action


@dataclass(frozen=True)
class Question:
    """A masked frame, as arrays."""

    options: Names
    last_seen: Names
    filled: Names
    """The last frame, with each option in its place."""
    hidden: NDArray[np.bool_]
    clicks: list[tuple[int, int]]
    """Row and column of each that was made behind the mask."""

    @classmethod
    def of(cls, data: Json) -> "Question":
        frames, options = np.array(data["frames"], "U24"), np.array(data["options"])
        hidden = frames[-1] == HIDDEN
        seen = int((frames != HIDDEN).all(axis=(1, 2)).sum())
        filled = np.array([frames[-1]] * len(options))
        filled[:, hidden] = options.reshape(len(options), -1)
        clicks = [action.split()[1:] for action in data["actions"][seen - 1 :] if " " in action]
        return cls(options, frames[seen - 1], filled, hidden, [(int(y), int(x)) for x, y in clicks])

    def like_the_others(self) -> Any:
        return (self.options[:, None] == self.options).sum(axis=(1, 2, 3))

    def like_the_last_seen(self) -> Any:
        return (self.filled == self.last_seen).sum(axis=(1, 2))

    def changed_at(self, cells: list[tuple[int, int]]) -> Any:
        return [sum(frame[c] != self.last_seen[c] for c in set(cells)) for frame in self.filled]

    def seamless(self) -> Any:
        filled, hidden = self.filled, self.hidden
        across = (filled[:, :, 1:] == filled[:, :, :-1])[:, hidden[:, 1:] != hidden[:, :-1]]
        down = (filled[:, 1:] == filled[:, :-1])[:, hidden[1:] != hidden[:-1]]
        return across.sum(axis=1) + down.sum(axis=1)

    def colours_kept(self) -> Any:
        before = Counter(self.last_seen.flat)
        return [(before & Counter(frame.flat)).total() for frame in self.filled]


LIKINGS: dict[str, Callable[[Question], Any]] = {
    "first option": lambda _: [1, 0],
    "most like the others": Question.like_the_others,
    "least like the others": lambda question: -question.like_the_others(),
    "most like the last visible frame": Question.like_the_last_seen,
    "least like the last visible frame": lambda question: -question.like_the_last_seen(),
    "changed at the last click": lambda question: question.changed_at(question.clicks[-1:]),
    "changed at the most clicks": lambda question: question.changed_at(question.clicks),
    "best match with the mask's border": Question.seamless,
    "nearest in counts of colours": Question.colours_kept,
}


def choose_by(liking: Callable[[Question], Any], data: Json, *_: Any) -> Calls:
    yield f"choose {np.argmax(liking(Question.of(data)))}"


def waiting(_size: int, _rng: Random) -> str:
    return "noop"


def random_tool(size: int, rng: Random) -> str:
    return rng.choice((*PLAIN_ACTIONS, f"click {rng.randrange(size)} {rng.randrange(size)}"))


def random_action(size: int, rng: Random) -> str:
    draw = rng.randrange(-len(PLAIN_ACTIONS), size**2)
    return PLAIN_ACTIONS[draw] if draw < 0 else f"click {draw % size} {draw // size}"


Move = Callable[[int, Random], str]
AIMLESS: dict[str, Move] = {
    "waiting": waiting,
    "random tools": random_tool,
    "random actions": random_action,
}


def aimless(move: Move, steps: int, report: int | None, data: Json, _: Any, rng: Random) -> Calls:
    for _ in range(steps):
        yield move(len(data["grid"]), rng)
    if report is not None:
        yield f"report_change {report}"


@dataclass(frozen=True)
class Row:
    family: str
    player: str
    score: float
    low: float
    high: float
    holds: bool

    def cells(self) -> list[str]:
        score = f"{self.score:.3f}{'' if self.holds else ' **fails**'}"
        family = self.family.replace("_", " ").capitalize()
        return [family, self.player, score, f"{self.low:.3f} to {self.high:.3f}"]


def row(
    family: str,
    player: str,
    scores: list[float],
    bound: Callable[[float, float], bool],
    confidence: float = 0.95,
) -> Row:
    """`bound` is given the mean and the low end of its interval, a normal one over episodes."""
    score = fmean(scores)
    reach = NormalDist().inv_cdf((1 + confidence) / 2) * stdev(scores) / len(scores) ** 0.5
    low, high = max(0.0, score - reach), min(1.0, score + reach)
    return Row(family, player, score, low, high, bound(score, low))


def measure(dataset: Dataset) -> Iterator[Row]:
    def verdicts(family: str, policy: Policy) -> list[Verdict]:
        return [judged(dataset, each, policy) for each in dataset.episodes if each.family == family]

    def scores(family: str, policy: Policy) -> list[float]:
        return [verdict.score for verdict in verdicts(family, policy)]

    def is_low(score: float, _: float) -> bool:
        return score < SHORTCUT_UNDER

    oracles: dict[str, Policy] = {
        "masked_frame": oracle_masked_frame,
        "change_detection": oracle_change_detection,
        "planning": oracle_planning,
    }
    for family, oracle in oracles.items():
        yield row(family, "oracle", scores(family, oracle), lambda s, _: s >= ORACLE_AT_LEAST)

    for name, liking in LIKINGS.items():
        chosen = scores("masked_frame", partial(choose_by, liking))
        # The intervals hold together at 95%: each alone would fail a fair benchmark too often.
        confidence = 1 - 0.05 / len(LIKINGS)
        yield row("masked_frame", name, chosen, lambda _, low: low <= CHANCE, confidence)

    steps = dataset.rules["change_detection_calls"] - 1
    for name, move in AIMLESS.items():
        # One play tells when each change showed, and so which fixed step would have done best.
        probes = verdicts("change_detection", partial(aimless, move, steps, 0))
        shown = [int(v.note.split()[-1].rstrip(".")) for v in probes if "first showed" in v.note]
        best = max(range(steps + 1), key=lambda t: sum(sharp_change_score(c, t) for c in shown))
        fixed = scores("change_detection", partial(aimless, move, best, best))
        yield row("change_detection", f"{name}, then the best fixed step ({best})", fixed, is_low)
        late = [published_change_score(c, steps) for c in shown] + [0.0] * (
            len(probes) - len(shown)
        )
        published = f"{name}, then the last step, by the published score"
        yield row("change_detection", published, late, lambda *_: True)
        for measure_name in ("undecided_steps", "world_faults"):
            if total := sum(probe.diagnostics[measure_name] for probe in probes):
                print(f"With {name}, {measure_name} came to {total:.0f}.", file=sys.stderr)

    for name, move in AIMLESS.items():
        plans = scores("planning", partial(aimless, move, dataset.rules["planning_calls"], None))
        yield row("planning", name, plans, is_low)


def generate(secret: bytes, names: list[str] | None, runs: int) -> Dataset:
    with Progress(console=Console(stderr=True), transient=True) as bar:
        job = bar.add_task("Generating")

        def progress(done: int, total: int) -> None:
            bar.update(job, completed=done, total=total)

        if names:
            suite = Suite("worldtest", [w for w in our_worlds() if w.name in names], RULES, runs)
            return suite.generate("", "", {"dev": PUBLIC_SECRET, "test": secret}, progress)
        (make,) = (each.make_slowly for each in track.shipped if each.slug == "worldtest")
        assert make
        return make(secret, progress)


def main() -> int:
    parser = argparse.ArgumentParser(description="Plays an oracle and shortcuts on worldtest.")
    parser.add_argument("--secret", default="fairness", help="what the hidden split is drawn from")
    names = [world.name for world in our_worlds()]
    parser.add_argument("--worlds", nargs="+", choices=names, metavar="NAME", help="only these")
    parser.add_argument("--runs", type=int, default=3, help="of each task, with --worlds")
    arguments = parser.parse_args()

    cpu_before = sum(os.times()[:4])
    dataset = generate(arguments.secret.encode(), arguments.worlds, arguments.runs)
    cpu = sum(os.times()[:4]) - cpu_before
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    print(f"digest {hashlib.sha256(manifest.to_bytes()).hexdigest()}\n")

    rows = list(measure(dataset))
    figures.table(["Family", "Player", "Score", "Interval"], map(Row.cells, rows), labels=2)
    figures.say(
        f"Generating and certifying the {len(dataset.episodes)} episodes takes {cpu:.0f} CPU "
        "seconds, shared among all cores."
    )
    return int(not all(each.holds for each in rows))


if __name__ == "__main__":
    sys.exit(main())
