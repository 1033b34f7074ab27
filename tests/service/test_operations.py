"""Roles that start before their database, watched through logs, metrics and health checks."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack, suppress

import httpx
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.servers import eventually, started, worldboard
from worldboard import Client
from worldboard.hosting._redis import find_server, private_redis
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.versions import benchmarks
from worldboard.tracks import Dataset, Episode, get_track

TOKEN = "a-token-for-metrics-alone"


def lines(log):
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]]


def said(log, words):
    return [line for line in lines(log) if words in line["message"]]


def status_of(address):
    with suppress(httpx.TransportError):
        return httpx.get(address, timeout=60).status_code


def children(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
    return set(map(int, found.stdout.split()))


@pytest.mark.long
def test_roles_outlast_their_database_and_tell_a_submissions_story(tmp_path, postgres):
    direct, blobs = postgres.new_database(), str(tmp_path / "blobs")
    with Site(Settings(database_url=direct, blob_url=blobs)) as site:
        episode = Episode(split="dev", task="a", family="planning", run=0, agent_seed=1, files=())
        benchmarks.publish(
            site, "maze", get_track("worldtest"), Dataset("A", "", [episode], {}, {})
        )
        token = accounts.create_token(site, accounts.ensure(site, "ada"), "test")
    # The roles reach the server's socket through a link, which the test makes and breaks.
    name, sockets = direct.removeprefix("postgresql://postgres@/").split("?host=")
    door, log = tmp_path / "door", tmp_path / "roles.log"
    with ExitStack() as stack:
        settings = {
            "database_url": f"postgresql://postgres:hunter2@/{name}?host={door}",
            "redis_url": stack.enter_context(private_redis(find_server()))[1],
            "blob_url": blobs,
            "shipped": "none",
            "sandbox": "bubblewrap",
            "log_format": "json",
            "startup_seconds": 200,
            "metrics_token": TOKEN,
            "health_file": tmp_path / "health",
        }
        web = stack.enter_context(started("web", "--port", 0, log=log, **settings))
        stack.enter_context(started("worker", log=log, **settings))
        eventually(lambda: len({line["role"] for line in said(log, "Waiting up to")}) == 2)
        assert "No worker has started" in worldboard("health", **settings).stderr
        door.symlink_to(sockets)
        url = eventually(lambda: said(log, "Worldboard is at"))[0]["message"].split()[-1]
        eventually(lambda: status_of(f"{url}/readyz") == 200)
        eventually(lambda: httpx.get(f"{url}/readyz").json()["status"] == "ok")
        eventually(lambda: worldboard("health", **settings).returncode == 0, every=1)

        form = {"data": {"benchmark": "maze"}, "files": {"file": ("a.zip", b"PK\3\4 torn")}}
        bearer = {"Authorization": f"Bearer {token}"}
        sent = httpx.post(f"{url}/api/v1/submissions", headers=bearer, timeout=60, **form)
        submission = sent.json()["id"]
        assert Client(url).wait(submission).status == "failed"

        def story():
            own = (it for it in lines(log) if it.get("submission") == submission)
            return [(it["role"], it["status"], it.get("request")) for it in own if "status" in it]

        accepted = ("web", "queued", sent.headers["X-Request-ID"])
        eventually(lambda: story() == [accepted, ("worker", "failed", None)], 10)

        for number in range(20):
            httpx.get(f"{url}/api/v1/benchmarks/maze/leaderboard").raise_for_status()
            httpx.request("PURGE", f"{url}/{number}")
            httpx.get(f"{url}/nowhere/{number}")
        door.unlink()
        with psycopg.connect(direct) as connection:
            others = "FROM pg_stat_activity WHERE datname = %s AND pid <> pg_backend_pid()"
            connection.execute(f"SELECT pg_terminate_backend(pid) {others}", [name])
        for process in children(web):
            os.kill(process, signal.SIGKILL)
        eventually(lambda: len(said(log, "answers 503 until")) == 2)
        assert status_of(f"{url}/readyz") == 503 and web.poll() is None
        door.symlink_to(sockets)
        eventually(lambda: len(said(log, "has opened the site")) == 2)

        # No process that counted these is still alive.
        metrics = httpx.get(f"{url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        counts = {
            tuple(it.labels.values()): it.value
            for family in text_string_to_metric_families(metrics)
            for it in family.samples
            if it.name == "worldboard_http_requests_total"
        }
        assert counts["benchmarks_api.get_leaderboard", "GET", "200"] == 20
        assert counts["none", "GET", "404"] == counts["none", "other", "404"] == 20
        assert "nowhere" not in metrics
    assert "gunicorn.error" in {line["logger"] for line in lines(log)}
    assert "hunter2" not in log.read_text() and token not in log.read_text()
