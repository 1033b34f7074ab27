"""Tells Python source by its content, and finds its syntax errors before any episode does."""

import ast
import codecs
import re
import sys
import warnings

from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.storage import MIB, Blob, keep

MAX_SCRIPT_BYTES = 4 * MIB
_PYTHON_LINE = re.compile(
    rb"^[ \t]*(import [\w.]+([,;].*| as \w+.*)?\s*$|from [\w.]+ import |def \w+\(|print\()", re.M
)


def as_utf8(text: Blob) -> Blob:
    """Windows PowerShell and Notepad can save UTF-16, which Python does not read."""
    if text.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) and text.size <= MAX_SCRIPT_BYTES:
        return keep([text.read(text.size).decode("utf-16", errors="replace").encode()])
    return text


def is_python(text: Blob) -> bool:
    """True for broken Python too, and false for data that happens to parse, as JSON and CSV do."""
    source = text.read(MAX_SCRIPT_BYTES)
    if b"\0" in source:
        return False
    resembles = bool(_PYTHON_LINE.search(source.removeprefix(codecs.BOM_UTF8)))
    if resembles or text.size > MAX_SCRIPT_BYTES:
        return resembles
    try:
        statements = _parse(source).body
    except SyntaxError:
        return False
    return any(
        not isinstance(statement, ast.Expr | ast.AnnAssign)
        or any(isinstance(node, ast.Call) for node in ast.walk(statement))
        for statement in statements
    )


def check_syntax(script: Blob, name: str) -> None:
    if script.size > MAX_SCRIPT_BYTES:
        return
    try:
        if not _parse(script.read(script.size)).body:
            raise SubmissionError(
                f"{name} is empty. Save your agent in it, or start from `worldboard init`."
            )
    except SyntaxError as error:
        place = f", line {error.lineno}" if error.lineno else ""
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise SubmissionError(
            f"{name}{place}: {error.msg}. It must be valid Python {version}, saved as UTF-8."
        ) from None


def _parse(source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (MemoryError, RecursionError, ValueError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from None
