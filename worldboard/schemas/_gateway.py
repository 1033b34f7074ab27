"""The language models that a site offers, the keys to them, and what they have cost."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from worldboard.schemas._shape import Shape
from worldboard.schemas._versions import Order


class OfferedModel(Shape):
    name: str
    input_price: float
    """In dollars for a million tokens, like `output_price`."""
    output_price: float


class StoredKey(Shape):
    """That there is one. The key itself is never shown."""

    team: str | None
    """Null for the organiser's."""
    set_by: str
    set_at: datetime
    usable: bool
    """False if the upstream's host or the site's vault key has changed since."""


class OfferedUpstream(Shape):
    name: str
    api: Literal["openai", "anthropic"]
    models: list[OfferedModel]
    trusted: bool
    """With hidden episodes."""
    needs_key: bool
    team_keys: bool
    """Whether a team may bring its own."""
    origin: str | None
    """Where a key is sent. Null unless you may set one."""
    organiser_pays: bool
    """For a team that has no key."""
    keys: list[StoredKey]
    """Your teams', and for an admin the organiser's."""


class UpstreamList(Shape):
    items: list[OfferedUpstream]
    episode_budget: dict[str, float]
    """Of requests, tokens, usd and seconds, those that are limited."""
    submission_budget: dict[str, float]


class KeyOwner(Order):
    team: str | None = None
    """One of yours. Your default, if left out."""
    organiser: bool = False
    """The site's own key, and no team's. For admins."""


class KeyOrder(KeyOwner):
    key: str = Field(repr=False)


class Spending(Shape):
    """Of one team at one upstream, on one payer's key."""

    team: str
    upstream: str
    payer: Literal["team", "organiser"]
    requests: int
    tokens: int
    usd: float
    lost_tokens: int
    """Of `tokens`, those of attempts that failed or were played again. No result counts them."""
    lost_usd: float


class SpendingList(Shape):
    items: list[Spending]
