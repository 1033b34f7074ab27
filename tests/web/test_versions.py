"""Versions on the web and in the API, for organisers and for readers."""

import io
import re
from pathlib import Path

import pytest

from tests.web.visits import PASSWORD, problem, send, sign_up, words
from worldboard.store.identity import accounts
from worldboard.store.tables import Snapshot
from worldboard.store.versions import benchmarks, imports, snapshots

API = "/api/v1/benchmarks/maze/versions"
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def organiser(app, site):
    accounts.set_password(site, accounts.ensure(site, "root", admin=True), PASSWORD)
    browser = app.test_client()
    send(browser, "/login", username="root", password=PASSWORD)
    return browser


def confirm(browser, address):
    """Open a step's page, press its button, and give what the page had said."""
    page = browser.get(address)
    digest = re.search(r'name="digest" value="(\w+)"', page.text)[1]
    assert send(browser, address, digest=digest).status_code == 200
    return words(page)


def test_only_admins_organise_and_only_with_their_own_forms(app, client, stage, organiser):
    member, token = sign_up(app.test_client(), "eve"), stage.bearer("eve")
    names = {"slug": "maze", "version": 1, "step": "retire", "import_id": 1}
    for rule in app.url_map.iter_rules():
        address = re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule)
        for method in rule.methods & {"GET", "POST", "PATCH"}:
            if rule.endpoint.startswith("organising_api."):
                problem(client.open(address.format(**names), method=method, headers=token), 403)
                problem(organiser.open(address.format(**names), method=method), 401)
            elif rule.endpoint.startswith("organising.") and method == "GET":
                assert client.get(address.format(**names)).location.startswith("/login")
                assert member.get(address.format(**names)).status_code == 403
            elif rule.endpoint.startswith("organising."):
                assert send(member, address.format(**names)).status_code == 403
                forged = organiser.post(address.format(**names), content_type="multipart/form-data")
                assert forged.status_code == 400
    assert benchmarks.get(stage.site, "maze").state == "published"
    assert ("/organise" in organiser.get("/").text, "/organise" in member.get("/").text) == (1, 0)


def test_an_organiser_takes_a_version_through_its_life_on_the_pages(client, stage, organiser):
    stage.scored("=1+1", 0.25, user=SCRIPT)
    stage.publish("maze", sealed=True, draft=True, runs=2, title=SCRIPT)
    here = "/organise/maze/v2"
    assert "Version 2" not in words(client.get("/benchmarks/maze/versions"))
    assert client.get("/benchmarks/maze/changes?old=1&new=2").status_code == 404

    refused = send(organiser, f"{here}/terms", closes_at="soon", daily_quota="3", total_quota="")
    assert (refused.status_code, 'value="soon"' in refused.text) == (422, True)
    saved = send(organiser, f"{here}/terms", closes_at="2999-01-01", daily_quota="3")
    assert "closes 2999-01-01 00:00 UTC" in words(saved)
    assert "1 queued" in words(send(organiser, f"{here}/reruns", source="1"))
    [rerun, _] = organiser.get("/api/v1/submissions").json["items"]
    stage.finish(rerun["id"], 0.75)

    assert send(organiser, f"{here}/publish", digest="another draft's").status_code == 409
    assert "trials included" in confirm(organiser, f"{here}/publish")
    assert "+0.500" in words(client.get("/benchmarks/maze/changes"))
    assert "3 sealed tasks" in confirm(organiser, f"{here}/close")
    taken = send(organiser, f"{here}/snapshots", label=SCRIPT, sealed="true").request.path
    assert "stay hidden" in confirm(organiser, f"{here}/retire")
    assert "Version 2 retired" in words(client.get("/benchmarks/maze/versions"))
    assert "'=1+1" in client.get(f"/api/v1{taken}.csv").text
    for address in ("/organise", here, taken, "/benchmarks/maze/versions"):
        page = organiser.get(address)
        assert SCRIPT in words(page)
        assert SCRIPT not in page.text
    assert SCRIPT not in client.get("/benchmarks/maze/changes").text

    stage.publish("maze", draft=True)
    confirm(organiser, "/organise/maze/v3/discard")
    assert organiser.get("/organise/maze/v3").status_code == 404


def test_the_draft_form_orders_an_import_and_keeps_what_was_typed(stage, organiser):
    def upload(**fields):
        return send(organiser, "/organise/new", file=(io.BytesIO(b"PK"), SCRIPT), **fields)

    refused = upload(benchmark="My Data", title="Kept")
    assert (refused.status_code, 'value="Kept"' in refused.text) == (422, True)
    assert "waits for a worker" in words(upload(benchmark="mine", title="", cpus=""))
    imports.end(stage.site, stage.claim(None), f"{SCRIPT} is wrong.")
    page = organiser.get("/organise")
    assert f"failed {SCRIPT} is wrong." in words(page)
    assert SCRIPT not in page.text


def test_the_api_takes_the_same_steps(client, stage):
    admin = stage.bearer("root", admin=True)

    def post(path, **body):
        return client.post(f"{API}/{path}", json=body, headers=admin)

    stage.scored()
    stage.publish("maze", sealed=True, draft=True)
    assert [each["version"] for each in client.get(API).json["items"]] == [1]
    terms = client.patch(f"{API}/2", data='{"total_quota": 7}', headers=admin)
    assert terms.json["quota"]["total"] == 7
    assert "JSON object" in problem(client.patch(f"{API}/2", data="[", headers=admin), 422)
    assert "'closes'" in problem(client.patch(f"{API}/2", json={"closes": 1}, headers=admin), 422)
    stage.finish(*post("2/reruns").json["queued"])
    assert post("2/publish").json["state"] == "published"
    problem(post("2/discard"), 409)
    problem(post("2/snapshots", label="early", sealed=True), 403)
    taken = post("2/snapshots", label="paper")
    assert (taken.status_code, client.get(taken.location).json) == (201, taken.json)
    assert post("1/close").json["state"] == "closed"
    assert client.get(f"{API}/1/retire", headers=admin).json["withheld"] == 9
    assert "9 episodes will stay hidden" in problem(post("1/retire"), 409)
    assert post("1/retire", confirm=True).json["state"] == "retired"
    assert len(client.get("/api/v1/benchmarks/maze/changes").json["moves"]) == 1


def test_a_snapshot_in_the_first_format_still_shows(client, site):
    """If this fails, give the new field a default. The file stands for what sites have stored."""
    stored = Path(__file__).with_name("snapshot_format_1.json").read_bytes()
    facts = snapshots.parse(stored).model_dump(include={"id", "label", "sealed"})
    blob = site.blobs.put(stored)
    with site.writing() as session:
        session.add(Snapshot(**facts, version_id=1, blob=blob))
    assert "0.750" in words(client.get(f"/snapshots/{facts['id']}"))
    assert client.get(f"/api/v1/snapshots/{facts['id']}").data == stored
    assert ",0.75," in client.get(f"/api/v1/snapshots/{facts['id']}.csv").text
    assert snapshots.parse(stored.replace(b'"rank"', b'"later": 1, "rank"')).board.entries
