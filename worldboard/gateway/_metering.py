"""Tokens, and what they cost."""

from dataclasses import dataclass

from worldboard.gateway._config import ApiKind, Model

BYTES_A_TOKEN = 4
"""For an estimate, where an upstream reports no usage."""

# Anthropic's surcharges on the input price, for a cache of five minutes and of an hour.
_CACHE_WRITE, _LONG_CACHE_WRITE = 1.25, 2.0


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """With those that were read from a cache or written to one."""
    output: int = 0
    """With those of reasoning."""
    cached: int = 0
    written: int = 0
    written_for_long: int = 0
    """Of `written`."""
    reasoning: int = 0
    estimated: bool = False

    def usd(self, model: Model, api: ApiKind) -> float:
        plain = model.input_price
        cached = plain if model.cached_price is None else model.cached_price
        written = model.cache_write_price
        if written is None:
            written = plain * (_CACHE_WRITE if api == "anthropic" else 1)
        return (
            max(0, self.input - self.cached - self.written) * plain
            + self.cached * cached
            + max(0, self.written - self.written_for_long) * written
            + self.written_for_long * plain * _LONG_CACHE_WRITE
            + self.output * model.output_price
        ) / 1e6


@dataclass(frozen=True)
class Spend:
    requests: int = 0
    tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.requests + other.requests, self.tokens + other.tokens, self.usd + other.usd
        )

    def __sub__(self, other: "Spend") -> "Spend":
        return self + Spend(-other.requests, -other.tokens, -other.usd)


def estimated_tokens(size: int) -> int:
    return -(-size // BYTES_A_TOKEN)
