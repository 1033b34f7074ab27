"""The life of `worldboard serve` and of the roles, on sites with no worker to wait for."""

import os
import signal
from pathlib import Path

import httpx
import pytest

from tests.servers import announced_address, eventually, serving, started, worldboard
from worldboard import Client
from worldboard.hosting import shipped
from worldboard.store import Settings, Site


def children(pid):
    listed = Path(f"/proc/{pid}/task/{pid}/children").read_text()
    return [int(child) for child in listed.split()]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def submissions(url):
    return httpx.get(f"{url}/api/v1/submissions").json()["items"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_no_process_outlives_serve(tmp_path, number):
    with serving(tmp_path, "--workers", 0, shipped="none") as served:
        processes = descendants(served.process.pid)
        assert len(processes) >= 3
        served.process.send_signal(number)
        assert served.process.wait() == (0 if number == signal.SIGINT else -number)
        eventually(lambda: not any(map(is_running, processes)))


@pytest.mark.long
def test_restart_keeps_the_site_and_a_dead_child_comes_back(tmp_path):
    with serving(tmp_path, "--workers", 0, shipped="clearing") as first:
        before = Client(first.url).benchmarks(), submissions(first.url)
    assert first.process.returncode == 0
    with serving(tmp_path, "--workers", 0, shipped="clearing") as second:
        assert (Client(second.url).benchmarks(), submissions(second.url)) == before
        redis, web = children(second.process.pid)
        os.kill(redis, signal.SIGKILL)
        os.kill(web, signal.SIGKILL)
        eventually(lambda: len(set(children(second.process.pid)) - {redis, web}) == 2)
        assert httpx.get(f"{second.url}/healthz", timeout=60).status_code == 200


@pytest.mark.long
def test_web_role_runs_alone_with_hidden_tasks_of_its_own(tmp_path, postgres):
    log = tmp_path / "web.log"
    urls = {"database_url": postgres.new_database(), "blob_url": (tmp_path / "blobs").as_uri()}
    with started("web", "--port", 0, log=log, **urls) as web:
        url = announced_address(web, log)
        eventually(lambda: answers(url))
        assert [each["status"] for each in submissions(url)] == ["queued", "queued"]
        with Site(Settings.embedded(tmp_path)) as another:
            theirs = shipped.publish(another, "worldtest-mini")
        assert Client(url).benchmark("worldtest-mini").digest != theirs.digest


def answers(url):
    try:
        return httpx.get(f"{url}/healthz").is_success
    except httpx.TransportError:
        return False


def test_role_names_the_settings_that_it_lacks():
    done = worldboard("worker")
    assert done.returncode == 1
    assert "WORLDBOARD_DATABASE_URL: not set" in done.stderr
