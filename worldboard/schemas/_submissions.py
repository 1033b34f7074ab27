"""Submissions and their episodes."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from worldboard.schemas._evidence import Provenance
from worldboard.schemas._results import Outcome, Result
from worldboard.schemas._shape import Shape

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Stage = Literal["waiting", "preparing", "playing", "ranking", "ended"]
ConditionState = Literal["pending", "played", "cancelled", "failed"]


class Progress(Shape):
    stage: Stage
    episodes_done: int
    episodes_total: int
    queue_position: int | None
    """From 1, while the submission is queued."""
    live_workers: int
    last_heartbeat: datetime | None
    """When a worker last reported on this submission."""
    retrying: bool
    """A fault of the service has delayed it."""


class Submission(Shape):
    id: str
    status: Status
    error: str | None
    """Why it failed, and what to do."""
    result: Result | None
    sealed_result: Result | None
    """On the `private` split. Null until the version has closed."""
    cost: dict[str, float]
    """Measured by the site, as a mean over episodes: `seconds` spent replying and `calls`, and
    with a language model `tokens` and `usd` among others."""
    provenance: Provenance | None = None
    """Null until it is scored, or if the release that scored it recorded none."""
    name: str
    team: str
    benchmark: str
    version: int
    baseline: bool
    private: bool
    """Only its team and admins see it, and it is on no board."""
    withdrawn: bool
    rerun_of: str | None
    """The submission whose upload an organiser ran again, on this version."""
    is_outputs: bool = False
    """The upload turned out to be a model's outputs, and no program. They have no `cost`."""
    size: int
    """Of the upload, in bytes."""
    sha256: str
    """Until it has `arrived`, only what its sender stated, or empty."""
    arrived: bool = True
    """False until a worker has joined its parts, or pulled its image."""
    image_digest: str | None = None
    """The digest that it is pinned to, if it was submitted by registry reference."""
    image: str | None = None
    """That reference. Only its team and organisers see it."""
    submitted_at: datetime
    ended_at: datetime | None
    progress: Progress
    conditions: dict[str, ConditionState] = Field(default_factory=dict)
    """The extra conditions asked for. They are played after it has succeeded, and join its
    `result` one by one. One that failed, by a fault of the service, may be asked for again."""

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def pending_conditions(self) -> list[str]:
        return [name for name, state in self.conditions.items() if state == "pending"]

    @property
    def settled(self) -> bool:
        """It has ended, and so have its conditions."""
        return self.ended and not self.pending_conditions


class Receipt(Submission):
    duplicate: bool
    """The team had sent this very file to this version, so this is the earlier submission."""
    added_conditions: list[str] = Field(default_factory=list)
    """Those that the earlier submission lacked, and now plays too."""


class SubmissionPage(Shape):
    items: list[Submission]
    next: str | None
    """The address of the next page."""


class PlayedEpisode(Outcome):
    position: int
    """In the version's list of episodes."""
    split: str
    task: str
    family: str
    run: int
    has_log: bool
    chain: str | None = None
    """The last hash of its records, which its evidence must end in."""
    condition: str | None = None
    """Null unless it is of an extra condition."""


class EpisodeList(Shape):
    items: list[PlayedEpisode]
