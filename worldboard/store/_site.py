"""One handle on a site's database, blobs and queue."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Self

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session

from worldboard.store import _claims, _database
from worldboard.store._settings import Settings
from worldboard.store.blobs import open_blobs
from worldboard.store.scheduling.queue import WakeQueue
from worldboard.store.tables import Installation, Job

_ADDED_JOBS = "added_jobs"


class Site:
    """Opening a site makes or upgrades its schema. Threads may share one; processes may not."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = _database.connect(settings.database_url)
        self.blobs = open_blobs(settings.blob_url, settings)
        _database.migrate(self.engine)
        self._writer = self.engine.execution_options(**{_database.WRITES: True})
        installation = self._installation()
        self.id = installation.site_id
        self.secret = bytes.fromhex(installation.secret)
        """What hidden splits are drawn from."""
        self.cookie_key = installation.cookie_key
        self.blobs.before_first_write = partial(_claims.claim, self.id, self.engine, self.blobs)
        self.queue = WakeQueue(settings.redis_url, self.id)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def consistent(self) -> Iterator[Session]:
        """For several reads that must see one moment, as all reads do on SQLite."""
        with self.reading() as session:
            if self.engine.dialect.name != "sqlite":
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction. Workers are woken for the jobs that it added once it has committed."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session
        for job in session.info.get(_ADDED_JOBS, ()):
            self.queue.wake(job)

    @staticmethod
    def add_job(session: Session, job: Job) -> None:
        session.add(job)
        session.info.setdefault(_ADDED_JOBS, []).append(job)

    def close(self) -> None:
        self.queue.close()
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _installation(self) -> Installation:
        # Of two roles that start together, one's row wins and both read it.
        with suppress(IntegrityError), self.writing() as session:
            if session.get(Installation, Installation.ONLY) is None:
                session.add(
                    Installation(
                        site_id=secrets.token_hex(6),
                        secret=secrets.token_hex(32),
                        cookie_key=secrets.token_hex(32),
                    )
                )
        with self.reading() as session:
            return session.get_one(Installation, Installation.ONLY)
