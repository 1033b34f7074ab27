"""What a benchmark version is made of, and the manifest that freezes it."""

import hashlib
import hmac
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from worldboard.limits import Limits

Split = Literal["dev", "test", "private"]

PUBLIC_SECRET = b"worldboard dev split"
"""What `dev` is drawn from, so that it is the same on every machine."""

EVERY_CONDITION = "all"


def draw_seed(secret: bytes, *labels: object) -> int:
    """A number in 1..2**31-2 for these labels. It tells nothing of the secret or other draws."""
    digest = hmac.digest(secret, json.dumps(labels).encode(), "sha256")
    return 1 + int.from_bytes(digest[:8], "big") % (2**31 - 2)


def _unless_empty(default: Any) -> Any:
    """A field that is spelled only where it is used, so that older manifests keep their digests."""
    return Field(default, exclude_if=lambda value: not value)


class Part(BaseModel):
    """A task that is scored within an episode, among others."""

    model_config = ConfigDict(frozen=True)

    task: str
    family: str
    groups: dict[str, str] = _unless_empty({})


class Condition(BaseModel):
    """Another way to play a version's tasks. It is played only if asked for, and never ranked."""

    model_config = ConfigDict(frozen=True)

    name: str = Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")
    """As `--condition` takes it."""
    title: str
    description: str
    inherits: bool = False
    """Its episodes are played after the ranked ones, each with the bequest of one of those."""


class Episode(BaseModel):
    """One run of one task, or of all its `parts`."""

    model_config = ConfigDict(frozen=True)

    split: Split
    task: str
    family: str
    run: int
    """From 0. Within a split, every task has the same runs."""
    agent_seed: int
    files: tuple[str, ...]
    """The version's files that the judge is given for this episode."""
    groups: dict[str, str] = {}
    """Other ways to group the task, such as {"world": "ice"}. A result gives each group's mean."""
    parts: tuple[Part, ...] = _unless_empty(())
    """The tasks that it scores, if they are many. Its own `task` then only names the episode."""
    condition: str | None = _unless_empty(None)
    """The name of one of the version's `conditions`. None if it is ranked."""

    @property
    def scored(self) -> tuple[Part, ...]:
        """The tasks that it gives a score for."""
        return self.parts or (Part(task=self.task, family=self.family, groups=self.groups),)

    def title(self, unit: str = "run") -> str:
        under = "" if self.condition in (None, self.task) else f", under {self.condition}"
        return f"{self.task}, {unit} {self.run}{under}"


@dataclass(frozen=True)
class Dataset:
    """A track's data and rules, ready to publish or to play locally.

    Scores come from `test`. Public data has only `dev` episodes, which then serve as both.
    Episodes of `private` give a second score, which is sealed until the version closes.
    """

    title: str
    description: str
    episodes: Sequence[Episode]
    files: Mapping[str, bytes]
    rules: Mapping[str, Any]
    limits: Limits = field(default_factory=Limits)
    conditions: Sequence[Condition] = field(default_factory=list)


class Manifest(BaseModel):
    """All that decides a score. Its digest names the version."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    track: str
    scorer_version: int
    rules: dict[str, Any]
    limits: Limits
    episodes: tuple[Episode, ...]
    files: dict[str, str]
    """Each file's SHA-256, by its name."""
    conditions: tuple[Condition, ...] = _unless_empty(())

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        names = [EVERY_CONDITION, *(each.name for each in self.conditions)]
        if len(set(names)) < len(names):
            raise ValueError(f"Give each condition its own name, and none {EVERY_CONDITION!r}.")
        if unknown := {each.condition for each in self.episodes} - {None, *names[1:]}:
            raise ValueError(f"Episodes have the condition {unknown.pop()!r}. List it too.")
        return self

    @classmethod
    def of(cls, dataset: Dataset, *, track: str, scorer_version: int) -> "Manifest":
        return cls(
            track=track,
            scorer_version=scorer_version,
            rules=dict(dataset.rules),
            limits=dataset.limits,
            episodes=tuple(dataset.episodes),
            files={name: hashlib.sha256(data).hexdigest() for name, data in dataset.files.items()},
            conditions=tuple(dataset.conditions),
        )

    def to_bytes(self) -> bytes:
        """The one spelling of this manifest, whose SHA-256 is the version's digest."""
        fields = self.model_dump(mode="json")
        return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()

    @property
    def ranked_split(self) -> Split:
        return "test" if any(episode.split == "test" for episode in self.episodes) else "dev"

    def positions(self, split: Split, condition: str | None = None) -> list[int]:
        """Of the split's ranked episodes, or those of one condition."""
        return [
            position
            for position, episode in enumerate(self.episodes)
            if (episode.split, episode.condition) == (split, condition)
        ]

    def condition_positions(self, names: Collection[str]) -> list[int]:
        """Conditions are played on the ranked split alone."""
        chosen = (each.name for each in self.conditions if each.name in names)
        return [position for name in chosen for position in self.positions(self.ranked_split, name)]

    def offered_conditions(self) -> list[Condition]:
        return [each for each in self.conditions if self.condition_positions([each.name])]

    def inherits(self, position: int) -> bool:
        name = self.episodes[position].condition
        return any(each.inherits for each in self.conditions if each.name == name)

    def schedule(self) -> list[int]:
        """What every submission plays: the ranked split, and the sealed one.

        A `dev` episode of each family leads, so that everyone has logs and replays.
        """
        if self.ranked_split == "dev":
            return self.scored_positions()
        samples: dict[str, int] = {}
        for position in self.positions("dev"):
            samples.setdefault(self.episodes[position].family, position)
        return [*samples.values(), *self.scored_positions()]

    def scored_positions(self) -> list[int]:
        return [*self.positions(self.ranked_split), *self.positions("private")]

    def columns(self, split: Split) -> list[Part]:
        """The tasks, in the order of the columns of a table of scores."""
        scored = (part for at in self.positions(split) for part in self.episodes[at].scored)
        return list({part.task: part for part in scored}.values())

    def tasks(self, split: Split) -> list[str]:
        return [part.task for part in self.columns(split)]

    def runs(self, split: Split) -> int:
        return len({self.episodes[position].run for position in self.positions(split)})
