"""Data sets on the Hugging Face Hub. Some are terabytes, so a file is fetched when it is needed."""

from pathlib import Path

from worldboard.tracks._hub import Snapshot
from worldboard.tracks.video._importing._files import Files, in_order, is_info, is_video


def fetch(hub_id: str) -> Path | None:
    """Its folder in the cache, or None if it is no hub id or has no videos. Raises DatasetError."""
    if not (snapshot := Snapshot.named(hub_id)):
        return None
    names = in_order(snapshot.names())
    first = next(filter(is_info, names), None) or next(filter(is_video, names), None)
    return None if first is None else snapshot.folder_with(first)


def files_of(path: Path) -> Files:
    """A folder that `fetch` gave also has the files that are not downloaded yet."""
    if not (snapshot := Snapshot.cached_at(path)):
        return Files.at(path)
    from huggingface_hub import constants

    is_cached = path.parents[2].resolve() == Path(constants.HF_HUB_CACHE).expanduser().resolve()
    if constants.HF_HUB_OFFLINE or not is_cached:
        return Files.at(path)
    return Files(snapshot.repository, snapshot.names(), snapshot.download)
