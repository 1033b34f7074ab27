"""Fair shares: whose job a free worker takes, and when a busy one gives way.

The team with the fewest workers goes first, and of those the one that has waited longest. A team
whose turn took d seconds counts as waiting from d seconds after its end, so long turns come rarely.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, case, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, func, or_

from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.tables import Job, Share, Turn, Worker

CLOCK_SLACK = timedelta(seconds=0.25)
"""Two machines' readings of the database's clock differ by less."""
_LEFT_TO_OTHERS = timedelta(seconds=60)
_MOST_CLAIMANTS = 4
_MOST_BUILDS_LOST = 3


@dataclass(frozen=True)
class Claimant:
    """A team that waits for a resource, with the first of its jobs."""

    team_id: int
    resource: str
    job_id: int
    turn: int
    workers: int
    since: datetime

    @property
    def place(self) -> tuple[int, int, float, int]:
        if self.turn in (Turn.SCORE, Turn.BACKGROUND):
            return self.turn, 0, 0, self.job_id
        return Turn.PLAY, self.workers, self.since.timestamp(), self.job_id


def line(site: Site, session: Session, worker: str, resources: Sequence[str]) -> list[Claimant]:
    """The first few that this worker may serve, in order."""
    connection = session.connection()
    values = parameters(site, session, worker)
    claimants = [
        Claimant(*row)
        for resource in resources
        for row in connection.execute(_line(), {**values, "wanted": resource})
    ]
    return sorted(claimants, key=lambda claimant: claimant.place)


def first_in_line(site: Site, worker: str, resources: Sequence[str]) -> Claimant | None:
    with site.reading() as session:
        return next(iter(line(site, session, worker, resources)), None)


def end_turn(site: Site, job: Job, seconds: float) -> None:
    if job.turn in (Turn.SCORE, Turn.BACKGROUND):
        return
    dialect = sqlite if site.engine.dialect.name == "sqlite" else postgresql
    with site.writing() as session:
        due_at = database_time(session.connection()) + timedelta(seconds=seconds)
        row = dialect.insert(Share).values(
            team_id=job.team_id, resource=job.resource, due_at=due_at
        )
        session.exec(
            row.on_conflict_do_update(
                index_elements=["team_id", "resource"],
                set_={"due_at": due_at},
                where=col(Share.due_at) < due_at,
            )
        )


def is_outranked(
    site: Site, job: Job, worker: str, resources: Sequence[str], seconds: float
) -> bool:
    """Whether a job that has had its worker for so long should pass it on.

    Only if the worker would then go to another, so that nothing is stopped for nothing.
    """
    is_build = job.kind == "prepare"
    if seconds < site.settings.turn_seconds and (is_build or not job.background):
        return False
    # A build cannot be resumed, and must end some time.
    if is_build and job.fence > _MOST_BUILDS_LOST:
        return False
    with site.reading() as session:
        waiting = [c for c in line(site, session, worker, resources) if c.turn != Turn.BACKGROUND]
        if job.background or not waiting:
            return bool(waiting)
        if waiting[0].turn == Turn.SCORE and not is_build:
            return True
        own = (job.team_id, job.resource)
        rivals = (c for c in waiting if c.turn != Turn.SCORE and (c.team_id, c.resource) != own)
        if (rival := next(rivals, None)) is None:
            return False
        moment = database_time(session.connection())
        ours = select(col(Job.id), col(Job.kind)).where(_at_work(Job, moment, *own))
        at_work = session.connection().execute(ours).all()
    has_too_many = len(at_work) > rival.workers + 1
    if is_build:
        # The latest has the least to lose.
        return has_too_many and not any(kind == "prepare" and id > job.id for id, kind in at_work)
    # With more teams than workers, they take turns.
    is_due = rival.workers == 0 and rival.since < moment + timedelta(seconds=seconds)
    return has_too_many or is_due


def parameters(site: Site, session: Session, worker: str) -> dict[str, object]:
    """For a statement that holds `first_job`."""
    moment = database_time(session.connection())
    return {
        "taker": worker,
        "moment": moment,
        "ripe": moment + CLOCK_SLACK,
        "overripe": moment - _LEFT_TO_OTHERS,
        "seen_since": moment - timedelta(seconds=site.settings.lease_seconds),
    }


def first_job(team_id: Any) -> Select[int]:
    """Of the team's free jobs for the resource `wanted`."""
    job = aliased(Job)
    another_could = select(col(Worker.id)).where(
        col(Worker.id) != bindparam("taker"),
        col(Worker.seen_at) > bindparam("seen_since"),
        col(Worker.resources).contains(bindparam("wanted")),
        ~col(Worker.draining),
    )
    # A worker with a fault that its checks miss must not use up a job's attempts alone.
    failed_here = and_(
        col(job.attempts) > 0,
        func.coalesce(job.worker, "") == bindparam("taker"),
        col(job.not_before) > bindparam("overripe"),
    )
    return (
        select(col(job.id))
        .where(
            col(job.resource) == bindparam("wanted"),
            col(job.team_id) == team_id,
            # Not `IS NULL`, for which a planner without statistics would read every waiting job.
            case((col(job.leased_until).is_(None), True), else_=False),
            col(job.not_before) <= bindparam("ripe"),
            or_(~failed_here, ~another_could.exists()),
        )
        .order_by(col(job.turn), col(job.id))
        .limit(1)
    )


