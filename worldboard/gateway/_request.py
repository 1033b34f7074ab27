"""An agent's request, once it is known where it goes and that it may."""

from dataclasses import dataclass

from worldboard.gateway import _vetting
from worldboard.gateway._apis import Api
from worldboard.gateway._config import Config, Model, Upstream
from worldboard.gateway._faults import Refusal, invalid
from worldboard.gateway._json import Json, count_at, encode, object_at
from worldboard.gateway._metering import Spend, Usage

_USUAL_OUTPUT = 16_384
"""Where neither the agent nor the organiser sets a limit."""
_LEAST_OUTPUT = 16
"""The Responses API takes no lower limit."""
_LEAST_THINKING = 1024
"""Nor does Anthropic's take a lower budget_tokens."""
_MOST_CHOICES = 128


@dataclass(frozen=True)
class Route:
    name: str
    upstream: Upstream
    model: str


@dataclass(frozen=True)
class Request:
    api: Api
    route: Route
    body: Json
    """Without a limit on output."""
    headers: dict[str, str]
    size: int
    """In bytes of text."""
    asked_output: int | None
    choices: int

    @property
    def model(self) -> Model:
        return self.route.upstream.models[self.route.model]

    @property
    def streams(self) -> bool:
        return self.body.get("stream") is True

    @property
    def most_output(self) -> int:
        if not self.api.limit_fields:
            return 0
        limits = [each for each in (self.asked_output, self.model.max_output_tokens) if each]
        return min(limits, default=_USUAL_OUTPUT)

    @property
    def least_output(self) -> int:
        thinks = count_at(object_at(self.body, "thinking"), "budget_tokens")
        return min(self.most_output, _LEAST_OUTPUT + (_LEAST_THINKING if thinks else 0))

    def spend(self, usage: Usage) -> Spend:
        if not self.api.limit_fields:
            return Spend(requests=1)
        return Spend(1, usage.input + usage.output, usage.usd(self.model, self.api.kind))

    def outgoing(self, output_tokens: int) -> Json:
        body = self.body | {"model": self.model.id or self.route.model}
        added = self.api.additions(self.body, self.route.upstream, output_tokens)
        if output_tokens == self.asked_output:
            # Only a limit that we cut is made room for. Interleaved thinking may exceed its own.
            added.pop("thinking", None)
        return body | added

    def probe(self) -> "Request":
        """The least that can be asked of the same model, in no word of the agent's."""
        return Request(self.api, self.route, self.api.greeting, self.headers, 16, _LEAST_OUTPUT, 1)


def find_route(config: Config, api: Api, model: object) -> Route:
    """Raises Refusal."""
    if not isinstance(model, str) or not model:
        raise invalid("The request names no model.", "model")
    routes = [route for route in routes_of(config) if route.model == model]
    for route in routes:
        if route.upstream.api == api.kind:
            return route
    if routes:
        advice = f"Ask for it with the {routes[0].upstream.api} client."
    else:
        listed = [route.model for route in routes_of(config) if route.upstream.api == api.kind]
        advice = f"The organiser lists: {', '.join(listed) or 'none'}."
    message = f"The {api.kind} API has no model {model[:80]!r} here. {advice}"
    raise Refusal(404, "model_not_found", message, "model")


def routes_of(config: Config) -> list[Route]:
    return [
        Route(name, upstream, model)
        for name, upstream in config.upstreams.items()
        for model in upstream.models
    ]


def vet(api: Api, route: Route, given: Json, headers: dict[str, str]) -> Request:
    """Raises Refusal."""
    body = _vetting.vetted(given, {*api.fields, *api.limit_fields, *route.upstream.extra_fields})
    discount = sum(
        _vetting.media_discount(body.get(name), name) for name in ("messages", "input", "system")
    )
    if not isinstance(body.get("stream"), bool | None):
        raise invalid("stream must be true or false.", "stream")
    limits = [_whole(body.pop(name, None), name, 2**63) for name in api.limit_fields]
    return Request(
        api,
        route,
        body,
        _vetting.anthropic_headers(headers) if api.kind == "anthropic" else {},
        size=len(encode(body)) - discount,
        asked_output=min(filter(None, limits), default=None),
        choices=_whole(body.get("n"), "n", _MOST_CHOICES) or 1,
    )


def _whole(value: object, name: str, most: int) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        raise invalid(f"{name} must be a whole number from 1 to {most}.", name)
    return value
