"""Flattens an image archive: either layout of `docker save`, or OCI."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.archives import decompress, extract, tar_members
from worldboard.sandboxes._unpacker.config import PLATFORM, Config
from worldboard.sandboxes._unpacker.storage import MIB, Blob, Budget
from worldboard.sandboxes._unpacker.tree import File, Folder, show, split

_MAX_JSON_BYTES = 16 * MIB
_MAX_LAYERS = 256
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_SAVE_AGAIN = "Save it again with `docker save IMAGE -o agent.tar`, and upload that file."


@dataclass(frozen=True)
class _Manifest:
    config: str
    layers: tuple[str, ...]


def is_image(archive: Folder) -> bool:
    if "oci-layout" in archive.children or {"index.json", "blobs"} <= archive.children.keys():
        return True
    manifest = archive.find(["manifest.json"])
    return isinstance(manifest, File) and b'"Layers"' in manifest.content.read(MIB)


def flatten(archive: Folder, budget: Budget) -> tuple[Folder, Config]:
    """The files and configuration of the archive's one image for this machine. Tags are unread."""
    try:
        manifest = _choose(archive)
        description = _json(archive, manifest.config)
        config = Config.from_oci(description.get("config") or {})
        digests = list(description["rootfs"]["diff_ids"] or [])
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise SubmissionError(
            f"The image archive's manifest is damaged ({type(error).__name__}: "
            f"{str(error)[:100]}). {_SAVE_AGAIN}"
        ) from None
    if len(manifest.layers) > _MAX_LAYERS:
        raise SubmissionError(f"The image has more than {_MAX_LAYERS} layers. Merge some steps.")
    if len(digests) != len(manifest.layers):
        raise SubmissionError(f"The image's lists of layers disagree. {_SAVE_AGAIN}")
    root = Folder()
    for path, digest in zip(manifest.layers, digests, strict=True):
        layer = decompress(_blob(archive, path), budget)
        if str(digest).startswith("sha256:") and digest != _digest(layer):
            raise SubmissionError(
                f"The layer {show([path])} is damaged: it does not match its digest. {_SAVE_AGAIN}"
            )
        _apply(layer, root, budget)
    return root, config


def _choose(archive: Folder) -> _Manifest:
    platforms: set[str] = set()
    fitting: dict[str, _Manifest] = {}
    for manifest in _manifests(archive):
        description = _json(archive, manifest.config)
        system, architecture = PLATFORM.split("/")
        built_for = "/".join(
            [description.get("os") or system, description.get("architecture") or architecture]
        )
        if "rootfs" in description and built_for != "unknown/unknown":  # Not an attestation.
            platforms.add(built_for)
            if built_for == PLATFORM:
                fitting.setdefault(_digest(_blob(archive, manifest.config)), manifest)
    if len(fitting) > 1:
        raise SubmissionError(
            f"The archive holds {len(fitting)} images, and only one can be the agent. "
            "Name one tag, as in `docker save IMAGE:TAG -o agent.tar`."
        )
    if not fitting:
        others = f", only for {show([', '.join(sorted(platforms))])}" if platforms else ""
        raise SubmissionError(
            f"The archive has no image for {PLATFORM}{others}. "
            f"Build it with `docker build --platform {PLATFORM}`, and save it again."
        )
    return next(iter(fitting.values()))


def _manifests(archive: Folder) -> Iterator[_Manifest]:
    # Where there are both, either may lack the image: manifest.json names only one platform.
    if "manifest.json" in archive.children:
        for image in _json(archive, "manifest.json") or ():
            yield _Manifest(str(image["Config"]), tuple(map(str, image["Layers"] or ())))
        if "index.json" not in archive.children:
            return
    ahead, seen = ["index.json"], set()
    while ahead:
        document = _json(archive, ahead.pop())
        if "manifests" in document:
            for path in map(_path, document["manifests"] or ()):
                # A saved index lists every platform, even those that were never pulled.
                if path not in seen and archive.find(split(path)):
                    seen.add(path)
                    ahead.append(path)
        elif archive.find(split(_path(document["config"]))):
            yield _Manifest(_path(document["config"]), tuple(map(_path, document["layers"] or ())))


def _apply(layer: Blob, root: Folder, budget: Budget) -> None:
    members = tar_members(layer, budget, rootfs=True)
    # Whiteouts hide only what earlier layers hold, wherever they stand in this one.
    for parts, _ in members:
        if parts[-1].startswith(_WHITEOUT) and root.resolve(parts[:-1]) == parts[:-1]:
            folder = root.find(parts[:-1])
            if isinstance(folder, Folder) and parts[-1] == _OPAQUE:
                folder.children.clear()
            elif isinstance(folder, Folder):
                folder.children.pop(parts[-1].removeprefix(_WHITEOUT), None)
    extract((m for m in members if not any(name.startswith(_WHITEOUT) for name in m[0])), root)


def _path(descriptor: Any) -> str:
    return "blobs/" + str(descriptor["digest"]).replace(":", "/")


def _blob(archive: Folder, path: str) -> Blob:
    node = archive.find(split(path))
    if not isinstance(node, File):
        raise SubmissionError(f"The image archive lacks {show([path])}. {_SAVE_AGAIN}")
    return node.content


def _json(archive: Folder, path: str) -> Any:
    document = _blob(archive, path)
    if document.size > _MAX_JSON_BYTES:
        raise SubmissionError(
            f"The image's {show([path])} is larger than the limit of {_MAX_JSON_BYTES // MIB} MiB "
            "for a manifest. Build the image with fewer labels and steps."
        )
    return json.loads(document.read(document.size))


def _digest(blob: Blob) -> str:
    digest = hashlib.sha256()
    for piece in blob.pieces():
        digest.update(piece)
    return f"sha256:{digest.hexdigest()}"
