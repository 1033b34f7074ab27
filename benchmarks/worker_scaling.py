"""How far workers scale, on PostgreSQL, Redis and S3 of its own.

    python -m benchmarks.worker_scaling cpu        two workers against one, on CPU-bound episodes
    python -m benchmarks.worker_scaling waiting    what the queue and the database can coordinate
    python -m benchmarks.worker_scaling backlog    a claim behind thousands of jobs, against few

`waiting` runs real workers twice. First their agents wait in real sandboxes. Then a sleep takes the
place of both sandboxes, and all else stays: RQ, claims, leases, blobs, results and ranking. The
database's time on a CPU is read from /proc, so it does not depend on the workers beside it.
"""

import argparse
import gzip
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from redis import Redis
from sqlalchemy import text
from sqlmodel import col, func, select

from benchmarks.harness import figures
from tests.servers import eventually, running_postgres, running_s3
from tests.worldtest.sample import write_dataset
from worldboard.evidence import Record
from worldboard.hosting._redis import find_server, private_redis
from worldboard.sandboxes.relay import Interrupted
from worldboard.schemas import Outcome
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases, workers
from worldboard.store.submitting import intake
from worldboard.store.tables import Job, Submission
from worldboard.store.versions import benchmarks
from worldboard.tracks import ImportOptions, get_track
from worldboard.worker import _jobs, run_worker

AGENT = """
import json, sys, time
for line in sys.stdin:
    if json.loads(line)["type"] == "observation":
        {}
        print('{{"tool": "quit", "args": {{}}}}', flush=True)
"""
SPIN = "sum(n * n for n in range({}))"
SLEEP = "time.sleep({})"
TASKS = 3
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Spent:
    seconds: float
    database_seconds: float
    redis_seconds: float

    def since(self, before: "Spent") -> "Spent":
        return Spent(
            self.seconds - before.seconds,
            self.database_seconds - before.database_seconds,
            self.redis_seconds - before.redis_seconds,
        )


