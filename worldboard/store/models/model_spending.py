"""The ledger of what submissions spend on language models, which all workers share."""

import secrets
from collections.abc import Callable
from typing import Any

from sqlalchemy import case
from sqlmodel import Session, and_, col, func, select, update

from worldboard import schemas
from worldboard.errors import PlatformError
from worldboard.gateway import Balance, Source, Spend
from worldboard.store._site import Site
from worldboard.store.scheduling.leases import Lease, LeaseLost, holding
from worldboard.store.submitting import submissions
from worldboard.store.tables import Job, ModelSpend, Team

_AMOUNTS = ("requests", "tokens", "usd")


class EpisodeTab:
    """A `gateway.Tab`. It writes nothing for an episode that asks no model."""

    def __init__(self, site: Site, lease: Lease, position: int) -> None:
        assert lease.submission is not None
        self._site = site
        self._lease = lease
        self._submission = lease.submission
        self._position = position
        self._attempt = secrets.token_hex(8)
        self._earlier = and_(
            col(ModelSpend.submission_id) == lease.submission.id,
            col(ModelSpend.position) == position,
            col(ModelSpend.attempt) != self._attempt,
        )

    def hold(self, source: Source, decide: Callable[[Balance], Spend | None]) -> Spend | None:
        try:
            with holding(self._site, self._lease) as held:
                row = self._row(held.session, source)
                if (amount := decide(self._balance(held.session))) is not None:
                    _add(row, "held", amount)
                return amount
        except LeaseLost:
            raise PlatformError("The job has passed to another worker, or is cancelled.") from None

    def settle(self, source: Source, held: Spend, spent: Spend, lost: Spend) -> None:
        # No lease is asked for: the money is gone whether or not the episode still counts.
        with self._site.writing() as session:
            submissions.lock(session, self._submission.id)
            row = self._row(session, source)
            for state, amount in (("held", Spend() - held), ("spent", spent), ("lost", lost)):
                _add(row, state, amount)

    def replays(self) -> int:
        attempts = select(ModelSpend.attempt).where(self._earlier, col(ModelSpend.outage))
        with self._site.reading() as session:
            return len(set(session.exec(attempts)))

    def void(self) -> None:
        own = update(ModelSpend).where(col(ModelSpend.attempt) == self._attempt)
        with self._site.writing() as session:
            session.exec(own.values(counts=False, outage=True))

    def _row(self, session: Session, source: Source) -> ModelSpend:
        row = session.get(ModelSpend, (self._attempt, source.upstream, source.payer))
        if row is None:
            session.exec(update(ModelSpend).where(self._earlier).values(counts=False))
            row = ModelSpend(
                attempt=self._attempt,
                upstream=source.upstream,
                payer=source.payer,
                submission_id=self._submission.id,
                team_id=self._submission.team_id,
                position=self._position,
                job_id=self._lease.job.id,
                fence=self._lease.job.fence,
            )
            session.add(row)
        return row

    def _balance(self, session: Session) -> Balance:
        counted = and_(col(ModelSpend.submission_id) == self._submission.id, col(ModelSpend.counts))
        leased = and_(
            col(Job.id) == ModelSpend.job_id,
            col(Job.fence) == ModelSpend.fence,
            col(Job.leased_until).is_not(None),
        )

        def total(state: str, *conditions: Any) -> Spend:
            sums = (func.coalesce(func.sum(_column(state, name)), 0) for name in _AMOUNTS)
            requests, tokens, usd = session.exec(select(*sums).where(counted, *conditions)).one()
            return Spend(int(requests), int(tokens), float(usd))

        return Balance(total("spent"), total("held", select(Job.id).where(leased).exists()))


def summary(site: Site) -> schemas.SpendingList:
    """All that was ever spent. A request whose worker died counts as the most it could cost."""

    def sums(name: str) -> tuple[Any, Any]:
        spent, held, lost = (_column(state, name) for state in ("spent", "held", "lost"))
        lost = lost + case((col(ModelSpend.counts), 0), else_=spent + held)
        return func.sum(lost + case((col(ModelSpend.counts), spent), else_=0)), func.sum(lost)

    group = (col(Team.name), col(ModelSpend.upstream), col(ModelSpend.payer))
    fields = ("team", "upstream", "payer", "requests", "tokens", "lost_tokens", "usd", "lost_usd")
    columns = (*group, sums("requests")[0], *sums("tokens"), *sums("usd"))
    query = select(*columns).join_from(ModelSpend, Team).group_by(*group).order_by(*group)  # type: ignore[call-overload]
    with site.reading() as session:
        rows = [dict(zip(fields, row, strict=True)) for row in session.exec(query)]
    return schemas.SpendingList(items=[schemas.Spending(**row) for row in rows])


def _column(state: str, name: str) -> Any:
    return getattr(ModelSpend, f"{state}_{name}")


def _add(row: ModelSpend, state: str, amount: Spend) -> None:
    for name in _AMOUNTS:
        setattr(row, f"{state}_{name}", getattr(row, f"{state}_{name}") + getattr(amount, name))
