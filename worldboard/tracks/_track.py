"""The one interface between a kind of benchmark and the rest of Worldboard."""

import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from worldboard._columns import Column, Reference
from worldboard.errors import DatasetError, NotFoundError
from worldboard.protocol import Agent
from worldboard.tracks._charts import Chart
from worldboard.tracks._dataset import Dataset, Episode
from worldboard.tracks._files import FileSubmissions
from worldboard.tracks._showcase import Showcase
from worldboard.tracks._spool import Spool

if TYPE_CHECKING:
    from worldboard.schemas import Outcome, Result
    from worldboard.schemas.cards import CardText

Progress = Callable[[int, int], None]
"""Is told how many pieces of a long job are done, and their total."""


Played = Sequence[tuple[Episode, "Outcome"]]
"""Every episode of one split, in the manifest's order."""


def unwatched(_done: int, _total: int) -> None:
    pass


@dataclass(frozen=True)
class Case:
    """All that the judge knows of one episode."""

    episode: Episode
    rules: Mapping[str, Any]
    files: Mapping[str, bytes]
    inheritance: bytes = b""
    """Under a condition that `inherits`, the bequest of a ranked episode. It may be empty."""


@dataclass(frozen=True)
class Verdict:
    score: float
    note: str
    """One sentence on how the score came about. It is as hidden as the episode is."""
    diagnostics: Mapping[str, float] = field(default_factory=dict)
    """Counts and measures. A result shows the mean of each over its episodes."""
    fault: str | None = None
    """Why it got the floor, in a fixed sentence that is public even for a hidden episode."""
    parts: Sequence[float] = ()
    """A score for each of the episode's `parts`, whose mean is `score`. Empty gives each that."""
    bequest: bytes = b""
    """For later episodes: see `Track.inherits_from`. At most 1 MiB, and hidden like `note`."""


@dataclass(frozen=True)
class Aggregation:
    """How a table of [runs, tasks] becomes one score."""

    aggregate: str
    """A name that `worldboard.stats.estimate` takes."""
    floor: float
    ceiling: float
    unit: str = "run"
    """What boards call one run of a task, such as "recording". Its plural is regular."""
    pooled: bool = False
    """Each run pools many independent parts, so none lies at the floor by chance."""
    over: Literal["episodes", "runs"] = "episodes"
    """What is independent. "runs" if a run's tasks rise and fall together, as parts do."""

    @property
    def bounds(self) -> tuple[float, float] | None:
        """For `worldboard.stats`, which leaves room for a run at either bound that never showed."""
        return None if self.pooled else (self.floor, self.ceiling)


@dataclass(frozen=True)
class ShippedBenchmark:
    slug: str
    make: Callable[[bytes | None], Dataset]
    """Draws `dev`, and `test` too when given the installation's secret."""
    edition: int = 1
    """Raise it when `make` or the scorer changes. A site publishes each edition once."""
    make_slowly: Callable[[bytes | None, Progress], Dataset] | None = None
    """The same as `make`, given if it takes minutes. A site does it while it already serves."""
    slow_baselines: bool = False
    """True if they take minutes. A first start then queues them behind those of the others."""

    def draw(self, secret: bytes | None, progress: Progress) -> Dataset:
        return self.make_slowly(secret, progress) if self.make_slowly else self.make(secret)


