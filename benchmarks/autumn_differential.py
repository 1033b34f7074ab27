"""Plays random programs in our engine and in Autumn.cpp, and compares every frame.

    python -m benchmarks.autumn_differential --reference DIR [--programs N] [--seed S]

Exits non-zero if the engines differ, or if some library function ran in no program.
"""

import argparse
import multiprocessing
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

from rich.console import Console
from rich.progress import track

from benchmarks.harness import figures
from benchmarks.harness.autumn_programs import random_program
from benchmarks.harness.autumn_reference import Grid, Reference, ReferenceWorld, random_actions
from benchmarks.harness.peers import AUTUMN_CPP
from worldboard._core import autumn_library_names
from worldboard.autumn import AutumnError, World

STEPS = 15
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Case:
    source: str
    seed: int
    actions: list[str]


@dataclass(frozen=True)
class Playthrough:
    frames: list[Grid]
    failure: str | None = None


def draw_case(seed: int, number: int) -> Case:
    chance = Random(f"{seed} {number}")
    source = random_program(number, chance)
    return Case(source, chance.randrange(1, 1 << 31), random_actions(chance, 6, STEPS))


def play(start: Callable[[str, int], World | ReferenceWorld], case: Case) -> Playthrough:
    frames = []
    try:
        world = start(case.source, case.seed)
        frames.append(world.render())
        for action in case.actions:
            world.step(action)
            frames.append(world.render())
    except (AutumnError, RuntimeError) as error:
        return Playthrough(frames, " ".join(str(error).split())[-300:])
    return Playthrough(frames)


def play_in_child(reference: Reference, case: Case) -> Playthrough:
    """The reference can crash, and never frees some memory."""

    def work(pipe: Connection) -> None:
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        pipe.send(play(reference.start, case))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=work, args=(sender,))
    child.start()
    sender.close()
    try:
        if not receiver.poll(PATIENCE_SECONDS):
            return Playthrough([], f"no answer in {PATIENCE_SECONDS} seconds")
        playthrough: Playthrough = receiver.recv()
        return playthrough
    except EOFError:
        return Playthrough([], "it crashed")
    finally:
        child.kill()
        child.join()
        receiver.close()


def difference(ours: Playthrough, theirs: Playthrough) -> str | None:
    """The programs are well typed, so even a failure of both engines is a finding."""
    for step, (our, their) in enumerate(zip(ours.frames, theirs.frames, strict=False)):
        if our != their:
            return f"the frames differ at step {step}"
    for engine, playthrough in (("our engine", ours), ("the reference", theirs)):
        if playthrough.failure:
            return f"{engine} failed after {len(playthrough.frames)} frames: {playthrough.failure}"
    return None


def functions_run(case: Case) -> list[str]:
    """Those really called: the program fails once one is swapped for a division by zero."""
    called = []
    for name in set(re.findall(r"\w+", case.source)).intersection(autumn_library_names()):
        trapped = re.sub(rf"\b{name}\b", "trap", case.source)
        trapped = trapped.replace("(program", "(program (= trap (--> () (/ 1 0)))", 1)
        try:
            World(trapped, case.seed).rollout(case.actions)
        except AutumnError as error:
            if "zero" in str(error):
                called.append(name)
    return called


def save(case: Case, finding: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    heading = f"; {finding}\n; seed {case.seed}; actions: {', '.join(case.actions)}\n"
    path.write_text(heading + case.source, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    AUTUMN_CPP.add_option(parser)
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--save",
        type=Path,
        default=Path(tempfile.gettempdir()) / "autumn-differences",
        help="folder for the programs that differ (default: %(default)s)",
    )
    options = parser.parse_args()
    reference = Reference(AUTUMN_CPP.require(options))

    uses = Counter(dict.fromkeys(autumn_library_names(), 0))
    differing = frames = 0
    # With no refreshing thread, since every program forks.
    numbers = track(range(options.programs), auto_refresh=False, console=Console(stderr=True))
    for number in numbers:
        case = draw_case(options.seed, number)
        ours = play(World, case)
        if finding := difference(ours, play_in_child(reference, case)):
            differing += 1
            path = options.save / f"{options.seed}-{number}.sexp"
            save(case, finding, path)
            print(f"{path}: {finding}", flush=True)
        else:
            frames += len(ours.frames)
            uses.update(functions_run(case))

    print(f"{'function':<28}{'programs it ran in':>20}")
    for name, count in uses.most_common():
        print(f"{name:<28}{count:>20,}")
    figures.say(
        f"With seed {options.seed}, {options.programs - differing:,} of {options.programs:,} "
        f"programs agree, in {frames:,} frames. Each of the {len(uses)} library functions runs in "
        f"at least {min(uses.values())} of them."
    )
    if differing:
        sys.exit(f"{differing} programs differ. They are in {options.save}.")
    if unused := [name for name, count in uses.items() if not count]:
        sys.exit(
            f"No program ran {', '.join(unused)}. Give more --programs, or add a template to "
            "harness/autumn_programs.py."
        )


if __name__ == "__main__":
    main()
