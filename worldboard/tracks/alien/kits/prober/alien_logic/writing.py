"""Lines of a proof, which get their numbers only at the end."""

from collections.abc import Sequence

from .formulas import Formula, show
from .steps import Line


class Page:
    def __init__(self) -> None:
        self._lines: list[Line] = []

    def __len__(self) -> int:
        return len(self._lines)

    def write(
        self,
        formula: Formula,
        reason: str,
        lines: Sequence[int] = (),
        subproofs: Sequence[tuple[int, int]] = (),
    ) -> int:
        """Returns the index by which to cite the line."""
        self._lines.append(Line(formula, reason, list(lines), list(subproofs)))
        return len(self._lines) - 1

    def text(self, order: Sequence[int]) -> str:
        numbers = {index: number for number, index in enumerate(order, 1)}
        texts = []
        for index, number in numbers.items():
            line = self._lines[index]
            cited = [str(numbers[it]) for it in line.lines]
            cited += [f"{numbers[first]}-{numbers[last]}" for first, last in line.subproofs]
            texts.append(f"{number}. {show(line.formula)}  {line.reason} {', '.join(cited)}")
        return "".join(text.rstrip() + "\n" for text in texts)
