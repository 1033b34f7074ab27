"""From what an organiser hands over to the folders that a track reads, and the order for them."""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import tomli_w
from pydantic import ValidationError

from worldboard.errors import DatasetError, InputError
from worldboard.limits import Limits
from worldboard.publishing import _paths
from worldboard.publishing._file import NAMES, BenchmarkFile, is_benchmark_file, read_file
from worldboard.publishing._scratch import Scratch
from worldboard.schemas import ImportOrder, Recipe
from worldboard.tracks import (
    Dataset,
    Progress,
    Track,
    fetch_data,
    get_track,
    import_options,
    track_for_data,
)
from worldboard.tracks._folders import files_under, list_folder, unwrapped

Reader = Callable[[bytes | None], Dataset]
"""With a secret, the episodes are hidden."""

_NO_LIMIT = 2**62


@dataclass(frozen=True)
class Materials:
    order: ImportOrder
    """What was given, over what the file says."""
    file: BenchmarkFile | None
    data: Path | str
    """Text is a hub id."""
    held_out: Path | None

    def check(self, check: Callable[[ImportOrder], object]) -> None:
        """A refusal of one of the file's keys names its line."""
        if self.file is not None:
            self.file.check(self.order, check)
        check(self.order)

    def pack(self, archive: zipfile.ZipFile) -> dict[str, str]:
        """Add what is on this machine, and give the fields of an order that say where it lies."""
        is_plan = self.file is not None and self.file.plan is not None
        places = {}
        for field, path in (
            ("data", None if is_plan else self.data),
            ("sealed_from", self.held_out),
        ):
            if isinstance(path, Path):
                places[field] = top = f"{field}/{Path(os.path.abspath(path)).name}"  # noqa: PTH100
                for file in files_under(path) if path.is_dir() else [path]:
                    name = PurePosixPath(top, *file.relative_to(path).parts)
                    archive.write(file, name, zipfile.ZIP_DEFLATED, compresslevel=1)
        return places

    def reader(self, progress: Progress, *, held_out: bool = False) -> tuple[Track, Reader]:
        """It downloads a hub's data. Raises InputError."""
        order, data = self.order, self.held_out if held_out and self.held_out else self.data
        if isinstance(data, str):
            with _blamed(self.file, "data", data):
                data = fetch_data(data, order.track)
        with _blamed(self.file, "track", order.track):
            track = _track_for(data, order.track)
        self.check(lambda part: import_options(track, part.runs, part.track_settings(), progress))
        options = import_options(track, order.runs, order.track_settings(), progress)
        return track, lambda secret: track.read(data, replace(options, secret=secret))


@contextmanager
def gather(
    path: Path | None,
    given: ImportOrder,
    *,
    held_out: Path | None = None,
    beside: BenchmarkFile | None = None,
    uploaded_as: str | None = None,
    most_bytes: int = _NO_LIMIT,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[Materials]:
    """`path` is data or a benchmark file, or a folder or archive that holds them.

    A file `beside` goes before one inside. No path leaves an archive or an upload, and without
    `path` there is only the hub. Raises InputError, in which files have the organiser's names.
    """
    with tempfile.TemporaryDirectory(prefix="worldboard-import-") as folder:
        scratch = Scratch(Path(folder), most_bytes, checkpoint)
        top = None
        try:
            if path is not None and uploaded_as is not None:
                top = scratch.unpack(path, uploaded_as)
            elif path is not None:
                top = scratch.opened(path)
            is_closed = top is None or top != path
            yield _materials(top, given, held_out, beside, scratch, is_closed=is_closed)
        except InputError as error:
            error.args = (scratch.unmasked(str(error)),)
            raise


def read_data(path: Path, recipe: Recipe, progress: Progress) -> tuple[Track, Dataset]:
    """As public data, for a local run. Raises InputError."""
    given = ImportOrder.model_validate(recipe.model_dump(exclude_defaults=True))
    with gather(path, given) as materials:
        track, read = materials.reader(progress)
        dataset = read(None)
    order = materials.order
    limits = with_limits(dataset.limits, order)
    return track, replace(dataset, limits=limits, title=order.title or dataset.title)


def with_limits(usual: Limits, recipe: Recipe) -> Limits:
    """Raises InputError."""
    changes = recipe.model_dump(include=set(Limits.model_fields), exclude_none=True)
    try:
        return Limits.model_validate(dict(usual) | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"Correct '{fault['loc'][0]}': {fault['msg'].lower()}.") from None


def _materials(
    top: Path | None,
    given: ImportOrder,
    held_out: Path | None,
    beside: BenchmarkFile | None,
    scratch: Scratch,
    *,
    is_closed: bool,
) -> Materials:
    own = None if top is None or beside is not None else _file_in(top)
    file = read_file(own) if own else beside
    order = file.under(given) if file else given
    base = own.parent if own else top

    def located(key: str, text: str) -> Path | str:
        with _blamed(file, key, text):
            found = _paths.follow(
                base, text, is_closed=is_closed, is_whole=own is None and key == "data"
            )
            if found is None and not (key == "data" and _paths.means_the_hub(base, text)):
                raise _paths.not_found(base, text, is_closed=is_closed)
        return text if found is None else scratch.opened(found)

    data: Path | str
    if order.hub_id is not None:
        data = order.hub_id
    elif order.data is not None:
        data = located("data", order.data)
    elif file is not None and file.plan is not None:
        data = scratch.place_for(f"{order.track}.toml")
        data.write_text(tomli_w.dumps({str(order.track): file.plan}), encoding="utf-8")
    elif base is None or (own is not None and list_folder(base) == [own]):
        raise DatasetError(
            f"{file.name if file else 'The order'} names no data, and none came with it. Add a "
            'line such as data = "worlds", and keep or pack that folder beside it.'
        )
    else:
        data = base
    if held_out is not None:
        held_out = scratch.opened(held_out)
    elif order.sealed_from is not None:
        held_out = Path(located("sealed_from", order.sealed_from))
    if isinstance(data, Path) and held_out and data.resolve() in held_out.resolve().parents:
        data = scratch.without(data, held_out)
    return Materials(order, file, data, held_out)


def _file_in(top: Path) -> Path | None:
    if not top.is_dir():
        return top if is_benchmark_file(top) else None
    for folder in unwrapped(top, past_data=False):
        if found := _files_named_so(folder):
            if len(found) > 1:
                raise DatasetError(f"{folder} has {found[0].name} and {found[1].name}. Keep one.")
            return found[0]
    # Passing over it could publish data that it calls hidden.
    for stray in (file for inner in list_folder(folder) for file in _files_named_so(inner)):
        raise DatasetError(
            f"{stray} lies too deep. Move it up to {folder}, or name the file itself."
        )
    return None


def _files_named_so(folder: Path) -> list[Path]:
    if not (folder.is_dir() and os.access(folder, os.R_OK)):
        return []
    return [each for each in list_folder(folder) if each.name.lower() in NAMES and each.is_file()]


def _track_for(data: Path, name: str | None) -> Track:
    if name is None:
        return track_for_data(data)
    if not (track := get_track(name)).recognises(data):
        reads = track.import_layout or "no data but its own"
        raise DatasetError(f"{data} is no data for the {name} track, which reads: {reads}.")
    return track


@contextmanager
def _blamed(file: BenchmarkFile | None, key: str, value: str | None) -> Iterator[None]:
    is_its_own = file is not None and value is not None and getattr(file.order, key) == value
    with file.blamed(key) if file and is_its_own else nullcontext():
        yield
