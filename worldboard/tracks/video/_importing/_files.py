"""A data set's files, wherever they are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from worldboard.tracks._folders import files_under, naturally
from worldboard.tracks._uploads._kinds import Kind, kind_of_name

INFO = "meta/info.json"


@dataclass(frozen=True)
class Files:
    title: str
    names: frozenset[str]
    """Only these are ever opened, so a path in the data cannot lead out of it."""
    fetch: Callable[[str], Path]
    """Downloads the file if need be. Raises DatasetError."""

    @classmethod
    def at(cls, path: Path) -> "Files":
        if path.is_file():
            return cls(path.stem, frozenset([path.name]), path.parent.joinpath)
        names = frozenset(each.relative_to(path).as_posix() for each in files_under(path))
        return cls(path.resolve().name, names, path.joinpath)

    def inside(self, folder: str) -> "Files":
        """`folder` is empty, or ends with a slash."""
        names = frozenset(name[len(folder) :] for name in self.names if name.startswith(folder))
        title = Path(folder).name or self.title
        return Files(title, names, lambda name: self.fetch(folder + name))

    def under(self, folder: str, suffix: str) -> list[str]:
        """Both are in lower case, and match any."""
        return in_order(
            n for n in self.names if n.lower().startswith(folder) and n.lower().endswith(suffix)
        )

    def spelt(self, name: str) -> str:
        """As it is here, for a name that was written where letter case does not count."""
        return name if name in self.names else self._by_lower_case.get(name.lower(), name)

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {name.lower(): name for name in sorted(self.names)}


def is_info(name: str) -> bool:
    return f"/{name.lower()}".endswith(f"/{INFO}")


def is_video(name: str) -> bool:
    return kind_of_name(name) is Kind.VIDEO


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (naturally(name), name))
