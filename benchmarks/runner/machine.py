"""The hardware that a figure comes from, and whether anything else was using it."""

import os
import platform
import re
import time
from pathlib import Path

BUSY_CORES = 0.3


def hardware() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = found[1] if found else platform.machine()
    name = " ".join(re.sub(r"\((R|TM)\)|\b(CPU|Processor)\b", " ", name).replace("@", "at").split())
    cores = len(os.sched_getaffinity(0))
    return f"{cores} core{'s' * (cores > 1)} of an {name}"


def is_quiet(tries: int) -> bool:
    """Looks for a second each time, as the last benchmark's servers may still be clearing up."""
    for _ in range(tries):
        before = _busy_seconds()
        time.sleep(1)
        if _busy_seconds() - before < BUSY_CORES:
            return True
    return False


def _busy_seconds() -> float:
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")
