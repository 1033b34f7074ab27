"""What the judge needs of an alien world, whichever kind it is."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from worldboard.protocol import Json


@dataclass(frozen=True)
class Example:
    source: str
    feedback: Json


@dataclass(frozen=True)
class Question:
    """One place where a manual can be wrong. Every draw has the same questions."""

    id: str
    text: str
    schema: Json
    """The JSON schema of an answer."""
    manual: Any
    """The answer that the manual gives."""


@dataclass(frozen=True)
class Rule:
    """One place where this world's manual is wrong."""

    id: str
    """Its question's."""
    kind: str
    value: Any
    """The right answer to its question. No other answer means the same."""
    sentence: str
    """What an open book says of it."""
    shown_by: str
    """A probe whose feedback would be another if this one rule were as the manual says."""


@dataclass(frozen=True)
class Task:
    id: str
    """Tells nothing of the task, as results show it even for a hidden world."""
    level: int
    """From 1, the easiest."""
    question: Json
    """All that an agent is shown."""
    needs: tuple[str, ...]
    """The ids of the rules that the witness, or the certificate, depends on."""
    witness: str | None
    """A right answer. None if that is `unprovable`."""


class World(ABC):
    name: ClassVar[str]
    """"code" or "logic"."""
    probes_per_round: ClassVar[int]
    max_source_bytes: ClassVar[int]
    """Of a probe."""
    has_unprovable: ClassVar[bool]

    examples: Sequence[Example]
    tasks: Sequence[Task]

    def __init__(self, frozen: Json) -> None:
        self._frozen = frozen
        self.manual: str = frozen["manual"]
        self.questions = [Question(**question) for question in frozen["questions"]]
        self.rules = [Rule(**rule) for rule in frozen["rules"]]

    @classmethod
    @abstractmethod
    def draw(cls, key: bytes) -> Self:
        """From 32 bytes, the same on every machine."""

    @classmethod
    def load(cls, frozen: bytes) -> Self:
        try:
            return cls(json.loads(frozen))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"This is no frozen Alien{cls.name.title()} world ({error}). Use a version's own "
                "file."
            ) from error

    def freeze(self) -> bytes:
        """JSON with all that decides a score, so that `load` draws nothing."""
        return json.dumps(self._frozen, sort_keys=True, separators=(",", ":")).encode()

    @abstractmethod
    def probe(self, source: str) -> Json:
        """Bounded feedback that explains nothing. Any text gets an answer, at once."""

    @abstractmethod
    def accepts(self, task: Task, answer: str | None) -> bool:
        """None is `unprovable`. Any text gets a verdict, at once."""

    @abstractmethod
    def random_probes(self, seed: int, count: int) -> list[str]:
        """Well formed, and written from the manual alone."""

    @abstractmethod
    def drifted(self, key: bytes) -> Self:
        """This world after a few rules have changed: to another value, back to the manual's, or
        away from it. The counts stay, and many of its tasks need what has changed."""
