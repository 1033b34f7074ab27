"""Tells in microseconds whether anyone, on any machine, has committed anything to the database."""

import sqlite3
import threading
from contextlib import suppress
from typing import Any

import psycopg
from sqlalchemy import Engine, event
from sqlalchemy.exc import SQLAlchemyError

from worldboard.errors import PlatformError

_DRIVER_ERRORS = (sqlite3.Error, psycopg.Error)


class CommitWatch:
    """Threads may share one. It has a connection of its own, outside the pool."""

    def __init__(self, engine: Engine) -> None:
        self.epoch = 0
        """As last read. Two readings are equal only if nothing was committed between them."""
        self._engine = engine
        self._lock = threading.Lock()
        self._connection: Any = None
        self._mark: object = None
        self._begun = self._answered = 0
        event.listen(engine, "engine_disposed", lambda _: self._close())

    def read(self) -> int:
        """The epoch, which has risen if anything was committed. Raises PlatformError."""
        begun = self._begun
        with self._lock:
            # Threads that wait together share a reading, but never one that began before they came.
            if self._answered <= begun:
                self._begun += 1
                mark = self._read_mark()
                if mark != self._mark:
                    self._mark, self.epoch = mark, self.epoch + 1
                self._answered = self._begun
            return self.epoch

    def _read_mark(self) -> object:
        try:
            if self._connection is None:
                pooled = self._engine.raw_connection()
                self._connection = pooled.driver_connection
                pooled.detach()
            if isinstance(self._connection, sqlite3.Connection):
                return self._connection.execute("PRAGMA data_version").fetchall()
            # It names the transactions that have ended. A cursor would cost thrice the round trip.
            result = self._connection.pgconn.exec_(b"SELECT pg_current_snapshot()")
            if result.status != psycopg.pq.ExecStatus.TUPLES_OK:
                raise psycopg.OperationalError(result.get_error_message())
            return result.get_value(0, 0)
        except (*_DRIVER_ERRORS, SQLAlchemyError) as error:
            self._disconnect()
            raise PlatformError(f"The database does not answer: {error}") from error

    def _close(self) -> None:
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        # Another connection's marks cannot be compared with this one's.
        connection, self._connection, self._mark = self._connection, None, None
        if connection is not None:
            with suppress(*_DRIVER_ERRORS):
                connection.close()
