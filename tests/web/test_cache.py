"""Kept boards are never stale and never another's. Each change comes by another connection."""

import gzip
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from flask import request_started, template_rendered
from sqlalchemy import text
from sqlmodel import update

from tests.web import walk
from tests.web.stage import Stage
from tests.web.visits import problem, words
from worldboard.app import create_app
from worldboard.app._cache import _effort, _views
from worldboard.app._cache._shelf import Shelf
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.scheduling import workers
from worldboard.store.submitting import submissions
from worldboard.store.tables import ApiToken, HumanScore, Version, now

PAGE, API = "/benchmarks/maze", "/api/v1/benchmarks/maze/leaderboard"


@pytest.fixture(autouse=True)
def no_expiry(monkeypatch):
    """Or a slow machine would pass by the clock alone."""
    monkeypatch.setattr(_views, "_UNCHECKED_SECONDS", 3600)
    monkeypatch.setattr(_effort, "_BURST_SECONDS", 3600)


class Watched:
    """An app on its own connections, which counts what it does."""

    def __init__(self, site):
        self.app = create_app(site)
        self.client, self.in_flask, self.rendered = self.app.test_client(), 0, 0
        request_started.connect(self._count_request, self.app)
        template_rendered.connect(self._count_rendering, self.app)

    def _count_request(self, _):
        self.in_flask += 1

    def _count_rendering(self, _, **__):
        self.rendered += 1

    def settled(self, address, client=None, **how):
        """The first answer, once the next ones are known to be equal, and kept."""
        client = client or self.client
        first = client.get(address, **how)
        assert first.status_code == 200, first.text
        for _ in range(20):
            before = self.in_flask
            again = client.get(address, **how)
            assert walk.content(again) == walk.content(first)
            # A PostgreSQL server's other databases commit too.
            if self.in_flask == before:
                return first
        pytest.fail(f"{address} is never kept")


@pytest.fixture(params=["sqlite", "postgresql"])
def apart(request, tmp_path):
    on_sqlite = request.param == "sqlite"
    database = on_sqlite or request.getfixturevalue("postgres").new_database()
    settings = Settings(
        database_url=f"sqlite:///{tmp_path}/site.db" if on_sqlite else database,
        blob_url=str(tmp_path / "blobs"),
        lease_seconds=600,
    )
    with Site(settings) as writer, Site(settings) as reader:
        yield Stage(writer), Watched(reader)


def test_every_change_shows_in_the_next_answer(apart):
    stage, web = apart
    stage.publish("maze", sealed=True, runs=1)

    def names(query=""):
        found = [each["name"] for each in web.settled(API + query).json["entries"]]
        for address in (PAGE, API + ".csv"):
            shown = web.settled(address + query).text.partition('id="in-progress"')[0]
            assert {name for name in ("Ann", "Bo") if re.search(rf"\b{name}\b", shown)} == {*found}
        return found

    assert names() == [] and "Nothing is scored" in words(web.settled("/"))
    first = stage.submit("Ann")
    assert "No worker is running" in words(web.settled(PAGE))
    workers.report(stage.site, "worker")
    assert "No worker is running" not in words(web.settled(PAGE))
    stage.step(first)
    stage.step(first)
    assert re.search(r"[1-9]\d* of \d+", words(web.settled(PAGE)))
    stage.finish(first)
    assert "In progress" not in words(web.settled(PAGE)) and "Ann" in words(web.settled("/"))
    second = stage.scored("Bo", 1.0)
    assert names() == names("?aggregate=iqm") == ["Bo", "Ann"]
    submissions.withdraw(stage.site, accounts.ensure(stage.site, "ada"), second)
    assert names() == names("?aggregate=iqm") == ["Ann"]
    assert web.settled(f"{API}?aggregate=iqm").json["stale"]
    stage.step(None)
    assert not web.settled(f"{API}?aggregate=iqm").json["stale"]

    row = {"score": 0.25, "ci": None, "families": {}, "players": 1, "episodes": 1, "tasks": 1}
    with stage.site.writing() as session:
        session.add(HumanScore(version_id=1, row=row))
    assert web.settled(API).json["humans"]["score"] == 0.25 and "People" in web.settled(PAGE).text

    stage.publish("maze", runs=2)
    assert web.settled(API).json["version"] == 2 and names() == []
    assert web.settled("/api/v1/benchmarks").json["items"][0]["version"] == 2
    assert "The latest is version 2" in words(web.settled(f"{PAGE}/v1"))

    rendered = web.rendered
    workers.report(stage.site, "worker")
    web.settled(f"{PAGE}/v1")
    assert web.rendered == rendered, "a commit that changes no board renders nothing"

    if stage.site.engine.dialect.name == "postgresql":
        others = "FROM pg_stat_activity WHERE datname = current_database()"
        others += " AND pid <> pg_backend_pid()"
        with stage.site.engine.connect() as connection:
            states = connection.scalars(text(f"SELECT state {others}")).all()
            assert "idle in transaction" not in states
            connection.execute(text(f"SELECT pg_terminate_backend(pid, 5000) {others}"))
        stage.publish("maze", runs=3)
        assert web.settled(API).json["version"] == 3


