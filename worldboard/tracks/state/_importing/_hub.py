"""Fetches from the hub only what is scored: the training data is most of a data set."""

from pathlib import Path, PurePosixPath

from worldboard.tracks._hub import Snapshot
from worldboard.tracks.state._importing._layout import META, SCORED, recognises, split_of


def fetch(hub_id: str) -> Path | None:
    """None unless it is a hub id, with a scored split beside a meta.json. Raises DatasetError."""
    if not (snapshot := Snapshot.named(hub_id)):
        return None
    files = [PurePosixPath(name) for name in sorted(snapshot.names())]
    metas = {file.parent: file for file in files if file.name.lower() == META}
    scored = [file for file in files if split_of(file.name) in SCORED and file.parent in metas]
    if not scored or not recognises(folder := snapshot.folder_with(str(scored[0]))):
        return None
    for file in scored:
        snapshot.download(str(metas[file.parent]))
        snapshot.download(str(file))
    return folder
