"""Readiness, metrics and the admin's page."""

import shutil
import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from tests.web import walk
from tests.web.visits import send, words
from worldboard.store.operating import readiness
from worldboard.store.scheduling import leases, pipeline, workers
from worldboard.store.submitting import status

TOKEN = "a-token-for-metrics-alone"
SCRAPER = {"Authorization": f"Bearer {TOKEN}"}


def samples(response):
    families = text_string_to_metric_families(response.text)
    return {(it.name, *it.labels.values()): it.value for each in families for it in each.samples}


@pytest.mark.parametrize("settings", [{"metrics_token": TOKEN}])
def test_readiness_and_metrics_tell_of_each_broken_part(client, stage, tmp_path, monkeypatch):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    site, root = stage.site, stage.bearer("root", admin=True)

    def state():
        response = client.get("/readyz")
        assert str(tmp_path) not in response.text
        failing = [name for name, check in response.json["checks"].items() if not check["ok"]]
        return response.status_code, response.json["status"], failing

    assert state() == (200, "degraded", ["redis", "workers"])
    workers.report(site, "one")
    assert state() == (200, "degraded", ["redis"])
    callers = ({}, {"Authorization": "Bearer é"}, stage.bearer(), root, SCRAPER)
    answers = [client.get("/metrics", headers=each).status_code for each in callers]
    assert answers == [401, 401, 403, 200, 200]
    assert client.get("/api/v1/admin/overview", headers=SCRAPER).status_code == 401
    assert samples(client.get("/metrics", headers=SCRAPER))["worldboard_workers", "idle"] == 1

    shutil.rmtree(tmp_path / "blobs")
    assert state() == (503, "unavailable", ["blobs", "redis"])
    told = client.get("/api/v1/admin/overview", headers=root).json["readiness"]
    assert str(tmp_path) in told["checks"]["blobs"]["detail"]

    @event.listens_for(site.engine, "before_cursor_execute")
    def fail(*_):
        raise OperationalError("", None, OSError(f"No {tmp_path}"))

    assert state() == (503, "unavailable", ["database", "blobs", "redis", "workers"])
    left = samples(client.get("/metrics", headers=SCRAPER))
    assert left["worldboard_up", "database"] == 0 and ("worldboard_workers", "idle") not in left


def test_a_part_that_hangs_is_asked_once_and_holds_nobody_up(site, monkeypatch):
    release, asked = threading.Event(), []
    monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    monkeypatch.setattr(site.blobs, "check", lambda: asked.append(1) or release.wait())
    probes = readiness.Probes(site)
    assert [probes.report().checks["blobs"].ok for _ in range(3)] == [False] * 3
    assert asked == [1]
    monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 60)
    release.set()
    assert probes.report().checks["blobs"].ok


def test_an_admin_retries_by_page_or_api_and_nobody_else_can(app, stage):
    site = stage.site
    first, second, slow = (stage.submit(f"<b>{n}", user=f"user{n}") for n in range(3))
    pipeline.refuse(site, stage.claim(first), "<i>No GPU.", charged=False, ours=True)
    pipeline.refuse(site, stage.claim(second), "No agent.py.")
    lease = stage.claim(slow)
    leases.retry_later(site, lease, "<i>The disk broke.")
    acts = [f"/admin/submissions/{first}/retry", f"/admin/jobs/{lease.job.id}/run"]

    assert app.test_client().get("/admin").location.startswith("/login")
    owner = walk.visitor(app, site, "user0")
    assert {owner.get(at).status_code for at in ("/admin", "/api/v1/admin/overview")} == {403}
    assert {send(owner, at).status_code for at in acts} == {403}
    assert {owner.post(f"/api/v1{at}").status_code for at in acts} == {403}

    root = walk.visitor(app, site, "root", admin=True)
    page = root.get("/admin")
    assert "<i>" not in page.text and "<b>0" not in page.text
    order = ["The disk broke.", "the site's fault", "No GPU.", "the upload's fault", "No agent.py."]
    assert sorted(order, key=words(page).index) == order
    assert root.post(acts[0]).status_code == 400
    assert status.get(site, first).status == "failed"

    assert "is queued again" in words(send(root, acts[0]))
    assert "is under way" in words(send(root, acts[0]))
    assert "is due now" in words(send(root, acts[1]))
    retried = root.post(f"/api/v1/admin/submissions/{second}/retry")
    assert (retried.status_code, retried.json["queued"]) == (202, True)
    assert root.post(f"/api/v1{acts[1]}").json == {"job": lease.job.id, "was_delayed": False}
    assert root.get("/api/v1/admin/overview").json["queues"][0]["waiting"] == 3
