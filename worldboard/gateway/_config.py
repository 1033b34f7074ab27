"""The organiser's list of upstreams, with their models, prices, limits and budgets."""

import math
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from worldboard._desktops import as_text
from worldboard.errors import InputError

ApiKind = Literal["openai", "anthropic"]

_Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Limit = Annotated[float, Field(ge=0)]
_Rate = Annotated[float, Field(gt=0)]
_UPSTREAM_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_OPENAI_HOSTS = (".api.openai.com", ".openai.azure.com")


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Model(_Table):
    id: str | None = None
    """The upstream's name for it, if that is not the agents'."""
    input_price: _Price = 0
    """In dollars for a million tokens, like the other prices."""
    output_price: _Price = 0
    cached_price: _Price | None = None
    cache_write_price: _Price | None = None
    max_output_tokens: int | None = Field(default=None, ge=1)
    build: str | None = None
    starts_thinking: bool = False
    """Its chat template opens <think> itself, so an answer without </think> is all thinking."""


class Upstream(_Table):
    api: ApiKind
    url: str
    models: dict[str, Model] = Field(min_length=1)
    trusted: bool = False
    needs_key: bool = True
    team_keys: bool = True
    share_key: bool = False
    key_variable: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    requests_per_minute: _Rate = math.inf
    tokens_per_minute: _Rate = math.inf
    concurrency: int = Field(default=64, ge=1)
    timeout_seconds: float = Field(default=600, gt=0, le=86_400)
    extra_fields: list[str] = Field(default_factory=list)
    official: bool | None = None

    @field_validator("url")
    @classmethod
    def _is_plain_address(cls, url: str) -> str:
        url = url.strip().rstrip("/")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not re.fullmatch(r"[!-~]+", url):
            raise ValueError("must be an address such as https://api.openai.com/v1")
        if parts.username is not None or parts.query or parts.fragment:
            raise ValueError("must hold no user, password or query. Keys are set apart")
        return url

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        for name, model in self.models.items():
            if self.needs_key and not {"input_price", "output_price"} <= model.model_fields_set:
                raise ValueError(
                    f"the model {name} needs input_price and output_price, in dollars for a "
                    "million tokens. Write 0 if it is free"
                )
        if self.needs_key and not (self.team_keys or self.share_key):
            raise ValueError("no key could be used. Set team_keys or share_key to true")
        return self

    @property
    def origin(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @property
    def is_openai_itself(self) -> bool:
        """OpenAI's own service stores chats unless told not to, and has renamed max_tokens."""
        if self.official is not None:
            return self.official
        return f".{urlsplit(self.url).hostname}".endswith(_OPENAI_HOSTS)

    def address(self, path: str) -> str:
        """`url` may be written as either SDK takes it, with or without /v1."""
        has_version = self.url.endswith("/v1") or (self.api == "openai" and urlsplit(self.url).path)
        return f"{self.url}{'' if has_version else '/v1'}{path}"


class Budget(_Table):
    requests: _Limit = math.inf
    tokens: _Limit = math.inf
    usd: _Limit = 100


class EpisodeBudget(Budget):
    requests: _Limit = 2000
    tokens: _Limit = 10_000_000
    usd: _Limit = 5
    seconds: _Limit = 14_400
    """The agent's clock stops for a model, so this is what bounds an episode's length."""


class Budgets(_Table):
    episode: EpisodeBudget = EpisodeBudget()
    submission: Budget = Budget()


class Retries(_Table):
    attempts: int = Field(default=6, ge=1, le=100)
    first_wait_seconds: float = Field(default=0.5, gt=0, le=60)
    patience_seconds: float = Field(default=240, gt=0, le=86_400)
    replays: int = Field(default=3, ge=0)


class Config(_Table):
    upstreams: dict[str, Upstream] = Field(default_factory=dict)
    budget: Budgets = Budgets()
    retries: Retries = Retries()

    @field_validator("upstreams")
    @classmethod
    def _names_are_clear(cls, upstreams: dict[str, Upstream]) -> dict[str, Upstream]:
        owners: dict[tuple[str, str], str] = {}
        for name, upstream in upstreams.items():
            if not _UPSTREAM_NAME.fullmatch(name):
                raise ValueError(f"name {name[:50]!r} with up to 40 letters, digits, - and _")
            for model in upstream.models:
                if (owner := owners.setdefault((upstream.api, model), name)) != name:
                    raise ValueError(
                        f"{owner} and {name} both list the model {model}. Rename one, and give "
                        "the upstream's own name as its id"
                    )
        return upstreams


def read_config(path: Path) -> Config:
    """Raises InputError. No message quotes a value, which might be a misplaced key."""
    try:
        # Text copied from a web page has no-break spaces.
        text = as_text(path.expanduser().read_bytes()).replace("\u00a0", " ")
        return Config.model_validate(tomllib.loads(text))
    except OSError as error:
        fault = f"{error.strerror}. Check WORLDBOARD_GATEWAY"
    except tomllib.TOMLDecodeError as error:
        fault = f"it is not TOML. {error}"
    except RecursionError:
        fault = "its lists or tables are nested hundreds deep. Close the brackets"
    except ValidationError as error:
        fault = "; ".join(_explain(each) for each in error.errors()[:5])
    raise InputError(f"The gateway's file {path} cannot be used: {fault}.")


def _explain(fault: Any) -> str:
    place = [str(part) for part in fault["loc"]]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        message = "it is missing"
    elif fault["type"] != "extra_forbidden":
        message = message[0].lower() + message[1:]
    elif place[-1].lower() in ("key", "api_key", "token"):
        message = "keys do not belong in this file. Use `worldboard keys set`"
    elif "models" in place and isinstance(fault["input"], dict):
        message = 'a name with a dot needs quotes, as in [upstreams.openai.models."gpt-4.1"]'
    else:
        message = "there is no such setting"
    return f"{'.'.join(place)}: {message}"
