"""The upstreams that a site offers, and teams' and the organiser's keys to them."""

import math
from collections.abc import Iterable

from sqlmodel import Session, col, select

from worldboard import gateway, schemas
from worldboard.errors import (
    ForbiddenError,
    InputError,
    NotFoundError,
    PlatformError,
    SubmissionError,
    UnprovidedError,
)
from worldboard.store._site import Site
from worldboard.store._vault import Vault
from worldboard.store.identity import audit, roles, teams
from worldboard.store.identity.accounts import Account
from worldboard.store.tables import Membership, ModelKey, Team, User

_ORGANISER = "organiser"


def prepare(site: Site) -> None:
    """For a role's start, so that a fault shows at once. Raises InputError or PlatformError."""
    if path := site.settings.gateway_file:
        gateway.read_config(path)
    if site.settings.config_dir:
        Vault(site.settings)


def config_of(site: Site) -> gateway.Config:
    """Read afresh, so that a change needs no restart. Raises PlatformError."""
    path = site.settings.gateway_file
    try:
        return gateway.read_config(path) if path else gateway.Config()
    except InputError as error:
        raise PlatformError(str(error)) from None


def offered(site: Site, account: Account) -> schemas.UpstreamList:
    config = config_of(site)
    with site.reading() as session:
        own = select(Team).join(Membership).where(Membership.user_id == account.id)
        owners: dict[str, str | None] = {_of_team(team.id): team.name for team in session.exec(own)}
        owners[_ORGANISER] = None
        stored = select(ModelKey, User.name).join(User).where(col(ModelKey.owner).in_(owners))
        rows = list(session.exec(stored.order_by(col(ModelKey.owner))))
    items = []
    for name, upstream in config.upstreams.items():
        keys = [
            schemas.StoredKey(
                team=owners[row.owner],
                set_by=user,
                set_at=row.set_at,
                usable=_opened(site, row, upstream) is not None,
            )
            for row, user in rows
            if row.upstream == name
        ]
        items.append(_described(name, upstream, keys, account))
    return schemas.UpstreamList(
        items=items,
        episode_budget=_finite(config.budget.episode),
        submission_budget=_finite(config.budget.submission),
    )


def put(site: Site, account: Account, name: str, order: schemas.KeyOrder) -> None:
    """In place of any that the owner had. Raises InputError or PlatformError."""
    with site.writing() as session:
        owner, upstreams = _owner(session, account, order), config_of(site).upstreams
        if (upstream := upstreams.get(name)) is None:
            # The name is not quoted, in case a key was typed in its place.
            raise NotFoundError(f"There is no such upstream. This site has: {_listed(upstreams)}.")
        if not upstream.needs_key:
            raise InputError(f"The upstream {name} needs no key.")
        if owner != _ORGANISER and not upstream.team_keys:
            raise ForbiddenError(f"The upstream {name} takes only the organiser's key.")
        row = ModelKey(
            owner=owner, upstream=name, origin=upstream.origin, sealed=b"", set_by=account.id
        )
        row.sealed = Vault(site.settings).seal(gateway.clean_key(order.key), row.binding(site.id))
        session.merge(row)
        audit.record(session, "key.set", name, _whose(session, owner))


def remove(site: Site, account: Account, name: str, whose: schemas.KeyOwner) -> None:
    """Also for an upstream that is no longer listed. Raises InputError."""
    with site.writing() as session:
        owner = _owner(session, account, whose)
        rows = session.exec(select(ModelKey).where(ModelKey.owner == owner))
        kept = {row.upstream: row for row in rows}
        if name not in kept:
            raise NotFoundError(f"There is no such key. This owner has keys to: {_listed(kept)}.")
        session.delete(kept[name])
        audit.record(session, "key.remove", name, _whose(session, owner))


def key_for(site: Site, team_id: int, name: str, upstream: gateway.Upstream) -> gateway.Key:
    """The team's, or else the organiser's. Raises SubmissionError or PlatformError."""
    with site.reading() as session:
        own = session.get(ModelKey, (_of_team(team_id), name)) if upstream.team_keys else None
        shared = session.get(ModelKey, (_ORGANISER, name)) if upstream.share_key else None
    remedy = f"Set one on the account page or by `worldboard keys set {name}`, and submit again."
    if own is not None:
        if (text := _opened(site, own, upstream)) is None:
            raise SubmissionError(
                f"The key to the upstream {name} was set before its host or the site's vault key "
                f"changed, so it is not used. {remedy}"
            )
        return gateway.Key(text, "team", remedy)
    if shared is None and upstream.team_keys:
        raise SubmissionError(f"The upstream {name} needs a key. {remedy}")
    remedy = f"The organiser must set one, by `worldboard keys set {name} --organiser`."
    if shared is None or (text := _opened(site, shared, upstream)) is None:
        raise UnprovidedError(f"The upstream {name} has no usable key. {remedy}")
    return gateway.Key(text, "organiser", remedy)


def _described(
    name: str, upstream: gateway.Upstream, keys: list[schemas.StoredKey], account: Account
) -> schemas.OfferedUpstream:
    takes_yours = upstream.needs_key and (upstream.team_keys or account.is_admin)
    return schemas.OfferedUpstream(
        name=name,
        **upstream.model_dump(include={"api", "trusted", "needs_key", "team_keys"}),
        models=[
            schemas.OfferedModel(name=model, **terms.model_dump())
            for model, terms in upstream.models.items()
        ],
        origin=upstream.origin if takes_yours else None,
        organiser_pays=upstream.share_key and any(key.usable and not key.team for key in keys),
        keys=[key for key in keys if key.team or account.is_admin],
    )


def _owner(session: Session, account: Account, whose: schemas.KeyOwner) -> str:
    if not whose.organiser:
        return _of_team(teams.chosen_by(session, account.id, whose.team).id)
    roles.require(account, "admin", "Only an admin can manage the organiser's keys.")
    if whose.team:
        raise InputError("A key is a team's or the organiser's. Name only one.")
    return _ORGANISER


def _opened(site: Site, row: ModelKey, upstream: gateway.Upstream) -> str | None:
    if row.origin != upstream.origin:
        return None
    return Vault(site.settings).open(row.sealed, row.binding(site.id))


def _of_team(team_id: int) -> str:
    return f"team:{team_id}"


def _whose(session: Session, owner: str) -> str:
    if owner == _ORGANISER:
        return "the organiser's"
    return f"of {session.get_one(Team, int(owner.partition(':')[2])).name}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


def _finite(budget: Iterable[tuple[str, float]]) -> dict[str, float]:
    return {name: limit for name, limit in budget if math.isfinite(limit)}
