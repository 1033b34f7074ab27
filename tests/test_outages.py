"""Each way for a real database to go away is an outage to both roles, and a bug is none."""

import socket
import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest
from sqlalchemy.exc import DBAPIError

from worldboard.app._problems import _explain
from worldboard.store import _database
from worldboard.worker._faults import is_database_outage

OUTAGE, FULL, BUG = (503, True), (507, True), (500, False)


@contextmanager
def connected(address):
    engine = _database.connect(address)
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def taken_for(address, *statements):
    """The web role's status, and whether a worker spares the job's attempts."""
    with pytest.raises(DBAPIError) as raised, connected(address) as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    return _explain(raised.value)[0], is_database_outage(raised.value)


def test_a_server_that_ends_cancels_or_refuses_is_away(postgres):
    address = postgres.new_database()
    for statements in (
        ["SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(9)"],
        ["SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(9)"],
        ["SET statement_timeout = 10", "SELECT pg_sleep(9)"],
        ["SET transaction_read_only = on", "CREATE TABLE t ()"],
    ):
        assert taken_for(address, *statements) == OUTAGE, statements
    with psycopg.connect(address) as other:
        other.execute("SELECT pg_advisory_lock(1)")
        assert taken_for(address, "SET lock_timeout = 10", "SELECT pg_advisory_lock(1)") == OUTAGE
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert taken_for(f"postgresql://ada@127.0.0.1:{deaf.getsockname()[1]}/site") == OUTAGE
    assert taken_for(address, "SELECT * FROM nothing") == BUG
    assert taken_for(address, "SELECT array_fill(0, ARRAY[1000000000])") == BUG


def test_a_file_that_is_locked_full_or_gone_is_away(tmp_path):
    address, write = f"sqlite:///{tmp_path}/site.db", "CREATE TABLE t AS SELECT zeroblob(99999)"
    assert taken_for(address, "SELECT * FROM nothing") == BUG
    assert taken_for(address, "PRAGMA max_page_count = 2", write) == FULL
    assert taken_for(address, "PRAGMA query_only = on", write) == OUTAGE
    with closing(sqlite3.connect(tmp_path / "site.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert taken_for(address, "PRAGMA busy_timeout = 0", write) == OUTAGE
    assert taken_for(f"sqlite:///{tmp_path}") == OUTAGE
