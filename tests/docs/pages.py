"""The project's Markdown, parsed."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Page:
    path: Path

    @property
    def name(self):
        return self.path.name

    @cached_property
    def _tokens(self):
        return MarkdownIt().enable("table").parse(self.path.read_text())

    def _inline(self, kind):
        return [
            each for token in self._tokens for each in token.children or () if each.type == kind
        ]

    def blocks(self, *languages):
        """Each fenced block's language and text."""
        fences = [token for token in self._tokens if token.type == "fence"]
        return [(each.info, each.content) for each in fences if each.info in languages]

    def code(self):
        """The shell's lines, and all that stands in backticks."""
        scripts = [text.replace("\\\n", " ") for _, text in self.blocks("sh")]
        lines = [line for script in scripts for line in script.splitlines()]
        return lines + [each.content for each in self._inline("code_inline")]

    def links(self):
        return [each.attrs["href"] for each in self._inline("link_open")] + [
            each.attrs["src"] for each in self._inline("image")
        ]

    def anchors(self):
        """As GitHub makes them."""
        pairs = zip(self._tokens, self._tokens[1:], strict=False)
        titles = [title.content for opening, title in pairs if opening.type == "heading_open"]
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


PAGES = {
    path: Page(path)
    for path in sorted([ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md")])
}
