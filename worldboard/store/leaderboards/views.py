"""The views of a board: which tasks, which split and which aggregate an order rests on."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from worldboard import stats
from worldboard.errors import ForbiddenError, InputError, NotFoundError
from worldboard.schemas import View
from worldboard.store.tables import Version
from worldboard.tracks import Manifest, Split

_NAMED_IN_AN_ERROR = 12


@dataclass(frozen=True)
class Lens:
    """A view that a version is known to have."""

    split: Split
    aggregate: str
    group: str | None
    columns: tuple[int, ...]
    """Its tasks, in the split's table of scores."""

    @property
    def key(self) -> str:
        return f"{self.split} {self.aggregate} {self.group or ''}"

    @property
    def view(self) -> View:
        return View(aggregate=self.aggregate, group=self.group, sealed=self.split == "private")


def main(version: Version, manifest: Manifest) -> Lens:
    return resolve(version, manifest, View())


def every(version: Version, manifest: Manifest) -> list[Lens]:
    """For workers: sealed ones are ranked ahead of time, so that closing shows them at once."""
    splits: list[Split] = [manifest.ranked_split]
    if version.sealed_tasks:
        splits.append("private")
    return [
        Lens(split, aggregate, group, columns)
        for split in splits
        for group, columns in _columns(manifest, split).items()
        for aggregate in aggregates(version.aggregate)
    ]


def aggregates(own: str) -> tuple[str, ...]:
    """Those that a version with this aggregate can be ranked by."""
    return stats.AGGREGATES if own in stats.AGGREGATES else (own, *stats.AGGREGATES)


def resolve(version: Version, manifest: Manifest, view: View) -> Lens:
    """For readers. Raises InputError, also for a sealed view before closing."""
    split = split_of(version, manifest, sealed=view.sealed)
    aggregate = view.aggregate or version.aggregate
    if aggregate not in (known := aggregates(version.aggregate)):
        raise InputError(
            f"There is no aggregate {aggregate[:40]!r}. Use one of: {', '.join(known)}."
        )
    columns, group = _columns(manifest, split), view.group or None
    if group not in columns:
        raise _no_such_group(version, str(group), [each for each in columns if each])
    return Lens(split, aggregate, group, columns[group])


def split_of(version: Version, manifest: Manifest, *, sealed: bool) -> Split:
    """The one gate before sealed boards."""
    if not sealed:
        return manifest.ranked_split
    name = str(version)
    if not version.sealed_tasks:
        raise NotFoundError(f"{name} has no sealed split. Read its ordinary board.")
    if not version.is_over:
        raise ForbiddenError(f"The sealed scores of {name} are shown to nobody until it closes.")
    return "private"


def score_range(version: Version, lens: Lens) -> tuple[float, float]:
    if lens.aggregate == "optimality_gap":
        return 1 - min(version.ceiling, 1), 1 - min(version.floor, 1)
    return version.floor, version.ceiling


def groups(manifest: Manifest, split: Split) -> dict[str, list[str]]:
    """The names in each grouping, as in {"family": ["planning"]}."""
    names = defaultdict(list)
    for group in filter(None, _columns(manifest, split)):
        grouping, _, name = group.partition(":")
        names[grouping].append(name)
    return dict(names)


def worlds(manifest: Manifest, lens: Lens) -> dict[str, list[int]]:
    """The view's columns by the world or the game that they are in, or else by their task."""
    tasks, columns = manifest.columns(lens.split), defaultdict(list)
    for column in lens.columns:
        groups = tasks[column].groups
        columns[groups.get("world") or groups.get("game") or tasks[column].task].append(column)
    return dict(columns)


@dataclass(frozen=True)
class _ByIdentity:
    """A manifest as a key. It has no hash, and each version's is loaded once."""

    id: int
    manifest: Manifest = field(compare=False)


def _columns(manifest: Manifest, split: Split) -> dict[str | None, tuple[int, ...]]:
    return _columns_once(_ByIdentity(id(manifest), manifest), split)


@lru_cache(maxsize=64)
def _columns_once(key: _ByIdentity, split: Split) -> dict[str | None, tuple[int, ...]]:
    manifest = key.manifest
    labels: dict[str, set[tuple[str, str]]] = {}
    for position in manifest.positions(split):
        for part in manifest.episodes[position].scored:
            own = set({**part.groups, "family": part.family}.items())
            # A task is in a group only if all its runs are.
            labels[part.task] = labels.get(part.task, own) & own
    members = defaultdict(list)
    for column, shared in enumerate(labels.values()):
        for grouping, name in shared:
            members[f"{grouping}:{name}"].append(column)
    every_task: dict[str | None, tuple[int, ...]] = {None: tuple(range(len(labels)))}
    return every_task | {group: tuple(members[group]) for group in sorted(members)}


def _no_such_group(version: Version, group: str, known: list[str]) -> NotFoundError:
    grouping = group.partition(":")[0]
    alike = [each for each in known if each.partition(":")[0] == grouping] or known
    more = ", …" if len(alike) > _NAMED_IN_AN_ERROR else "."
    return NotFoundError(
        f"{version} has no tasks in {group[:80]!r}. Use one of: "
        f"{', '.join(alike[:_NAMED_IN_AN_ERROR])}{more}"
    )
