"""Admits a request only with room in the budgets for the most that it can cost."""

import math
import threading
from dataclasses import dataclass

from worldboard.gateway._config import Budget, Budgets
from worldboard.gateway._faults import Abandoned, Refusal
from worldboard.gateway._ledger import Balance, Source, Tab
from worldboard.gateway._metering import Spend, Usage, estimated_tokens
from worldboard.gateway._request import Request

_POLL_SECONDS = 0.5
"""Other workers settle without telling us."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Grant:
    source: Source
    held: Spend
    output_tokens: int
    """For each choice."""


class Allowance:
    """Of one episode."""

    def __init__(self, budgets: Budgets, tab: Tab, ended: threading.Event) -> None:
        self._budgets = budgets
        self._tab = tab
        self._ended = ended
        self._settled = threading.Condition()
        self._balance = Balance()
        self._seconds = 0.0

    def admit(self, request: Request, source: Source) -> Grant:
        """Waits while requests under way hold the room. Raises Refusal or Abandoned."""
        output_tokens = 0

        def decide(submission: Balance) -> Spend | None:
            nonlocal output_tokens
            episode = _room("episode", self._budgets.episode, self._balance, request)
            whole = _room("submission", self._budgets.submission, submission, request)
            if episode is None or whole is None:
                return None
            output_tokens = min(episode, whole)
            return _worst(request, output_tokens)

        with self._settled:
            while not self._ended.is_set():
                if self._seconds >= (most := self._budgets.episode.seconds):
                    raise _exhausted("episode", f"{most:,g} seconds of models' time")
                if (held := self._tab.hold(source, decide)) is not None:
                    self._balance = Balance(self._balance.spent, self._balance.held + held)
                    return Grant(source, held, output_tokens)
                self._settled.wait(_POLL_SECONDS)
        raise Abandoned

    def settle(self, grant: Grant, spent: Spend, lost: Spend, seconds: float) -> None:
        with self._settled:
            self._balance = Balance(self._balance.spent + spent, self._balance.held - grant.held)
            self._seconds += seconds
            self._settled.notify_all()
            self._tab.settle(grant.source, grant.held, spent, lost)


def _worst(request: Request, output_tokens: int) -> Spend:
    """No token is shorter than a byte."""
    return request.spend(Usage(request.size, output_tokens * request.choices))


def _room(scope: str, budget: Budget, balance: Balance, request: Request) -> int | None:
    """The output tokens that fit. None if that depends on requests under way."""
    most = balance.spent + balance.held + _worst(request, request.most_output)
    if _overrun(budget, most) is None:
        return request.most_output
    prompt = estimated_tokens(request.size)
    least = request.spend(Usage(prompt, request.least_output * request.choices))
    if (limit := _overrun(budget, balance.spent + least)) is not None:
        raise _exhausted(scope, limit)
    if balance.held.requests:
        return None
    used = balance.spent + request.spend(Usage(prompt))
    price = request.model.output_price / 1e6
    affordable = (budget.usd + _ROUNDING - used.usd) / price if price else math.inf
    fitting = min(budget.tokens - used.tokens, affordable) / request.choices
    return int(min(fitting, request.most_output))


def _overrun(budget: Budget, spend: Spend) -> str | None:
    if spend.requests > budget.requests:
        return f"{budget.requests:,.0f} requests"
    if spend.tokens > budget.tokens:
        return f"{budget.tokens:,.0f} tokens"
    return f"${budget.usd:,g}" if spend.usd > budget.usd + _ROUNDING else None


def _exhausted(scope: str, limit: str) -> Refusal:
    return Refusal(
        402,
        "budget_exhausted",
        f"The {scope}'s budget of {limit} has no room for this request. Finish the episode "
        "without the model, or send less.",
    )
