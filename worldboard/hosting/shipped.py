"""Gives a site the shipped benchmarks and their baselines."""

import logging
import time

from sqlalchemy.exc import SQLAlchemyError

from worldboard.errors import PlatformError
from worldboard.hosting._children import WORLDBOARD, Child
from worldboard.schemas import Benchmark
from worldboard.store import Settings, Site
from worldboard.store.operating import inspection
from worldboard.store.submitting import baselines
from worldboard.store.versions import awaiting, benchmarks, sealing
from worldboard.tracks import Progress, find_shipped, unwatched
from worldboard.worker import queue_baselines

log = logging.getLogger("worldboard")

_LONGEST_WAIT_SECONDS = 600


def publish_quick(site: Site) -> list[str]:
    """Publish what takes seconds, and give the slugs of those still to be made slowly.

    Safe at every start: it adds only what a first start, or a new release, brings.
    """
    slow = []
    for slug in awaiting.chosen_shipped(site.settings):
        if _takes_long(site, slug):
            awaiting.announce(site, slug)
            slow.append(slug)
            continue
        try:
            publish(site, slug)
        except (PlatformError, OSError, SQLAlchemyError):
            raise
        except Exception:
            log.exception("%s is left out, as its track failed to make it.", slug)
    return slow


def publish_at_start(site: Site) -> list[str]:
    """For a web role on its own. A full blob store must not keep its boards from being served."""
    try:
        return publish_quick(site)
    except (PlatformError, OSError) as error:
        if not inspection.manifest_keys(site.engine, 1):
            raise
        log.warning("The shipped benchmarks are left as they are until the next start: %s", error)
        return []


def progress_in_log(slug: str) -> Progress:
    tenths_told = 0

    def tell(done: int, total: int) -> None:
        nonlocal tenths_told
        if (tenths := 10 * done // max(total, 1)) > tenths_told:
            tenths_told = tenths
            log.info("Making the tasks of %s: %d of %d.", slug, done, total)

    return tell


def _takes_long(site: Site, slug: str) -> bool:
    """Making its data does, or making its judge's own image for the first of its baselines."""
    track, shipped = find_shipped(slug)
    made = benchmarks.of_edition(site, slug, shipped.edition)
    if made is None:
        return bool(shipped.make_slowly or track.judge_packages)
    return bool(track.judge_packages) and not baselines.any_on(site, slug, made.version)


def publish(
    site: Site, slug: str, progress: Progress = unwatched, *, in_background: bool = False
) -> Benchmark:
    """Unless the site has it already, if only as a draft. Its baselines are queued likewise."""
    track, shipped = find_shipped(slug)
    benchmark = benchmarks.of_edition(site, slug, shipped.edition)
    if benchmark is None:
        with awaiting.making(site, slug):
            dataset = shipped.draw(sealing.hidden_secret(site, slug), progress)
            benchmark, _ = benchmarks.publish(site, slug, track, dataset, edition=shipped.edition)
        log.info("Published %s v%d.", benchmark.slug, benchmark.version)
    if in_background and track.judge_packages:
        _await_baselines(site)
    queue_baselines(site, slug, benchmark.version)
    return benchmark


def _await_baselines(site: Site) -> None:
    """Making an image would go ahead of their episodes, and keep the first board empty."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while baselines.under_way(site) and time.monotonic() < deadline:
        time.sleep(1)


def publish_in_background(settings: Settings, slugs: list[str]) -> list[Child]:
    """On spare processor time, so that the site serves meanwhile. None waits behind another."""
    command = [*WORLDBOARD, "ship"]
    environment = settings.as_environment()
    return [
        Child(f"Making {slug}", [*command, slug], environment=environment, niceness=15, once=True)
        for slug in slugs
    ]
