"""The life of a version: its making, its terms, what it changed, and snapshots of its board."""

import re
from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from worldboard.errors import InputError
from worldboard.schemas._assessments import DryRun
from worldboard.schemas._benchmarks import Benchmark
from worldboard.schemas._boards import Leaderboard
from worldboard.schemas._shape import Shape

_LARGEST = 10**9
_BETWEEN_SETTINGS = re.compile(r"\n|[\s,;](?=[\w-]+ *=)")


class Order(Shape):
    """What an organiser sends. A misspelt field is refused, as ignoring it could do harm."""

    model_config = ConfigDict(extra="forbid")


class Recipe(Order):
    """How data becomes a version."""

    title: str | None = None
    """Its name on pages. The track's, if left out."""
    description: str | None = Field(default=None, max_length=10_000)
    """What it measures. Its page shows this above the track's account of the data."""
    source: str | None = Field(default=None, max_length=1000)
    """Whose data it is, and under what licence."""
    track: str | None = None
    """The one that reads the data. It is told from the data, if left out."""
    hidden: bool = False
    """The data is not public: keep it and its logs hidden. Shipped benchmarks always are."""
    runs: int | None = Field(default=None, ge=1, le=1000)
    """Of each task of an upload: 3, if left out. Only for a track that repeats its tasks."""
    settings: str = ""
    """The track's own, as in `horizon=24 context=2`."""
    seal: bool = False
    """Draw the tasks once more, as a sealed split."""
    conditions: str = ""
    """The extra conditions that every submission plays, with commas between them, or `all`."""
    memory_mib: int | None = None
    """This limit and the next three are the track's, if left out."""
    cpus: float | None = None
    reply_seconds: float | None = None
    episode_seconds: float | None = None
    closes_at: str | None = None
    """As in `2030-06-30 18:00`, in UTC unless a zone follows."""
    daily_quota: int | None = Field(default=None, ge=1, le=_LARGEST)
    """A team's submissions in any 24 hours. This and the next are the site's own, if left out."""
    total_quota: int | None = Field(default=None, ge=1, le=_LARGEST)
    baselines: bool = False
    """Put the track's baselines on its board. A shipped benchmark always has them."""

    def terms(self) -> "Terms":
        """The closing date and the quotas, as far as it sets them."""
        names = {"closes_at", "daily_quota", "total_quota"}
        return Terms.model_validate(self.model_dump(include=names, exclude_none=True))

    def track_settings(self) -> dict[str, str]:
        """Raises InputError."""
        found = {}
        for setting in _BETWEEN_SETTINGS.split(self.settings):
            name, _, value = (part.strip(" \t\r,;") for part in setting.partition("="))
            if not (name or value or "=" in setting):
                continue
            if not (name and value) or name in found:
                raise InputError(
                    f"{setting.strip()[:80]!r} cannot be a setting. Give each once, as a name and "
                    "a value, as in horizon=24."
                )
            found[name] = value
        return found


class ImportOrder(Recipe):
    """A field that is given goes before the same key of a benchmark.toml."""

    benchmark: str = ""
    """The slug of the benchmark that gains a draft. A benchmark.toml calls it `name`."""
    data: str | None = None
    """The data's path in the archive, if it is not the whole."""
    shipped: bool = False
    """Make the shipped benchmark of that slug, in place of sending a file."""
    hub_id: str | None = Field(default=None, max_length=200)
    """A data set for the worker to download, as in `owner/name`, in place of sending a file."""
    sealed_from: str | None = None
    """A folder in the archive. It is held out of the rest, as the sealed split."""
    dry_run: bool = False
    """Make no draft, and say whether it could rank."""
    play: int = Field(default=120, ge=0, le=100_000)
    """The most episodes that each baseline plays in a dry run. 0 plays none."""


class DraftOrder(Order):
    baselines: bool | None = None
    """Whether the track's baselines go on its board. Null keeps the dry run's choice."""


class ImportProgress(Shape):
    step: Literal["making", "playing"]
    """Making the tasks, or the baselines' episodes of a dry run."""
    done: int
    total: int


