"""An organiser's own worlds: Autumn programs, from which tasks are generated."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from random import Random

from worldboard.autumn import World
from worldboard.errors import DatasetError, InputError
from worldboard.tracks import PUBLIC_SECRET, Dataset, ImportOptions
from worldboard.tracks._folders import list_folder, unwrapped
from worldboard.tracks.worldtest._autumnbench import COLOUR_FILE, check_program, read_text
from worldboard.tracks.worldtest._catalogue import WorldFile
from worldboard.tracks.worldtest._generator import Suite
from worldboard.tracks.worldtest._hints import Scatter, Vary, hints
from worldboard.tracks.worldtest._shipped import RULES
from worldboard.tracks.worldtest._syntax import rewrite
from worldboard.tracks.worldtest._task import HIDDEN
from worldboard.tracks.worldtest._variation import vary

# Notepad and browsers add .txt, which Windows then hides.
_SUFFIX = re.compile(r"\.sexp(\.txt)?$", re.IGNORECASE)
_VALUES_TRIED = 100
_SIZES = range(3, 65)
_AUTUMNBENCH_ONLY = {COLOUR_FILE, "prompts", "answers"}


def find_programs(path: Path) -> list[Path]:
    """The file itself, or those in the folder or in one that it merely wraps."""
    if path.is_file():
        return [path] if _SUFFIX.search(path.name) else []
    for folder in unwrapped(path):
        entries = list_folder(folder)
        if _AUTUMNBENCH_ONLY & {entry.name.lower() for entry in entries}:
            break
        if programs := [entry for entry in entries if _SUFFIX.search(entry.name)]:
            return programs
    return []


def read_worlds(programs: list[Path], options: ImportOptions) -> Dataset:
    paths: dict[str, Path] = {}
    for path in programs:
        if (other := paths.setdefault(name := _name(path), path)) != path:
            raise DatasetError(f"{other} and {path} are both the world {name}. Rename one.")
    worlds = [_read_world(name, path) for name, path in paths.items()]
    count = "one world" if len(worlds) == 1 else f"{len(worlds)} worlds"
    return Suite("private worlds", worlds, RULES, options.runs).generate(
        "WorldTest on an organiser's worlds",
        "Explore a grid world with no reward, then predict a hidden part of a frame, spot a "
        f"changed rule, or reach a goal. The tasks are generated from {count} of the organiser's.",
        # Evidence of `dev` episodes is public, and holds their programs.
        {"dev": PUBLIC_SECRET} if options.secret is None else {"test": options.secret},
        options.progress,
    )


def _name(path: Path) -> str:
    name = _SUFFIX.sub("", path.name)
    # Bytes that are no UTF-8 are not printable either, and no page or database could hold them.
    if not name.isprintable():
        raise DatasetError(
            f"The name of {str(path)!r} holds a character that cannot be shown. Rename the file."
        )
    return unicodedata.normalize("NFC", name).strip()


def _read_world(name: str, path: Path) -> WorldFile:
    source = read_text(path).rstrip()
    try:
        size = _playable_size(source)
        # Generation would drop the variants that fail, and the rest would vary less than was asked.
        sizes = [size, *_varied_sizes(source)]
        _check_areas(source, min(sizes))
        vary(source, Random(0))
    except InputError as error:
        raise DatasetError(f"{path}, {error}") from None
    check_program(path, source, seed=1)
    return WorldFile(name, source)


def _playable_size(source: str) -> int:
    world = World(source)
    if world.size not in _SIZES:
        raise DatasetError(
            f"GRID_SIZE is {world.size}. Tasks are made for sizes {_SIZES[0]} to {_SIZES[-1]}."
        )
    if HIDDEN in world.palette:
        raise DatasetError(f'the string "{HIDDEN}" stands for a hidden cell. Use another.')
    return world.size


def _varied_sizes(source: str) -> Iterator[int]:
    for hint in hints(source):
        if not isinstance(hint, Vary):
            continue
        for value in (*hint.values[:_VALUES_TRIED], hint.values[-1]):
            try:
                yield _playable_size(rewrite(source, [(hint.value, value)]))
            except InputError as error:
                raise DatasetError(
                    f"line {hint.line}: `; vary` lists `{value}`, with which the program cannot "
                    f"be used. List values, as in `; vary 2..4 6`, or reword the comment. ({error})"
                ) from None


def _check_areas(source: str, size: int) -> None:
    for hint in hints(source):
        if isinstance(hint, Scatter) and max(hint.columns[-1], hint.rows[-1]) >= size:
            raise DatasetError(
                f"line {hint.line}: the area of `; scatter` reaches outside the grid. Both ends "
                f"are included, so keep within 0..{size - 1}."
            )
