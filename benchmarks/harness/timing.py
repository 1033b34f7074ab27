"""Seconds of work, by the process's CPU time or by the wall clock."""

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Work = Callable[[], object]
Clock = Callable[[], float]

CPU: Clock = time.process_time
WALL: Clock = time.perf_counter


def seconds(work: Work, clock: Clock) -> float:
    start = clock()
    work()
    return clock() - start


def best_of(rounds: int, work: Work, clock: Clock) -> float:
    return min(seconds(work, clock) for _ in range(rounds))


def best_in_turns(rounds: int, works: Sequence[Work], clock: Clock) -> list[float]:
    """Of one warm call of each. They take turns, so that all meet the same conditions."""
    times = [[_warm_call(work, clock) for work in works] for _ in range(rounds)]
    return list(map(min, zip(*times, strict=True)))


def copy_seconds(file: Path) -> float:
    """Of `cp` and `sync`: what it costs this disk to take the bytes once."""
    copy = file.with_name("copy")
    subprocess.run(["sync", file], check=True)
    start = WALL()
    subprocess.run(["cp", "--reflink=never", file, copy], check=True)
    subprocess.run(["sync", copy], check=True)
    taken = WALL() - start
    copy.unlink()
    return taken


def _warm_call(work: Work, clock: Clock) -> float:
    # A short call is repeated for about 20 ms, as the clock itself takes time.
    calls = 1 + int(0.02 / max(seconds(work, clock), 1e-6))
    start = clock()
    for _ in range(calls):
        work()
    return (clock() - start) / calls