class DataImport(Shape):
    """An order for a draft or a dry run, which a worker makes."""

    id: int
    benchmark: str
    """Empty until a worker has read it, if only the archive's benchmark.toml names it."""
    file_name: str | None
    """Or the hub id. Null for a shipped benchmark."""
    status: Literal["queued", "running", "succeeded", "failed"]
    error: str | None
    """Why it failed, and what to do."""
    version: int | None
    unchanged: bool
    """`version` had this very data already, so no draft was made."""
    ordered_at: datetime
    ended_at: datetime | None
    dry_run: bool = False
    report: DryRun | None = None
    """What a dry run found, once it has succeeded."""
    progress: ImportProgress | None = None
    """While it runs, once there is something to count."""

    @property
    def ended(self) -> bool:
        return self.ended_at is not None


class DataImportList(Shape):
    items: list[DataImport]


class Terms(Order):
    """What may change while a version is open. A field that is left out stays as it is."""

    closes_at: str | None = None
    """As in `2030-06-30 18:00`, in UTC unless a zone follows. Null takes the date away."""
    daily_quota: int | None = Field(default=None, ge=1, le=_LARGEST)
    """Null for the site's own."""
    total_quota: int | None = Field(default=None, ge=1, le=_LARGEST)
    """Null for the site's own."""
    conditions: str | None = None
    """The extra conditions that every submission plays from now on, with commas between them, or
    `all`. Null for none."""


class ConditionOrder(Order):
    conditions: list[str] = Field(min_length=1, max_length=100)
    """Names from the benchmark's `conditions`, or `all`."""


class Retirement(Shape):
    """What retiring a version would do."""

    released: int
    """Hidden episodes that would become public."""
    withheld: int
    """Those that would stay hidden, because a version still in use shares them."""
    notice: list[str]
    """All that follows, in sentences."""


class RetirementOrder(Order):
    confirm: bool = False
    """Must be true. Otherwise the error says what retiring would make public."""


class RerunOrder(Order):
    source: int | None = Field(default=None, ge=1, le=_LARGEST)
    """The version whose uploads run again. The published one before this, if left out."""
    all_scored: bool = False
    """Every scored submission that is not withdrawn, and not only the board's entries."""


class Reruns(Shape):
    source: int
    queued: list[str]
    """The new submissions."""
    skipped: int
    """Uploads that the version had already."""


class SnapshotOrder(Order):
    label: str
    """Such as the paper that will cite it."""
    sealed: bool = False
    """Of the sealed board, once the version has closed."""


class SnapshotInfo(Shape):
    id: str
    label: str
    sealed: bool
    taken_at: datetime


class Snapshot(SnapshotInfo):
    """A board as it once stood. It never changes."""

    format: int
    benchmark: Benchmark
    board: Leaderboard


class VersionRecord(Benchmark):
    snapshots: list[SnapshotInfo]
    """Newest first."""


class History(Shape):
    items: list[VersionRecord]
    """Newest first."""


class Difference(Shape):
    name: str
    """Such as `runs`, `rules.explore_calls` or `limits.memory_mib`."""
    old: Any
    """Any JSON value. Null if that version has no such setting."""
    new: Any
    """The same, for the new version."""


class TaskNames(Shape):
    added: list[str]
    removed: list[str]
    changed: list[str]


class SplitChanges(Shape):
    """The tasks of one split, counted."""

    split: str
    added: int
    removed: int
    changed: int
    """In a run that both versions have."""
    unchanged: int
    names: TaskNames | None
    """Only for `dev`, which is public."""


class Placing(Shape):
    submission: str
    score: float
    ci: tuple[float, float] | None
    rank_ci: tuple[int, int] | None
    """The best and the worst rank that the data allow.
    Null if the team has a better submission of this name."""


class Move(Shape):
    """One upload, scored on both versions."""

    name: str
    team: str
    baseline: bool
    old: Placing
    new: Placing


class Changes(Shape):
    """What differs between two versions of a benchmark."""

    old: Benchmark
    new: Benchmark
    settings: list[Difference]
    splits: list[SplitChanges]
    moves: list[Move]
    """Best first, on the new version."""
