"""The downloads that outputs are made from: a version's inputs, and its `dev` split."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, cast

from pydantic import BaseModel

from worldboard._desktops import as_text, undo_repacking
from worldboard.errors import DatasetError, NotFoundError
from worldboard.tracks import Dataset, FileSubmissions, Manifest, Track, get_track
from worldboard.tracks._folders import in_any_case, unwrapped

Files = Iterator[tuple[str, bytes]]

_INDEX = "for-worldboard-run/benchmark.json"
_DATA = "for-worldboard-run/data"


class _Index(BaseModel):
    """It makes the `dev` download a benchmark, whatever settings its data was imported with."""

    title: str
    manifest: Manifest


def inputs(manifest: Manifest, read_file: Callable[[str], bytes]) -> Files:
    """Of all that a submission plays, with no answers. Raises NotFoundError before any is read."""
    episodes = {position: manifest.episodes[position] for position in manifest.schedule()}
    return _outputs_of(manifest).handout(manifest.rules, episodes, read_file, with_answers=False)


def dev_split(title: str, manifest: Manifest, read_file: Callable[[str], bytes]) -> Files:
    """With its answers, and the judge's own copy. Raises NotFoundError before any is read."""
    outputs = _outputs_of(manifest)
    episodes = tuple(episode for episode in manifest.episodes if episode.split == "dev")
    if not episodes:
        raise NotFoundError(
            "All of this version's data is hidden, so it has no `dev` split. Download its inputs."
        )
    files = {name: manifest.files[name] for episode in episodes for name in episode.files}
    public = manifest.model_copy(update={"episodes": episodes, "files": files})
    names = {sha256: name for name, sha256 in files.items()}
    return chain(
        outputs.handout(manifest.rules, dict(enumerate(episodes)), read_file, with_answers=True),
        [(_INDEX, _Index(title=title, manifest=public).model_dump_json().encode())],
        ((f"{_DATA}/{sha256}", read_file(name)) for sha256, name in names.items()),
    )


def zipped(files: Files) -> Iterator[bytes]:
    """A zip, with one file in memory at a time. The same files give the same bytes."""
    sink = _Sink()
    with zipfile.ZipFile(cast(IO[bytes], sink), "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
            yield sink.take()
    yield sink.take()


def read_dev_split(path: Path) -> tuple[Track, Dataset] | None:
    """From the `dev` download, even if unpacked or zipped again. None if it is something else."""
    try:
        for folder in unwrapped(path, past_data=False):
            if in_any_case(folder, *_INDEX.split("/")).is_file():
                return _load(partial(_read_from, folder))
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                undo_repacking(archive, _INDEX)
                return _load(archive.read) if _INDEX in archive.namelist() else None
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
        raise DatasetError(
            f"{path} is a damaged `dev` split. Get it again with `worldboard download --dev`."
        ) from None
    return None


def _read_from(folder: Path, name: str) -> bytes:
    return in_any_case(folder, *name.split("/")).read_bytes()


def _load(read: Callable[[str], bytes]) -> tuple[Track, Dataset]:
    index = _Index.model_validate_json(as_text(read(_INDEX)))
    manifest, track = index.manifest, get_track(index.manifest.track)
    if track.scorer_version != manifest.scorer_version:
        raise DatasetError(
            f"This `dev` split is for {track.name} scorer {manifest.scorer_version}, and this "
            f"Worldboard has {track.scorer_version}. Install the release that the site runs."
        )
    files = {name: read(f"{_DATA}/{sha256}") for name, sha256 in manifest.files.items()}
    dataset = Dataset(
        index.title,
        "",
        manifest.episodes,
        files,
        manifest.rules,
        manifest.limits,
        manifest.conditions,
    )
    if Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version) != manifest:
        raise ValueError("A file does not match its SHA-256.")
    return track, dataset


def _outputs_of(manifest: Manifest) -> FileSubmissions:
    if (outputs := get_track(manifest.track).file_submissions()) is None:
        raise NotFoundError(
            f"The {manifest.track} track takes only programs, so it has nothing to download. "
            f"Start from `worldboard init {manifest.track} my-agent`."
        )
    return outputs


class _Sink:
    """It cannot seek, so zipfile writes each byte once."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._written.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)
