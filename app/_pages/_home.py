"""What the home page shows of each benchmark, and of a site that is still filling."""

from dataclasses import dataclass
from itertools import groupby

from worldboard.schemas import Benchmark, Leaderboard, Submission
from worldboard.store import Site, benchmarks, boards, cards, status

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
    """The track with the most entries comes first, and likewise its boards."""
    latest = benchmarks.latest(site)
    shown = sorted(
        zip(latest, boards.leaders(site, latest, _LEADERS), strict=True),
        key=lambda pair: (pair[0].track, -pair[1].total),
    )
    found = [
        TrackBoards(track, cards.measures(track), list(own))
        for track, own in groupby(shown, key=lambda pair: pair[0].track)
    ]
    return sorted(found, key=lambda each: -sum(board.total for _, board in each.boards))


def easiest_to_enter(tracks: list[TrackBoards]) -> Benchmark | None:
    """Of the first track that has an open benchmark, the one with the fewest episodes."""
    for each in tracks:
        if taking := [benchmark for benchmark, _ in each.boards if not benchmark.is_over]:
            return min(taking, key=lambda benchmark: benchmark.episodes or 0)
    return None


def playing(site: Site) -> dict[tuple[str, int], Playing]:
    """By slug and version."""
    by_board: dict[tuple[str, int], list[Submission]] = {}
    for each in status.recent(site, unfinished=True, limit=_MOST_UNFINISHED):
        if each.baseline:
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
