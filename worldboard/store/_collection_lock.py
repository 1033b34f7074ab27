"""One collection at a time, and none while a backup is taken. A holder that dies lets go."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Engine, func, select

_ADVISORY_LOCK = 0x636F6C6C656374


def for_collecting(engine: Engine) -> AbstractContextManager[bool]:
    """Gives False at once if it is held."""
    return _held(engine, shared=False)


def for_backing_up(engine: Engine) -> AbstractContextManager[bool]:
    """Waits for a collection to end. Backups do not wait for each other."""
    return _held(engine, shared=True)


@contextmanager
def _held(engine: Engine, *, shared: bool) -> Iterator[bool]:
    if engine.dialect.name == "sqlite":
        descriptor = os.open(f"{engine.url.database}.collection", os.O_RDONLY | os.O_CREAT, 0o644)
        try:
            yield _lock_file(descriptor, shared=shared)
        finally:
            os.close(descriptor)
        return
    with engine.connect() as connection:
        take = func.pg_advisory_lock_shared if shared else func.pg_try_advisory_lock
        try:
            is_held = connection.scalar(select(take(_ADVISORY_LOCK))) is not False
            connection.commit()
            yield is_held
        finally:
            # The lock goes with the connection, which must not return to the pool.
            connection.invalidate()


def _lock_file(descriptor: int, *, shared: bool) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