def _at_work(job: type[Job], moment: Any, team_id: Any, resource: Any) -> ColumnElement[bool]:
    return and_(
        col(job.leased_until) > moment,
        col(job.team_id) == team_id,
        col(job.resource) == resource,
        ~col(job.background),
    )


@cache
def _line() -> Select[int, str, int, int, int, datetime]:
    """It hops through the index from team to team, so a team's backlog costs nothing."""
    hop, busy = aliased(Job), aliased(Job)
    lowest = select(func.min(hop.team_id).label("id")).where(
        col(hop.resource) == bindparam("wanted")
    )
    teams = lowest.cte("teams", recursive=True)
    following = lowest.where(col(hop.team_id) > teams.c.id).correlate(teams).scalar_subquery()
    teams = teams.union_all(select(following).where(teams.c.id.is_not(None)))
    heads = select(first_job(teams.c.id).correlate(teams).scalar_subquery().label("id"))
    first = heads.select_from(teams).cte("heads").prefix_with("MATERIALIZED", dialect="postgresql")
    held = (
        select(col(busy.team_id), col(busy.resource), col(busy.background))
        .where(col(busy.leased_until) > bindparam("moment"))
        .cte("held")
        .prefix_with("MATERIALIZED", dialect="postgresql")
    )
    counts = (
        select(held.c.team_id, func.count().label("workers"))
        .where(held.c.resource == bindparam("wanted"), ~held.c.background)
        .group_by(held.c.team_id)
        .subquery()
    )
    workers = func.coalesce(counts.c.workers, 0)
    since = case((col(Share.due_at) > Job.not_before, col(Share.due_at)), else_=col(Job.not_before))
    is_shared = col(Job.turn).in_((Turn.PREPARE.value, Turn.PLAY.value))
    return (
        select(col(Job.team_id), col(Job.resource), col(Job.id), col(Job.turn), workers, since)
        .join_from(first, Job, col(Job.id) == first.c.id)
        .outerjoin(counts, counts.c.team_id == Job.team_id)
        .outerjoin(Share, and_(Share.team_id == Job.team_id, Share.resource == Job.resource))
        .order_by(
            case((is_shared, Turn.PLAY.value), else_=col(Job.turn)),
            case((is_shared, workers)),
            case((is_shared, since)),
            col(Job.id),
        )
        .limit(_MOST_CLAIMANTS)
    )
