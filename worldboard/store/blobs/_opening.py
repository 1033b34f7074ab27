"""Opens the store that WORLDBOARD_BLOB_URL names."""

import hashlib
from pathlib import Path
from urllib.parse import unquote, urlsplit

from worldboard.errors import InputError
from worldboard.store._settings._storage import StorageSettings
from worldboard.store.blobs import _cache
from worldboard.store.blobs._address import S3Address
from worldboard.store.blobs._blobs import Blobs
from worldboard.store.blobs._folder import FolderBlobs


def open_blobs(address: str, settings: StorageSettings | None = None) -> Blobs:
    """Raises InputError."""
    if (folder := folder_of(address)) is not None:
        return _open_folder(folder)
    if not _is_s3(address):
        scheme = address.partition(":/")[0]
        raise InputError(
            f"WORLDBOARD_BLOB_URL names {scheme[:12]!r} storage, which is not supported. Give "
            "s3://KEY:SECRET@BUCKET?endpoint=URL, or a folder that all roles share."
        )
    return _open_s3(S3Address.parse(address), settings or StorageSettings.from_environment())


def folder_of(address: str) -> Path | None:
    """None if it names a server."""
    if address.startswith("file://"):
        return Path(unquote(urlsplit(address).path))
    return None if _is_s3(address) or "://" in address else Path(address)


def _is_s3(address: str) -> bool:
    return address.lower().startswith("s3:/")


def _open_folder(folder: Path) -> Blobs:
    try:
        return FolderBlobs(folder.absolute())
    except OSError as error:
        raise InputError(
            f"{folder} cannot hold blobs: {error.strerror}. Check --data or WORLDBOARD_BLOB_URL."
        ) from None


def _open_s3(address: S3Address, settings: StorageSettings) -> Blobs:
    # Only now, so that a site with a folder does not pay for loading obstore.
    from worldboard.store.blobs._s3 import S3Blobs

    try:
        folder = (settings.blob_cache_dir or _cache.default_folder()).absolute()
        own = folder / hashlib.sha256(str(address).encode()).hexdigest()[:16]
        return S3Blobs(address, _cache.Cache(own, settings.blob_cache_mib << 20))
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot hold local copies of blobs: {error.strerror}. "
            "Set WORLDBOARD_BLOB_CACHE_DIR to a folder on a disk."
        ) from None
