"""Reads an upload on its sender's machine as a site will, and runs none of it."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from worldboard.errors import NotFoundError, SubmissionError, UploadError
from worldboard.limits import MIB
from worldboard.sandboxes._unpacker.storage import Blob, Budget
from worldboard.sandboxes._unpacker.submission import examine
from worldboard.sandboxes._unpacker.tree import File, Folder
from worldboard.schemas import Benchmark
from worldboard.tracks import FileSubmissions, get_track

_MOST_BYTES = 512 * MIB
_MOST_FILES = 100_000
_KINDS = {"script": "a Python agent", "source": "a Dockerfile's folder", "image": "an image"}
_SECRET = re.compile(
    r"(?i)(.*/)?(\.env(\.(?!example|sample|template)[\w.]+)?|\.netrc|\.pypirc|\.git-credentials"
    r"|id_(rsa|ecdsa|ed25519)|(credentials|secrets?)(\.(json|toml|ya?ml))?|[^/]*\.(key|p12|pfx))"
)


@dataclass(frozen=True)
class Examined:
    kind: str | None
    """What the site will take it for. None if that cannot be told here, or not quickly."""
    warnings: list[str] = field(default_factory=list)


def examine_upload(path: Path, benchmark: Benchmark, site_python: str | None) -> Examined:
    """Raises UploadError only for what the site would refuse too."""
    outputs = _outputs_of(benchmark)
    if not hasattr(os, "pread") or (benchmark.outputs and outputs is None):
        return Examined(None)
    with path.open("rb") as file:
        upload = Blob(file, 0, path.stat().st_size)
        try:
            if outputs and upload.size > _MOST_BYTES:
                return Examined(None)
            if outputs and outputs.recognises(upload.open()):
                return Examined(outputs.noun)
            kind, files = examine(upload, _Patience(upload))
        except SubmissionError as error:
            if isinstance(error.__context__, SyntaxError) and _may_be_newer(site_python):
                return Examined(None, [f"{error} The site's newer Python may accept it."])
            raise UploadError(f"{error}{_if_meant_as(outputs, error)}") from None
        except Exception:
            # Too much to read, a full disk, a missing decoder: the site has the last word.
            return Examined(None)
    return Examined(_KINDS[kind], _secrets_in(files))


class _TooMuch(Exception):
    pass


class _Patience(Budget):
    """The site's limits are not known here, so past ours the check ends with no verdict."""

    def __init__(self, upload: Blob) -> None:
        super().__init__(_MOST_BYTES, _MOST_FILES, upload.size)

    def check_size(self, size: int) -> None:
        if size > _MOST_BYTES:
            raise _TooMuch

    def check_count(self, files: int) -> None:
        if files > _MOST_FILES:
            raise _TooMuch


def _outputs_of(benchmark: Benchmark) -> FileSubmissions | None:
    # The track's package may be on the site alone.
    with suppress(NotFoundError):
        return get_track(benchmark.track).file_submissions() if benchmark.outputs else None
    return None


def _may_be_newer(site_python: str | None) -> bool:
    numbers = tuple(map(int, re.findall(r"\d+", site_python or "")[:2]))
    return not numbers or numbers > sys.version_info[:2]


def _if_meant_as(outputs: FileSubmissions | None, error: SubmissionError) -> str:
    if outputs is None or isinstance(error.__context__, SyntaxError):
        return ""
    return f"\nIf it is meant as {outputs.noun}: {outputs.formats}"


def _secrets_in(files: Folder) -> list[str]:
    paths = ("/".join(parts) for parts, node in files.walk() if isinstance(node, File))
    if not (found := [path for path in paths if _SECRET.fullmatch(path)]):
        return []
    more = f" and {len(found) - 5} more" if found[5:] else ""
    return [
        f"The upload holds {', '.join(found[:5])}{more}, which may be secret. The site keeps every "
        "upload, and an agent has no network to use a key on, so leave such files out."
    ]
