"""Reads a track's card.toml, whose format is in docs/cards.md."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from worldboard.errors import PlatformError
from worldboard.schemas.cards import CardText, Rule, Source


class _Statement(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str
    when: dict[str, bool | int | str] = {}


class _Rule(_Statement):
    topic: str


class _File(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    measures: str
    trial_options: str = ""
    source: Source | None = None
    rules: list[_Rule] = []
    caveats: list[_Statement] = []
    differences: list[_Statement] = []


def read_card(path: Path, facts: Mapping[str, Any]) -> CardText:
    """What the file says that holds of a version with these facts. Raises PlatformError."""
    try:
        file = _load(path)
        return CardText(
            measures=file.measures,
            rules=[
                Rule(topic=rule.topic, text=text)
                for rule in file.rules
                for text in _holding([rule], facts)
            ],
            caveats=list(_holding(file.caveats, facts)),
            source=file.source,
            differences=list(_holding(file.differences, facts)),
            trial_options=file.trial_options,
        )
    except (OSError, ValueError) as error:
        raise PlatformError(f"{path} is no valid card: {error}") from None


@cache
def _load(path: Path) -> _File:
    return _File.model_validate(tomllib.loads(path.read_text("utf-8-sig")))


def _holding(statements: Sequence[_Statement], facts: Mapping[str, Any]) -> Iterator[str]:
    for statement in statements:
        if all(facts.get(name) == value for name, value in statement.when.items()):
            # A version that lacks a rule, or has it empty, makes no statement about it.
            with suppress(LookupError, TypeError):
                yield " ".join(statement.text.format_map(facts).split())
