"""Jinja filters: how numbers, times and sizes are written."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from markupsafe import Markup, escape

from worldboard._plurals import plural
from worldboard.schemas.notation import aggregate_name, interval, ranks, score, words

_SPANS = ((86_400, "day"), (3600, "hour"), (60, "minute"))


def number(value: float) -> str:
    return f"{value:z,.2f}".rstrip("0").rstrip(".")


def amount(value: float) -> str:
    """A cost, which may be a small part of a cent."""
    return number(value) if value >= 1 else f"{Decimal(f'{value:.2g}'):f}"


def counted(count: float, noun: str, many: str | None = None) -> str:
    return f"{number(count)} {noun if count == 1 else many or plural(noun)}"


def size(count: float) -> str:
    for power, unit in ((3, "GiB"), (2, "MiB"), (1, "KiB")):
        if count >= 1024**power:
            return f"{number(count / 1024**power)} {unit}"
    return counted(count, "byte")


def day(when: datetime) -> Markup:
    return _time(when, "%Y-%m-%d")


def moment(when: datetime) -> Markup:
    return _time(when, "%Y-%m-%d %H:%M UTC")


def ago(when: datetime) -> str:
    seconds = max(0, int((datetime.now(UTC) - when).total_seconds()))
    length, unit = next((span for span in _SPANS if seconds >= span[0]), (1, "second"))
    return f"{counted(seconds // length, unit)} ago"


def along(value: float, axis: tuple[float, float]) -> str:
    """A place on an axis, as an SVG length. The content security policy allows no inline style."""
    low, high = axis
    share = (value - low) / (high - low) if high > low else 0.0
    return f"{min(max(share, 0.0), 1.0):.2%}"


def with_code(text: str) -> Markup:
    """Escaped, with `backticks` set as code. For the site's and organisers' words, not users'."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", text.strip()) if paragraph]


def _time(when: datetime, layout: str) -> Markup:
    when = when.astimezone(UTC)
    stamp = when.isoformat(timespec="seconds")
    return Markup('<time datetime="{}">{}</time>').format(stamp, when.strftime(layout))


_ALL: tuple[Callable[..., Any], ...] = (
    *(score, number, amount, counted, plural, size, words, aggregate_name),
    *(day, moment, ago, along, with_code, paragraphs, interval, ranks),
)
FILTERS = {function.__name__: function for function in _ALL}
