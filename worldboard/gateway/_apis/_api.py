"""What the gateway needs to know of one endpoint."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar

from worldboard.gateway._config import ApiKind, Upstream
from worldboard.gateway._faults import Refusal
from worldboard.gateway._json import Json, encode
from worldboard.gateway._metering import Usage


class Role(Enum):
    """Of an event in a stream."""

    PREAMBLE = auto()
    """It holds nothing of the answer, so the request can still be sent again unseen."""
    CONTENT = auto()
    USAGE = auto()
    """It is only there for clients that ask."""
    LAST = auto()


class Assembly(ABC):
    """Puts a stream together as the answer that the same request would have had whole."""

    @abstractmethod
    def add(self, event: Json) -> Role: ...

    @abstractmethod
    def answer(self) -> Json:
        """So far."""

    @property
    def finished(self) -> bool:
        """Whether the answer is whole, even if no last event comes."""
        return False


class Api(ABC):
    kind: ClassVar[ApiKind]
    path: ClassVar[str]
    """Below /v1."""
    fields: ClassVar[frozenset[str]]
    limit_fields: ClassVar[tuple[str, ...]]
    """Those that limit the output. Empty for an endpoint that is free."""
    greeting: ClassVar[Json] = {"messages": [{"role": "user", "content": "Hi"}]}
    answer_field: ClassVar[str]

    @abstractmethod
    def additions(self, body: Json, upstream: Upstream, output_tokens: int) -> Json:
        """The fields that the gateway sets."""

    @abstractmethod
    def assembly(self) -> Assembly: ...

    @abstractmethod
    def usage(self, answer: Json) -> Usage:
        """As reported, with 0 for what is not."""

    def error_event(self, refusal: Refusal) -> bytes:
        """Both SDKs raise on it."""
        return b"event: error\ndata: %s\n\n" % encode({"type": "error"} | refusal.body(self.kind))


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def extend(node: Json, key: str, text: str) -> None:
    before = node.get(key)
    node[key] = before + text if isinstance(before, str) else text
