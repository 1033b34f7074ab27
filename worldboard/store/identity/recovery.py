"""Getting back into an account: links that set a password, and the address that they go to."""

import re
from datetime import timedelta

from sqlmodel import col, func, or_, select

from worldboard.errors import ConflictError, InputError, QuotaError
from worldboard.schemas.accounts import PasswordLink
from worldboard.store import _users
from worldboard.store._names import name_key
from worldboard.store._site import Site
from worldboard.store.identity import (
    account_links,
    accounts,
    api_tokens,
    audit,
    mail,
    people,
    teams,
)
from worldboard.store.identity.roles import Account, account_of
from worldboard.store.tables import User

_MAILED_LINK_LASTS = timedelta(hours=1)
_HANDED_LINK_LASTS = timedelta(days=3)
_CONFIRMATION_LASTS = timedelta(days=1)
_MOST_ACCOUNTS_MAILED = 5
_LONGEST_ADDRESS = 254
# One plain address, so that none can add a recipient or a header.
_ADDRESS = re.compile(r"[\w'+=&/-]+(\.[\w'+=&/-]+)*@[\w-]+(\.[\w-]+)+", re.ASCII)

_RESET_MAIL = """\
Someone asked to reset the password of {name} at {site}.
This link sets a new one. It works once, within an hour:

{link}

If that was not you, do nothing. Your password stays as it is.
"""
_CONFIRMATION_MAIL = """\
Someone gave this address for an account at {site}, to reset its password by.
If that was you, confirm it within a day:

{link}

If not, do nothing. The address will not be used.
"""


def make_link(
    site: Site, who: int | str, root: str = "", *, by: Account | None = None
) -> PasswordLink:
    """For admins to hand over. It starts with `root`. Earlier ones end. Raises InputError."""
    with site.writing() as session:
        user = teams.lock_user(session, _users.find(session, who).id)
        if user.suspended_at:
            raise ConflictError(f"{user.name} is suspended. Reinstate them first.")
        account_links.end_all(session, user, "password")
        path, expiry = account_links.issue(
            session, user, "password", _HANDED_LINK_LASTS, maker_id=by.id if by else None
        )
        audit.record(session, "password.link", user)
    return PasswordLink(person=people.describe(user), link=root + path, expires_at=expiry)


def mail_link(site: Site, name_or_address: str) -> None:
    """To each account that it names. Its time tells if there is one. Raises PlatformError."""
    key, root = name_key(name_or_address), site.settings.public_url
    named = select(User).where(or_(User.key == key, func.lower(User.email) == key))
    named = named.where(col(User.email).is_not(None), col(User.suspended_at).is_(None))
    letters = []
    with site.writing() as session:
        first = named.order_by(col(User.id)).limit(_MOST_ACCOUNTS_MAILED)
        for user in session.exec(first.with_for_update(key_share=True)).all():
            if user.email and account_links.may_mail(session, user):
                path, _ = account_links.issue(
                    session, user, "password", _MAILED_LINK_LASTS, user.email
                )
                audit.record(session, "password.link", user, "by mail")
                text = _RESET_MAIL.format(name=user.name, site=root, link=f"{root}{path}")
                letters.append((user.email, text))
    for address, text in letters:
        mail.send(site.settings, address, "Reset your Worldboard password", text)


def owner_of(site: Site, code: str, purpose: account_links.Purpose) -> str:
    """The name of the user whom a link is for. Raises NotFoundError."""
    with site.reading() as session:
        return account_links.find(session, code, purpose)[0].name


def reset(site: Site, code: str, password: str, *, revoke_tokens: bool = False) -> Account:
    """Logs every browser out, so use the account that is returned. Raises InputError."""
    owner_of(site, code, "password")
    password_hash = accounts.hash_password(password)
    with site.writing() as session:
        user, _ = account_links.spend(session, code, "password")
        accounts.replace_password(session, user, password_hash)
        audit.record(session, "password.reset", user, by=user)
        if revoke_tokens:
            api_tokens.revoke_all(session, user)
    return account_of(user)


def clean_address(address: str) -> str:
    """Raises InputError."""
    local, at, domain = address.strip().rpartition("@")
    try:
        cleaned = local + at + domain.encode("idna").decode().lower()
    except UnicodeError:
        cleaned = ""
    if len(cleaned) > _LONGEST_ADDRESS or not _ADDRESS.fullmatch(cleaned):
        raise InputError(
            f"{address[:60]!r} is no email address that we can write to. Give one, as in "
            "name@example.org."
        )
    return cleaned


def offer_address(site: Site, account: Account, address: str) -> None:
    """It counts once its link is followed. Raises InputError or PlatformError."""
    if site.settings.smtp_url is None:
        raise ConflictError("This site sends no mail. Its admins make links to reset passwords.")
    address, root = clean_address(address), site.settings.public_url
    with site.writing() as session:
        user = teams.lock_user(session, account.id)
        if not account_links.may_mail(session, user):
            raise QuotaError(
                f"An account is sent at most {account_links.MAILS_AN_HOUR} mails an hour. "
                "Look in your spam folder, or try again later."
            )
        account_links.end_all(session, user, "email")
        path, _ = account_links.issue(session, user, "email", _CONFIRMATION_LASTS, address)
        audit.record(session, "email.offer", user, by=user)
    text = _CONFIRMATION_MAIL.format(site=root, link=f"{root}{path}")
    mail.send(site.settings, address, "Confirm your address for Worldboard", text)


def confirm_address(site: Site, code: str) -> None:
    """Raises NotFoundError."""
    with site.writing() as session:
        user, link = account_links.spend(session, code, "email")
        user.email = link.email
        account_links.end_all(session, user, "password")
        audit.record(session, "email.confirm", user)


def forget_address(site: Site, account: Account) -> None:
    with site.writing() as session:
        user = teams.lock_user(session, account.id)
        user.email = None
        account_links.end_all(session, user, "password", "email")
        audit.record(session, "email.remove", user)
