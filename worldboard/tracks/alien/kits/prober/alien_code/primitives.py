"""What each primitive does according to the manual. Lists are tuples."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from .syntax import quoted

_MOST_ITEMS = 500


class Fault(Exception):
    pass


class Unpredictable(Exception):
    """The run is too large to follow here."""


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, tuple):
        return f"[{', '.join(map(shown, value))}]"
    return quoted(value) if isinstance(value, str) else str(value)


def _small(count: int) -> int:
    if count > _MOST_ITEMS:
        raise Unpredictable
    return count


def checked(value: Any) -> Any:
    if isinstance(value, int):
        _require(-(2**63) <= value < 2**63)
    else:
        _small(len(shown(value)) // 4)
    return value


def _require(holds: object) -> None:
    if not holds:
        raise Fault


def _position(sequence: Sequence[Any], at: int) -> int:
    _require(0 <= at < len(sequence))
    return at


def _power(base: int, exponent: int) -> Any:
    _require(exponent >= 0)
    return base ** min(exponent, 64 + exponent % 2)


def _rune(code: int) -> str:
    _require(32 <= code <= 126)
    return chr(code)


def _read(text: str) -> int:
    _require(re.fullmatch(r"[-+]?\d+", text))
    return int(text)


def _matches(sequence: Sequence[Any], wanted: Any) -> list[int]:
    return [at for at, item in enumerate(sequence) if shown(item) == shown(wanted)]


_FITS: dict[str, Callable[[Any], bool]] = {
    "n": lambda value: type(value) is int,
    "b": lambda value: type(value) is bool,
    "t": lambda value: type(value) is str,
    "c": lambda value: type(value) is str and len(value) == 1,
    "l": lambda value: type(value) is tuple,
    "s": lambda value: type(value) in (str, tuple),
    "N": lambda value: type(value) is tuple and all(type(item) is int for item in value),
    "T": lambda value: type(value) is tuple and all(type(item) is str for item in value),
    "a": lambda value: True,
}

_MEANINGS: dict[str, tuple[str, Callable[..., Any]]] = {
    "FUSE": ("nn", operator.add),
    "SEVER": ("nn", operator.sub),
    "SWARM": ("nn", operator.mul),
    "SHATTER": ("nn", operator.floordiv),
    "DREGS": ("nn", operator.mod),
    "SURGE": ("nn", _power),
    "INVERT": ("n", operator.neg),
    "TEMPER": ("n", abs),
    "CREST": ("nn", max),
    "TROUGH": ("nn", min),
    "MIRROR": ("aa", lambda a, b: shown(a) == shown(b)),
    "BELOW": ("nn", operator.lt),
    "ABOVE": ("nn", operator.gt),
    "DENY": ("b", operator.not_),
    "CHORUS": ("bb", operator.and_),
    "WHISPER": ("bb", operator.or_),
    "GAUGE": ("s", len),
    "PLUCK": ("sn", lambda s, at: s[_position(s, at)]),
    "CARVE": ("snn", lambda s, start, stop: s[max(start, 0) : max(stop, 0)]),
    "WEAVE": ("ss", operator.concat),
    "FLIP": ("s", lambda s: s[::-1]),
    "SEEK": ("sa", lambda s, x: min(_matches(s, x), default=-1)),
    "TALLY": ("sa", lambda s, x: len(_matches(s, x))),
    "ECHO": ("sn", lambda s, times: s * _small(max(times, 0))),
    "GRAFT": ("la", lambda s, x: (*s, x)),
    "MORPH": ("lna", lambda s, at, x: (*s[: _position(s, at)], x, *s[at + 1 :])),
    "SPAN": ("nn", lambda start, stop: tuple(range(start, start + _small(stop - start)))),
    "SETTLE": ("N", lambda s: tuple(sorted(s))),
    "HOARD": ("N", sum),
    "CIPHER": ("c", ord),
    "RUNE": ("n", _rune),
    "ROAR": ("t", str.upper),
    "HUSH": ("t", str.lower),
    "ETCH": ("n", str),
    "DIVINE": ("t", _read),
    "CLEAVE": ("tc", lambda text, cut: tuple(text.split(cut))),
    "KNOT": ("Tt", lambda texts, between: between.join(texts)),
    # What these statements take.
    "IF": ("b", bool),
    "WHILE": ("b", bool),
    "FOR": ("s", lambda s: s),
}


def apply(name: str, args: Sequence[Any]) -> Any:
    sorts, meaning = _MEANINGS[name]
    _require(all(_FITS[sort](arg) for sort, arg in zip(sorts, args, strict=True)))
    try:
        return checked(meaning(*args))
    except (ZeroDivisionError, TypeError):
        raise Fault from None
