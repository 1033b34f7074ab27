"""Which files hold which split, by their names."""

import json
import re
from itertools import islice
from pathlib import Path

from worldboard._desktops import as_text
from worldboard.errors import DatasetError
from worldboard.tracks._folders import files_under

META = "meta.json"
SCORED = ("test", "scenario")

# Also shards, as in test-00000-of-00002.parquet, and a game's name, as in pong_test.parquet.
_SPLIT_FILE = re.compile(
    r"(?:.*[-_. ])?(?:(?P<train>train)|(?P<val>val|validation)|(?P<test>test)"
    r"|(?P<scenario>scenarios?))(?:[-_]\d+(?:-of-\d+)?| \(\d+\))?\.parquet",
    re.IGNORECASE,
)
_TELLING_COLUMNS = {"game_id", "num_entities", "states_shape"}
_GLANCE = 2_000


def split_of(name: str) -> str | None:
    found = _SPLIT_FILE.fullmatch(name)
    return found.lastgroup if found else None


def split_files(path: Path) -> dict[Path, str]:
    """Each file's split. A file that is given by itself is scored, whatever its name."""
    if path.is_file():
        return {path: "scenario" if split_of(path.name) == "scenario" else "test"}
    files = {file: split for file in files_under(path) if (split := split_of(file.name))}
    # Beside test.parquet, a predictions_test.parquet is something else.
    exact = {(file.parent, split) for file, split in files.items() if file.stem.lower() == split}
    return {
        file: split
        for file, split in files.items()
        if file.stem.lower() == split or (file.parent, split) not in exact
    }


def recognises(path: Path) -> bool:
    """Whether it is meant as game states, however broken."""
    files = [path] if path.is_file() else list(islice(files_under(path), _GLANCE))
    for file in files:
        if split_of(file.name) or file == path:
            columns = _columns(file)
            if columns & _TELLING_COLUMNS if columns else split_of(file.name):
                return True
    return any(_names_max_entities(file) for file in files if file.name.lower() == META)


def meta_beside(file: Path) -> Path | None:
    return next((each for each in file.parent.iterdir() if each.name.lower() == META), None)


def max_entities(meta: Path) -> int | None:
    """Raises DatasetError."""
    fix = "Mend it, or remove it: the import does without."
    try:
        fields = json.loads(as_text(meta.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise DatasetError(f"{meta} is no JSON ({error}). {fix}") from None
    if not isinstance(fields, dict):
        raise DatasetError(f"{meta} is no JSON object. {fix}")
    if (most := fields.get("max_entities")) is None:
        return None
    if not (whole := re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", str(most))):
        raise DatasetError(
            f"{meta} gives max_entities as {str(most)[:40]!r}, not a count from 1. {fix}"
        )
    return int(whole[1])


def _columns(file: Path) -> set[str]:
    """None at all if the file is no sound parquet."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open("rb") as source:
            return set(pq.read_schema(source).names)
    except (pa.ArrowException, OSError, ValueError):
        return set()


def _names_max_entities(meta: Path) -> bool:
    try:
        return max_entities(meta) is not None
    except DatasetError:
        return False
