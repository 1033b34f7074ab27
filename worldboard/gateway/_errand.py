"""Sees one request through: its attempts, the waits between them, and whose fault a failure is."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from worldboard.errors import SubmissionError, UnprovidedError
from worldboard.gateway._attempt import Attempt
from worldboard.gateway._config import Retries
from worldboard.gateway._failures import Cause, Failure, backoff
from worldboard.gateway._faults import Abandoned, Outage, Refusal
from worldboard.gateway._json import Json, encode
from worldboard.gateway._keys import MASK, Key
from worldboard.gateway._ledger import Tab
from worldboard.gateway._metering import Spend, Usage, estimated_tokens
from worldboard.gateway._pacing import pacer_of
from worldboard.gateway._request import Request
from worldboard.gateway._uplink import Uplink

_RENAMED = "max_completion_tokens"
_FINAL = {"x-should-retry": "false"}
_ERRORS_BEFORE_A_PROBE = 2
_PROVOKED_AFTER = 2
"""Errors 500 that each came straight after the model had answered a probe."""


@dataclass(frozen=True)
class Setting:
    """What the errands of one episode share."""

    retries: Retries
    sharers: int
    uplink: Uplink
    tab: Tab
    ended: threading.Event


class Errand:
    def __init__(
        self, setting: Setting, request: Request, key: Key | None, pass_on: Callable[[bytes], None]
    ) -> None:
        self._setting = setting
        self._key = key
        self._pass_on = pass_on
        self._pacer = pacer_of(request.route.upstream, key)
        self._trouble: Failure | None = None
        """What the request is being kept waiting by, where the agent cannot have caused it."""
        self.request = request
        self.attempt = Attempt(request, key, pass_on)
        self.attempts = 0
        self.sent: Json = {}
        self.lost = Spend()
        self.unseen = Spend()
        """The most that an upstream may bill for an answer that was cut off before it came."""

    def scrub(self, text: str) -> str:
        return text.replace(self._key.text, MASK) if self._key else text

    def run(self, output_tokens: int) -> None:
        """Raises Refusal for the agent's fault, and else Outage, SubmissionError or Abandoned."""
        self.sent = self.request.outgoing(output_tokens)
        try:
            try:
                self._persist()
            except Failure as failure:
                raise self._verdict(failure) from None
        except Abandoned:
            if self.attempt.billed and not self.attempt.is_stream:
                self.unseen = self.request.spend(Usage(output=output_tokens * self.request.choices))
                self.unseen -= Spend(requests=1)
            # An agent whose own timeout ran out during an outage is not to be scored for it.
            if self._trouble is not None and self._may_replay():
                raise self._outage(self._trouble) from None
            raise

    def _persist(self) -> None:
        retries = self._setting.retries
        deadline = time.monotonic() + retries.patience_seconds
        failures = rate_limits = errors = provoked = 0
        answers_others = False
        while True:
            try:
                return self._try()
            except Failure as failure:
                if self.attempt.passed_on:
                    raise
                if failure.cause is Cause.REQUEST and self._adapt(failure):
                    continue
                if failure.cause not in (Cause.RATE_LIMIT, Cause.UPSTREAM):
                    raise
                errors += failure.status == 500
                provoked += failure.status == 500 and answers_others
                if provoked >= _PROVOKED_AFTER:
                    raise self._refusal(failure, "The model answers other requests.") from None
                rate_limits += failure.cause is Cause.RATE_LIMIT
                failures += failure.cause is Cause.UPSTREAM
                if failure.status != 500:
                    self._trouble = failure
                wait = backoff(retries.first_wait_seconds, failures + rate_limits)
                if failure.wait:
                    self._pacer.pause(failure.wait)
                    wait = failure.wait + backoff(retries.first_wait_seconds, 1) / 4
                spent = failures >= retries.attempts or time.monotonic() + wait > deadline
                if spent or not failure.worth_retrying:
                    raise
                if self._setting.ended.wait(wait):
                    raise Abandoned from None
                if failure.status == 500 and errors >= _ERRORS_BEFORE_A_PROBE:
                    answers_others = self._probe()
                    self._trouble = None if answers_others else failure

    def _try(self) -> None:
        if self.attempt.billed:
            self.lost += self.request.spend(self.attempt.usage())
        self.attempt = Attempt(self.request, self._key, self._pass_on)
        self._send(self.attempt, self.sent, estimated_tokens(self.request.size))

    def _send(self, attempt: Attempt, body: Json, tokens: int) -> None:
        setting, upstream = self._setting, self.request.route.upstream
        if (pause := self._pacer.pause_left) > setting.retries.patience_seconds:
            raise Failure(f"it has asked for a pause of {pause:.0f} s more", 429, None, _FINAL)
        with self._pacer.turn(upstream, setting.sharers, tokens, setting.ended):
            self.attempts += attempt is self.attempt
            try:
                attempt.make(setting.uplink, body)
            except Failure:
                if setting.ended.is_set():
                    raise Abandoned from None
                raise
            finally:
                if attempt.passed_on:
                    self._trouble = None
            self._pacer.count_tokens(upstream, setting.sharers, attempt.usage().output)
            self._pacer.pause(min(attempt.pause or 0, setting.retries.patience_seconds))

    def _probe(self) -> bool:
        """Whether the model answers a request of our own."""
        probe = self.request.probe()
        attempt = Attempt(probe, self._key, self._pass_on)
        try:
            self._send(attempt, probe.outgoing(probe.most_output), probe.size)
        except Failure as failure:
            # An agent can use up its own team's rate limit, and so fail a probe at will.
            its_own = self._key is not None and self._key.payer == "team" and not self._may_replay()
            return failure.cause is Cause.REQUEST or (failure.cause is Cause.RATE_LIMIT and its_own)
        finally:
            if attempt.billed:
                self.lost += probe.spend(attempt.usage())
        return True

    def _adapt(self, failure: Failure) -> bool:
        """Changes a field that we set, if the upstream objects to it.

        A small server may know no stream_options, or have less context than our usual limit.
        """
        request = self.request
        if failure.status not in (400, 422):
            return False
        if (
            "max_tokens" in self.sent
            and _RENAMED in failure.message
            and request.api.kind == "openai"
        ):
            self.sent[_RENAMED] = self.sent.pop("max_tokens")
            return True
        hints = {name: name for name in ("stream_options", "include") if name not in request.body}
        if request.asked_output is None and request.api.kind == "openai":
            hints |= dict.fromkeys(request.api.limit_fields, "token")
        for name, hint in hints.items():
            if name in self.sent and hint in failure.message:
                del self.sent[name]
                return True
        return False

    def _verdict(self, failure: Failure) -> Exception:
        if failure.cause is Cause.REQUEST:
            return self._refusal(failure)
        name, key = self.request.route.name, self._key
        if failure.cause in (Cause.WRONG_KEY, Cause.NO_MONEY):
            why = "does not accept the key"
            if failure.cause is Cause.NO_MONEY:
                why = "says that the key's account is out of credit, or at its spending limit"
            remedy = key.remedy if key else "Set needs_key in the gateway's file."
            ours = Outage if self._may_replay() else UnprovidedError
            blame = SubmissionError if key and key.payer == "team" else ours
            return blame(f"The upstream {name} {why}. {remedy}")
        if self._may_replay():
            return self._outage(failure)
        if failure.cause is Cause.RATE_LIMIT:
            if key is None or key.payer == "organiser":
                return self._outage(failure)
            return SubmissionError(
                f"The upstream {name} keeps refusing the key for its rate limit. Raise the limit "
                "with the provider, or send fewer tokens."
            )
        if not self._probe():
            return self._outage(failure)
        return self._refusal(failure, "The model answers other requests.")

    def _may_replay(self) -> bool:
        return self._setting.tab.replays() < self._setting.retries.replays

    def _outage(self, failure: Failure) -> Outage:
        return Outage(f"The upstream {self.request.route.name} failed: {failure.summary}.")

    def _refusal(self, failure: Failure, remark: str = "") -> Refusal:
        asked = encode([self.sent, self.request.headers]).decode()
        scrub = partial(self._key.scrub_message, asked=asked) if self._key else str
        message = f"{scrub(failure.message)} {remark}".strip()
        status = failure.status if failure.status >= 400 else 502
        return Refusal(status, scrub(failure.code), message, failure.param and scrub(failure.param))
