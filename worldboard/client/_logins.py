"""What `worldboard login` stores: a token for each site, and which site is the usual one."""

import json
import os
import tempfile
from pathlib import Path

import httpx
import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from worldboard._desktops import as_text
from worldboard.errors import InputError


class Logins(BaseModel):
    model_config = ConfigDict(extra="allow")

    site: str | None = None
    tokens: dict[str, str] = Field(default_factory=dict, repr=False)
    """By each site's address, as `site_address` writes it."""


def site_address(url: str) -> str:
    """One spelling for each site. Raises InputError."""
    url = url.strip()
    try:
        parsed = httpx.URL(url if "://" in url else f"http://{url}")
        # Or looking the name up would raise this, which httpx lets through.
        parsed.raw_host.decode().encode("idna")
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(
            f"{url!r} is no address ({error}). Correct it, in the command or in WORLDBOARD_URL."
        ) from None
    return str(parsed).rstrip("/")


def logins_file() -> Path:
    # platformdirs heeds the variable only on some systems.
    chosen = os.environ.get("XDG_CONFIG_HOME", "").strip()
    folder = Path(chosen, "worldboard") if chosen else platformdirs.user_config_path("worldboard")
    return folder / "credentials.json"


def read_logins() -> Logins:
    """Raises InputError."""
    path = logins_file()
    # Also under a home that is another user's, as with `sudo -u` or in a container.
    if not os.access(path, os.F_OK):
        return Logins()
    try:
        text = as_text(path.read_bytes())
        return Logins.model_validate(json.loads(text)) if text.strip() else Logins()
    except OSError as error:
        cause = error.strerror
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not JSON"
    except (ValidationError, UnicodeError):
        # Their own words would quote the tokens.
        cause = 'it is not of the form {"site": URL, "tokens": {URL: TOKEN}}'
    raise InputError(
        f"{path} cannot be read: {cause}. Correct it, or delete it and run `worldboard login`."
    )


def write_logins(logins: Logins) -> None:
    """Whole or not at all, and for its owner's eyes only. Raises InputError."""
    path = logins_file().resolve()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as file:
                print(logins.model_dump_json(indent=2), file=file, flush=True)
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Set XDG_CONFIG_HOME to a folder of "
            "yours, or use WORLDBOARD_URL and WORLDBOARD_TOKEN."
        ) from None
