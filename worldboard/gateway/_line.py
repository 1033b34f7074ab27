"""One episode's way to language models."""

import logging
import socket
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from worldboard.errors import PlatformError, SubmissionError, WorldboardError
from worldboard.gateway._allowance import Allowance
from worldboard.gateway._apis import APIS
from worldboard.gateway._config import ApiKind, Config
from worldboard.gateway._errand import Errand, Setting
from worldboard.gateway._faults import Abandoned, Outage, Refusal, invalid
from worldboard.gateway._http import Caller, Head
from worldboard.gateway._journal import Asked, Journal
from worldboard.gateway._json import encode, parse_object
from worldboard.gateway._keys import Key, Keys
from worldboard.gateway._ledger import Source, Tab
from worldboard.gateway._listing import listing
from worldboard.gateway._request import Route, find_route, routes_of, vet
from worldboard.gateway._uplink import Uplink
from worldboard.schemas import Exchange

log = logging.getLogger("worldboard.gateway")

_PLACEHOLDER_KEY = "held-by-the-gateway"
_MOST_AT_ONCE = 16
_PARTING_SECONDS = 2
"""For a stream's usage, which comes after the words that the agent has acted on."""
_SETTLING_SECONDS = 15
_ENDPOINTS = {f"/{api.kind}/v1{api.path}": api for api in APIS}


