"""Requests a second that a large board serves, to those of an empty Flask route.

The baseline is a bare Flask app that returns the very same bytes, under the same gunicorn options.
Both are driven by wrk, in turns, and each figure is the median of its rounds. `--writes` commits
meanwhile, as workers do, and `--database` takes the URL of an empty PostgreSQL database.
"""

import argparse
import re
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import httpx
from flask import Flask, Response
from large_board import SLUG, fill
from sqlalchemy import insert, select

from worldboard.hosting import web
from worldboard.store import Settings, Site, accounts, benchmarks, rankings, views, workers
from worldboard.store.tables import Submission, Version

PASSWORD = secrets.token_hex(8)
PAGE, API = f"/benchmarks/{SLUG}", f"/api/v1/benchmarks/{SLUG}/leaderboard"


def prepare(site: Site, entries: int, submissions: int) -> None:
    """Each entry stands for earlier submissions of the same name."""
    version_id = fill(site, entries)
    table = Submission.__table__  # type: ignore[attr-defined]
    with site.writing() as session:
        best = [dict(row) for row in session.connection().execute(select(table)).mappings()]
        for number in range(submissions - entries):
            row = best[number % entries]
            worse = row["result"] | {"score": row["result"]["score"] - 1e-3}
            session.connection().execute(
                insert(table), row | {"id": secrets.token_hex(8), "result": worse}
            )
    with site.writing() as session:
        version = session.get_one(Version, version_id)
        scored = rankings.contenders(session, version_id)
        chosen = rankings.choose(version, scored)
        lens = views.main(version, benchmarks.manifest_of(site, version))
        known = {each.id: each.estimate for each in chosen}
        board = rankings.rank(version, lens, chosen, known, version.board_revision + 1)
        rankings.replace_entries(session, version, rankings.entries_of(board, scored))
        rankings.keep(session, [board])


def run_baseline(settings: Settings, descriptor: int, processes: int, folder: Path) -> None:
    app = Flask("baseline")
    bodies = {path.name: path.read_bytes() for path in folder.iterdir()}
    app.add_url_rule("/<name>", "same", lambda name: Response(bodies[name]))
    with patch.object(web._Gunicorn, "load", lambda _: app):
        web.run_web(settings, descriptor, processes)


@contextmanager
def serving(settings: Settings, processes: int, bodies: Path | None = None) -> Iterator[str]:
    """The site, or with `bodies` the baseline."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        common = (settings, listener.fileno(), processes)
        server = get_context("fork").Process(
            target=run_baseline if bodies else web.run_web,
            args=(*common, bodies) if bodies else common,
        )
        server.start()
        try:
            yield web.address_of(listener)
        finally:
            server.terminate()
            server.join()


@contextmanager
def writing(settings: Settings, rate: float) -> Iterator[None]:
    done = threading.Event()

    def write() -> None:
        with Site(settings) as site:
            while rate and not done.wait(1 / rate):
                workers.report(site, "worker")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        done.set()
        writer.join()


def cookie_of(url: str) -> str:
    with httpx.Client(base_url=url, timeout=120, follow_redirects=True) as browser:
        [token] = re.findall(r'name="csrf_token" value="([^"]+)', browser.get("/login").text)[:1]
        form = {"username": "reader", "password": PASSWORD, "csrf_token": token}
        assert "Log out" in browser.post("/login", data=form).text
        return "; ".join(f"{name}={value}" for name, value in browser.cookies.items())


def drive(url: str, headers: dict[str, str], seconds: int, connections: int) -> tuple[float, int]:
    """Requests a second, and how many failed."""
    flags = [part for name, value in headers.items() for part in ("-H", f"{name}: {value}")]
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", *flags, url]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    failures = " ".join(re.findall(r"(?:Socket errors|3xx responses):(.*)", report))
    [rate] = re.findall(r"Requests/sec:\s*([\d.]+)", report)
    return float(rate), sum(map(int, re.findall(r"\d+", failures)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1000)
    parser.add_argument("--submissions", type=int, default=10_000)
    parser.add_argument("--database", help="SQLite, if left out.")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--connections", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--writes", type=float, default=0, help="Commits a second.")
    options = parser.parse_args()
    if shutil.which("wrk") is None:
        sys.exit("This needs wrk: apt-get install wrk")

    with tempfile.TemporaryDirectory() as name:
        bodies = Path(name, "bodies")
        bodies.mkdir()
        database = options.database or f"sqlite:///{name}/site.db"
        settings = Settings(database_url=database, blob_url=f"{name}/blobs", shipped="none")
        with Site(settings) as site:
            prepare(site, options.entries, options.submissions)
            token = accounts.create_token(site, accounts.sign_up(site, "reader", PASSWORD), "load")
        with serving(settings, options.processes) as url:
            cases = {
                "Page": (PAGE, {}),
                "Page, logged in": (PAGE, {"Cookie": cookie_of(url)}),
                "API": (API, {}),
                "API, with a token": (API, {"Authorization": f"Bearer {token}"}),
                "API, all entries": (f"{API}?limit=1000", {}),
            }
            for number, (path, headers) in enumerate(cases.values()):
                answer = httpx.get(url + path, headers=headers, timeout=120).raise_for_status()
                (bodies / str(number)).write_bytes(answer.content)
            with serving(settings, options.processes, bodies) as empty:
                httpx.get(f"{empty}/0", timeout=120).raise_for_status()
                with writing(settings, options.writes):
                    _measure(cases, url, empty, bodies, options)


def _measure(
    cases: dict[str, tuple[str, dict[str, str]]],
    url: str,
    empty: str,
    bodies: Path,
    options: argparse.Namespace,
) -> None:
    print("| Request | Size | Worldboard | Empty route | Ratio | Errors |\n|---|" + "--:|" * 5)
    for number, (label, (path, headers)) in enumerate(cases.items()):
        both = (url + path, f"{empty}/{number}")
        for address in both:
            # Until every process has started, and rendered it once.
            drive(address, headers, 2, options.connections)
        rounds = [
            [drive(address, headers, options.seconds, options.connections) for address in both]
            for _ in range(options.rounds)
        ]
        ours, theirs = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
        errors = sum(failed for each in rounds for _, failed in each)
        size = (bodies / str(number)).stat().st_size / 1024
        print(
            f"| {label} | {size:.0f} KiB | {ours:,.0f}/s | {theirs:,.0f}/s | {ours / theirs:.2f} "
            f"| {errors} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
