"""How a role starts when its servers are away, wrong or open to all."""

import os
import time

import pytest

from tests.servers import eventually, free_ports
from worldboard.errors import InputError, PlatformError
from worldboard.hosting import exposure, pulse
from worldboard.hosting.startup import open_when_up
from worldboard.store import Settings


def test_a_server_that_is_away_is_waited_for_but_not_for_ever(tmp_path, caplog):
    port = free_ports(1)[0]
    usual = {"database_url": f"sqlite:///{tmp_path}/site.db", "blob_url": str(tmp_path / "blobs")}
    away = {
        "database": {"database_url": f"postgresql://ada:hunter2@127.0.0.1:{port}/site"},
        "blob store": {"blob_url": f"s3://ada:hunter2@blobs?endpoint=http://127.0.0.1:{port}"},
    }
    for part, address in away.items():
        settings = Settings(**usual | address, startup_seconds=1, blob_cache_dir=tmp_path / "cache")
        with pytest.raises(PlatformError, match=f"The {part} did not come up") as refusal:
            open_when_up(settings)
        assert "hunter2" not in str(refusal.value) + caplog.text
    assert "for the database" in caplog.text


def test_a_wrong_address_is_not_waited_for(tmp_path, postgres, caplog):
    right = postgres.new_database()
    for address, kind, words in [
        (right.replace("/site_", "/absent_"), PlatformError, "does not exist"),
        (right.replace("postgres@", "nobody@"), PlatformError, "does not exist"),
        (f"{right}&colour=red", PlatformError, "colour"),
        ("mysql://db/site", InputError, "must be"),
    ]:
        with pytest.raises(kind, match=words):
            open_when_up(Settings(database_url=address, blob_url=str(tmp_path), startup_seconds=5))
    assert "Waiting" not in caplog.text


def test_risky_settings_are_warned_of_only_beyond_loopback(caplog):
    risky = Settings(database_url="", blob_url="", rate_limits=False)
    exposure.warn(risky, "::1")
    exposure.warn(Settings(database_url="", blob_url="", proxies=1, registration="open"), "::")
    assert not caplog.text
    exposure.warn(risky, "0.0.0.0")
    assert all(f"WORLDBOARD_{it}" in caplog.text for it in ("PROXIES", "RATE_LIMITS", "REGISTR"))


def test_a_workers_word_runs_out(tmp_path):
    file = tmp_path / "health"
    pulse.keep(file, 600, iter([True]).__next__)
    eventually(lambda: file.stat().st_mtime)
    pulse.check(file)
    os.utime(file, (0, time.time() - 5))
    with pytest.raises(PlatformError, match="has not been live for"):
        pulse.check(file)