def test_the_clock_alone_ends_a_token_and_closes_a_board(stage, monkeypatch):
    stage.publish("final", sealed=True, runs=1)
    web, closes = Watched(stage.site), now() + timedelta(minutes=10)
    monkeypatch.setattr(_views, "KEPT_SECONDS", 3600)
    bearer, expires = stage.bearer(), closes - timedelta(minutes=9)
    with stage.site.writing() as session:
        session.exec(update(Version).values(closes_at=closes))
        session.exec(update(ApiToken).values(expires_at=expires))
    web.settled(API, headers=bearer)
    monkeypatch.setattr("worldboard.store.identity.api_tokens.now", lambda: expires)
    monkeypatch.setattr(time, "time", expires.timestamp)
    assert problem(web.client.get(API, headers=bearer), 401)

    assert "open until" in words(web.settled("/benchmarks/final"))
    assert web.client.get("/benchmarks/final?sealed=true").status_code == 403
    for module in ("tables._versions", "leaderboards.board_stamps"):
        monkeypatch.setattr(f"worldboard.store.{module}.now", lambda: closes)
    monkeypatch.setattr(time, "time", closes.timestamp)
    assert "sealed scores are out" in words(web.client.get("/benchmarks/final"))


def test_nobody_gets_what_was_kept_for_another(stage):
    site, web = stage.site, Watched(stage.site)
    stage.publish("maze", runs=2, draft=True)
    root, bob = (
        walk.visitor(web.app, site, name, admin=name == "root") for name in ("root", "bob")
    )
    pages = [web.settled(PAGE, client) for client in (root, bob, web.client)]
    assert ["Organise" in page.text for page in pages] == [True, False, False]
    assert ["Log out" in page.text for page in pages] == [True, True, False]
    kept_by = [page.headers["Cache-Control"] for page in pages]
    assert kept_by == ["private, no-cache", "private, no-cache", "no-cache"]
    assert "Set-Cookie" not in pages[2].headers
    # Its CSRF token could be worked out from compressed sizes.
    assert bob.get(PAGE, headers={"Accept-Encoding": "gzip"}).content_encoding is None

    for draft in (f"{PAGE}/v2", f"{PAGE}?version=2", f"{API}?version=2"):
        for _ in range(3):
            seen = root.get(draft)
            assert (seen.status_code, seen.headers["Cache-Control"]) == (200, "no-store")
        assert [client.get(draft).status_code for client in (bob, web.client)] == [404, 404]

    for base in ("http://one.example.org", "https://one.example.org", "http://two.example.org"):
        assert f"{base}/benchmarks/maze/v1" in web.settled(PAGE, base_url=base).text

    # Flask-Login writes the cookie again in each answer to a browser that has changed its name.
    web.settled(PAGE, bob, headers={"User-Agent": "updated"})
    account = accounts.ensure(site, "bob")
    web.settled(API, bob)
    accounts.revoke_token(site, account, accounts.tokens(site, account)[0].id)
    assert problem(bob.get(API), 401)
    token = re.search(r'name="csrf_token" value="([^"]+)"', web.settled(PAGE, root).text)[1]
    assert root.post("/logout", data={"csrf_token": token}).status_code == 303
    accounts.set_password(site, account, "another password")
    assert not any("Log out" in client.get(PAGE).text for client in (root, bob))


