"""Which source this Worldboard was made from."""

import hashlib
import json
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def source_revision() -> str:
    """The release with its commit or, where none is known, a digest of the installed code."""
    installed = distribution("worldboard")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    commit = origin.get("vcs_info", {}).get("commit_id") or _checked_out()
    return f"{installed.version}+{f'git.{commit}' if commit else f'sha256.{_digest_of_code()}'}"


def _checked_out() -> str | None:
    # Only our own checkout: a virtual environment may lie inside someone else's.
    if not (_PACKAGE.parent / "rust_core").is_dir() or not (_PACKAGE.parent / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=.changed"]
    try:
        return subprocess.run(
            command, cwd=_PACKAGE.parent, capture_output=True, text=True, check=True, timeout=30
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return None


def _digest_of_code() -> str:
    digest = hashlib.sha256()
    for file in sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.glob("_core.*")]):
        digest.update(file.relative_to(_PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:40]
