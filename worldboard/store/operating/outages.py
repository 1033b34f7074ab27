"""Tells a database that is away from a bug in what it was asked."""

from sqlalchemy import exc as sql

# A job spends no attempt on these, so a bug's code among them would keep it going round for ever.
_OUTAGES = (
    "08",  # A lost connection.
    "25006",  # A standby, as the old primary is after a failover.
    "25P03",  # A writer that was paused.
    "25P04",  # A transaction's time-out.
    "40",  # A deadlock.
    "53",  # A lack of resources.
    "55P03",  # A lock's time-out.
    "57",  # A shutdown, or a statement that timed out or was cancelled.
    "58",  # A failing disk or system.
    "SQLITE_BUSY",
    "SQLITE_CANTOPEN",
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_LOCKED",
    "SQLITE_PERM",
    "SQLITE_PROTOCOL",  # A lost race for the write-ahead log's lock.
    "SQLITE_READONLY",
)
_DISK_FULL = ("53100", "SQLITE_FULL")


def is_database_away(error: BaseException) -> bool:
    if not isinstance(error, sql.DBAPIError):
        return isinstance(error, sql.TimeoutError)
    if error.connection_invalidated:
        return True
    if code := _code_of(error):
        return code.startswith(_OUTAGES)
    return isinstance(error, sql.OperationalError | sql.InterfaceError)


def is_database_full(error: BaseException) -> bool:
    return isinstance(error, sql.DBAPIError) and _code_of(error) in _DISK_FULL


def _code_of(error: sql.DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
