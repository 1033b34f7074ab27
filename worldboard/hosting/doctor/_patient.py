"""The site under examination, as far as its settings can be read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlmodel import Session

from worldboard.errors import InputError
from worldboard.hosting.doctor._findings import Skipped
from worldboard.store import REDIS_ADDRESS_FILE, Settings
from worldboard.store.operating import inspection

_ADDRESSES = ("database_url", "blob_url", "redis_url")
_PATHS = ("gateway", "config_dir", "blob_cache_dir")


class Patient:
    def __init__(self, data: Path | None) -> None:
        self.data = data and data.expanduser().resolve()
        self.has_site = data is not None or any(map(_variable, _ADDRESSES))
        self.settings_fault: str | None = None
        self.has_schema = False
        """The check of the database found this release's tables."""
        given = self._addresses()
        try:
            self.settings = Settings.from_environment(**given)
        except InputError as error:
            self.settings_fault = str(error)
            self.settings = _essentials(given)

    def need_site(self) -> None:
        if not self.has_site:
            raise Skipped("There is no site here.")

    @contextmanager
    def reading(self) -> Iterator[Session]:
        self.need_site()
        if not self.has_schema:
            raise Skipped("It needs the database, with this release's schema.")
        with inspection.connected(self.settings) as engine, Session(engine) as session:
            yield session

    @property
    def is_stopped(self) -> bool:
        """A data folder that no `serve` is running on."""
        return self.data is not None and self.settings.redis_url is None

    def _addresses(self) -> dict[str, str | None]:
        """As `Settings.embedded` has them. That would make the folder."""
        if self.data is None:
            return {} if self.has_site else {"database_url": "", "blob_url": ""}
        try:
            redis_url = (self.data / REDIS_ADDRESS_FILE).read_text()
        except OSError:
            redis_url = None
        return {
            "database_url": f"sqlite:///{self.data / 'worldboard.db'}",
            "blob_url": str(self.data / "blobs"),
            "config_dir": str(self.data),
            "redis_url": redis_url,
        }


def _variable(name: str) -> str | None:
    return os.environ.get(f"WORLDBOARD_{name.upper()}") or None


def _essentials(given: dict[str, str | None]) -> Settings:
    """Defaults for all else, so that one wrong setting does not hide every other fault."""
    values = {name: _variable(name) for name in (*_ADDRESSES, *_PATHS, "vault_key")} | given
    typed: dict[str, Any] = {
        name: Path(value) if name in _PATHS else value for name, value in values.items() if value
    }
    typed = {"database_url": "", "blob_url": ""} | typed
    return Settings.model_construct(**typed)
