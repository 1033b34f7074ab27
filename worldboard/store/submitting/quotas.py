"""How many submissions a team may still make."""

import math
from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from worldboard.errors import QuotaError
from worldboard.schemas import Quota
from worldboard.store._settings import Settings
from worldboard.store.identity.accounts import Account
from worldboard.store.tables import Submission, Team, Version, now

_DAY = timedelta(hours=24)
_NO_QUOTA = "`worldboard run` has no quota."


def of(settings: Settings, version: Version) -> Quota:
    return Quota(
        daily=version.daily_quota or settings.daily_submissions,
        total=version.total_quota or settings.total_submissions,
    )


def check(
    settings: Settings, session: Session, version: Version, team: Team, account: Account
) -> None:
    """Raises QuotaError. It holds under concurrent uploads if the team and the user are locked."""
    quota = of(settings, version)
    # The user's own count too, or founding a team would renew the quota.
    shares = [
        (team.name, col(Submission.team_id) == team.id),
        (account.name, col(Submission.user_id) == account.id),
    ]
    for who, theirs in shares:
        _check_total(session, version, quota.total, who, theirs)
    for who, theirs in shares:
        _check_day(session, version, quota.daily, who, theirs)


def _check_total(
    session: Session, version: Version, most: int, who: str, theirs: ColumnElement[bool]
) -> None:
    charged = select(func.count()).where(
        theirs, Submission.version_id == version.id, col(Submission.charged)
    )
    if session.exec(charged).one() >= most:
        raise QuotaError(
            f"{who} has made all {most} submissions that {version} "
            f"allows. Only the organiser can raise that. {_NO_QUOTA}"
        )


def _check_day(
    session: Session, version: Version, most: int, who: str, theirs: ColumnElement[bool]
) -> None:
    charged = select(Submission.submitted_at).join(Version)
    charged = charged.where(
        theirs,
        Version.slug == version.slug,
        col(Submission.charged),
        Submission.submitted_at > now() - _DAY,
    )
    newest_first = charged.order_by(col(Submission.submitted_at).desc())
    blocking = session.exec(newest_first.offset(most - 1).limit(1)).first()
    if blocking is not None:
        minutes = math.ceil((blocking + _DAY - now()).total_seconds() / 60)
        raise QuotaError(
            f"{who} has made all {most} submissions to {version.slug} for these 24 hours. The "
            f"next is free in {minutes // 60} h {minutes % 60} min. {_NO_QUOTA}"
        )
