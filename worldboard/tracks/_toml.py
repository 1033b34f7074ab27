"""A few lines of TOML, as people's editors save them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from worldboard._desktops import as_text
from worldboard.errors import DatasetError

LARGEST_FILE = 64 * 1024

_USUAL_SLIPS = {
    r"^\s*```": "Remove the lines of backticks that were copied with it.",
    r"=[\s\[]*[\u2018-\u201f\u00ab\u00bb]|^[^\"']*\"[^\"]*[\u201c\u201d][^\"]*$": (
        'It has curly quotes, as word processors type them. Use straight ones: ".'
    ),
    r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)": "Write true or false, in lower case.",
    r'=\s*"[^"]*\\': "A backslash starts an escape. Double it, or use single quotes.",
    r"^\s*[\w-]+\s*:": "Write = after a key, and not a colon.",
    r"=\s*[^\s\"'\[{#]": "If its value is text, put quotes around it.",
}


def head_of(path: Path) -> bytes:
    """Enough to tell a file that is too large. Raises DatasetError."""
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}.") from None


def text_of(content: bytes, name: str) -> str:
    """Raises DatasetError."""
    if len(content) > LARGEST_FILE:
        raise DatasetError(
            f"{name} is over {LARGEST_FILE // 1024} KiB. A plan is a few lines, and so is a "
            "benchmark.toml."
        )
    if content.startswith((b"{\\rtf", b"PK")):
        raise DatasetError(f"{name} is a word processor's document. Save it as plain text.")
    # Text that is pasted from a web page has no-break spaces.
    return as_text(content).replace("\u00a0", " ")


def parse(text: str, name: str) -> dict[str, Any]:
    """Raises DatasetError."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise DatasetError(f"{name} is no valid TOML: {error}. {_fix(text, str(error))}") from None


def _fix(text: str, complaint: str) -> str:
    if re.match("Cannot (overwrite|declare)", complaint):
        return "Give each key and table once."
    at = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
    fixes = (fix for slip, fix in _USUAL_SLIPS.items() if re.search(slip, line[:500]))
    return next(fixes, "Correct that line.")
