"""The generated blocks of the docs and the README. All else in those files is left as it is."""

import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

HEADLINES = "headlines"
_BLOCK = re.compile(
    r"^<!-- figures: (?P<name>\S+) -->\r?\n"
    # A lost end marker must not make prose a part of the block.
    r"(?P<inside>(?:(?!^<!-- figures: ).)*?)^<!-- /figures -->",
    re.MULTILINE | re.DOTALL,
)
_HEADLINE = re.compile(r"<!-- headline: (.*) \| (.*) -->")
_HARDWARE = re.compile(r"^\*Measured on (.*), by `", re.MULTILINE)
_FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


class MarkerError(Exception):
    pass


@dataclass(frozen=True)
class Block:
    name: str
    page: Path
    before: str
    inside: str
    after: str

    @property
    def anchor(self) -> str:
        heading = re.findall(r"^#+ (.*)", _FENCE.sub("", self.before), re.MULTILINE)[-1]
        return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


class Pages:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.cache = root / ".benchmarks_cache"
        self.cache.mkdir(exist_ok=True)
        self._lock = FileLock(self.cache / "lock")

    def scratch_copy(self) -> "Pages":
        copy = self.cache / "smoke"
        with self._lock:
            shutil.copytree(self.root / "docs", copy / "docs", dirs_exist_ok=True)
            shutil.copy(self.root / "README.md", copy)
        return Pages(copy)

    def blocks(self) -> Iterator[Block]:
        for page in (self.root / "README.md", *sorted(self.root.glob("docs/**/*.md"))):
            text = page.read_bytes().decode()
            for found in _BLOCK.finditer(text):
                start, end = found.span("inside")
                yield Block(found["name"], page, text[:start], found["inside"], text[end:])

    def block(self, name: str) -> Block:
        found = [block for block in self.blocks() if block.name == name]
        if len(found) != 1:
            raise MarkerError(
                f"The docs have {len(found)} blocks for {name}, and need one: a line "
                f"<!-- figures: {name} -->, and later a line <!-- /figures -->."
            )
        return found[0]

    def write_figures(self, name: str, figures: str, hardware: str, command: str) -> Path:
        return self._write(name, f"{figures.strip()}\n\n*Measured on {hardware}, by `{command}`.*")

    def write_headlines(self, order: Iterable[str]) -> None:
        with self._lock:
            self._write(HEADLINES, self.headlines(order))

    def headlines(self, order: Iterable[str]) -> str:
        """The README's table, from the blocks of these benchmarks as the docs have them."""
        blocks, rows = {block.name: block for block in self.blocks()}, []
        for block in (blocks[name] for name in order if name in blocks):
            link = f"{block.page.relative_to(self.root).as_posix()}#{block.anchor}"
            for what, figure in _HEADLINE.findall(block.inside):
                [hardware] = _HARDWARE.findall(block.inside)
                rows.append((f"[{what}]({link})", figure, hardware))
        machines = {hardware for *_, hardware in rows}
        headings, note = ["What", "Figure", "Measured on"], "Each link gives the method."
        if len(machines) == 1:
            headings, note = headings[:2], f"Measured on {machines.pop()}. {note}"
        lines = (
            f"| {' | '.join(row[: len(headings)])} |\n"
            for row in (headings, ["---"] * len(headings), *rows)
        )
        return f"{''.join(lines)}\n{note}"

    def _write(self, name: str, inside: str) -> Path:
        # Read again at the last moment, since the page may have been edited during the run.
        with self._lock:
            block, draft = self.block(name), self.cache / "page"
            draft.write_bytes(f"{block.before}\n{inside}\n\n{block.after}".encode())
            shutil.copymode(block.page, draft)
            draft.replace(block.page)
        return block.page
