"""The database's time, which all machines share whatever their own clocks say."""

import time
from datetime import UTC, datetime, timedelta
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Dialect, func, select

_TRUSTED_SECONDS = 10
_QUICK_SECONDS = 0.1

_readings: WeakKeyDictionary[Dialect, tuple[datetime, float]] = WeakKeyDictionary()


def database_time(connection: Connection) -> datetime:
    """Read now and then, and counted on in between, so that it costs no query."""
    if connection.dialect.name == "sqlite":
        return datetime.now(UTC)
    asked_at = time.monotonic()
    reading = _readings.get(connection.dialect)
    if reading and asked_at - reading[1] < _TRUSTED_SECONDS:
        return reading[0] + timedelta(seconds=asked_at - reading[1])
    told: datetime = connection.execute(select(func.clock_timestamp())).scalar_one()
    told = told.astimezone(UTC)
    if time.monotonic() - asked_at < _QUICK_SECONDS:
        _readings[connection.dialect] = told, asked_at
    return told
