"""What a gateway's port and a /memory add to a sandbox's start, against a bare one."""

import argparse
import secrets
import socket
import statistics
import time
from contextlib import ExitStack, closing

from benchmarks.harness import figures
from worldboard.limits import Limits
from worldboard.sandboxes import Backend, Fittings, Mounted, SandboxSettings, open_backend


def seconds_to_first_words(backend: Backend, kind: str) -> float:
    image = backend.runtime_image()
    began = time.perf_counter()
    with ExitStack() as stack:
        fittings = Fittings(admit=socket.socket.close if kind == "port" else None)
        if kind == "memory":
            folder = stack.enter_context(closing(backend.make_folder(1, {})))
            fittings = Fittings([Mounted(folder, "/memory", writable=True)])
        sandbox = backend.start(image, Limits(), ["python", "-c", "print()"], fittings=fittings)
        assert stack.enter_context(closing(sandbox)).read(60)
        seconds = time.perf_counter() - began
    backend.close()  # Clearing up would slow the next start.
    return seconds


def row(name: str, rounds: int) -> list[str]:
    backend = open_backend(f"bench/{secrets.token_hex(4)}", SandboxSettings(sandbox=name))
    kinds = ("bare", "port", "memory")
    times = [[seconds_to_first_words(backend, kind) for kind in kinds] for _ in range(rounds)]
    bare, *fitted = map(statistics.median, zip(*times, strict=True))
    return [f"`{name}`", f"{bare:.3f} s", *(f"{each / bare:.1f} times" for each in fitted)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    headings = [f"A start, median of {rounds}", "Bare", "With a port", "With `/memory`"]
    figures.table(headings, (row(name, rounds) for name in ("docker", "bubblewrap")))


if __name__ == "__main__":
    main()
