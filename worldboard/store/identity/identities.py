"""Users as an OpenID Connect provider knows them: by issuer and subject, and by nothing else."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, select

from worldboard.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from worldboard.store import _users
from worldboard.store._names import MAX_NAME_CHARACTERS, clean_name
from worldboard.store._site import Site
from worldboard.store.identity import accounts, audit, registration, teams
from worldboard.store.identity.roles import Account
from worldboard.store.tables import OutsideIdentity, User


@dataclass(frozen=True)
class Identity:
    """What a verified ID token says."""

    issuer: str
    subject: str
    names: tuple[str, ...] = ()
    """What a new account might be called, best first."""
    verified_email: str | None = None


def log_in(site: Site, identity: Identity, invitation: str = "") -> Account:
    """Makes an account for a newcomer, if registration allows. Raises InputError."""
    try:
        _check_domain(site, identity)
        user = _find_or_register(site, identity, invitation)
    except InputError as error:
        audit.note(site, "session.login", f"subject {identity.subject}", str(error), refused=True)
        raise
    return accounts.admit(site, user, "through the provider")


def link(site: Site, account: Account, identity: Identity) -> None:
    """Raises InputError."""
    _check_domain(site, identity)
    try:
        with site.writing() as session:
            owner = _owner(session, identity)
            if owner is None or owner.id != account.id:
                _add(session, account, identity)
    except IntegrityError:
        raise ConflictError(
            f"That {site.settings.oidc_name} identity belongs to another account here, or yours is "
            "linked already. Unlink the old one first."
        ) from None


def unlink(site: Site, account: Account) -> None:
    """Raises InputError."""
    with site.writing() as session:
        user = teams.lock_user(session, account.id)
        if (row := _of_user(site, session, account)) is None:
            raise NotFoundError("Your account is linked to no provider.")
        if user.password_hash is None:
            raise ConflictError("That is your only way to log in. Set a password first.")
        session.delete(row)
        audit.record(session, "identity.unlink", user, row.issuer)


def is_known(site: Site, identity: Identity) -> bool:
    with site.reading() as session:
        return _owner(session, identity) is not None


def is_linked(site: Site, account: Account) -> bool:
    with site.reading() as session:
        return _of_user(site, session, account) is not None


def _find_or_register(site: Site, identity: Identity, invitation: str) -> User:
    try:
        with site.writing() as session:
            if (user := _owner(session, identity)) is None:
                name = _free_name(session, identity)
                user = registration.register(site, session, name, "", invitation, by_provider=True)
                _add(session, user, identity)
            return user
    except IntegrityError:
        raise ConflictError("Another log-in made this account just now. Log in again.") from None


def _check_domain(site: Site, identity: Identity) -> None:
    allowed = site.settings.oidc_domains.lower().replace(",", " ").replace("@", " ").split()
    _, at, domain = (identity.verified_email or "").lower().rpartition("@")
    if allowed and not (at and domain in allowed):
        raise ForbiddenError(
            f"This site takes only people whose address at {' or '.join(allowed)} the provider "
            "has verified. Log in there with such an account."
        )


def _add(session: Session, user: User | Account, identity: Identity) -> None:
    session.add(OutsideIdentity(issuer=identity.issuer, subject=identity.subject, user_id=user.id))
    audit.record(session, "identity.link", user, identity.issuer, by=user)


def _owner(session: Session, identity: Identity) -> User | None:
    row = session.get(OutsideIdentity, (identity.issuer, identity.subject))
    return session.get_one(User, row.user_id) if row else None


def _of_user(site: Site, session: Session, account: Account) -> OutsideIdentity | None:
    theirs = select(OutsideIdentity).where(OutsideIdentity.user_id == account.id)
    rows = session.exec(theirs)
    # The setting may differ from the provider's own spelling by a last slash.
    issuer = (site.settings.oidc_issuer or "").rstrip("/")
    return next((row for row in rows.all() if row.issuer.rstrip("/") == issuer), None)


def _free_name(session: Session, identity: Identity) -> str:
    wish = _usable_name(identity)
    names = chain([wish], (f"{wish} {number}" for number in count(2)))
    return next(name for name in names if _users.named(session, name) is None)


def _usable_name(identity: Identity) -> str:
    for name in identity.names:
        with suppress(InputError):
            # Names are public, so an address is cut to what comes before its domain.
            return clean_name(name.partition("@")[0][: MAX_NAME_CHARACTERS - 8], "name")
    return "member"
