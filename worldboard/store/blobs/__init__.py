"""Files kept under their SHA-256: uploads, benchmark data, evidence and logs."""

from worldboard.store.blobs._blobs import Blobs, MissingBlob, Stored, is_key
from worldboard.store.blobs._folder import FolderBlobs, sync
from worldboard.store.blobs._opening import folder_of, open_blobs
from worldboard.store.blobs._staged import StagedBlob

__all__ = [
    "Blobs",
    "FolderBlobs",
    "MissingBlob",
    "StagedBlob",
    "Stored",
    "folder_of",
    "is_key",
    "open_blobs",
    "sync",
]
