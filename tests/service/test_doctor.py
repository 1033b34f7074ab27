"""`worldboard doctor`, on things that are really broken."""

import json
import os
import socket
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import psycopg
import pytest
from sqlmodel import delete, update

from tests.servers import worldboard
from tests.store.desk import Desk
from worldboard import schemas
from worldboard.hosting._redis import find_server, private_redis
from worldboard.hosting.doctor import CHECKS, _sandbox, examine
from worldboard.limits import Limits
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.models import model_keys
from worldboard.store.operating import inspection
from worldboard.store.scheduling import queue, workers
from worldboard.store.tables import Job, now

GATEWAY = '[upstreams.acme]\napi = "openai"\nurl = "https://example.org/v1"\n'
GATEWAY += "[upstreams.acme.models.small]\ninput_price = 0\noutput_price = 0\n"


@pytest.fixture
def setting(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WORLDBOARD_")]:
        monkeypatch.delenv(name)

    def set_them(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"WORLDBOARD_{name.upper()}", str(value))

    set_them(max_upload_mib=1)
    return set_them


def findings(data=None, skip=("sandbox",)):
    """By status, what each check says."""
    found, checked = defaultdict(lambda: defaultdict(str)), set()
    for name, finding in examine(data, skip):
        assert bool(finding.fix) == (finding.status in ("warning", "failed"))
        found[finding.status][name] += f"{finding.detail} {finding.fix} "
        checked.add(name)
    assert checked == CHECKS.keys()
    return found


def test_a_laptop_with_no_site_is_checked_and_left_as_it_was(tmp_path):
    done = worldboard("doctor", cwd=tmp_path)
    assert done.returncode == 0 and "A docker sandbox starts, with" in done.stdout
    done = worldboard("doctor", "--data", "typo", "--json", cwd=tmp_path, sandbox="chroot")
    report = json.loads(done.stdout)
    failed = {it["check"] for it in report["checks"] if it["status"] == "failed"}
    assert (done.returncode, report["ok"]) == (1, False)
    assert failed == {"settings", "database", "blobs", "sandbox"}
    assert not list(tmp_path.iterdir())


def test_a_sandbox_whose_limits_do_not_hold_fails(setting, monkeypatch):
    setting(sandbox="bubblewrap")
    monkeypatch.setattr(_sandbox, "_LIMITS", Limits(processes=512))
    told = findings(skip=())["failed"]["sandbox"]
    assert "lacks the limit on scratch space, the limit on processes, the limit on memory." in told


def test_each_fault_of_a_data_folder_is_found(tmp_path, setting):
    data = tmp_path / "data"
    settings = Settings.embedded(data)
    (data / "gateway.toml").write_text(GATEWAY)
    with Site(settings) as site:
        desk = Desk(site)
        desk.scored(1.0)
        model_keys.put(site, accounts.ensure(site, "ada"), "acme", schemas.KeyOrder(key="k" * 30))
        well = findings(data)
        assert not well["failed"] and not well["warning"] and "opens: 1" in well["ok"]["vault"]
        stranded, upload = desk.submit(content=b"upload"), site.blobs.put(b"upload")
        with site.writing() as session:
            session.exec(delete(Job))
        site.blobs.path(upload).write_bytes(b"rotten")
    (data / "gateway.toml").write_text("[upstreams")
    (data / "redis.url").write_text(f"unix://{tmp_path}/gone.sock")
    setting(vault_key="another" * 5, max_upload_mib=10**12, leese_seconds=1)
    found = findings(data)
    assert found["failed"].keys() == {"blobs", "redis", "workers", "jobs", "gateway", "vault"}
    assert upload in found["failed"]["blobs"] and stranded in found["failed"]["jobs"]
    assert found["warning"].keys() == {"settings", "disk"}
    assert "Rename it to WORLDBOARD_LEASE_SECONDS" in found["warning"]["settings"]

    setting(lease_seconds="soon")
    assert findings(data)["failed"].keys() == {"settings", *found["failed"]}

    for change, status, words in [
        ("ALTER TABLE worker DROP COLUMN host", "failed", "lacks worker.host"),
        ("UPDATE alembic_version SET version_num = '9999'", "failed", "later release"),
        ("UPDATE alembic_version SET version_num = '0007'", "warning", "is 0007"),
    ]:
        with closing(sqlite3.connect(data / "worldboard.db", isolation_level=None)) as connection:
            connection.execute(change)
        assert words in findings(data)[status]["database"]
    assert "is 0007" in findings(data)["warning"]["database"], "The doctor upgraded it."
    (data / "worldboard.db").write_bytes(b"no database" * 1000)
    assert "not a database" in findings(data)["failed"]["database"]


def test_each_fault_of_servers_is_found(tmp_path, postgres, setting, monkeypatch):
    database = postgres.new_database()
    with private_redis(find_server()) as (_, redis_url):
        setting(database_url=database, blob_url=tmp_path, redis_url=redis_url)
        assert "holds no site" in findings()["warning"]["database"]
        with Site(Settings.from_environment()) as site:
            Desk(site).submit()
            workers.report(site, "one")
            well = findings()
            assert not well["failed"] and well["warning"].keys() == {"public"}
            with site.writing() as session:
                session.exec(update(Job).values(resource="gpu"))
        with queue.connect(redis_url, timeout=5) as redis:
            redis.config_set("maxmemory", 1)
        with psycopg.connect(database, autocommit=True) as connection:
            name = connection.info.dbname
            connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        monkeypatch.setattr(inspection, "now", lambda: now() - timedelta(minutes=5))
        failed = findings()["failed"]
    assert failed.keys() == {"database", "redis", "jobs", "clock"}
    assert "read-only" in failed["database"] and "maxmemory" in failed["redis"]
    assert "takes gpu jobs" in failed["jobs"] and "s behind" in failed["clock"]

    with socket.create_server(("127.0.0.1", 0)) as silent:
        setting(database_url=f"postgresql://ada:hunter2@127.0.0.1:{silent.getsockname()[1]}/site")
        monkeypatch.setitem(CHECKS, "database", replace(CHECKS["database"], seconds=0.2))
        found = findings()
    assert "No answer came" in found["failed"]["database"] and "blobs" in found["ok"]
