"""Reads an upstream's errors: whose fault each is, and how long to wait."""

import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from worldboard.gateway._faults import ANTHROPIC_ERRORS
from worldboard.gateway._json import Json, count_at, object_at, text_at

_LONGEST_BACKOFF_SECONDS = 30
_LONGEST_WAIT_SECONDS = 86_400
_LONGEST_MESSAGE = 2000
_NO_MONEY_CODE = re.compile(
    r"insufficient_quota|billing_|credit_balance|spend_limit|usage_limit_exceeded"
)
_NO_MONEY_MESSAGE = re.compile(
    r"Your credit balance is too low|You have reached your specified (workspace )?API usage limits"
)
_STATUS_IN_STREAM = {name: status for status, name in ANTHROPIC_ERRORS.items()} | {
    "server_error": 500,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
}
_AGENTS_CODE = re.compile(r"invalid|image|policy|context_length|content_filter")
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Cause(Enum):
    REQUEST = auto()
    WRONG_KEY = auto()
    NO_MONEY = auto()
    RATE_LIMIT = auto()
    UPSTREAM = auto()


class Failure(Exception):
    """Of one attempt. `summary` is in our words, as the upstream's may quote a hidden episode."""

    def __init__(
        self,
        summary: str,
        status: int = 502,
        error: Json | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(summary)
        error, headers = error or {}, headers or {}
        self.summary = summary
        self.status = status
        self.message = text_at(error, "message")[:_LONGEST_MESSAGE] or summary
        self.code = text_at(error, "code")[:100] or "upstream_error"
        self.param = text_at(error, "param")[:100] or None
        advice = headers.get("x-should-retry")
        self.cause = _cause(status, error, advice)
        self.worth_retrying = advice != "false" and not 300 <= status < 400
        self.wait = asked_wait(headers)

    @classmethod
    def of_response(cls, status: int, body: Json, headers: Mapping[str, str]) -> "Failure":
        redirect = ", a redirect, which is never followed" if 300 <= status < 400 else ""
        error = error_in(body) or body
        if detail := body.get("detail"):
            error = {"message": str(detail)} | error
        return cls(f"it answered {status}{redirect}", status, error, headers)

    @classmethod
    def within_answer(cls, error: Json) -> "Failure":
        """For an error that came after the status 200."""
        kinds = [text_at(error, "code"), text_at(error, "type")]
        status = next((_STATUS_IN_STREAM[kind] for kind in kinds if kind in _STATUS_IN_STREAM), 0)
        if 400 <= count_at(error, "code") < 600:
            status = count_at(error, "code")
        status = status or (400 if _AGENTS_CODE.search(kinds[0]) else 502)
        return cls(f"it sent an error {status} within its answer", status, error)


def error_in(body: Json) -> Json | None:
    if error := body.get("error") or object_at(body, "response").get("error"):
        return error if isinstance(error, dict) else {"message": str(error)}
    return body if body.get("type") in ("error", "response.failed") else None


def _cause(status: int, error: Json, advice: str | None) -> Cause:
    details = text_at(object_at(error, "details"), "error_code")
    codes = f"{text_at(error, 'code')} {text_at(error, 'type')} {details}"
    message = text_at(error, "message")
    if status == 401:
        return Cause.WRONG_KEY
    if status == 402 or _NO_MONEY_CODE.search(codes) or _NO_MONEY_MESSAGE.match(message):
        return Cause.NO_MONEY
    if status == 429:
        # More tokens than a whole minute allows will never pass.
        return Cause.REQUEST if message.startswith("Request too large") else Cause.RATE_LIMIT
    if 400 <= status < 500 and status not in (408, 409) and advice != "true":
        return Cause.REQUEST
    return Cause.UPSTREAM


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """In seconds: what Retry-After says, or else when a limit that is used up starts afresh."""
    for name, unit in (("retry-after-ms", "ms"), ("retry-after", "")):
        if name in headers and (seconds := _seconds(headers[name] + unit)) is not None:
            return seconds
    resets = [
        _seconds(headers.get(name.replace("remaining", "reset"), ""))
        for name, value in headers.items()
        if "ratelimit" in name and "remaining" in name and value.strip() == "0"
    ]
    return max((seconds for seconds in resets if seconds is not None), default=None)


def backoff(first: float, failures: int) -> float:
    """With jitter, so that workers which failed together do not come back together."""
    longest = min(first * 2.0 ** min(failures - 1, 30), _LONGEST_BACKOFF_SECONDS)
    return longest * random.uniform(0.5, 1)


def _seconds(text: str) -> float | None:
    """From a number, a duration such as 6m0s, an HTTP date or an RFC 3339 one."""
    text, seconds = text.strip(), None
    if re.fullmatch(r"(\d+(\.\d+)?(ms|s|m|h))*(\d+(\.\d+)?)?", text) and text:
        parts = re.findall(r"([\d.]+)(ms|s|m|h)?", text)
        seconds = sum(float(number) * _SECONDS_IN[unit or "s"] for number, unit in parts)
        if seconds > time.time() / 2:
            # Some send the moment itself, in seconds or milliseconds since 1970.
            seconds = seconds / (1000 if seconds > time.time() * 500 else 1) - time.time()
    else:
        for parse in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError):
                moment = parse(text)
                seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    return None if seconds is None else min(max(0, seconds), _LONGEST_WAIT_SECONDS)
