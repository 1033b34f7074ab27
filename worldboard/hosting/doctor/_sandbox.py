"""Starts real sandboxes, and sees that their limits hold."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from worldboard.errors import PlatformError
from worldboard.hosting.doctor._findings import Finding, failed, ok, warning
from worldboard.hosting.doctor._patient import Patient
from worldboard.limits import Limits
from worldboard.sandboxes import Backend, Exit, open_backend

_LIMITS = Limits(memory_mib=96, scratch_mib=2, processes=32)
_PATIENCE_SECONDS = 60

# It only looks at its own surroundings, and opens no connection.
_SURVEY = """
import json, os, threading, time

def fails(act):
    try:
        act()
    except (OSError, RuntimeError):
        return True
    return False

def fill_scratch():
    with open("/tmp/fill", "wb") as file:
        file.write(bytes(8 << 20))

def start_threads():
    for _ in range(128):
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()

routes = open("/proc/net/route").read().splitlines()[1:]
print(json.dumps({
    "no root user": os.getuid() != 0,
    "no network": all(line.split()[0] == "lo" for line in routes if line.strip()),
    "a read-only root": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
    "the limit on scratch space": fails(fill_scratch),
    "the limit on processes": fails(start_threads),
}), flush=True)
os._exit(0)
"""
_GLUTTON = """
import time
held = [b"x" * (16 << 20) for _ in range(16)]
time.sleep(5)
print("survived")
"""


def sandbox(patient: Patient) -> Iterator[Finding]:
    with closing(open_backend(f"doctor/{os.getpid()}")) as backend:
        said, _ = _run(backend, _SURVEY)
        try:
            promises: dict[str, bool] = json.loads(said)
        except ValueError:
            raise PlatformError(f"A {backend.name} sandbox does not run Python: {said}") from None
        said, end = _run(backend, _GLUTTON)
        was_stopped = end.out_of_memory or "MemoryError" in said
        promises["the limit on memory"] = was_stopped and "survived" not in said
    if broken := [promise for promise, holds in promises.items() if not holds]:
        yield failed(
            f"A {backend.name} sandbox starts, but lacks {', '.join(broken)}.",
            "Run no submission here. Give Docker cgroups for memory and pids (`docker info` "
            "names those that it lacks), or choose the other back end with WORLDBOARD_SANDBOX.",
        )
    else:
        yield ok(f"A {backend.name} sandbox starts, with {', '.join(promises)}.")
    if backend.name != "docker" and backend.settings.sandbox == "auto" and patient.has_site:
        yield warning(
            "Docker does not answer, and bubblewrap holds memory and CPU less tightly.",
            "Start Docker, or accept this with WORLDBOARD_SANDBOX=bubblewrap.",
        )


def _run(backend: Backend, program: str) -> tuple[str, Exit]:
    """With its stdout, or else the end of its stderr."""
    said = {"stdout": b"", "stderr": b""}
    command = ["python", "-c", program]
    with closing(backend.start(backend.runtime_image(), _LIMITS, command)) as running:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with suppress(EOFError):
            while time.monotonic() < deadline:
                if output := running.read(1):
                    said[output.stream] += output.data
        return (said["stdout"] or said["stderr"][-500:]).decode(errors="replace"), running.inspect()
