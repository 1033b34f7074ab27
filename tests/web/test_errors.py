import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event
from sqlalchemy import exc as sql

from tests.web.visits import problem, send, sign_up, words
from worldboard.errors import PlatformError

ODD_NUMBERS = ["-1", "1.5", "1e9", "x", "", "%00", "²", "9" * 20, "9" * 5000]


def test_an_unknown_thing_is_named_with_what_there_is(client):
    assert "openapi.json" in problem(client.get("/api/v1/nothing"), 404)
    assert "Use one of: maze" in problem(client.get("/api/v1/benchmarks/mace"), 404)
    assert "latest is 1" in problem(client.get("/api/v1/benchmarks/maze?version=2"), 404)
    assert "'abc'" in problem(client.get("/api/v1/submissions/abc"), 404)


def test_a_wrong_method_is_told_the_right_one(client):
    response = client.delete("/api/v1/submissions")
    assert "GET or POST" in problem(response, 405)
    assert "POST" in response.headers["Allow"]


def test_a_bad_parameter_is_named(client):
    detail = problem(client.get("/api/v1/benchmarks?limit=5000"), 422)
    assert "'limit'" in detail and "1000" in detail


def test_odd_numbers_and_names_are_the_callers_fault(client, stage):
    id = stage.scored()
    addresses = [
        "/api/v1/benchmarks?limit={}",
        "/api/v1/benchmarks/{}",
        "/api/v1/benchmarks/maze?version={}",
        "/api/v1/benchmarks/maze/leaderboard?offset={}",
        "/api/v1/benchmarks/maze/leaderboard.csv?version={}",
        "/api/v1/submissions?offset={}",
        "/api/v1/submissions?benchmark=x{}",
        "/api/v1/submissions/{}/evidence",
        f"/api/v1/submissions/{id}/episodes/{{}}x/log",
        f"/api/v1/submissions/{id}/episodes/{{}}/log",
        "/benchmarks/maze?page={}",
        "/benchmarks/maze?version={}",
        "/benchmarks/maze/v{}",
        "/submissions/{}",
    ]
    for address in addresses:
        for number in ODD_NUMBERS:
            response = client.get(address.format(number), follow_redirects=True)
            assert response.status_code in (404, 422), (address, number[:20])
            assert response.is_json == address.startswith("/api/")


def test_pages_get_an_error_page(client):
    response = client.get("/benchmarks/mace")
    assert (response.status_code, response.mimetype) == (404, "text/html")
    assert "Use one of: maze" in words(response)


def test_a_fault_of_ours_is_logged_and_not_shown(app, client, caplog):
    @app.get("/api/v1/broken")
    def broken():
        raise RuntimeError("a private detail")

    assert "private" not in problem(client.get("/api/v1/broken"), 500)
    assert "a private detail" in caplog.text


def test_a_lost_database_is_503_for_probes_scripts_and_people(client, site, tmp_path):
    sign_up(client)
    site.engine.dispose()
    (tmp_path / "site.db").unlink()
    (tmp_path / "site.db").mkdir()
    for address in ("/healthz", "/api/v1/benchmarks"):
        assert "database does not answer" in problem(client.get(address), 503)
    page = client.get("/account")
    assert page.status_code == 503 and "database does not answer" in words(page)


def test_a_full_database_is_507(client, site, tmp_path):
    sign_up(client)
    with closing(sqlite3.connect(tmp_path / "site.db")) as database:
        [[pages]] = database.execute("PRAGMA page_count")
    site.engine.dispose()
    limit = f"PRAGMA max_page_count = {pages}"
    event.listen(site.engine, "connect", lambda connection, _: connection.execute(limit))
    answers = (send(client, "/account/tokens", label="x" * 100) for _ in range(200))
    refusal = next(answer for answer in answers if answer.status_code != 200)
    assert refusal.status_code == 507 and "disk is full" in words(refusal)


@pytest.mark.parametrize("part", ["evidence", "episodes/0/log"])
def test_a_lost_blob_is_503_and_tells_no_path(client, stage, tmp_path, part):
    id = stage.scored()
    shutil.rmtree(tmp_path / "blobs")
    assert str(tmp_path) not in problem(client.get(f"/api/v1/submissions/{id}/{part}"), 503)


def test_an_outage_says_when_to_come_back_and_not_where(app, client):
    inside = "db.internal:5432"
    outages = [
        PlatformError(inside),
        sql.OperationalError("SELECT 1", {}, OSError(inside)),
        sql.TimeoutError(f"QueuePool limit reached for {inside}"),
        sql.InternalError("SELECT 1", {}, OSError(inside), connection_invalidated=True),
    ]

    @app.get("/down/<int:number>")
    @app.get("/api/v1/down/<int:number>")
    def down(number):
        raise outages[number]

    for number in range(len(outages)):
        for answer in (client.get(f"/down/{number}"), client.get(f"/api/v1/down/{number}")):
            assert answer.status_code == 503 and int(answer.headers["Retry-After"]) > 0
            assert "internal" not in answer.text and "Try again later" in answer.text
