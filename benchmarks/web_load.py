"""Requests a second that a large board serves, to those of an empty Flask route.

The baseline is a bare Flask app that returns the very same bytes, under the same gunicorn options.
Both are driven by wrk, in turns, and each figure is the median of its rounds. A third turn has
commits meanwhile, as workers make them. It runs on SQLite, and on a PostgreSQL of its own.
"""

import argparse
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import httpx
from flask import Flask, Response
from sqlalchemy import insert, select

from benchmarks.harness import figures
from benchmarks.harness.peers import WRK
from benchmarks.harness.random_board import SLUG, fill
from tests.servers import running_postgres
from worldboard.hosting import listening, web
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import rankings, views
from worldboard.store.scheduling import workers
from worldboard.store.tables import Submission, Version
from worldboard.store.versions import benchmarks

PASSWORD = secrets.token_hex(8)
PAGE, API = f"/benchmarks/{SLUG}", f"/api/v1/benchmarks/{SLUG}/leaderboard"


@dataclass(frozen=True)
class Rates:
    idle: float
    with_writes: float
    baseline: float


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
            yield listening.address_of(listener)
        finally:
            server.terminate()
            server.join()


@contextmanager
def writing(site: Site, rate: float) -> Iterator[None]:
    done = threading.Event()

    def write() -> None:
        while rate and not done.wait(1 / rate):
            workers.report(site, "worker")

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            yield
        finally:
            done.set()
        writer.result()


def cookie_of(url: str) -> str:
    with httpx.Client(base_url=url, timeout=120, follow_redirects=True) as browser:
        [token] = re.findall(r'name="csrf_token" value="([^"]+)', browser.get("/login").text)[:1]
        form = {"username": "reader", "password": PASSWORD, "csrf_token": token}
        assert "Log out" in browser.post("/login", data=form).text
        return "; ".join(f"{name}={value}" for name, value in browser.cookies.items())


def drive(url: str, headers: dict[str, str], seconds: int, connections: int) -> float:
    """Requests a second, of which none may fail."""
    flags = [part for name, value in headers.items() for part in ("-H", f"{name}: {value}")]
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", *flags, url]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    if re.search("Socket errors|3xx responses", report):
        sys.exit(f"Some requests failed.\n{report}")
    [rate] = re.findall(r"Requests/sec:\s*([\d.]+)", report)
    return float(rate)


def rates_of(
    site: Site, ours: str, baseline: str, headers: dict[str, str], options: argparse.Namespace
) -> Rates:
    def rate(url: str, writes: float = 0) -> float:
        with writing(site, writes):
            return drive(url, headers, options.seconds, options.connections)

    # Until every process has started, and rendered it once.
    with ThreadPoolExecutor(options.connections) as pool, httpx.Client(timeout=120) as client:
        for url in (ours, baseline):
            ask = partial(client.get, headers=headers | {"Connection": "close"})
            list(pool.map(ask, [url] * 4 * options.connections))
    rounds = [
        (rate(ours), rate(ours, options.writes), rate(baseline)) for _ in range(options.rounds)
    ]
    return Rates(*map(statistics.median, zip(*rounds, strict=True)))


def measure(database: str, folder: Path, options: argparse.Namespace) -> dict[str, Rates]:
    (bodies := folder / "bodies").mkdir()
    settings = Settings(database_url=database, blob_url=f"{folder}/blobs", shipped="none")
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
        with serving(settings, options.processes, bodies) as empty, Site(settings) as site:
            return {
                label: rates_of(site, url + path, f"{empty}/{number}", headers, options)
                for number, (label, (path, headers)) in enumerate(cases.items())
            }


def databases(stack: ExitStack, given: str | None, folder: str) -> dict[str, str]:
    if given:
        return {"The given one": given}
    postgres = stack.enter_context(running_postgres())
    return {"SQLite": f"sqlite:///{folder}/site.db", "PostgreSQL": postgres.new_database()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1000)
    parser.add_argument("--submissions", type=int, default=10_000)
    parser.add_argument("--database", help="The URL of an empty one, to use it alone.")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--connections", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--writes", type=float, default=10, help="Commits a second.")
    options = parser.parse_args()
    if lack := WRK.lack(options):
        sys.exit(lack)

    rows, ratios = [], []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        for name, database in databases(stack, options.database, scratch).items():
            (folder := Path(scratch, name)).mkdir()
            for label, rates in measure(database, folder, options).items():
                shares = rates.idle / rates.baseline, rates.with_writes / rates.baseline
                rows.append([name, label, f"{rates.idle:,.0f}", *(f"{it:.2f}" for it in shares)])
                ratios += shares
    writes = f"With {options.writes:g} commits a second"
    headings = ["Database", "Request", "Requests a second", "To the baseline", writes]
    figures.table(headings, rows, labels=2)
    figures.headline(
        "Serving that board",
        f"{figures.span(ratios, '.1f')} times the requests of an empty Flask route",
    )


if __name__ == "__main__":
    main()
