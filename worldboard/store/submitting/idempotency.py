"""Keys that make a request for a submission safe to repeat."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Self

from sqlmodel import Session

from worldboard.errors import InputError
from worldboard.store.tables import IdempotencyKey

LONGEST_KEY = 255
_KEY = re.compile(rf"[ -~]{{1,{LONGEST_KEY}}}")


@dataclass(frozen=True)
class KeyedRequest:
    user_id: int
    key: str
    digest: str

    @classmethod
    def of(cls, user_id: int, key: str, *request: object) -> Self:
        """`request` is all that must be equal in a repeat. Raises InputError."""
        return cls(user_id, _clean(key), hashlib.sha256(json.dumps(request).encode()).hexdigest())

    def answer(self, session: Session) -> IdempotencyKey | None:
        """What it was told before, if it was accepted. Raises InputError for another's key."""
        row = session.get(IdempotencyKey, (self.user_id, self.key))
        if row is not None and row.request_digest != self.digest:
            raise InputError(
                f"You have used the idempotency key {self.key!r} for another request, which gave "
                f"submission {row.submission_id}. Send that request unchanged, or use a new key."
            )
        return row

    def record(self, session: Session, submission_id: str, *, duplicate: bool) -> None:
        """In the transaction that makes the submission, which holds the user's lock."""
        session.add(
            IdempotencyKey(
                user_id=self.user_id,
                key=self.key,
                request_digest=self.digest,
                submission_id=submission_id,
                duplicate=duplicate,
            )
        )


def is_used(session: Session, user_id: int, key: str) -> bool:
    return session.get(IdempotencyKey, (user_id, _clean(key))) is not None


def _clean(key: str) -> str:
    key = key.strip()
    # The IETF's draft quotes a key, and most clients do not.
    if len(key) > 1 and key[0] == key[-1] == '"':
        key = key[1:-1]
    if not _KEY.fullmatch(key):
        raise InputError(
            f"An Idempotency-Key has 1 to {LONGEST_KEY} printable ASCII characters. Send a "
            "random one, such as a UUID."
        )
    return key