def test_conditional_requests_work_alike_in_every_process(stage):
    stage.scored()
    web, other = Watched(stage.site), create_app(stage.site).test_client()
    tags = {}
    for address in (PAGE, API, API + ".csv", "/"):
        whole = web.settled(address)
        tag = tags[address] = whole.headers["ETag"]
        assert {"Accept-Encoding", "Cookie"} <= set(whole.vary)
        assert ("Authorization" in whole.vary) == address.startswith("/api/")
        for client in (web.client, other):
            for held in (tag, f"W/{tag}", f'"x", {tag}', "*"):
                same = client.get(address, headers={"If-None-Match": held})
                assert (same.status_code, same.data, same.headers["ETag"]) == (304, b"", tag)
                assert same.headers["Cache-Control"] == "no-cache" and same.vary == whole.vary
            for held in ('"x"', tag[:-3] + '"', '"', "W/"):
                kept = client.get(address, headers={"If-None-Match": held})
                assert kept.data == whole.data
        for name in ("Content-Security-Policy", "X-Content-Type-Options", "Content-Type"):
            assert kept.headers[name] == whole.headers[name]
        for client in (web.client, create_app(stage.site).test_client()) if address == API else ():
            head = client.head(address)
            assert (head.data, head.content_length) == (b"", len(whole.data))
            assert client.get(address).data == whole.data
        packed = other.get(address, headers={"Accept-Encoding": "br, gzip", "If-None-Match": tag})
        assert packed.content_encoding == "gzip" and gzip.decompress(packed.data) == whole.data
        assert packed.headers["ETag"] != tag
        assert other.get(address, headers={"Accept-Encoding": "gzip;q=0"}).data == whole.data
    stage.scored("better", 1.0)
    for address, tag in tags.items():
        assert web.client.get(address, headers={"If-None-Match": tag}).status_code == 200


def test_readers_who_come_together_share_one_rendering(stage):
    web, together = Watched(stage.site), threading.Barrier(8)

    def read(number):
        together.wait()
        return web.app.test_client().get(f"{PAGE}?from={number % 2}").data

    with ThreadPoolExecutor(8) as pool:
        for renderings in (1, 2):
            assert len(set(pool.map(read, range(8)))) == 1 and web.rendered == renderings
            stage.scored()


def test_under_a_crowd_only_the_counts_of_episodes_lag(stage, monkeypatch):
    monkeypatch.setattr(_effort, "_BURST_SECONDS", 0)
    monkeypatch.setattr(_effort, "_SHARE", 1e-9)
    web, first = Watched(stage.site), stage.submit("first")
    before = words(web.settled(PAGE))
    stage.step(first)
    stage.step(first)
    assert words(web.client.get(PAGE)) == before
    submissions.cancel(stage.site, accounts.ensure(stage.site, "ada"), first)
    second = stage.submit("second")
    shown = words(web.client.get(PAGE))
    assert "second ada" in shown and "first ada" not in shown
    stage.step(second)
    stage.step(second)
    monkeypatch.setattr(_views, "_UNCHECKED_SECONDS", 0)
    assert re.search(r"[1-9]\d* of \d+", words(web.client.get(PAGE)))


def test_a_shelf_keeps_to_its_size():
    shelf = Shelf(100_000)
    for key in (*range(10), 7, 10):
        shelf.put(key, "kept", 30_000)
    shelf.put(11, "too large", 100_000)
    assert [key for key in range(12) if shelf.get(key)] == [7, 9, 10]
