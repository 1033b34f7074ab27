"""Encrypts keys with a secret that is kept outside the database."""

import json
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from worldboard.errors import PlatformError
from worldboard.store._settings import SHORTEST_VAULT_KEY, Settings

_FILE = "vault.key"
_NONCE_BYTES = 12


class Vault:
    """Opening one makes the file in the settings' folder, if it is needed. Raises PlatformError."""

    def __init__(self, settings: Settings) -> None:
        secret = settings.vault_key or _from_file(settings.config_dir)
        derivation = HKDF(SHA256(), length=32, salt=None, info=b"worldboard model keys")
        self._cipher = AESGCM(derivation.derive(secret.strip().encode()))

    def seal(self, text: str, bound_to: Sequence[str]) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, text.encode(), json.dumps(bound_to).encode())

    def open(self, sealed: bytes, bound_to: Sequence[str]) -> str | None:
        """None if it was sealed with another secret, or bound to something else."""
        nonce, rest = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return self._cipher.decrypt(nonce, rest, json.dumps(bound_to).encode()).decode()
        except InvalidTag:
            return None


def _from_file(folder: Path | None) -> str:
    if folder is None:
        raise PlatformError(
            "This site cannot keep keys yet. The organiser must set WORLDBOARD_VAULT_KEY to the "
            "same secret for all roles, such as the output of `openssl rand -hex 32`."
        )
    path = folder / _FILE
    try:
        if not path.exists():
            _make(path)
        secret = path.read_text().strip()
    except OSError as error:
        raise PlatformError(f"The site's {_FILE} cannot be used: {error.strerror}.") from None
    if len(secret) < SHORTEST_VAULT_KEY:
        raise PlatformError(f"The site's {_FILE} is damaged. Restore it, or delete it.")
    return secret


def _make(path: Path) -> None:
    # Linked once whole, so that of two roles that start together both read the same one.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as file, suppress(FileExistsError):
        print(secrets.token_hex(32), file=file, flush=True)
        os.fsync(file.fileno())
        path.hardlink_to(file.name)
