"""The rules about how a program's text is read, each beside its inverse."""

from collections.abc import Callable, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import TypeVar

from .catalogue import Setting

Item = TypeVar("Item")

_FIRST_TO_END = "with the first moved to the end"
_LAST_TO_FRONT = "with the last moved to the front"


class Reading:
    """Asks for a rule's value only where it could matter, since each question is a branch."""

    def __init__(self, setting: Callable[[str], Setting], is_inside: bool) -> None:
        self._setting, self._is_inside = setting, is_inside

    def _mask(self) -> int:
        further = self._setting("number_xor_inside") if self._is_inside else 0
        return int(self._setting("number_xor")) ^ int(further)

    def number(self, written: str) -> int:
        read = abs(int(written)) ^ self._mask()
        return int(self._setting("negative_offset")) - read if written[0] == "-" else read

    def write_number(self, number: int) -> str:
        if number >= 0:
            return str(number ^ self._mask())
        return f"-{(int(self._setting('negative_offset')) - number) ^ self._mask()}"

    def truth(self, written: str) -> bool:
        return (written == "TRUE") != (self._setting("truth_literals") == "each other")

    def text(self, text: str, *, inverse: bool = False) -> str:
        if any(map(str.isalpha, text)):
            places = int(self._setting("text_rotation")) * (-1 if inverse else 1)
            alphabets = (ascii_lowercase, ascii_uppercase)
            turned = "".join(each[places:] + each[:places] for each in alphabets)
            text = text.translate(str.maketrans("".join(alphabets), turned))
        if not self._is_inside or text == text[::-1] == text.swapcase():
            return text
        inside = str(self._setting("text_inside"))
        if inside == "reversed":
            return text[::-1]
        return text.swapcase() if inside.startswith("changed") else text

    def ordered(self, rule: str, items: Sequence[Item], *, inverse: bool = False) -> list[Item]:
        if len(items) < 2 or (rule == "arguments_inside" and not self._is_inside):
            return list(items)
        order = self._setting(rule)
        if order in (_FIRST_TO_END, _LAST_TO_FRONT):
            cut = 1 if (order == _FIRST_TO_END) != inverse else -1
            return [*items[cut:], *items[:cut]]
        return list(reversed(items) if order == "reversed" else items)
