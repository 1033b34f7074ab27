"""An image in the form that an engine loads."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from worldboard.limits import MIB
from worldboard.sandboxes._rootfs import as_tar, in_large_pieces
from worldboard.sandboxes._unpacker.wire import Entry


def image_archive(
    name: str, layer: IO[bytes], config: dict[str, Any], architecture: str
) -> Iterator[bytes]:
    """One layer as `docker save` lays it out, which every engine and image store loads."""
    digest, size = hashlib.sha256(), layer.tell()
    for piece in from_start(layer):
        digest.update(piece)
    documents = {
        "config.json": {
            "architecture": architecture,
            "os": "linux",
            "created": "1970-01-01T00:00:00Z",
            "comment": name,
            "config": config,
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest.hexdigest()}"]},
            "history": [{"created_by": "worldboard"}],
        },
        "manifest.json": [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}],
    }
    texts = {path: json.dumps(document).encode() for path, document in documents.items()}
    files = [(Entry(path, "file", len(text)), iter([text])) for path, text in texts.items()]
    files.append((Entry("layer.tar", "file", size), from_start(layer)))
    return in_large_pieces(as_tar(files))


def from_start(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    yield from iter(partial(file.read, MIB), b"")
