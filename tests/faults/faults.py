"""What goes wrong. Each fault lasts for a time, and is then mended."""

import json
import signal
import subprocess
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from tests.faults.stack import docker
from tests.servers import eventually

LEASE_SECONDS = 8
_MAKE_FOLDERS = """for n in $(seq 60); do
    wget -q -t 1 -T 2 -O /dev/null --post-data= --header Content-Type: \\
        "http://127.0.0.1:8888/faults/$$-$n/$(printf %0200d 0)/"
done; true"""


@contextmanager
def killed(stack, container):
    docker("kill", container)
    yield
    docker("start", container)


@contextmanager
def stopped(stack, container):
    docker("stop", "-t", 90, container)
    state = _state(container)
    # One that has only just been started may still be loading, with nothing to finish.
    was_loading = state["ExitCode"] == 128 + signal.SIGTERM and not _has_spoken(container, state)
    assert state["ExitCode"] == 0 or was_loading, f"{container} did not stop by itself: {state}"
    yield
    docker("start", container)


def _state(container):
    return json.loads(docker("inspect", "--format", "{{json .State}}", container))


def _has_spoken(container, state):
    command = ("docker", "logs", "--since", state["StartedAt"], container)
    said = subprocess.run(command, capture_output=True, check=True)
    return bool(said.stdout or said.stderr)


@contextmanager
def paused(stack, container):
    docker("pause", container)
    try:
        yield
    finally:
        docker("unpause", container)


@contextmanager
def cut_off(stack, container):
    docker("network", "disconnect", stack.network, container)
    yield
    docker("network", "connect", stack.network, container)


@contextmanager
def emptied(stack, container):
    assert docker("exec", container, "redis-cli", "flushall") == "OK"
    yield


@contextmanager
def filled(stack, container):
    ballast = stack.one("ballast")
    docker("exec", ballast, "sh", "-c", "! cat /dev/zero >/data/ballast 2>/dev/null")
    # So that its index meets the full disk too, which few uploads would seldom bring about.
    docker("exec", container, "sh", "-c", _MAKE_FOLDERS)
    yield
    docker("exec", ballast, "rm", "/data/ballast")


PAST_THE_LEASE = (LEASE_SECONDS + 3, 4 * LEASE_SECONDS)
KINDS = [
    ("worker", killed, (1, 10)),
    ("worker", stopped, (1, 3)),
    ("worker", paused, PAST_THE_LEASE),
    ("worker", cut_off, PAST_THE_LEASE),
    ("web", killed, (1, 5)),
    ("redis", emptied, (0, 0)),
    ("redis", killed, (3, 15)),
    ("postgres", stopped, (1, 5)),
    ("postgres", killed, (1, 12)),
    ("storage", killed, (5, 20)),
    ("storage", paused, (5, 20)),
    ("storage", filled, (10, 25)),
]


@dataclass(frozen=True)
class Fault:
    at: float
    service: str
    replica: int
    harm: object
    seconds: float

    def __str__(self):
        return f"{self.service} {self.harm.__name__.replace('_', ' ')}"


def schedule(random, rounds, mean_gap):
    """Every kind once a round, in a drawn order. One may start before the last has ended."""
    faults, at = [], 0.0
    for _ in range(rounds):
        for service, harm, span in random.sample(KINDS, len(KINDS)):
            at += random.uniform(0.3, 1.7) * mean_gap
            faults.append(Fault(at, service, random.randrange(3), harm, random.uniform(*span)))
    return faults


def inflict(stack, faults):
    """Returns once all are mended, with how many there were of each kind."""
    started = time.monotonic()
    turns = defaultdict(threading.Lock)

    def one(fault):
        containers = stack.containers(fault.service)
        container = containers[fault.replica % len(containers)]
        with turns[container]:
            # The blob store restarts itself after its disk was full.
            eventually(lambda: _state(container)["Status"] == "running")
            print(
                f"{time.strftime('%T')}  {fault} for {fault.seconds:.0f} s ({container})",
                flush=True,
            )
            with fault.harm(stack, container):
                time.sleep(fault.seconds)
        return str(fault)

    with ThreadPoolExecutor(len(KINDS)) as pool:
        running = []
        for fault in faults:
            time.sleep(max(0, started + fault.at - time.monotonic()))
            running.append(pool.submit(one, fault))
        return Counter(each.result() for each in running)
