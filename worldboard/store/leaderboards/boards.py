"""Leaderboards as readers see them. Workers rank them; this only fetches the rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import rustworkx
from sqlalchemy import null, tuple_
from sqlalchemy import select as select_columns
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from worldboard import schemas, stats
from worldboard.schemas import View
from worldboard.store._names import name_key
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards import views
from worldboard.store.leaderboards.rankings import Place, leads_of
from worldboard.store.playing import humans
from worldboard.store.tables import Entry, Ranking, Submission, Team, Version
from worldboard.store.versions import benchmarks, wording

THE_BOARD = View()

_WITHOUT_LEADS = defer(Ranking.leads)  # type: ignore[arg-type]


class Board:
    """One view of a board, within one transaction. Making it raises InputError."""

    def __init__(self, site: Site, session: Session, version: Version, view: View = THE_BOARD):
        self.session = session
        self.version = version
        self.manifest = benchmarks.manifest_of(site, version)
        self.lens = views.resolve(version, self.manifest, view)

    @cached_property
    def _ranking(self) -> Ranking | None:
        key = self.version.id, self.lens.key
        return self.session.get(Ranking, key, options=[_WITHOUT_LEADS])

    @cached_property
    def _ranked(self) -> list[Place]:
        return [Place._make(row) for row in self._ranking.places] if self._ranking else []

    @cached_property
    def places(self) -> list[Place]:
        """A withdrawn entry is gone at once, from views that are yet to be ranked again too."""
        entries = select(Entry.submission_id).where(Entry.version_id == self.version.id)
        on_board = set(self.session.connection().scalars(entries))
        return [place for place in self._ranked if place.submission in on_board]

    @cached_property
    def head(self) -> schemas.BoardHead:
        version, lens, ranking = self.version, self.lens, self._ranking
        return schemas.BoardHead(
            benchmark=version.slug,
            version=version.number,
            digest=version.digest,
            hidden=version.hidden or lens.view.sealed,
            view=lens.view,
            lower_is_better=stats.lower_is_better(lens.aggregate),
            score_range=views.score_range(version, lens),
            tasks=len(lens.columns),
            runs=self.manifest.runs(lens.split),
            unit=wording.unit_of(version),
            verdict=schemas.Verdict(
                separates=bool(ranking and ranking.separates),
                runs_needed=ranking.runs_needed if ranking else None,
            ),
            stale=(ranking.revision if ranking else 0) != version.board_revision,
            total=len(self.places),
            cautioned=bool(version.cautions),
        )

    @cached_property
    def columns(self) -> list[schemas.Column]:
        return wording.columns_of(self.manifest)

    @property
    def references(self) -> list[schemas.Reference]:
        """They are of all the ranked tasks, and the same in every run."""
        lens = self.lens
        holds = not (lens.group or lens.view.sealed)
        holds &= lens.aggregate in (self.version.aggregate, "mean")
        return wording.references_of(self.manifest) if holds else []

    def page(self, offset: int = 0, limit: int | None = None) -> schemas.Leaderboard:
        """The caller fills in `next`."""
        is_main = self.lens.view == View(aggregate=self.version.aggregate)
        return schemas.Leaderboard(
            **dict(self.head),
            entries=self.entries(self.places[offset:][:limit]),
            humans=humans.row(self.session, self.version.id) if is_main else None,
            columns=self.columns,
            references=self.references,
            next=None,
        )

    def entries(self, places: Sequence[Place]) -> list[schemas.Entry]:
        ids = [place.submission for place in places]
        return self._entries(places, _facts(self.session, ids, self.lens.view, bool(self.columns)))

    def _entries(self, places: Sequence[Place], by_id: Mapping[str, Any]) -> list[schemas.Entry]:
        tiers = Counter(place.tier for place in self.places)
        rows = [(place, by_id[place.submission]) for place in places]
        return [_entry(at, own, tiers[at.tier], self._measures(own.figures)) for at, own in rows]

    def _measures(self, figures: Mapping[str, Any] | None) -> dict[str, float]:
        """The columns' values, from a result's measures, or its groups if the view has one."""
        figures = figures or {}
        if self.lens.group:
            figures = figures.get(self.lens.group.partition(":")[2], {}).get("measures", {})
        return {it.measure: figures[it.measure] for it in self.columns if it.measure in figures}

    def leads(self, top: int | None = None) -> "rustworkx.PyDiGraph[str, None]":
        """The first `top` submissions, each with an edge to those it is significantly better than.

        An edge that others imply is left out.
        """
        graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph(multigraph=False)
        wanted = {place.submission for place in self.places[:top]}
        if self._ranking is None or not wanted:
            return graph
        # A place leads only later ones, so no path between these runs through the rest.
        ids = [place.submission for place in self._ranked]
        count = 1 + max(index for index, id in enumerate(ids) if id in wanted)
        graph.add_nodes_from(ids[:count])
        graph.add_edges_from([(*pair, None) for pair in leads_of(self._ranking, count)])
        for index in range(count):
            if ids[index] not in wanted:
                graph.remove_node_retain_edges(index)
        return graph


@contextmanager
def opened(
    site: Site, slug: str, number: int | None, view: View, reader: Account | None
) -> Iterator[Board]:
    """Raises InputError."""
    with site.consistent() as session:
        version = benchmarks.find_or_awaited(site, session, slug, number, reader)
        yield Board(site, session, version, view)


def read(
    site: Site,
    slug: str,
    number: int | None = None,
    view: View = THE_BOARD,
    *,
    reader: Account | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> schemas.Leaderboard:
    """The caller fills in `next`. Raises InputError."""
    with opened(site, slug, number, view, reader) as board:
        return board.page(offset, limit)


def leaders(
    site: Site, shown: Sequence[schemas.Benchmark], limit: int
) -> list[schemas.Leaderboard]:
    """The top of each of these published boards, without people, in four queries for them all."""
    names = [(each.slug, each.version) for each in shown]
    with site.consistent() as session:
        named = tuple_(col(Version.slug), col(Version.number)).in_(names)
        versions = {(it.slug, it.number): it for it in session.exec(select(Version).where(named))}
        in_order = [versions[name] for name in names]
        found = excerpts(site, session, in_order, lambda places: places[:limit])
        return [
            schemas.Leaderboard(**dict(board.head), entries=entries, humans=None, next=None)
            for board, entries in found
        ]


def excerpts(
    site: Site,
    session: Session,
    versions: Sequence[Version],
    pick: Callable[[list[Place]], list[Place]],
) -> list[tuple[Board, list[schemas.Entry]]]:
    """The board of each version with the entries that are picked, in three queries for them all."""
    found = [Board(site, session, version) for version in versions]
    keys = [(board.version.id, board.lens.key) for board in found]
    main = select(Ranking).where(tuple_(col(Ranking.version_id), col(Ranking.view)).in_(keys))
    ranked = {each.version_id: each for each in session.exec(main.options(_WITHOUT_LEADS))}
    entries = select(Entry.submission_id).where(col(Entry.version_id).in_(ranked))
    on_a_board = set(session.connection().scalars(entries))
    for board in found:
        board._ranking = ranked.get(board.version.id)
        board.places = [place for place in board._ranked if place.submission in on_a_board]
    ids = [place.submission for board in found for place in pick(board.places)]
    facts = _facts(session, ids, THE_BOARD, measures=True)
    return [(board, board._entries(pick(board.places), facts)) for board in found]


def groups(
    site: Site, slug: str, number: int | None, *, sealed: bool, reader: Account | None = None
) -> dict[str, list[str]]:
    """What the board can be filtered by, as in {"family": ["planning"]}. Raises InputError."""
    with site.reading() as session:
        version = benchmarks.find(session, slug, number, reader)
    manifest = benchmarks.manifest_of(site, version)
    return views.groups(manifest, views.split_of(version, manifest, sealed=sealed))


def entry_of(site: Site, submission_id: str, view: View = THE_BOARD) -> schemas.Entry | None:
    """The entry that stands for this submission: itself, or the team's better one of that name."""
    with site.consistent() as session:
        own = session.get_one(Submission, submission_id)
        version = session.get_one(Version, own.version_id)
        board = Board(site, session, version, view)
        of_team = select(Submission.id, Submission.name).join(Entry)
        of_team = of_team.where(Entry.version_id == version.id, Submission.team_id == own.team_id)
        ids = {id for id, name in session.exec(of_team) if name_key(name) == name_key(own.name)}
        found = board.entries([each for each in board.places if each.submission in ids])
        return found[0] if found else None


