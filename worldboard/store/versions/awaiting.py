"""The shipped benchmarks that a site publishes by itself, and which it is still making."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlmodel import Session, select

from worldboard.errors import PlatformError
from worldboard.store._settings import Settings
from worldboard.store._site import Site
from worldboard.store.tables import Version
from worldboard.tracks import shipped_benchmarks

_BEAT_SECONDS = 30
_SILENCE_SECONDS = 300
"""After this long without a sign of life, the maker is taken for dead."""


def chosen_shipped(settings: Settings) -> list[str]:
    """The slugs that a site publishes by itself. Of all, those with slow baselines come last."""
    chosen = settings.shipped.replace(",", " ").split()
    if chosen != ["all"]:
        return [slug for slug in chosen if slug != "none"]
    every = sorted((each for _, each in shipped_benchmarks()), key=lambda it: it.slow_baselines)
    return [each.slug for each in every]


def announce(site: Site, slug: str) -> None:
    """That it is being made, or is about to be."""
    with suppress(PlatformError, OSError):
        site.blobs.note(f"making-{slug}")


@contextmanager
def making(site: Site, slug: str) -> Iterator[None]:
    """Announces it for as long as the body runs."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(_BEAT_SECONDS):
            announce(site, slug)

    announce(site, slug)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def awaited(site: Site, session: Session) -> list[str]:
    """Those of `chosen_shipped` that have no version yet, and whose maker is alive."""
    made = set(session.exec(select(Version.slug).distinct()))
    unmade = [slug for slug in chosen_shipped(site.settings) if slug not in made]
    return [slug for slug in unmade if _is_announced(site, slug)]


def _is_announced(site: Site, slug: str) -> bool:
    with suppress(PlatformError, OSError):
        return time.time() - (site.blobs.noted(f"making-{slug}") or 0) < _SILENCE_SECONDS
    return False
