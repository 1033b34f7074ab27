"""What the home page shows of each benchmark, and of a site that is still filling."""

from dataclasses import dataclass
from itertools import groupby

from worldboard.schemas import Benchmark, Leaderboard, Submission
from worldboard.store import Site
from worldboard.store.leaderboards import boards
from worldboard.store.submitting import status
from worldboard.store.versions import awaiting, benchmarks, cards

_LEADERS = 3
_MOST_UNFINISHED = 200


@dataclass(frozen=True)
class Playing:
    """A board's baselines that have yet to end."""

    baselines: int
    episodes_done: int
    episodes_total: int
    has_worker: bool


@dataclass(frozen=True)
class TrackBoards:
    """One track's benchmarks."""

    track: str
    measures: str | None
    boards: list[tuple[Benchmark, Leaderboard]]


def by_track(site: Site) -> list[TrackBoards]:
    """Tracks with entries come first, the one with the most tasks ahead. Short boards lead."""
    latest = benchmarks.latest(site)
    shown = sorted(
        zip(latest, boards.leaders(site, latest, _LEADERS), strict=True),
        key=lambda pair: (pair[0].track, pair[0].episodes),
    )
    grouped = (list(own) for _, own in groupby(shown, key=lambda pair: pair[0].track))
    found = [TrackBoards(own[0][0].track, cards.measures(site, own[0][0]), own) for own in grouped]
    return sorted(found, key=_prominence, reverse=True)


def _prominence(track: TrackBoards) -> tuple[bool, int]:
    own = [board for _, board in track.boards]
    return any(board.total for board in own), max(board.tasks for board in own)


def awaited(site: Site) -> list[str]:
    with site.reading() as session:
        return awaiting.awaited(site, session)


def first_open(tracks: list[TrackBoards]) -> Benchmark | None:
    return next((it for each in tracks for it, _ in each.boards if not it.is_over), None)


def playing(site: Site) -> dict[tuple[str, int], Playing]:
    """By slug and version."""
    by_board: dict[tuple[str, int], list[Submission]] = {}
    for each in status.recent(site, unfinished=True, baselines=True, limit=_MOST_UNFINISHED):
        by_board.setdefault((each.benchmark, each.version), []).append(each)
    return {
        board: Playing(
            baselines=len(own),
            episodes_done=sum(each.progress.episodes_done for each in own),
            episodes_total=sum(each.progress.episodes_total for each in own),
            has_worker=any(each.progress.live_workers for each in own),
        )
        for board, own in by_board.items()
    }
