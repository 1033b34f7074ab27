"""Writes the records of every library in a process to stderr, in one format."""

import json
import logging
import re
import sys
import threading
from datetime import UTC, datetime
from types import TracebackType
from typing import Literal

from worldboard._logs._masking import masked
from worldboard._logs._subject import present_fields

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_VALUE = re.compile(r"[\w.:/-]+", re.ASCII)

log = logging.getLogger("worldboard")


def start(role: str, layout: Literal["text", "json"]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(role) if layout == "json" else _Text(role))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    sys.excepthook = _log_crash
    threading.excepthook = lambda it: _log_crash(it.exc_type, it.exc_value, it.exc_traceback)
    sys.unraisablehook = lambda it: log.warning("A clean-up failed.", exc_info=it.exc_value)


def set_level(level: str) -> None:
    """Other libraries are heard from warnings up, as their lower levels quote what they send."""
    log.setLevel(level.upper())
    logging.root.setLevel(max(log.level, logging.WARNING))


def _log_crash(
    kind: type[BaseException], error: BaseException | None, _traceback: TracebackType | None
) -> None:
    if not issubclass(kind, SystemExit | KeyboardInterrupt):
        log.critical("%s crashed.", threading.current_thread().name, exc_info=error)


class _Lines(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def _message(self, record: logging.LogRecord) -> str:
        try:
            return masked(record.getMessage())
        except (TypeError, ValueError):
            # Else `logging` would print the arguments as they are.
            return masked(f"{record.msg} {record.args}")

    def _exception(self, record: logging.LogRecord) -> str | None:
        if record.exc_info and record.exc_info[0]:
            return masked(self.formatException(record.exc_info))
        return None

    def _fields(self) -> dict[str, object]:
        return {
            name: value if isinstance(value, int | float) else masked(str(value))
            for name, value in present_fields().items()
        }


class _Json(_Lines):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "role": self._role,
            "pid": record.process,
            "logger": record.name,
            "message": self._message(record),
        }
        if exception := self._exception(record):
            line["exception"] = exception
        return json.dumps(line | self._fields() | line)


class _Text(_Lines):
    def format(self, record: logging.LogRecord) -> str:
        """Only a record's first line starts with a time, so no text can pass for a record."""
        when = datetime.fromtimestamp(record.created, UTC)
        fields = " ".join(
            f"{name}={value if _PLAIN_VALUE.fullmatch(str(value)) else json.dumps(value)}"
            for name, value in self._fields().items()
        )
        source = f"{self._role} [{fields}]" if fields else self._role
        said = "\n".join(filter(None, (self._message(record), self._exception(record))))
        said = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], said).replace("\n", "\n  | ")
        return f"{when:%Y-%m-%d %H:%M:%S} {record.levelname} {source}: {said}"
