"""What a gateway's port and a /memory add to a sandbox's start, against a bare one."""

import argparse
import secrets
import socket
import statistics
import time
from contextlib import ExitStack, closing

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    for name in ("docker", "bubblewrap"):
        backend = open_backend(f"bench/{secrets.token_hex(4)}", SandboxSettings(sandbox=name))
        times: dict[str, list[float]] = {"bare": [], "port": [], "memory": []}
        for _ in range(rounds):
            for kind, taken in times.items():
                taken.append(seconds_to_first_words(backend, kind))
        for kind, taken in times.items():
            median = statistics.median(taken)
            ratio = median / statistics.median(times["bare"])
            print(f"{name:10} {kind:6} {median:.3f} s  {ratio:.2f} x")


if __name__ == "__main__":
    main()
