"""What a site tells those who run it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

WorkerState = Literal["idle", "busy", "draining", "unfit", "silent"]


class Health(BaseModel):
    status: Literal["ok"]
    live_workers: int = Field(description="With none, submissions are accepted and wait.")


class PartCheck(BaseModel):
    ok: bool
    detail: str


class Readiness(BaseModel):
    status: Literal["ok", "degraded", "unavailable"] = Field(
        description="Submissions are accepted unless it is `unavailable`."
    )
    checks: dict[str, PartCheck] = Field(description="Of database, blobs, redis and workers.")


class Backlog(BaseModel):
    waiting: int = Field(description="Jobs that a worker could take now.")
    running: int
    delayed: int = Field(description="Jobs that wait out the pause after a failed attempt.")
    waiting_since: datetime | None = Field(description="Of the job that has waited longest.")


class ResourceQueue(Backlog):
    resource: str
    workers: int = Field(description="Live workers that take its jobs.")


class TeamQueue(Backlog):
    team: str | None = Field(description="Null for the site's own jobs, such as imports.")
    submissions: int


class OpenJob(BaseModel):
    id: int
    kind: str
    resource: str
    state: Literal["waiting", "running", "delayed"]
    submission: str | None
    name: str | None = Field(description="The submission's.")
    team: str | None
    benchmark: str | None
    episodes: int
    attempts: int
    due_at: datetime = Field(description="No worker takes it before then.")
    worker: str | None = Field(description="The last to claim it.")
    last_error: str | None


class WorkerReport(BaseModel):
    id: str
    host: str
    resources: list[str]
    state: WorkerState = Field(description="`unfit` if its sandboxes or blobs do not work.")
    seen_at: datetime
    jobs: list[OpenJob]


class Failure(BaseModel):
    submission: str
    name: str
    team: str
    benchmark: str
    version: int
    error: str | None
    ended_at: datetime | None
    episodes_done: int
    episodes_total: int
    charged: bool
    obstacle: str | None = Field(description="Why it cannot be retried. Null if it can.")
    cause: str | None = Field(
        default=None, description="If the fault is the site's: what it lacked, or its last error."
    )


class SiteOverview(BaseModel):
    readiness: Readiness
    queues: list[ResourceQueue]
    teams: list[TeamQueue] = Field(description="Those with the most jobs first.")
    workers: list[WorkerReport]
    retrying: list[OpenJob] = Field(description="Jobs whose last attempt failed, oldest first.")
    our_failures: list[Failure] = Field(description="The site's fault. Newest first.")
    their_failures: list[Failure] = Field(description="The upload's fault. Newest first.")
    most_listed: int = Field(description="Where teams, jobs and failures are cut off.")


class Retried(BaseModel):
    submission: str
    queued: bool = Field(description="False if it was under way already, and nothing changed.")
    episodes_kept: int


class Hastened(BaseModel):
    job: int
    was_delayed: bool = Field(description="False if it was due or running, and nothing changed.")
