"""What can be wrong with a manual. `public/rules.toml` explains its own fields."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .syntax import Node, parse_formula

PUBLIC = Path(__file__).with_name("public")

Setting = int | str


class Experiment(NamedTuple):
    """Statements, and then an expression whose value tells a rule's values apart."""

    setup: str
    show: str
    is_inside: bool


class Rule:
    def __init__(self, written: dict[str, Any]) -> None:
        self.id: str = written["id"]
        self.kind: str = written["kind"]
        self.manual: Setting = written["manual"]
        self._written = written
        first, last = written.get("numbers", (0, -1))
        self._variants: dict[Setting, dict[str, Any]] = {
            number: written for number in range(first, last + 1) if number != self.manual
        } | {choice["is"]: choice for choice in written.get("choices", ())}
        self.values = (self.manual, *self._variants)

    @property
    def sites(self) -> list[str]:
        """The primitives or statements that it can act on. None, if it is about reading."""
        if self.kind == "missing":
            return list(map(str, self._variants))
        return [self._written["on"]] if "on" in self._written else []

    def experiments(self) -> Iterator[tuple[str | None, Experiment]]:
        """Each with the site that it is about."""
        for site in self.sites or [""]:
            show = self._variants.get(site, self._written)["show"]
            setup = self._written.get("setup", "")
            yield site or None, Experiment(setup, show, self.kind == "function")

    def formula(self, which: str, value: Setting) -> Node:
        return _parsed(self._variants[value][which].replace("$", str(value)))


_parsed = cache(parse_formula)

RULES = {
    written["id"]: Rule(written)
    for written in tomllib.loads((PUBLIC / "rules.toml").read_text())["rule"]
}


@cache
def rules_on(site: str, is_inside: bool) -> tuple[Rule, ...]:
    """Outermost first."""
    return tuple(
        rule
        for rule in RULES.values()
        if site in rule.sites and (is_inside or rule.kind != "function")
    )
