"""What stands behind a score, beyond the calls and the world's replies."""

from typing import Any, Literal

from pydantic import Field

from worldboard.schemas._shape import Shape


class Exchange(Shape):
    """One request that an agent made of a language model, with the public part of its answer."""

    turn: int
    """How many calls the agent had made in the episode by then."""
    api: Literal["openai", "anthropic"]
    path: str
    upstream: str | None
    """The organiser's name for it. None if the request went nowhere."""
    model: str
    """As the agent asked for it."""
    served_model: str | None = None
    """As the upstream named it."""
    build: str | None = None
    """The digest of the model's weights, or the provider's fingerprint, where there is one."""
    sampling: dict[str, Any] = Field(default_factory=dict)
    request_sha256: str
    """The request is not kept, as it may hand earlier thinking back."""
    status: int
    response: dict[str, Any] | None = None
    """With its thinking taken out. A stream is put together as one answer."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Of the input tokens, those read from the provider's cache."""
    reasoning_tokens: int = 0
    """Of the output tokens, those spent on thinking, where the upstream says."""
    estimated: bool = False
    """The upstream reported no usage, so the tokens are a quarter of the bytes."""
    attempts: int = 1
    """How often the request was sent."""
    usd: float = 0.0
    seconds: float = 0.0


class ModelUse(Shape):
    """A language model that answered an agent."""

    upstream: str
    model: str
    served_model: str | None = None
    build: str | None = None
    sampling: dict[str, bool | int | float | str] = Field(default_factory=dict)


class Provenance(Shape):
    """What a result was made with."""

    reproducible: bool
    """Running the upload again should give the same episodes. If not it is only auditable: its
    evidence replays, but the run cannot be repeated."""
    reasons: list[str]
    """Why it is only auditable."""
    source_revisions: list[str]
    """Of Worldboard, on the workers that played it."""
    images: list[str]
    """The digests of the images that played."""
    models: list[ModelUse]
    """Sampling settings are given only as public episodes used them."""


class EpisodeProvenance(Shape):
    """What one episode was played with."""

    version_digest: str
    position: int
    seed: int
    """The agent's. The world's is in the episode's files."""
    source_revision: str | None = None
    image: str | None = None
    models: list[ModelUse] = Field(default_factory=list)
    unrepeatable: list[str] = Field(default_factory=list)
    """Why playing it again may go otherwise."""