class Line:
    def __init__(self, config: Config, keys: Keys, tab: Tab, sharers: int, hidden: bool) -> None:
        self.turn = 0
        self._config = config
        self._keys = keys
        self._hidden = hidden
        self._ended = threading.Event()
        self._setting = Setting(config.retries, sharers, Uplink(self._ended), tab, self._ended)
        self._allowance = Allowance(config.budget, tab, self._ended)
        self._journal = Journal()
        self._slots = threading.Semaphore(_MOST_AT_ONCE)
        self._changed = threading.Condition()
        self._callers: set[Caller] = set()
        self._forwarding: set[Caller] = set()
        self._waiting: set[Caller] = set()
        self._fault: WorldboardError | None = None

    def environment(self, base_url: str) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": f"{base_url.rstrip('/')}/openai/v1",
            "OPENAI_API_KEY": _PLACEHOLDER_KEY,
            "ANTHROPIC_BASE_URL": f"{base_url.rstrip('/')}/anthropic",
            "ANTHROPIC_API_KEY": _PLACEHOLDER_KEY,
        }

    @property
    def waiting(self) -> bool:
        """Whether the agent is waiting for an upstream, so that its clock stops."""
        return bool(self._waiting)

    @property
    def exchanges(self) -> Sequence[Exchange]:
        return tuple(self._journal.exchanges)

    @property
    def cost(self) -> dict[str, float]:
        return self._journal.cost

    def renew(self) -> None:
        """Grant a copy of the agent an episode's budget of its own. The submission's counts on."""
        self._allowance = Allowance(self._config.budget, self._setting.tab, self._ended)

    def check(self) -> None:
        """Raises PlatformError if the episode is to be played again, or SubmissionError."""
        if self._fault is not None:
            raise self._fault

    def redact(self, data: bytes) -> bytes:
        """Takes out the thinking that the agent was given. JSON lines stay valid."""
        return self._journal.redact(data)

    def serve(self, connection: socket.socket) -> None:
        """Answers until the connection ends, and closes it. Never raises."""
        caller = Caller(connection)
        with connection, self._among(self._callers, caller), suppress(OSError):
            try:
                while not self._ended.is_set() and (head := caller.next_request()):
                    with self._slots:
                        self._answer(caller, head)
            except Refusal as refusal:
                caller.reply(refusal.status, encode(refusal.body("openai")))

    def close(self) -> None:
        """Cuts off what is under way, and puts it on the books. Call `check` once more after it."""
        if self._ended.is_set():
            return
        with self._changed:
            self._changed.wait_for(lambda: not self._forwarding, _PARTING_SECONDS)
            self._ended.set()
            for caller in self._callers:
                caller.hang_up()
        self._setting.uplink.close()
        with self._changed:
            self._changed.wait_for(lambda: not self._forwarding, _SETTLING_SECONDS)
        if isinstance(self._fault, Outage):
            self._setting.tab.void()

    def _answer(self, caller: Caller, head: Head) -> None:
        kind: ApiKind = "anthropic" if head.path.startswith("/anthropic") else "openai"
        api, models = _ENDPOINTS.get(head.path), f"/{kind}/v1/models"
        try:
            data = caller.body()
            if head.method == "GET" and f"{head.path}/".startswith(f"{models}/"):
                name = head.path[len(models) + 1 :]
                caller.reply(200, encode(listing(kind, self._reachable(), name)))
            elif head.method == "POST" and api is not None:
                if (body := parse_object(data)) is None:
                    raise invalid("The request's body must be a JSON object.")
                with self._among(self._forwarding, caller):
                    errand = self._forward(caller, Asked(self.turn, api, data, body), head)
                if errand.attempt.is_stream:
                    caller.end_stream(errand.attempt.rest)
                else:
                    caller.reply(200, errand.attempt.rest)
            else:
                served = [f"POST /v1{each.path}" for each in APIS if each.kind == kind]
                message = f"The gateway serves only {', '.join(served)} and GET /v1/models."
                raise Refusal(404, "unknown_url", message)
        except Refusal as refusal:
            if caller.streaming and api is not None:
                caller.end_stream(api.error_event(refusal))
            else:
                caller.reply(refusal.status, encode(refusal.body(kind)))

    def _forward(self, caller: Caller, asked: Asked, head: Head) -> Errand:
        """Raises Refusal."""

        def pass_on(data: bytes) -> None:
            # An agent that does not read, or has hung up, is not waiting for anyone.
            self._waiting.discard(caller)
            caller.stream(data)
            if not caller.gone:
                self._waiting.add(caller)

        allowance = self._allowance  # It may be renewed before the answer comes.
        with self._among(self._waiting, caller):
            try:
                with self._as_refusal():
                    self.check()
                    route = find_route(self._config, asked.api, asked.body.get("model"))
                    key = self._key_for(route)
                    request = vet(asked.api, route, asked.body, head.headers)
                    source = Source(route.name, key.payer if key else "organiser")
                    grant = allowance.admit(request, source)
            except Refusal as refusal:
                self._journal.record_unsent(asked, refusal)
                raise
            errand, failed = Errand(self._setting, request, key, pass_on), None
            try:
                with self._as_refusal(), self._journal.following(errand):
                    errand.run(grant.output_tokens)
            except Refusal as refusal:
                failed = refusal
            with self._as_refusal():
                spent = request.spend(errand.attempt.usage()) + errand.unseen
                allowance.settle(grant, spent, errand.lost, errand.attempt.seconds)
                self._journal.record(asked, errand, failed)
        if failed is not None:
            raise failed
        return errand

    def _may_reach(self, route: Route) -> bool:
        return route.upstream.trusted or not self._hidden

    def _reachable(self) -> list[Route]:
        return [each for each in routes_of(self._config) if self._may_reach(each)]

    def _key_for(self, route: Route) -> Key | None:
        if not self._may_reach(route):
            trusted = dict.fromkeys(each.model for each in self._reachable())
            raise SubmissionError(
                f"The agent asked for a model of the upstream {route.name} in a hidden episode. "
                "The organiser does not trust that upstream with hidden episodes, so nothing was "
                f"sent. The models that may be used are: {', '.join(trusted) or 'none'}."
            )
        return self._keys(route.name, route.upstream) if route.upstream.needs_key else None

    @contextmanager
    def _as_refusal(self) -> Iterator[None]:
        """Whatever is not the agent's own matter ends the episode, by way of `check`."""
        try:
            yield
        except Refusal:
            raise
        except Abandoned:
            raise Refusal(499, "episode_ended", "The episode ended before the answer.") from None
        except WorldboardError as error:
            self._fault = self._fault or error
            status = 403 if isinstance(error, SubmissionError) else 503
            raise Refusal(status, "episode_stopped", str(error)) from None
        except Exception as error:
            # Without its message, which might quote a key or an episode.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s in the gateway, at:\n%s", type(error).__name__, frames)
            self._fault = self._fault or PlatformError("The gateway failed. Its log says where.")
            raise Refusal(500, "episode_stopped", "The gateway failed.") from None

    @contextmanager
    def _among(self, group: set[Caller], caller: Caller) -> Iterator[None]:
        with self._changed:
            group.add(caller)
        try:
            yield
        finally:
            with self._changed:
                group.discard(caller)
                self._changed.notify_all()
