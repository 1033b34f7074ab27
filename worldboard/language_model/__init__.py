"""The starter kit in which a language model plays any track, and its settings."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.gateway import Config

KIT_NAME = "language-model"
SUMMARY = "A language model plays by the tool schemas. settings.json names it."

_AGENT = Path(__file__).parent / "kit" / "agent.py"
_SET_BY_THE_AGENT = ("messages", "system", "tools", "stream", "response_format")


class _Settings(BaseModel):
    """Only checks what is given: the defaults that count are the kit's own, in `USUAL`.

    Other settings go to the provider unchecked, as it knows best what it takes.
    """

    model_config = ConfigDict(extra="allow", allow_inf_nan=False, strict=True)

    model: str = Field(min_length=1, max_length=200)
    api: Literal["openai", "anthropic"] = "openai"
    calls: Literal["tools", "json"] = "tools"
    memory: Literal["transcript", "stateless", "own"] = "transcript"
    context_characters: int = Field(default=1000, ge=1000)
    calls_per_phase: int = Field(default=1, ge=1)
    prompt: str = ""
    temperature: float = Field(default=0, ge=0)
    max_tokens: int = Field(default=1, ge=1)


def parse_settings(lines: Iterable[str]) -> dict[str, Any]:
    """Each is NAME=VALUE, whose value is JSON or else text. Raises InputError."""
    settings = {}
    for line in filter(None, map(str.strip, lines)):
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (name and equals):
            raise InputError(
                f"The setting {line[:60]!r} is not NAME=VALUE. Write it as in temperature=0."
            )
        try:
            settings[name] = json.loads(value)
        except (ValueError, RecursionError):
            settings[name] = value
    return settings


def listed(config: "Config") -> list[str]:
    return sorted({name for each in config.upstreams.values() for name in each.models})


def with_api(config: "Config", model: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with the API that the model is listed under. Raises InputError."""
    apis = [each.api for each in config.upstreams.values() if model in each.models]
    if not apis:
        known = ", ".join(listed(config))
        advice = f"Use one of: {known}." if known else "It lists none, so ask the organiser."
        raise InputError(f"The gateway lists no model {model[:80]!r}. {advice}")
    if (api := settings.get("api", apis[0])) not in apis:
        raise InputError(f"{model} is offered with api={apis[0]}. Leave that setting out.")
    return {**settings, "api": api}


def kit_files(
    model: str, settings: Mapping[str, Any], memory: bytes | None = None
) -> dict[str, bytes]:
    """`memory` is the source of a module for `memory=own`. Raises InputError."""
    chosen = {**settings, "model": model.strip()}
    try:
        _Settings.model_validate(chosen)
        spelled = json.dumps(chosen, indent=2, sort_keys=True, allow_nan=False)
    except ValidationError as error:
        fault = error.errors()[0]
        name = fault["loc"][0] if fault["loc"] else "model"
        raise InputError(f"Correct the setting '{name}': {fault['msg'].lower()}.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"The settings cannot be sent as JSON: {error}.") from None
    if taken := [name for name in _SET_BY_THE_AGENT if name in chosen]:
        raise InputError(f"The agent sets '{taken[0]}' itself. Leave that setting out.")
    if (chosen.get("api"), chosen.get("calls")) == ("anthropic", "json"):
        raise InputError("calls=json is only for api=openai. Leave that setting out.")
    files = {"agent.py": _AGENT.read_bytes(), "settings.json": f"{spelled}\n".encode()}
    if memory is None and chosen.get("memory") == "own":
        raise InputError(
            "memory=own needs a memory.py. Write the kit with `worldboard init`, add that file and "
            "the setting, and submit the folder."
        )
    return files if memory is None else files | {"memory.py": memory}


def pack(files: Mapping[str, bytes]) -> bytes:
    """The same bytes every time, so that sending the same settings again costs no quota."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()
