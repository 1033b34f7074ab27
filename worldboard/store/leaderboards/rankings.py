"""Chooses a board's entries and ranks its views, for workers, and says how a ranking is stored."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, select

from worldboard import results, stats
from worldboard.store._names import name_key
from worldboard.store.leaderboards.views import Lens
from worldboard.store.tables import Entry, Ranking, Submission, Version
from worldboard.store.versions import wording


class Place(NamedTuple):
    """A row of `Ranking.places`."""

    submission: str
    score: float
    low: float | None
    high: float | None
    rank: int
    best: int
    worst: int
    tier: int

    @property
    def estimate(self) -> stats.Estimate:
        return stats.Estimate(self.score, self.low, self.high)


@dataclass(frozen=True)
class Contender:
    """A scored submission."""

    id: str
    team_id: int
    name: str
    submitted_at: datetime
    private: bool
    withdrawn: bool
    withdrawn_at: datetime | None
    estimate: stats.Estimate
    scores: NDArray[np.float64]
    sealed_scores: NDArray[np.float64]

    @property
    def method(self) -> tuple[int, str]:
        return self.team_id, name_key(self.name)

    def table(self, lens: Lens) -> NDArray[np.float64]:
        return (self.sealed_scores if lens.split == "private" else self.scores)[:, lens.columns]


def contenders(session: Session, version_id: int) -> list[Contender]:
    row = Submission.__table__.c  # type: ignore[attr-defined]
    # Whole results would take longer to read than a large board takes to rank.
    scored = select_columns(
        *(row.id, row.team_id, row.name, row.submitted_at),
        *(row.private, row.withdrawn, row.withdrawn_at),
        *(row.result["score"], row.result["ci"], row.scores, row.sealed_scores),
    ).where(row.version_id == version_id, row.status == "succeeded")
    return [
        Contender(*facts, as_estimate(score, ci), as_table(scores), as_table(sealed))  # type: ignore[call-arg]
        for *facts, score, ci, scores, sealed in session.connection().execute(scored)
    ]


def as_estimate(score: float, ci: Sequence[float] | None) -> stats.Estimate:
    return stats.Estimate(score, ci[0], ci[1]) if ci else stats.Estimate(score, None, None)


def as_table(scores: Sequence[Sequence[float]] | None) -> NDArray[np.float64]:
    return np.array(scores or [[]], dtype=np.float64)


def choose(version: Version, scored: Iterable[Contender]) -> list[Contender]:
    """One for each team and name: its best, and of equals the latest. Oldest first.

    Sealed scores play no part. Nor does withdrawing after closing bring in the next best, or a
    team could choose among its submissions by them.
    """

    def stood_at_closing(each: Contender) -> bool:
        closes, withdrawn = version.closes_at, each.withdrawn_at
        return not each.withdrawn or bool(closes and withdrawn and withdrawn >= closes)

    sign = -1 if stats.lower_is_better(version.aggregate) else 1
    best_last = sorted(scored, key=lambda each: (sign * each.estimate.value, each.submitted_at))
    best = {each.method: each for each in best_last if not each.private and stood_at_closing(each)}
    standing = (each for each in best.values() if not each.withdrawn)
    return sorted(standing, key=lambda each: (each.submitted_at, each.id))


def known_estimates(session: Session, version_id: int, lens: Lens) -> dict[str, stats.Estimate]:
    """A submission's interval never changes, so each is bootstrapped once for a view."""
    places = select(Ranking.places).where(
        Ranking.version_id == version_id, Ranking.view == lens.key
    )
    return {
        place.submission: place.estimate
        for place in map(Place._make, session.exec(places).first() or ())
    }


def rank(
    version: Version,
    lens: Lens,
    chosen: Sequence[Contender],
    known: Mapping[str, stats.Estimate],
    revision: int,
) -> Ranking:
    ranking = Ranking(
        version_id=version.id,
        view=lens.key,
        revision=revision,
        places=[],
        leads=_pack_leads([], 0),
        separates=False,
        runs_needed=None,
    )
    if not chosen:
        return ranking
    rule = wording.aggregation_of(version)
    tables = {each.id: each.table(lens) for each in chosen}
    standings = stats.standings(tables, lens.aggregate, bounds=rule.bounds, over=rule.over)
    seniority = {id: turn for turn, id in enumerate(tables)}
    index = {}
    for row in sorted(standings.ranks, key=lambda row: (row.rank, seniority[row.name])):
        own = known.get(row.name) or results.estimate(tables[row.name], lens.aggregate, rule)
        place = Place(
            row.name, own.value, own.low, own.high, row.rank, row.best, row.worst, row.tier
        )
        index[row.name] = len(ranking.places)
        ranking.places.append(list(place))
    pairs = [(index[better], index[worse]) for better, worse in standings.leads]
    ranking.leads = _pack_leads(pairs, len(index))
    ranking.separates = standings.separates
    # A single run shows no noise to work a figure out from.
    if len(tables[chosen[0].id]) > 1:
        ranking.runs_needed = standings.runs_needed
    return ranking


def _pack_leads(pairs: Sequence[tuple[int, int]], size: int) -> bytes:
    # A board of 1,000 has over 100,000 pairs, in each of its views.
    matrix = np.zeros((size, size), dtype=np.bool_)
    matrix[[better for better, _ in pairs], [worse for _, worse in pairs]] = True
    return zlib.compress(np.packbits(matrix).tobytes())


def leads_of(ranking: Ranking, top: int) -> list[tuple[int, int]]:
    """Pairs of indices among the first `top` places."""
    size = len(ranking.places)
    bits = np.unpackbits(np.frombuffer(zlib.decompress(ranking.leads), np.uint8), count=size * size)
    better, worse = np.nonzero(bits.reshape(size, size)[:top, :top])
    return list(zip(better.tolist(), worse.tolist(), strict=True))


def entries_of(board: Ranking, scored: Sequence[Contender]) -> list[Entry]:
    method = {each.id: each.method for each in scored}
    attempts = Counter(method.values())
    team_attempts = Counter(each.team_id for each in scored)
    return [
        Entry(
            submission_id=place.submission,
            version_id=board.version_id,
            place=number,
            rank=place.rank,
            best=place.best,
            worst=place.worst,
            attempts=attempts[method[place.submission]],
            team_attempts=team_attempts[method[place.submission][0]],
        )
        for number, place in enumerate(map(Place._make, board.places))
    ]


def replace_entries(session: Session, ranked_from: Version, entries: Sequence[Entry]) -> bool:
    """False, and nothing is written, if the board has changed since `ranked_from` was read."""
    version = session.get_one(Version, ranked_from.id, with_for_update=True)
    if version.board_revision != ranked_from.board_revision:
        return False
    version.board_revision += 1
    session.exec(delete(Entry).where(col(Entry.version_id) == version.id))
    session.add_all(entries)
    return True


def revisions(session: Session, version_id: int) -> dict[str, int]:
    kept = select(Ranking.view, Ranking.revision).where(Ranking.version_id == version_id)
    return dict(session.exec(kept).all())


def keep(session: Session, rankings: Iterable[Ranking]) -> None:
    """The caller holds the version's lock. A ranking of a later board is left as it is."""
    for ranking in rankings:
        same = (col(Ranking.version_id) == ranking.version_id, col(Ranking.view) == ranking.view)
        session.exec(delete(Ranking).where(*same, col(Ranking.revision) <= ranking.revision))
        if session.exec(select(Ranking.view).where(*same)).first() is None:
            session.add(ranking)
