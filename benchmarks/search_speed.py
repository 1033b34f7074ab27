"""CPU time of the queries on the shipped worlds, against plain Python on the same engine."""

import argparse
import time
from functools import partial
from random import Random
from statistics import geometric_mean, median

from benchmarks.harness import figures
from benchmarks.harness.timing import CPU, seconds
from worldboard import queries
from worldboard.autumn import AutumnError, World
from worldboard.tracks.worldtest._catalogue import our_worlds

HORIZON = 2
MOST_PLAIN_STEPS = 25_000
OBSERVATIONS = 200
PAGE_STATES = 3000


def alphabet(world: World) -> list[str]:
    side = range(world.size)
    clicks = [f"click {x} {y}" for y in side for x in side]
    return ["noop", "left", "right", "up", "down", *clicks]


def plain_search(world: World, depth: int) -> set[bytes]:
    """Python sees no hidden state, so it can merge nothing and skip no click."""
    frames = {world.frame().tobytes()}
    for action in alphabet(world) if depth else ():
        after = world.clone()
        try:
            after.step(action)
        except AutumnError:
            continue
        frames |= plain_search(after, depth - 1) if depth > 1 else {after.frame().tobytes()}
    return frames


def search_ratio(world: World) -> float:
    """Both go through everything within the horizon, as no frame fits the goal."""
    goal = [["no such colour"] * world.size] * world.size
    start = time.process_time()
    answer = queries.reach(world, goal, horizon=HORIZON)
    ours = time.process_time() - start
    if answer.verdict != "no":
        raise SystemExit(f"The search did not finish: {answer}")
    return seconds(partial(plain_search, world, HORIZON), CPU) / ours


def belief_ratio(world: World) -> float:
    actions = Random(0).choices(alphabet(world)[:10], k=OBSERVATIONS)
    played, frames = world.clone(), []

    def play() -> None:
        for action in actions:
            played.step(action)
            frames.append(played.render())

    plain = seconds(play, CPU)
    return seconds(lambda: queries.behind_mask(world, actions, frames), CPU) / plain


def page_seconds(world: World) -> float:
    return seconds(lambda: queries.analyse(queries.explore(world, max_states=PAGE_STATES)), CPU)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, help="only the first so many of each kind")
    first = slice(parser.parse_args().worlds)
    worlds = [(file, World(file.source)) for file in our_worlds()]
    # The first use imports numpy and rustworkx.
    page_seconds(World("(program)"))
    small = [world for _, world in worlds if len(alphabet(world)) ** HORIZON <= MOST_PLAIN_STEPS]
    ratios = list(map(search_ratio, small[first]))
    costs = list(map(belief_ratio, [world for file, world in worlds if not file.stochastic][first]))
    times = [page_seconds(world) for _, world in worlds[first]]
    rows = [
        [
            f"`reach` through everything {HORIZON} actions deep, on the {len(ratios)} smaller "
            "worlds, against a Python loop of `clone` and `step`",
            f"{geometric_mean(ratios):.1f} times as fast (geometric mean; "
            f"{figures.span(ratios, '.1f')})",
        ],
        [
            f"`behind_mask` on the {len(costs)} deterministic worlds, against `step` and `render`",
            f"{geometric_mean(costs):.1f} times the cost",
        ],
        [
            f"`explore` and `analyse` with `max_states={PAGE_STATES}`, on all {len(times)}",
            f"Median {median(times):.2f} s, at most {max(times):.1f} s",
        ],
    ]
    figures.table(["Work", "Result"], rows, labels=2)


if __name__ == "__main__":
    main()