def _facts(session: Session, ids: Sequence[str], view: View, measures: bool) -> dict[str, Any]:
    row: Any = Submission.__table__.c  # type: ignore[attr-defined]
    result = row.sealed_result if view.sealed else row.result
    grouping = view.group and view.group.partition(":")[0]
    measured = ("groups", grouping) if grouping else ("measures",)
    figures = result[("diagnostics", *measured)] if measures else null()
    facts: Any = (
        select_columns(
            *(row.id, row.name, row.user_id, row.cost, row.submitted_at),
            row.provenance["reproducible"].as_boolean().label("reproducible"),
            figures.label("figures"),
            result["diagnostics", "families"].label("families"),
            col(Team.name).label("team"),
            *(col(Entry.rank), col(Entry.best), col(Entry.worst)),
            *(col(Entry.attempts), col(Entry.team_attempts)),
        )
        .select_from(Entry)
        .join(Submission)
        .join(Team)
        .where(row.id.in_(ids))
    )
    return {each.id: each for each in session.connection().execute(facts)}


def _entry(place: Place, facts: Any, tier_size: int, measures: dict[str, float]) -> schemas.Entry:
    return schemas.Entry(
        submission=place.submission,
        name=facts.name,
        team=facts.team,
        score=place.score,
        ci=place.estimate.ci,
        rank=place.rank,
        rank_ci=(place.best, place.worst),
        tier=place.tier,
        tier_size=tier_size,
        board_rank=facts.rank,
        board_rank_ci=(facts.best, facts.worst),
        families=facts.families,
        cost=facts.cost or {},
        attempts=facts.attempts,
        team_attempts=facts.team_attempts,
        baseline=facts.user_id is None,
        submitted_at=facts.submitted_at,
        measures=measures,
        reproducible=facts.reproducible,
    )
