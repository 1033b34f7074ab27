"""Methods: a team's entries under one name. Only what is on a published board counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from worldboard.errors import NotFoundError
from worldboard.schemas.methods import Method, MethodOnBenchmark, MethodSummary, Showing
from worldboard.store._names import name_key
from worldboard.store._site import Site
from worldboard.store.leaderboards import boards
from worldboard.store.tables import Entry, Submission, Team, Version

_NAMED_IN_AN_ERROR = 12


class _Entered(NamedTuple):
    submission: str
    team: str
    name: str
    baseline: bool
    slug: str
    version_id: int


def listed(site: Site, team: str | None = None) -> list[MethodSummary]:
    """Those on the most benchmarks come first."""
    with site.reading() as session:
        return _summaries(_entered(session, *([] if team is None else [_is_of(team)])))


def profile(site: Site, team: str, name: str) -> Method:
    """Its queries do not grow with the benchmarks or entries. Raises NotFoundError."""
    with site.consistent() as session:
        of_team = _entered(session, _is_of(team))
        own = [each for each in of_team if name_key(each.name) == name_key(name)]
        others = _summaries(each for each in of_team if name_key(each.name) != name_key(name))
        published = select(Version).where(~col(Version.draft)).order_by(col(Version.number))
        versions = session.exec(published).all()
        showings = _showings(site, session, versions, own) if own else {}
    if not showings:
        raise NotFoundError(_no_such_method(team, name, others))
    latest = {version.slug: version for version in versions}
    return Method(
        team=own[-1].team,
        name=own[-1].name,
        baseline=own[-1].baseline,
        benchmarks=[
            MethodOnBenchmark(
                benchmark=each.slug,
                track=each.track,
                title=each.title,
                latest_version=each.number,
                showing=showings.get(each.slug),
            )
            for each in sorted(latest.values(), key=lambda each: (each.track, each.slug))
        ],
        others=others,
    )


def _is_of(team: str) -> ColumnElement[bool]:
    return col(Team.key) == name_key(team)


def _entered(session: Session, *conditions: ColumnElement[bool]) -> list[_Entered]:
    """Oldest first. Private and withdrawn submissions have no entry."""
    query = (
        select_columns(
            *(col(Submission.id), col(Team.name), col(Submission.name)),
            *(col(Submission.user_id).is_(None), col(Version.slug), col(Version.id)),
        )
        .select_from(Entry)
        .join(Submission)
        .join(Team)
        .join(Version, col(Version.id) == Entry.version_id)
        .where(~col(Version.draft), *conditions)
        .order_by(col(Submission.submitted_at), col(Submission.id))
    )
    return list(map(_Entered._make, session.connection().execute(query)))


def _summaries(entered: Iterable[_Entered]) -> list[MethodSummary]:
    by_method = defaultdict(list)
    for each in entered:
        by_method[name_key(each.name), name_key(each.team)].append(each)
    summaries = (
        MethodSummary(
            team=rows[-1].team,
            name=rows[-1].name,
            baseline=rows[-1].baseline,
            benchmarks=sorted({row.slug for row in rows}),
        )
        for _, rows in sorted(by_method.items())
    )
    return sorted(summaries, key=lambda each: -len(each.benchmarks))


def _showings(
    site: Site, session: Session, versions: Sequence[Version], own: Sequence[_Entered]
) -> dict[str, Showing]:
    """By slug. `versions` are oldest first."""
    submissions = {each.version_id: each.submission for each in own}
    newest = {each.slug: each for each in versions if each.id in submissions}
    baselines = _entered(session, col(Submission.user_id).is_(None))
    wanted = {*submissions.values(), *(each.submission for each in baselines)}
    shown = boards.excerpts(
        site,
        session,
        list(newest.values()),
        lambda places: [*places[:1], *(each for each in places[1:] if each.submission in wanted)],
    )
    return {
        board.version.slug: Showing(
            **dict(board.head),
            entry=entry,
            leader=entries[0],
            baselines=[each for each in entries if each.baseline],
            references=board.references,
        )
        for board, entries in shown
        for entry in entries
        if entry.submission == submissions[board.version.id]
    }


def _no_such_method(team: str, name: str, others: Sequence[MethodSummary]) -> str:
    known = ", ".join(repr(each.name) for each in others[:_NAMED_IN_AN_ERROR])
    advice = f"The team has: {known}." if known else "The list of methods has all that do."
    return f"No public board has an entry named {name[:100]!r} by {team[:100]!r}. {advice}"
