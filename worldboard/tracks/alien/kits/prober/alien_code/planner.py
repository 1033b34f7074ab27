"""Chooses experiments, and writes them into probes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from .catalogue import RULES, Experiment, Setting
from .interpreter import LINE_WIDTH, LINES_SHOWN, Hypothesis, Outcome, Undecided, predict
from .solver import steps
from .syntax import Program, parse
from .translator import translate

_MOST_BYTES = 400
_SLACK = 8
"""Characters left free in a packed line, since a changed rule may print more."""

Line = tuple[Experiment, ...]
"""Experiments in one scope, which print as one line."""


@cache
def experiments() -> list[Experiment]:
    """How literals are read comes first, as all else is written in them. Then what is used most."""
    code = "".join(step["code"] for step in steps())
    ranks: dict[Experiment, tuple[bool, int, bool]] = {}
    for rule in RULES.values():
        for site, experiment in rule.experiments():
            rank = (True, -code.count(site)) if site else (False, 0)
            ranks.setdefault(experiment, (*rank, experiment.is_inside))
    return sorted(ranks, key=ranks.__getitem__)


def _program(lines: Sequence[Line]) -> Program:
    parts = []
    for number, line in enumerate(lines):
        shows = [each.show for each in line]
        show = shows[0] if len(line) == 1 else f"[{','.join(shows)}]"
        setup = "".join(each.setup for each in line)
        definitions, setup = (setup, "") if setup.startswith("DEF") else ("", setup)
        if line[0].is_inside:
            name = "fgh"[number]
            parts.append(f"{definitions} DEF {name}() {setup} RETURN {show} END EMIT({name}())")
        else:
            parts.append(f"{definitions} {setup} EMIT({show})")
    return parse("\n".join(parts))


class Planner:
    """Plans one probe."""

    def __init__(self, possible: Hypothesis, tried: set[str]) -> None:
        self._possible, self._tried = possible, tried
        self._believed = {id: values[:1] for id, values in possible.items()}
        self._spelling: Mapping[str, Setting] = {
            id: rule.manual if rule.sites else possible[id][0] for id, rule in RULES.items()
        }

    def source(self, lines: Sequence[Line]) -> str:
        """Literals are spelled so as to mean what they should. Primitives are left alone."""
        return translate(_program(lines), self._spelling)

    def plan(self, unchecked: Sequence[Experiment]) -> list[Line]:
        """Open questions get a line each. Checks of what is believed are packed together."""
        lines: list[Line] = []
        for experiment in filter(self._is_informative, experiments()):
            if self._fits([*lines, (experiment,)]):
                lines.append((experiment,))
            if len(lines) == LINES_SHOWN:
                return lines
        left = [each for each in unchecked if (each,) not in lines]
        # A fault ends the probe, so one that is expected takes the last line.
        faulty = [each for each in left if self._expected((each,)).failed]
        while len(lines) < LINES_SHOWN - bool(faulty):
            left = [each for each in left if each not in faulty]
            if not (line := tuple(self._packed(lines, left))):
                break
            left = [each for each in left if each not in line]
            lines.append(line)
        if faulty and self._fits([*lines, (faulty[0],)]):
            lines.append((faulty[0],))
        return lines

    def _packed(self, lines: Sequence[Line], left: Sequence[Experiment]) -> Iterator[Experiment]:
        line: Line = ()
        for each in left:
            clashes = any(
                other.is_inside != each.is_inside or (other.setup and each.setup) for other in line
            )
            if clashes or not self._fits([*lines, (*line, each)]):
                continue
            if len("".join(self._expected((*line, each)).lines)) <= LINE_WIDTH - _SLACK:
                line += (each,)
                yield each

    def _fits(self, lines: Sequence[Line]) -> bool:
        return len(lines) <= LINES_SHOWN and len(self.source(lines)) <= _MOST_BYTES

    def _expected(self, line: Line) -> Outcome:
        return predict(parse(self.source([line])), self._believed, set())

    def _is_informative(self, experiment: Experiment) -> bool:
        if (source := self.source([(experiment,)])) in self._tried:
            return False
        try:
            predict(parse(source), self._possible, set())
        except Undecided:
            return True
        return False
