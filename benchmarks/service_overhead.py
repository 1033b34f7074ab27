"""A submission's time through `worldboard serve`, against bare `docker run`.

The service's clock runs from the start of the upload until the entry is on the board. The baseline
starts as many containers as the service did, as many at a time as there are workers. One for each
episode runs the same image on the messages that the judge sent; the rest get no input and exit.
"""

import argparse
import gzip
import json
import os
import secrets
import statistics
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import docker

from benchmarks.harness import WORLDBOARD, figures
from benchmarks.harness.serving import serve
from tests.servers import eventually
from worldboard import Client
from worldboard.limits import Limits
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.store import Settings, Site
from worldboard.store.scheduling.workers import live as live_workers
from worldboard.store.versions import benchmarks
from worldboard.tracks import get_track

BENCHMARK = "worldtest-mini"
AGENTS = {
    "quits": "from worldboard.agent import Episode\n\nEpisode().call('quit')\n",
    **{kit.name: (kit.folder / "agent.py").read_text() for kit in get_track("worldtest").kits},
}


@contextmanager
def idle_site(folder: Path, workers: int, tasks: int | None) -> Iterator[Client]:
    """It has the benchmark, and no baselines to play first."""
    data, track = folder / "data", get_track("worldtest")
    dataset = next(each for each in track.shipped if each.slug == BENCHMARK).make(b"benchmark")
    kept = sorted({episode.task for episode in dataset.episodes})[:tasks]
    dataset = replace(dataset, episodes=[each for each in dataset.episodes if each.task in kept])
    with serve(data, workers=workers, sandbox="docker") as url:
        with Site(Settings.embedded(data)) as site:
            benchmarks.publish(site, BENCHMARK, track, dataset)
            eventually(lambda: live_workers(site) == workers)
        command = [*WORLDBOARD, "admin", "token", "bench", "--admin", "--data", str(data)]
        with Client(url, subprocess.check_output(command, text=True)) as client:
            yield client


def through_service(client: Client, agent: Path) -> tuple[float, list[bytes]]:
    """The seconds, and what each episode's agent was sent."""
    started = time.perf_counter()
    submission = client.wait(client.submit(BENCHMARK, agent).id)
    seconds = time.perf_counter() - started
    assert submission.result is not None and not submission.result.diagnostics.lost, submission

    inputs = []
    with zipfile.ZipFile(client.evidence(submission.id, agent.with_suffix(".zip"))) as bundle:
        for name in bundle.namelist():
            if name.endswith(".jsonl.gz"):
                lines = map(json.loads, gzip.decompress(bundle.read(name)).splitlines())
                sent = (json.dumps(line["world"]) + "\n" for line in lines if "world" in line)
                inputs.append("".join(sent).encode())
    return seconds, inputs


@contextmanager
def counting_starts(data: Path) -> Iterator[list[object]]:
    """Of this site's containers alone."""
    with Site(Settings.embedded(data)) as site:
        site_id = site.id
    starts: list[object] = []
    events = docker.from_env().events(decode=True, filters={"type": "container", "event": "start"})
    with ThreadPoolExecutor(1) as pool, closing(events):
        pool.submit(starts.extend, (each for each in events if site_id in str(each["Actor"])))
        yield starts


def bare(image: str, inputs: list[bytes], at_once: int) -> float:
    def run(messages: bytes) -> None:
        command = ["docker", "run", "--rm", "--interactive", "--network", "none", image]
        subprocess.run(command, input=messages, capture_output=True, check=bool(messages))

    started = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, inputs))
    return time.perf_counter() - started


def measure(client: Client, agent: Path, workers: int) -> tuple[int, int, float, float]:
    with counting_starts(agent.with_name("data")) as starts:
        service, inputs = through_service(client, agent)
    assert len(starts) > len(inputs), "Docker's events were not all read."
    with closing(open_backend("benchmark", SandboxSettings(sandbox="docker"))) as backend:
        image = backend.agent_image(sha256(agent.read_bytes()).hexdigest(), lambda: agent, Limits())
    baseline = bare(image.id, inputs + [b""] * (len(starts) - len(inputs)), workers)
    docker.from_env().images.remove(image.id, force=True)
    return len(inputs), len(starts), service, baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "agents", nargs="*", default=["random"], help=f"Some of: {', '.join(AGENTS)}."
    )
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tasks", type=int, help="Only the first so many.")
    options = parser.parse_args()

    rows, ratios = [], []
    with (
        tempfile.TemporaryDirectory() as name,
        idle_site(Path(name), options.workers, options.tasks) as client,
    ):
        agent = Path(name) / "agent.py"
        for label in options.agents:
            rounds = []
            for _ in range(options.repeats):
                # A new upload each time, so that the service has no image cached for it.
                agent.write_text(f"{AGENTS[label]}\n# {secrets.token_hex()}\n")
                rounds.append(measure(client, agent, options.workers))
            *counts, service, baseline = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(service / baseline)
            times = f"{service:.1f} s", f"{baseline:.1f} s", f"{ratios[-1]:.2f}"
            rows.append([f"`{label}`", *(f"{count:.0f}" for count in counts), *times])
    figures.table(["Agent", "Episodes", "Containers", "Service", "Bare", "Ratio"], rows)
    figures.headline(
        "A submission through the service",
        f"{figures.span(ratios, '.2f')} times the time of bare `docker run`",
    )


if __name__ == "__main__":
    main()
