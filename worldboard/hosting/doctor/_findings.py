"""What a check says."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str | None = None


class Skipped(Exception):
    """The check cannot be made, for a reason that is no fault or that another check reports."""


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def warning(detail: str, fix: str) -> Finding:
    return Finding("warning", detail, fix)


def failed(detail: str, fix: str) -> Finding:
    return Finding("failed", detail, fix)
