"""Teams: who submits together, and shares a quota."""

import secrets
from itertools import count

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from worldboard.errors import ConflictError, ForbiddenError, NotFoundError
from worldboard.schemas.accounts import TeamInfo, TeamMember
from worldboard.store._names import MAX_NAME_CHARACTERS, clean_name, name_key
from worldboard.store._site import Site
from worldboard.store.identity import audit
from worldboard.store.tables import Membership, Team, User

BASELINES = "Worldboard baselines"
"""The team of the site's own submissions. Nobody can take the name or join it."""

_NOT_YOURS = "You are in no such team. Your account page lists yours."


def of_user(site: Site, user_id: int) -> list[TeamInfo]:
    """The default team first."""
    theirs = select(Membership.team_id).where(Membership.user_id == user_id).correlate(None)
    everyone = (
        select(Team, User.id, User.name, Membership.is_owner)
        .join(Membership, col(Membership.team_id) == Team.id)
        .join(User, col(User.id) == Membership.user_id)
        .where(col(Team.id).in_(theirs))
        .order_by(col(User.key))
    )
    found: dict[int, tuple[Team, list[TeamMember]]] = {}
    with site.reading() as session:
        default = session.get_one(User, user_id).default_team_id
        for team, member_id, name, is_owner in session.exec(everyone):
            _, people = found.setdefault(team.id, (team, []))
            people.append(TeamMember(id=member_id, name=name, owner=is_owner))
    ordered = sorted(found.values(), key=lambda pair: (pair[0].id != default, pair[0].key))
    return [
        TeamInfo(
            id=team.id,
            name=team.name,
            people=people,
            join_code=team.join_code,
            default=team.id == default,
            owned=any(each.owner for each in people if each.id == user_id),
        )
        for team, people in ordered
    ]


def own(site: Site, user_id: int, team_id: int) -> TeamInfo:
    """Raises NotFoundError."""
    for team in of_user(site, user_id):
        if team.id == team_id:
            return team
    raise NotFoundError(_NOT_YOURS)


def create(site: Site, user_id: int, name: str) -> None:
    """The new team becomes the user's default."""
    with site.writing() as session:
        team = add(session, name)
        enter(session, user_id, team, as_owner=True)
        audit.record(session, "team.create", team.name)


def join(site: Site, user_id: int, code: str) -> str:
    """Join the team with this code, make it the default, and give its name."""
    with site.writing() as session:
        lock_user(session, user_id)
        coded = select(Team).where(Team.join_code == name_key(code))
        team = session.exec(coded.with_for_update(key_share=True)).first()
        if team is None:
            raise NotFoundError("No team has this code. Ask a member for the one on their account.")
        enter(session, user_id, team)
        audit.record(session, "team.join", team.name, "by its code")
    return team.name


def make_default(site: Site, user_id: int, name: str) -> None:
    with site.writing() as session:
        # Locked first, so that the user cannot be removed between the check and the choice.
        user = lock_user(session, user_id)
        team = chosen_by(session, user_id, name)
        user.default_team_id = team.id
        audit.record(session, "team.choose", team.name)


def enter(session: Session, user_id: int, team: Team, *, as_owner: bool = False) -> None:
    """Also makes it the default."""
    lock_user(session, user_id).default_team_id = team.id
    if not is_member(session, user_id, team.id):
        session.add(Membership(user_id=user_id, team_id=team.id, is_owner=as_owner))


def lock_own(session: Session, user_id: int, team_id: int) -> Team:
    """Raises NotFoundError."""
    team = session.get(Team, team_id, with_for_update={"key_share": True})
    if team is None or not is_member(session, user_id, team_id):
        raise NotFoundError(_NOT_YOURS)
    return team


def lock_user(session: Session, user_id: int) -> User:
    """A user is locked before a team, as when a submission is accepted."""
    session.flush()
    return session.get_one(
        User, user_id, with_for_update={"key_share": True}, populate_existing=True
    )


def new_join_code() -> str:
    return secrets.token_hex(12)


def add(session: Session, name: str) -> Team:
    name = clean_name(name, "team name")
    taken = ConflictError(f"The team name {name!r} is taken. Choose another, or join with a code.")
    if not _is_free(session, name):
        raise taken
    try:
        return _insert(session, name)
    except IntegrityError:
        raise taken from None


def free_name(session: Session, wish: str) -> str:
    if _is_free(session, wish):
        return wish
    numbered = (f"{wish[: MAX_NAME_CHARACTERS - 8]} {number}" for number in count(2))
    return next(name for name in numbered if _is_free(session, name))


def baselines(session: Session) -> Team:
    return _named(session, BASELINES) or _insert(session, BASELINES)


def chosen_by(session: Session, user_id: int, name: str | None) -> Team:
    """The user's team of this name, or their default. Raises ForbiddenError."""
    if not name:
        return session.get_one(Team, session.get_one(User, user_id).default_team_id)
    team = _named(session, name)
    if team is None or not is_member(session, user_id, team.id):
        raise ForbiddenError(f"You are in no team called {name!r}. Join it on your account page.")
    return team


def is_member(session: Session, user_id: int, team_id: int) -> bool:
    return session.get(Membership, (user_id, team_id)) is not None


def _named(session: Session, name: str) -> Team | None:
    return session.exec(select(Team).where(Team.key == name_key(name))).first()


def _is_free(session: Session, name: str) -> bool:
    return name_key(name) != name_key(BASELINES) and _named(session, name) is None


def _insert(session: Session, name: str) -> Team:
    team = Team(name=name, key=name_key(name), join_code=new_join_code())
    session.add(team)
    session.flush()
    return team
