"""`Client`: what it covers, how it pages, and what it repeats."""

import inspect
from contextlib import suppress
from itertools import islice

import httpx
import pytest
from sqlmodel import select
from werkzeug import Response

from tests.listening import listening
from tests.uploads.test_senders import Trouble
from worldboard import Client
from worldboard.client import ApiError, _connection
from worldboard.errors import PlatformError, WorldboardError
from worldboard.schemas import BenchmarkPage
from worldboard.store.tables import Submission

AS_JSON = "Its JSON has a call."
IN_SUBMIT = "`submit` goes on with an upload by itself."
NO_CALL = {
    "get_leaderboard": "`leaderboard` reads the whole board at one moment.",
    "get_bibtex": "`citation` has it.",
    "get_badge": "`citation` has its address.",
    **dict.fromkeys(("export_comparison", "export_costs", "export_progress"), AS_JSON),
    **dict.fromkeys(("export_agreement", "export_graph", "export_citation"), AS_JSON),
    **dict.fromkeys(("begin_upload", "put_part", "get_upload", "discard_upload"), IN_SUBMIT),
}


@pytest.fixture
def trouble(app):
    trouble = Trouble(app)
    with listening(trouble) as trouble.host:
        yield trouble


@pytest.fixture
def pauses(monkeypatch):
    class Clock(list):
        sleep = list.append

    monkeypatch.setattr(_connection, "time", clock := Clock())
    return clock


@pytest.fixture
def ada(stage, trouble, pauses):
    with Client(trouble.host, stage.bearer()["Authorization"].split()[1]) as client:
        yield client


def test_every_operation_has_a_call_or_a_reason(app, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    routes, asked = app.url_map.bind("site"), set()

    def refuse(request):
        """But for the look that comes before an import."""
        rule, _ = routes.match(request.url.path, request.method, return_rule=True)
        asked.add(rule.endpoint.rpartition(".")[2])
        is_look = (request.method, request.url.path) == ("GET", "/api/v1/imports")
        return httpx.Response(200, json={"items": []}) if is_look else httpx.Response(404)

    caller = Client("site", "token")
    caller._http = httpx.Client(base_url=caller.url, transport=httpx.MockTransport(refuse))
    variants = {
        "format": ("tex", "md", "csv", "parquet"),
        **{"dev": (False, True), "user_id": (1,), "shipped": ("maze",)},
    }
    for name, call in inspect.getmembers(caller, inspect.ismethod):
        if name.startswith("_") or name in ("close", "patiently"):
            continue
        taken = inspect.signature(call).parameters.values()
        needed = (it for it in taken if it.default is it.empty and it.kind != it.VAR_KEYWORD)
        usual = {it.name: 1 if it.annotation is int else "1" for it in needed}
        names = {"shipped" if it.name == "fields" else it.name for it in taken} & variants.keys()
        for changed in ({}, *({each: value} for each in names for value in variants[each])):
            with suppress(WorldboardError):
                list(call(**usual | changed) or ())

    paths = client.get("/api/v1/openapi.json").json["paths"].values()
    operations = {operation["operationId"] for path in paths for operation in path.values()}
    assert operations - asked == NO_CALL.keys()


def test_a_walk_is_lazy_and_has_no_repeat_or_gap_whatever_comes_and_goes(ada, stage, trouble):
    ids = [stage.submit(f"agent {number}") for number in range(7)]
    with stage.site.writing() as session:
        rows = {row.id: row for row in session.exec(select(Submission))}
        for id in ids[1:5]:
            rows[id].submitted_at = rows[ids[3]].submitted_at
    expected = [each.id for each in ada.submissions("maze")]
    trouble.seen.clear()

    walk = Client(ada.url, "").submissions("maze", page_size=2)
    seen = [each.id for each in islice(walk, 2)]
    assert trouble.seen["GET submissions"] == 1
    stage.submit("newer")
    seen += [each.id for each in islice(walk, 2)]
    with stage.site.writing() as session:
        for id in seen:
            session.get_one(Submission, id).private = True
    seen += [each.id for each in walk]
    assert seen == expected and sorted(seen) == sorted(ids)


def test_a_list_that_pages_by_position_repeats_nothing(ada, stage):
    stage.publish("pond")
    walk = ada._walk(BenchmarkPage, lambda each: each.slug, "/api/v1/benchmarks", limit=1)
    first = next(walk)
    stage.publish("alley")
    assert [each.slug for each in (first, *walk)] == ["maze", "pond"]


def test_a_read_is_repeated_through_faults_with_the_pause_that_was_asked(ada, trouble, pauses):
    limited = Response(status=429, headers={"Retry-After": "40"})
    faults = [Response(status=502), "lose the answer", limited, Response(status=429)]
    trouble.faults = {"GET benchmarks": faults}
    assert [each.slug for each in ada.benchmarks()] == ["maze"]
    assert len(pauses) == 4 and pauses[0] <= 0.25 <= pauses[1] and pauses[2] == 40

    trouble.faults = {"GET maze": [Response(status=503)] * 9}
    with pytest.raises(ApiError, match="503"):
        ada.benchmark("maze")
    assert trouble.seen["GET maze"] == 6

    trouble.faults = {"GET me": [Response(status=429, headers={"Retry-After": "3600"})]}
    with pytest.raises(ApiError) as refused:
        ada.me()
    assert (refused.value.retry_after, trouble.seen["GET me"]) == (3600, 1)
    with pytest.raises(ApiError, match="nowhere"):
        ada.benchmark("nowhere")
    assert trouble.seen["GET nowhere"] == 1


def test_only_a_change_that_is_safe_is_repeated(ada, stage, trouble):
    id = stage.scored()
    trouble.faults = {"POST teams": ["lose the answer"], "POST withdraw": ["lose the answer"]}
    with pytest.raises(PlatformError):
        ada.create_team("Once")
    assert ada.withdraw(id).withdrawn
    assert (trouble.seen["POST teams"], trouble.seen["POST withdraw"]) == (1, 2)


def test_a_download_that_breaks_off_starts_again_or_leaves_the_old_file(tmp_path, pauses):
    bodies = [b"cut", b"whole file", b"cut"]

    def site(_environ, start_response):
        start_response("200 OK", [("Content-Length", "10")])
        return [bodies.pop(0)]

    with listening(site) as host:
        assert Client(host).evidence("id", tmp_path / "a.zip").read_bytes() == b"whole file"
        with pytest.raises(PlatformError):
            Client(host, retries=0).evidence("id", tmp_path / "a.zip")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"whole file"]
