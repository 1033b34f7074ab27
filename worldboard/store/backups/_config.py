"""The files beside the database: gateway.toml and vault.key."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from worldboard.store._settings import Settings
from worldboard.store.backups._archive import Start
from worldboard.store.blobs import sync

VAULT_KEY, GATEWAY = "vault.key", "gateway.toml"


def files_of(settings: Settings) -> dict[str, bytes]:
    """A key that is given as a setting stays out, as its keeper has chosen another place for it."""
    paths = {GATEWAY: settings.gateway_file}
    if settings.config_dir and not settings.vault_key:
        paths[VAULT_KEY] = settings.config_dir / VAULT_KEY
    return {name: path.read_bytes() for name, path in paths.items() if path and path.exists()}


def vault_fingerprint(settings: Settings) -> str | None:
    key = (settings.vault_key or "").encode() or files_of(settings).get(VAULT_KEY)
    return hashlib.sha256(b"backup " + key.strip()).hexdigest()[:16] if key else None


def put_back(settings: Settings, start: Start, files: Mapping[str, bytes]) -> Iterator[str]:
    """Gives warnings. No file that is already there is lost."""
    folder = settings.config_dir
    if folder is not None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, data in files.items():
            if aside := _write(folder / name, data):
                yield f"The {name} that was here is now {aside}."
    elif GATEWAY in files and settings.gateway is None:
        yield (
            f"The old site had a {GATEWAY}. Take it out with `tar -xOf BACKUP config/{GATEWAY}`, "
            "and name it in WORLDBOARD_GATEWAY."
        )
    # With no vault key, the site's own secret stood in for it, and that is restored.
    has_secrets = start.rows.get("model_key") or (
        start.rows.get("webhook") and start.vault_fingerprint
    )
    if has_secrets and vault_fingerprint(settings) != start.vault_fingerprint:
        key = (
            f"the output of `tar -xOf BACKUP config/{VAULT_KEY}`"
            if VAULT_KEY in files
            else "the old site's, which is not in the backup"
        )
        yield f"To use the stored model keys and webhooks, set WORLDBOARD_VAULT_KEY to {key}."


def _write(path: Path, data: bytes) -> Path | None:
    aside = None
    if path.exists():
        present = path.read_bytes()
        if present == data:
            return None
        aside = path.with_name(f"{path.name}.{hashlib.sha256(present).hexdigest()[:8]}.old")
        path.replace(aside)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        path.hardlink_to(file.name)
    sync(path.parent)
    return aside