@dataclass(frozen=True)
class Kit:
    """A submission that runs as it is: a starter for researchers, and a baseline for boards."""

    name: str
    summary: str
    folder: Path
    baseline: bool = True
    """False if a site should not run it unasked: it takes hours, or needs what a site may lack."""
    conditions: Sequence[str] = ()
    """Those that it plays as a baseline, as far as the version has them."""
    base: Path | None = None
    """Another kit's folder, whose files it has too wherever `folder` has none of that name."""

    def files(self) -> dict[str, bytes]:
        return {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for folder in filter(None, (self.base, self.folder))
            for path in sorted(folder.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        }


@dataclass(frozen=True)
class ImportOptions:
    runs: int = 3
    secret: bytes | None = None
    """Given when the data is not public: its episodes then form a hidden `test` split."""
    progress: Progress = unwatched
    settings: Mapping[str, str] = field(default_factory=dict)
    """The track's own, as in {"horizon": "24"}. It refuses those that it does not know."""
    runs_given: bool = False
    """The organiser chose `runs`, which then goes before any number in the data."""


class Track(ABC):
    name: str
    scorer_version: int
    """Raise it when the same calls could earn another score."""
    aggregation: Aggregation
    shipped: Sequence[ShippedBenchmark] = ()
    kits: Sequence[Kit] = ()
    """The first is what `worldboard init` writes."""
    columns: Sequence[Column] = ()
    import_layout: str = ""
    """What `read` takes, in a few words, for the error that says no track knows a folder."""
    import_settings: Mapping[str, str] = {}
    """The names that `ImportOptions.settings` may have, each with a few words of help."""
    takes_runs: bool = True
    """False if the data decides how many runs a task has. `--runs` is then refused."""
    draws_its_data: bool = False
    """True if `read` generates the episodes. A site then always hides them."""
    judge_packages: Sequence[str] = ()
    """What its judge imports beyond numpy and pydantic, by top-level name, such as "PIL"."""

    @property
    def baselines(self) -> list[Kit]:
        """The kits that a board gets unasked."""
        return [kit for kit in self.kits if kit.baseline]

    def kit(self, name: str) -> Kit:
        """Raises NotFoundError."""
        for kit in self.kits:
            if kit.name == name:
                return kit
        known = ", ".join(kit.name for kit in self.kits)
        raise NotFoundError(f"Track {self.name} has no kit {name!r}. Use one of: {known}.")

    def fetch(self, name: str) -> Path | None:
        """Download this hub id's data set. None if it is not this track's. Raises DatasetError."""
        return None

    def recognises(self, path: Path) -> bool:
        """Whether `path` is meant as this track's data, however broken."""
        return False

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        """Read and check data that `recognises` accepted. Raises DatasetError."""
        raise NotImplementedError

    def provide(self, name: str, rules: Mapping[str, Any], folder: Path) -> None:
        """Write the public data that `Workshop.provide` asks for into an empty folder.

        It runs on the worker, which keeps the folder, so `name` must tell all that it holds.
        """
        raise NotImplementedError

    def command_gpus(self, rules: Mapping[str, Any]) -> int:
        """The most GPUs that a workshop command is granted, so that a worker with some plays it."""
        return 0

    def episode_seconds(self, rules: Mapping[str, Any]) -> float | None:
        """Roughly, if the rules and not the agent decide it. `run` then says how long it takes."""
        return None

    def pool(self, played: Played, rules: Mapping[str, Any]) -> Sequence[float]:
        """What each episode counts for in the table that is ranked, within floor and ceiling.

        Override it where the score pools counts, and so is no mean of the episodes' own.
        An episode with `parts` counts for their scores, whatever this gives.
        """
        return [outcome.score for _, outcome in played]

    def refine(self, result: "Result", played: Played, rules: Mapping[str, Any]) -> "Result":
        """The result with the diagnostics that are no means over episodes. Its score stays.

        After the ranked episodes, `played` has those of each condition that was played in full.
        """
        return result

    def inherits_from(self, episode: Episode, ranked: Played) -> int:
        """Which of `ranked` leaves its bequest to `episode`. By default the first of the best."""
        return max(range(len(ranked)), key=lambda index: ranked[index][1].score)

    def columns_for(self, rules: Mapping[str, Any]) -> Sequence[Column]:
        """Those of one version's board."""
        return self.columns

    def references(self, rules: Mapping[str, Any]) -> Sequence[Reference]:
        """Scores that take no skill, which a version's board marks."""
        return ()

    def siblings(self, rules: Mapping[str, Any]) -> Sequence[str]:
        """The slugs of benchmarks whose order a version's board is compared with, unasked."""
        return ()

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        """What a submission's page draws, beyond its tasks' scores. `rules` are the version's."""
        return ()

    def cost_charts(self, cost: Mapping[str, float]) -> Sequence[Chart]:
        """They follow `charts`. `cost` has the means for an episode, and may be empty."""
        return ()

    def card(self, rules: Mapping[str, Any], *, shipped: bool) -> "CardText | None":
        """What a version's card says. By default, what the card.toml beside this class does.

        `shipped` is True only for the data of a `ShippedBenchmark`. Raises PlatformError.
        """
        from worldboard.tracks._card import read_card

        path = Path(inspect.getfile(type(self))).with_name("card.toml")
        return read_card(path, {**rules, "shipped": shipped}) if path.is_file() else None

    def showcase(self) -> Showcase | None:
        """Given if people can look at this track's worlds, and play them, in a browser."""
        return None

    def file_submissions(self) -> FileSubmissions | None:
        """Given if a model's outputs can be submitted in place of a program."""
        return None

    def cautions(self, rules: Mapping[str, Any]) -> Sequence[str]:
        """Why a version's ranking may mean little, and what to change. Its board shows them."""
        return ()

    def with_samples(self, dataset: Dataset) -> Dataset:
        """Data that is all hidden gains a shipped `dev` episode of each family, for its logs."""
        if not self.shipped or any(episode.split == "dev" for episode in dataset.episodes):
            return dataset
        public = self.shipped[0].make(None)
        families = {episode.family for episode in dataset.episodes}
        usable = [e for e in public.episodes if e.family in families and e.condition is None]
        samples = {each.family: each for each in usable[::-1]}
        files = {name: public.files[name] for each in samples.values() for name in each.files}
        # A hidden file under a sample's name would be published with it.
        if files.keys() & dataset.files.keys():
            return dataset
        episodes = [*samples.values(), *dataset.episodes]
        return replace(dataset, episodes=episodes, files={**files, **dataset.files})

    def with_sealed(self, dataset: Dataset, held_out: Dataset) -> Dataset:
        """The `test` episodes of `held_out` become the `private` split. Raises DatasetError.

        Nothing else of `held_out` is kept, as its title and description could name its tasks.
        Its files move to `private/`. Override this if the judge goes by their names, or if
        two files can hold one answer.
        """
        if differing := sorted(
            name
            for name in {*dataset.rules, *held_out.rules}
            if dataset.rules.get(name) != held_out.rules.get(name)
        ):
            raise DatasetError(
                f"The held-out data has other rules than the rest ({', '.join(differing)}), and a "
                "version has one set. Give both in the same format."
            )
        drawn = [e for e in held_out.episodes if e.split == "test" and e.condition is None]
        known = {hashlib.sha256(data).digest() for data in dataset.files.values()}
        repeated = [
            episode.task
            for episode in drawn
            if episode.files
            and all(hashlib.sha256(held_out.files[n]).digest() in known for n in episode.files)
        ]
        if len(repeated) == len(drawn):
            raise DatasetError(
                "The sealed split would only repeat tasks that are already scored or public: "
                "these tasks are fixed, and cannot be drawn afresh. Seal held-out data that has "
                "other tasks."
            )
        if repeated:
            raise DatasetError(
                f"The held-out task {repeated[0]} is in the rest of the data too, so sealing it "
                "would hide nothing. Keep each task in one of the two."
            )
        folder = "private/"
        while any(name.startswith(folder) for name in dataset.files):
            folder = f"_{folder}"
        sealed = [
            each.model_copy(
                update={"split": "private", "files": tuple(folder + name for name in each.files)}
            )
            for each in drawn
        ]
        files = Spool()
        files.update(dataset.files)
        for name in dict.fromkeys(name for each in drawn for name in each.files):
            files[folder + name] = held_out.files[name]
        return replace(dataset, episodes=[*dataset.episodes, *sealed], files=files)

    @abstractmethod
    def judge(self, case: Case, agent: Agent) -> Verdict:
        """Play one episode. The same case and calls must give the same messages and verdict.

        For an agent this runs in the judge's sandbox, and for a person in the web role.
        AgentQuit and AgentLost may pass, and give the floor.
        Any other exception is our fault: the episode is retried and not scored.
        """
