"""How long a worker takes to rank a large board, and how its readers fare meanwhile.

The board is a temporary one, of random scores. A real worker takes the job from Redis. The baseline
for a reader is the same request while no worker is busy.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import httpx
from sqlmodel import select

from benchmarks.harness import figures
from benchmarks.harness.random_board import SLUG, fill
from benchmarks.harness.serving import serve
from worldboard.store import Settings, Site
from worldboard.store.tables import Job


def read(url: str) -> float:
    with httpx.Client() as client:
        return client.get(f"{url}/benchmarks/{SLUG}").raise_for_status().elapsed.total_seconds()


def while_doing(site: Site, kind: str, url: str) -> tuple[float, list[float]]:
    """The seconds until no such job is left, and those of each page view meanwhile."""
    started, views = time.perf_counter(), []
    while True:
        views.append(read(url))
        with site.reading() as session:
            if session.exec(select(Job.id).where(Job.kind == kind)).first() is None:
                return time.perf_counter() - started, views
        time.sleep(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1000)
    parser.add_argument("--views", action="store_true", help="Time the other views too.")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data"
        with serve(data, workers=1) as url, Site(Settings.embedded(data)) as site:
            version_id = fill(site, options.entries)
            read(url)  # A server's first page also compiles the templates.
            rows = []
            for turn in ("when every entry is new", "again"):
                with site.writing() as session:
                    site.add_job(
                        session, Job(kind="rank", version_id=version_id, submission_id=None)
                    )
                rows.append((f"The board, {turn}", *while_doing(site, "rank", url)))
                if options.views:
                    rows.append((f"Its other views, {turn}", *while_doing(site, "views", url)))
            if not options.views:
                with site.writing() as session:
                    for job in session.exec(select(Job)).all():
                        session.delete(job)
                time.sleep(5)
            idle = statistics.median(read(url) for _ in range(9))

    figures.table(
        ["Ranking", "Time", "Slowest page view meanwhile"],
        ([label, f"{taken:.1f} s", f"{1000 * max(views):,.0f} ms"] for label, taken, views in rows),
    )
    figures.say(f"With no worker busy, the kept page takes {1000 * idle:.0f} ms.")
    new, again = (taken for label, taken, _ in rows if label.startswith("The board"))
    figures.headline(
        f"Ranking {options.entries:,} entries", f"{again:.1f} s, or {new:.1f} s if all are new"
    )


if __name__ == "__main__":
    main()
