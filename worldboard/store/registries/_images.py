"""Pins a reference to a digest, and writes the image of that digest as an OCI archive."""

import hashlib
import json
import tarfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from pydantic import TypeAdapter, ValidationError

from worldboard.limits import MIB
from worldboard.store._settings._uploads import UploadSettings
from worldboard.store.registries import _documents as documents
from worldboard.store.registries._documents import Descriptor, Index, Manifest
from worldboard.store.registries._errors import ImageRefused
from worldboard.store.registries._references import parse
from worldboard.store.registries._session import Session
from worldboard.store.submitting.sources import Source

_PIN_SECONDS = 20
_PULL_SECONDS = 3600
_LARGEST_MANIFEST_MIB = 4
_MOST_INDEXES = 8
_MOST_LAYERS = 256
_DOCUMENT: TypeAdapter[Index | Manifest] = TypeAdapter(Index | Manifest)


def pin(settings: UploadSettings, text: str) -> Source:
    """Only a worker knows its platform, so an index is pinned whole, with no size yet."""
    reference = parse(settings, text)
    with closing(Session(settings, reference, _PIN_SECONDS)) as session:
        raw, document = _document(session, reference.version)
        if isinstance(document, Manifest):
            _check(settings, session, document)
    size = document.size if isinstance(document, Manifest) else 0
    return Source(size=size, image=str(reference), image_digest=_digest(raw))


def pull(
    settings: UploadSettings,
    image: str,
    digest: str,
    platform: str,
    checkpoint: Callable[[], None],
) -> Iterator[bytes]:
    """The archive. Its bytes depend on the image alone, and are sound only if it ends."""
    reference = parse(settings, f"{image}@{digest}")
    with closing(Session(settings, reference, _PULL_SECONDS, checkpoint)) as session:
        raw, manifest = _choose(session, digest, platform)
        _check(settings, session, manifest)
        top = {"mediaType": documents.OCI_MANIFEST, "digest": _digest(raw), "size": len(raw)}
        for name, data in {
            "oci-layout": b'{"imageLayoutVersion": "1.0.0"}',
            "index.json": json.dumps({"schemaVersion": 2, "manifests": [top]}).encode(),
            _path(_digest(raw)): raw,
        }.items():
            yield from _member(name, len(data), [data])
        for piece in manifest.pieces:
            yield from _member(_path(piece.digest), piece.size, _verified(session, piece))
        yield bytes(2 * tarfile.BLOCKSIZE)


def _choose(session: Session, digest: str, platform: str) -> tuple[bytes, Manifest]:
    ahead, others = deque([digest]), set()
    for _ in range(1 + _MOST_INDEXES):
        raw, document = _document(session, ahead.popleft())
        if isinstance(document, Manifest):
            return raw, document
        fitting = [each for each in document.manifests if str(each.platform) == platform]
        # The plainest variant runs on every machine of the architecture.
        fitting.sort(key=lambda each: each.platform.variant if each.platform else "")
        ahead.extendleft(each.digest for each in fitting[:1])
        ahead.extend(each.digest for each in document.manifests if each.platform is None)
        others |= {str(each.platform) for each in document.manifests if each.platform}
        if not ahead:
            named = ", ".join(sorted(others - {"unknown/unknown"}))[:200]
            raise ImageRefused(
                f"{session.reference} has no image for {platform}"
                f"{f', only for {named!r}' if named else ''}. Build it with `docker build "
                f"--platform {platform}`, and push it again."
            )
    raise ImageRefused(
        f"{session.reference} nests more than {_MOST_INDEXES} indexes. Submit the digest of its "
        f"image for {platform}."
    )


def _document(session: Session, version: str) -> tuple[bytes, Index | Manifest]:
    most = _LARGEST_MANIFEST_MIB * MIB
    raw = b"".join(session.stream(f"manifests/{version}", most, documents.ACCEPT))
    if len(raw) > most:
        raise ImageRefused(
            f"The manifest of {session.reference} is past the limit of {_LARGEST_MANIFEST_MIB} "
            "MiB. Push the image with fewer annotations."
        )
    if ":" in version and _digest(raw) != version:
        raise session.outage("sent a manifest that does not match its digest")
    try:
        return raw, _DOCUMENT.validate_json(raw)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise session.outage("answers with something that is no manifest") from None
        raise ImageRefused(
            f"{session.reference} has no OCI or Docker (schema 2) manifest with SHA-256 digests. "
            "Push it again with a current Docker."
        ) from None


def _check(settings: UploadSettings, session: Session, manifest: Manifest) -> None:
    name = session.reference
    if manifest.config.media_type not in documents.CONFIGS:
        raise ImageRefused(
            f"{name} is no container image, but {manifest.config.media_type[:100]!r}. Submit "
            "what `docker push` made."
        )
    if any(each.is_foreign for each in (manifest.config, *manifest.layers)):
        raise ImageRefused(
            f"{name} has a foreign layer, which is kept outside its registry. Build it on a Linux "
            "base image, and push every layer."
        )
    if len(manifest.layers) > _MOST_LAYERS:
        raise ImageRefused(f"{name} has more than {_MOST_LAYERS} layers. Merge some steps.")
    if manifest.size > settings.max_upload_bytes:
        raise ImageRefused(
            f"The layers of {name} are larger than this site's limit of "
            f"{settings.max_upload_mib} MiB. Build on a smaller base image."
        )


def _verified(session: Session, piece: Descriptor) -> Iterator[bytes]:
    size, digest = 0, hashlib.sha256()
    for data in session.stream(f"blobs/{piece.digest}", piece.size):
        size += len(data)
        digest.update(data)
        yield data
    is_whole = f"sha256:{digest.hexdigest()}" == piece.digest
    if size > piece.size or (is_whole and size < piece.size):
        raise ImageRefused(
            f"The manifest of {session.reference} gives the wrong size for {piece.digest}. Push "
            "the image again, and submit it."
        )
    if not is_whole:
        raise session.outage("sent a layer that does not match its digest")


def _member(name: str, size: int, content: Iterable[bytes]) -> Iterator[bytes]:
    header = tarfile.TarInfo(name)
    header.size = size
    yield header.tobuf()
    yield from content
    yield bytes(-size % tarfile.BLOCKSIZE)


def _path(digest: str) -> str:
    return f"blobs/{digest.replace(':', '/')}"


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