class Rig:
    def __init__(self, site: Site, folder: Path, episodes: int) -> None:
        self.site, self.episodes = site, episodes // TASKS * TASKS
        track = get_track("worldtest")
        options = ImportOptions(runs=episodes // TASKS)
        benchmarks.publish(site, "bench", track, track.read(write_dataset(folder / "set"), options))
        home = Path(self.ask("SHOW data_directory"))
        self._postmaster = (home / "postmaster.pid").read_text().split()[0]

    def ask(self, query: str) -> str:
        with self.site.engine.connect() as connection:
            return str(connection.execute(text(query)).scalar_one())

    @contextmanager
    def workers(self, count: int, *, sleep: float | None = None) -> Iterator[None]:
        """With `sleep`, they start no sandbox."""
        command = [sys.executable, "-m", "worldboard", "worker"]
        if sleep is not None:
            command = [
                sys.executable,
                "-m",
                "benchmarks.worker_scaling",
                "worker",
                "--wait",
                str(sleep),
            ]
        variables = os.environ | self.site.settings.as_environment()
        variables |= {"WORLDBOARD_LOG_LEVEL": "warning", "WORLDBOARD_SANDBOX": "docker"}
        with ExitStack() as stack:
            for _ in range(count):
                process = stack.enter_context(subprocess.Popen(command, env=variables))
                stack.callback(process.terminate)
            wait_until(lambda: workers.live(self.site) == count)
            yield

    def submit(self, team: int, source: str) -> None:
        with self.site.blobs.stage() as upload:
            upload.write(source.encode())
            account = accounts.ensure(self.site, f"{secrets.token_hex(4)}-{team}")
            intake.accept(self.site, account, "bench", "agent", upload)

    def score(self, action: str, teams: int = 1) -> Spent:
        """From the first upload until all are on the board."""
        before = self.spent()
        for team in range(teams):
            self.submit(team, AGENT.format(action))
        wait_until(lambda: not self._count("queued", "running"))
        assert not self._count("failed"), "A submission failed."
        return self.spent().since(before)

    def spent(self) -> Spent:
        ticks = 0
        children = Path(f"/proc/{self._postmaster}/task/{self._postmaster}/children").read_text()
        for process in (self._postmaster, *children.split()):
            with suppress(FileNotFoundError):
                fields = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()
                ticks += sum(map(int, fields[11:15]))  # Its own, and its ended children's.
        with Redis.from_url(self.site.settings.redis_url or "") as redis:
            cpu = redis.info("cpu")
        redis_seconds = cpu["used_cpu_sys"] + cpu["used_cpu_user"]
        return Spent(time.monotonic(), ticks / TICKS_A_SECOND, redis_seconds)

    def _count(self, *states: str) -> int:
        with self.site.reading() as session:
            return session.exec(
                select(func.count()).where(col(Submission.status).in_(states))
            ).one()


def wait_until(condition: Callable[[], bool]) -> None:
    eventually(condition, seconds=900)


@contextmanager
def open_rig(episodes: int) -> Iterator[Rig]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        s3 = stack.enter_context(running_s3())
        settings = Settings(
            database_url=stack.enter_context(running_postgres()).new_database(),
            redis_url=stack.enter_context(private_redis(find_server()))[1],
            blob_url=s3.new_store(),
            blob_cache_dir=folder / "cache",
        )
        yield Rig(stack.enter_context(Site(settings)), folder, episodes)


def cpu(rig: Rig, options: argparse.Namespace) -> None:
    action = SPIN.format(options.spin)
    with rig.workers(2):
        rig.score(action)  # So that every image is made.
    times: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(options.repeats):
        for count, found in times.items():
            with rig.workers(count):
                found.append(rig.score(action).seconds)
    one, two = map(statistics.median, times.values())
    figures.say(
        f"One worker plays {rig.episodes} CPU-bound episodes in {one:.0f} s, and two in "
        f"{two:.0f} s: {one / two:.2f} times the throughput."
    )
    figures.headline("Two workers", f"{one / two:.1f} times one worker's episodes")


def waiting(rig: Rig, options: argparse.Namespace) -> None:
    action, count = SLEEP.format(options.wait), options.workers
    with rig.workers(count):
        rig.score(action)
        boxed = rig.episodes / rig.score(action).seconds
    with rig.workers(count, sleep=options.wait):
        rig.score(action)
        spent = rig.score(action, options.teams)
        connections = int(
            rig.ask("SELECT count(*) FROM pg_stat_activity WHERE datname IS NOT NULL")
        )
    # Episodes that outlast the measurement leave only the heartbeats.
    with rig.workers(count, sleep=3600):
        rig.submit(0, AGENT.format(action))
        time.sleep(5)
        before = rig.spent()
        time.sleep(options.seconds)
        beats = rig.spent().since(before)
    episodes = options.teams * rig.episodes
    each = spent.database_seconds / episodes
    upkeep = beats.database_seconds / beats.seconds / count
    redis, rate = spent.redis_seconds / episodes, episodes / spent.seconds
    results = {
        "Episodes a second, in Docker": f"{boxed:.1f}",
        f"The same for {options.teams} teams, with a sleep for both sandboxes": f"{rate:.0f}",
        "PostgreSQL's CPU time for each of those episodes": f"{1000 * each:.1f} ms",
        "Redis's": f"{1000 * redis:.2f} ms",
        "PostgreSQL's for a second of one worker's heartbeats": f"{1000 * upkeep:.1f} ms",
        "Connections of one worker": f"{connections / count:.1f}",
    }
    heading = f"{count} workers, whose agents wait {1000 * options.wait:g} ms"
    figures.table([heading, "Result"], results.items())
    short, long = (round(0.5 / (each / seconds + upkeep), -1) for seconds in (1, 10))
    figures.say(
        f"Half a core of PostgreSQL carries about {short:.0f} workers on episodes of 1 s, and "
        f"{long:.0f} on episodes of 10 s."
    )


def backlog(rig: Rig, options: argparse.Namespace) -> None:
    site, medians = rig.site, []
    for team in range(options.teams):
        rig.submit(team, "pass")
    firsts = leases.claimable(site)
    for each_team in (0, options.jobs // options.teams):
        with site.writing() as session:
            for job in firsts * each_team:
                own = job.model_dump(include={"version_id", "submission_id", "team_id"})
                session.add(Job(kind="play", **own))
        seconds = []
        for _ in range(200):
            started = time.perf_counter()
            lease = leases.claim_next(site, "one")
            seconds.append(time.perf_counter() - started)
            assert lease is not None
            leases.hand_back(site, lease)
        medians.append(1000 * statistics.median(seconds))
    few, many = medians
    figures.say(
        f"A claim takes {few:.1f} ms behind {options.teams} jobs, and {many:.1f} ms behind "
        f"{options.jobs:,}: {many / few:.2f} times as long."
    )


def work_without_sandboxes(seconds: float) -> None:
    class Sleeper:
        def __init__(self, *arguments: Callable[[], bool]) -> None:
            self._should_stop = arguments[4]

        def play(self, position: int, _inheritance: bytes) -> Record:
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                if self._should_stop():
                    raise Interrupted
                time.sleep(min(left, 0.25))
            # Each differs, so that the blob store is really written to.
            transcript = gzip.compress(b'{"world":"%s"}\n' % secrets.token_hex(512).encode())
            return Record(position, Outcome(score=0.0, note=""), transcript, b"", image="sha256:0")

        def close(self) -> None:
            pass

    with patch.object(_jobs, "Relay", Sleeper), patch.object(_jobs.Assignment, "agent_image"):
        run_worker(Site(Settings.from_environment()))


def main() -> None:
    measures = {"cpu": cpu, "waiting": waiting, "backlog": backlog}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=[*measures, "worker"])
    parser.add_argument("--episodes", type=int, help="of a submission: 18 for cpu, else 48")
    parser.add_argument("--spin", type=int, default=30_000_000, help="sums in a CPU-bound episode")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--wait", type=float, default=0.01, help="seconds of a waiting episode")
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--teams", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=15, help="of heartbeats to measure")
    parser.add_argument("--jobs", type=int, default=20_000, help="of the backlog")
    options = parser.parse_args()
    if options.measure == "worker":
        work_without_sandboxes(options.wait)
        return
    with open_rig(options.episodes or (18 if options.measure == "cpu" else 48)) as rig:
        measures[options.measure](rig, options)


if __name__ == "__main__":
    main()
