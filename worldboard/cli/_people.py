"""An admin's commands for users, their tokens, invitations and the audit log."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.schemas.accounts import PersonChange
    from worldboard.store import Site

commands = typer.Typer(help="People, tokens, invitations and the audit log.", no_args_is_help=True)

_ROLES = "member, organiser or admin."
_WHEN = "As in '2030-06-30 18:00': UTC unless a zone follows."

NewOrOld = Annotated[str, typer.Argument(help="A user's name. The user is made if new.")]
User = Annotated[str, typer.Argument(help="A user's name.")]


@commands.command()
def token(
    user: NewOrOld,
    is_admin: Annotated[bool, typer.Option("--admin", help="Make the user an admin.")] = False,
    data: options.Data = None,
    scope: Annotated[
        str | None,
        typer.Option(help="read, submit, organise or admin.", show_default="all that the user may"),
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, help="How long it lasts.", show_default="until revoked")
    ] = None,
    label: Annotated[str, typer.Option(help="Its name in lists.")] = "Made by an organiser",
) -> None:
    """Print a new API token for a user."""
    from worldboard.store import Site
    from worldboard.store.identity import accounts, roles

    limit = None if scope is None else roles.parse_scope(scope)
    with Site(options.site_settings(data)) as site:
        account = accounts.ensure(site, user, admin=is_admin)
        print(accounts.create_token(site, account, label, scope=limit, days=days))


@commands.command()
def password(user: NewOrOld, data: options.Data = None) -> None:
    """Set a user's password, from a prompt or from stdin."""
    from worldboard.store import Site
    from worldboard.store.identity import accounts

    if sys.stdin.isatty():
        chosen = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    with Site(options.site_settings(data)) as site:
        account = accounts.set_password(site, accounts.ensure(site, user), chosen)
    print(f"{account.name} can now log in with this password.")


@commands.command()
def reset(user: User, data: options.Data = None) -> None:
    """Print a link with which a user sets a new password."""
    from worldboard.store import Site
    from worldboard.store.identity import recovery

    with Site(options.site_settings(data)) as site:
        made = recovery.make_link(site, user, site.settings.public_url or "")
        _show_link(site, made.link, made.expires_at)


@commands.command("people")
def list_people(
    search: Annotated[str, typer.Argument(help="Part of a name or an email address.")] = "",
    role: Annotated[str | None, typer.Option(help=_ROLES)] = None,
    data: options.Data = None,
    as_json: options.AsJson = False,
) -> None:
    """List users and their roles."""
    from worldboard.cli._output import show_table
    from worldboard.schemas.accounts import PersonPage
    from worldboard.store import Site
    from worldboard.store.identity import people, roles

    with Site(options.site_settings(data)) as site:
        found = people.listed(site, search=search, role=roles.parse_role(role) if role else None)
    if as_json:
        print(PersonPage(items=found).model_dump_json(indent=2))
        return
    rows = (
        (each.name, each.role, "suspended" if each.suspended else "active", each.email or "")
        for each in found
    )
    show_table(("Name", "Role", "State", "Email"), rows)


@commands.command("role")
def set_role(
    user: User, role: Annotated[str, typer.Argument(help=_ROLES)], data: options.Data = None
) -> None:
    """Give a user a role."""
    from worldboard.schemas.accounts import PersonChange
    from worldboard.store.identity import roles

    _change(data, user, PersonChange(role=roles.parse_role(role)))


@commands.command()
def suspend(user: User, data: options.Data = None) -> None:
    """Log a user out, and stop their log-ins and tokens."""
    from worldboard.schemas.accounts import PersonChange

    _change(data, user, PersonChange(suspended=True))


@commands.command()
def reinstate(user: User, data: options.Data = None) -> None:
    """Lift a suspension."""
    from worldboard.schemas.accounts import PersonChange

    _change(data, user, PersonChange(suspended=False))


@commands.command()
def tokens(user: User, data: options.Data = None, as_json: options.AsJson = False) -> None:
    """List a user's tokens."""
    from worldboard.cli._output import show_table
    from worldboard.schemas.accounts import TokenList
    from worldboard.store import Site
    from worldboard.store.identity import api_tokens, people

    with Site(options.site_settings(data)) as site:
        found = api_tokens.tokens(site, people.account(site, user))
    if as_json:
        print(TokenList(items=found).model_dump_json(indent=2))
        return
    rows = (
        (
            *(str(each.id), each.label, each.scope or "all"),
            *map(_moment, (each.created_at, each.expires_at, each.last_used_at)),
        )
        for each in found
    )
    show_table(("Id", "Label", "Scope", "Made", "Ends", "Last used"), rows)


