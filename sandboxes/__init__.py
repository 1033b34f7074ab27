"""Runs what was submitted, and the judge, away from the host and from each other."""

from worldboard.sandboxes._backend import Backend, Exit, Image, Output, Sandbox
from worldboard.sandboxes._choice import open_backend
from worldboard.sandboxes._folders import Fittings, Folder, Mounted
from worldboard.sandboxes._pack import pack_submission, packed
from worldboard.sandboxes._settings import SandboxSettings
from worldboard.sandboxes._unpacker.config import PLATFORM

__all__ = [
    "PLATFORM",
    "Backend",
    "Exit",
    "Fittings",
    "Folder",
    "Image",
    "Mounted",
    "Output",
    "Sandbox",
    "SandboxSettings",
    "open_backend",
    "pack_submission",
    "packed",
]
