"""The secrets in tokens and links. Only their hashes are stored."""

import hashlib
import secrets


def new_code() -> str:
    return secrets.token_hex(24)


def hash_of(code: str) -> str:
    # A code is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(code.strip().encode(errors="replace")).hexdigest()
