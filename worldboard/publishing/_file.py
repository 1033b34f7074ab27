"""Reads a benchmark.toml: an `ImportOrder`, as a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from worldboard._desktops import as_text
from worldboard.errors import DatasetError, InputError
from worldboard.schemas import ImportOrder
from worldboard.tracks import _toml, all_tracks

FILE_NAME = "benchmark.toml"
# Notepad and TextEdit add the ending unasked, and then hide it.
NAMES = (FILE_NAME, f"{FILE_NAME}.txt", f"{FILE_NAME}.toml", f"{FILE_NAME}.rtf")

LIMITS = ("memory_mib", "cpus", "reply_seconds", "episode_seconds")
KEYS = (
    *("name", "title", "description", "source", "data", "track", "hidden", "runs", "baselines"),
    *("closes_at", "daily_quota", "total_quota", "seal", "sealed_from", "conditions"),
)
_TABLES = ("settings", "limits")
_OTHER_WORDS = {
    **dict.fromkeys(("slug", "benchmark", "id"), "name"),
    **dict.fromkeys(("path", "folder", "dataset", "hub", "hub_id"), "data"),
    **dict.fromkeys(("credit", "licence", "license", "author"), "source"),
    **dict.fromkeys(("deadline", "closing_date"), "closes_at"),
    **dict.fromkeys(("private", "public"), "hidden"),
    "held_out": "sealed_from",
    "quotas": "daily_quota",
}
_TELLING_LINE = re.compile(r"^[ \t]*(name|data)[ \t]*=", re.MULTILINE)
_PATH_LINE = re.compile(r'^([ \t]*(?:data|sealed_from)[ \t]*=[ \t]*")([^"\n]*)', re.MULTILINE)
_SEPARATOR = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4})")
_HEADING = re.compile(r"""\s*\[\s*["']?([\w-]+)["']?\s*\]""")


@dataclass(frozen=True)
class BenchmarkFile:
    name: str
    """As messages call it."""
    content: bytes
    order: ImportOrder
    plan: Mapping[str, Any] | None
    """The table of a track that draws its own data, which `order.track` names."""

    def under(self, given: ImportOrder) -> ImportOrder:
        """The fields that were given go before the file's, and so does each setting."""
        settings = self.order.track_settings() | given.track_settings()
        fields = given.model_dump(exclude_unset=True, exclude_none=True)
        return self.order.model_copy(update=fields | {"settings": _lines_of(settings)})

    def check(self, order: ImportOrder, check: Callable[[ImportOrder], object]) -> None:
        """Put each key that `order` kept to `check` by itself, so that a refusal names its line."""
        for field, value in self.order.model_dump(exclude_unset=True, exclude={"settings"}).items():
            if getattr(order, field) == value:
                with self.blamed(_key_of(field)):
                    check(ImportOrder.model_validate({field: value}))
        for name, value in self.order.track_settings().items() & order.track_settings().items():
            with self.blamed(f"settings.{name}"):
                check(ImportOrder(settings=f"{name}={value}"))

    @contextmanager
    def blamed(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise DatasetError(
                f"{_place(self.name, as_text(self.content), key)}: {error}"
            ) from None


class _BadKey(Exception):
    """Its arguments are the dotted key, and what is wrong."""


def is_benchmark_file(path: Path) -> bool:
    """By its name, or else by a key that no track's plan has."""
    if not path.is_file():
        return False
    if path.name.lower() in NAMES:
        return True
    is_toml = path.suffix.lower() == ".toml"
    return is_toml and bool(_TELLING_LINE.search(as_text(_toml.head_of(path))))


def read_file(path: Path) -> BenchmarkFile:
    return parse_file(_toml.head_of(path), str(path))


def parse_file(content: bytes, name: str = FILE_NAME) -> BenchmarkFile:
    """Raises DatasetError."""
    text = _toml.text_of(content, name)
    # In double quotes, TOML would take the Windows path data\tasks to hold a tab.
    slashed = _PATH_LINE.sub(lambda line: line[1] + _SEPARATOR.sub("/", line[2]), text)
    document = _toml.parse(slashed, name)
    if not document:
        raise DatasetError(f"{name} is empty. Save it again with its keys, or remove it.")
    try:
        plan = _take_plan(document)
        return BenchmarkFile(name, content, _order(document), plan)
    except _BadKey as bad:
        key, fault = bad.args
        raise DatasetError(f"{_place(name, text, key)}: {fault}") from None


def _take_plan(document: dict[str, Any]) -> dict[str, Any] | None:
    names = [track.name for track in all_tracks() if isinstance(document.get(track.name), dict)]
    if not names:
        return None
    name = names[0]
    if not any(track.draws_its_data for track in all_tracks() if track.name == name):
        raise _BadKey(name, f"the {name} track takes no plan. Call this table [settings].")
    if len(names) > 1 or "data" in document or document.get("track", name) != name:
        raise _BadKey(
            name, f"[{name}] stands for the data. Name no other `data` or track beside it."
        )
    document["track"] = name
    plan: dict[str, Any] = document.pop(name)
    _check_not_strayed(name, plan)
    return plan


def _order(document: dict[str, Any]) -> ImportOrder:
    settings, limits = (_take_table(document, name) for name in _TABLES)
    _check_not_strayed("settings", settings)
    _check_not_strayed("limits", limits)
    for key in limits.keys() - set(LIMITS):
        raise _BadKey(f"limits.{key}", f"there is no limit {_among(key, LIMITS)}")
    for key in (key for key in document if key not in KEYS):
        raise _BadKey(key, _why_unknown(key))
    fields = {"benchmark" if key == "name" else key: value for key, value in document.items()}
    if isinstance(closes_at := fields.get("closes_at"), date):
        fields["closes_at"] = closes_at.isoformat()
    if isinstance(fields.get("conditions"), list):
        fields["conditions"] = _as_text("conditions", fields["conditions"])
    written = {key: _as_text(f"settings.{key}", value) for key, value in settings.items()}
    try:
        return ImportOrder.model_validate(
            fields | limits | {"settings": _lines_of(written)}, strict=True
        )
    except ValidationError as error:
        fault = error.errors()[0]
        key, value = _key_of(str(fault["loc"][0])), fault["input"]
        wanted = {
            "string_type": "Put text in quotes there",
            "bool_type": "Write true or false, with no quotes",
            "int_type": "Write a whole number, with no quotes",
            "float_type": "Write a number, with no quotes",
        }.get(fault["type"], fault["msg"].replace("Input", "It"))
        raise _BadKey(key, f"`{key}` is {repr(value)[:60]}. {wanted}.") from None


def _take_table(document: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := document.pop(name, {}), dict):
        raise _BadKey(name, f"`{name}` is a table. Write [{name}] on a line, and its keys below.")
    return table


def _check_not_strayed(table: str, keys: Mapping[str, Any]) -> None:
    """In TOML, a key that is added at the end of the file falls into the last table."""
    shared = _settings_of_tracks() if table != "limits" else ()
    for key in (key for key in keys if key in KEYS and key not in shared):
        raise _BadKey(
            f"{table}.{key}", f"`{key}` has fallen into [{table}]. Move it above the first table."
        )


def _why_unknown(key: str) -> str:
    if key in LIMITS:
        return f"`{key}` is a limit. Put it below a line [limits]."
    if key in _settings_of_tracks():
        return f"`{key}` is a setting of a track's. Put it below a line [settings]."
    if key == "benchmark":
        return (
            "there is no `benchmark`. Its keys go at the top, in no table, and start with `name`."
        )
    return f"there is no key {_among(key, (*KEYS, *_TABLES))}"


def _among(key: str, known: tuple[str, ...]) -> str:
    words = {word: meant for word, meant in _OTHER_WORDS.items() if meant in known}
    close = get_close_matches(key.lower().replace("-", "_"), [*known, *words], 1)
    guess = "".join(f" Did you mean `{words.get(each, each)}`?" for each in close)
    return f"{key[:40]!r}.{guess} Use: {', '.join(known)}."


def _settings_of_tracks() -> set[str]:
    return {name for track in all_tracks() for name in track.import_settings}


def _as_text(key: str, value: object) -> str:
    """As `--set` would spell it."""
    if isinstance(value, list):
        return ",".join(_as_text(key, each) for each in value) or "none" * (key != "conditions")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, dict) or not text.strip(" ,;") or not text.isprintable() or "=" in text:
        raise _BadKey(key, f"`{key}` must be a number, a list, or a line of text with no = in it.")
    return text


def _lines_of(settings: Mapping[str, str]) -> str:
    return "\n".join(f"{name}={value}" for name, value in settings.items())


def _key_of(field: str) -> str:
    return f"limits.{field}" if field in LIMITS else "name" if field == "benchmark" else field


def _place(name: str, text: str, dotted_key: str) -> str:
    """tomllib keeps no line numbers."""
    table = ""
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _HEADING.match(line):
            table, key = f"{heading[1]}.", heading[1]
        else:
            key = table + line.partition("=")[0].strip(" \t\"'\u00a0")
        if key == dotted_key:
            return f"{name}, line {number}"
    return f"{name}, at `{dotted_key[:60]}`"
