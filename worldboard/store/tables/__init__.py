"""The SQL schema. Change it only together with a migration.

A column called `blob`, or whose name ends in `_blob`, holds a blob's key.
"""

from worldboard.store.tables._accounts import (
    AccountLink,
    ApiToken,
    Invitation,
    Membership,
    OutsideIdentity,
    Team,
    User,
)
from worldboard.store.tables._audit import AuditEvent
from worldboard.store.tables._base import Installation, now
from worldboard.store.tables._boards import Entry, Ranking, Snapshot
from worldboard.store.tables._jobs import RESOURCES, Job, Share, Turn, Worker
from worldboard.store.tables._models import ModelKey, ModelSpend
from worldboard.store.tables._plays import HumanScore, Play
from worldboard.store.tables._submissions import (
    ALIVE,
    AWAITED,
    UNFINISHED,
    EpisodeResult,
    Submission,
)
from worldboard.store.tables._uploads import IdempotencyKey, Upload, UploadPart
from worldboard.store.tables._versions import DataImport, Version
from worldboard.store.tables._webhooks import Delivery, Webhook

__all__ = [
    "ALIVE",
    "AWAITED",
    "RESOURCES",
    "UNFINISHED",
    "AccountLink",
    "ApiToken",
    "AuditEvent",
    "DataImport",
    "Delivery",
    "Entry",
    "EpisodeResult",
    "HumanScore",
    "IdempotencyKey",
    "Installation",
    "Invitation",
    "Job",
    "Membership",
    "ModelKey",
    "ModelSpend",
    "OutsideIdentity",
    "Play",
    "Ranking",
    "Share",
    "Snapshot",
    "Submission",
    "Team",
    "Turn",
    "Upload",
    "UploadPart",
    "User",
    "Version",
    "Webhook",
    "Worker",
    "now",
]