@commands.command()
def revoke(
    user: User,
    token_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="As `admin tokens` lists it.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="All of the user's tokens.")] = False,
    data: options.Data = None,
) -> None:
    """Revoke a user's token."""
    from worldboard.store import Site
    from worldboard.store.identity import api_tokens, people

    if every == (token_id is not None):
        raise InputError("Give either a token's id, or --all. `admin tokens USER` lists them.")
    with Site(options.site_settings(data)) as site:
        if token_id is None:
            print(f"Tokens revoked: {people.revoke_tokens(site, user)}.")
        else:
            api_tokens.revoke_token(site, people.account(site, user), token_id)
            print(f"Token {token_id} is revoked.")


@commands.command()
def invite(
    role: Annotated[str, typer.Option(help=_ROLES)] = "member",
    days: Annotated[int, typer.Option(help="How long it lasts.")] = 7,
    note: Annotated[str, typer.Option(help="Whom it is for.")] = "",
    data: options.Data = None,
) -> None:
    """Print a link with which one person signs up."""
    from worldboard.schemas.accounts import MAX_INVITATION_DAYS, SiteInvitationOrder
    from worldboard.store import Site
    from worldboard.store.identity import invitations, roles

    if not 1 <= days <= MAX_INVITATION_DAYS:
        raise InputError(f"--days is {days}. Give from 1 to {MAX_INVITATION_DAYS}.")
    order = SiteInvitationOrder(role=roles.parse_role(role), days=days, note=note)
    with Site(options.site_settings(data)) as site:
        made = invitations.to_site(site, None, order, site.settings.public_url or "")
        _show_link(site, made.link or "", made.expires_at)


@commands.command("invitations")
def list_invitations(
    revoked: Annotated[
        int | None,
        typer.Option("--revoke", metavar="ID", min=1, max=10**9, help="Revoke this one first."),
    ] = None,
    data: options.Data = None,
) -> None:
    """List the open invitations to sign up."""
    from worldboard.cli._output import show_table
    from worldboard.store import Site
    from worldboard.store.identity import invitations

    with Site(options.site_settings(data)) as site:
        if revoked is not None:
            invitations.revoke_to_site(site, revoked)
        found = invitations.of_site(site)
    rows = ((str(each.id), each.note, each.role, _moment(each.expires_at)) for each in found)
    show_table(("Id", "For", "Role", "Ends"), rows)


@commands.command("audit")
def read_audit_log(
    user: Annotated[str, typer.Option(help="Events by this user, or about them.")] = "",
    action: Annotated[str, typer.Option(help="An action, or its first word.")] = "",
    text: Annotated[str, typer.Option(help="In the target, the detail or the address.")] = "",
    refused: Annotated[bool, typer.Option("--refused", help="Only what was refused.")] = False,
    since: Annotated[str, typer.Option(metavar="WHEN", help=_WHEN)] = "",
    until: Annotated[str, typer.Option(metavar="WHEN", help=_WHEN)] = "",
    before: Annotated[
        int | None, typer.Option(metavar="ID", min=0, max=2**63 - 1, help="Only older events.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most to show.")] = 100,
    data: options.Data = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the audit log, newest first."""
    from worldboard.cli._output import say, show_table
    from worldboard.schemas.accounts import AuditFilter, AuditPage
    from worldboard.store import Site
    from worldboard.store.identity import audit

    wanted = AuditFilter(
        user=user,
        action=action,
        text=text,
        refused=refused,
        since=since,
        until=until,
        before=before,
        limit=limit,
    )
    with Site(options.site_settings(data)) as site:
        events, older = audit.read(site, wanted)
    if as_json:
        print(AuditPage(items=events).model_dump_json(indent=2))
    else:
        rows = (
            (
                *(str(each.id), _moment(each.at), each.actor or "-"),
                each.action + (" (refused)" if each.refused else ""),
                *(each.target, each.detail, f"{each.via} {each.address}"),
            )
            for each in events
        )
        show_table(("Id", "When", "Who", "Action", "Target", "Detail", "From"), rows)
    if older is not None:
        say(f"For older events, add --before {older}.")


def _change(data: options.Data, user: str, wanted: "PersonChange") -> None:
    from worldboard.store import Site
    from worldboard.store.identity import people

    with Site(options.site_settings(data)) as site:
        person = people.change(site, user, wanted)
    print(f"{person.name}: {person.role}, {'suspended' if person.suspended else 'active'}.")


def _show_link(site: "Site", link: str, expiry: datetime) -> None:
    from worldboard.cli._output import say

    print(link)
    rootless = "" if site.settings.public_url else " Put the site's address before it."
    say(f"It works once, until {_moment(expiry)} UTC.{rootless}")


def _moment(when: datetime | None) -> str:
    return f"{when:%Y-%m-%d %H:%M:%S}" if when else "-"
