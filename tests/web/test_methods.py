import html
import re

import httpx
from sqlalchemy import event

from tests.web.visits import problem, words
from worldboard import Client
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import methods
from worldboard.store.submitting import submissions
from worldboard.store.versions import lifecycle

API, PAGE = "/api/v1/methods/profile", "/methods/profile"
OURS = {"team": "ada", "name": "dreamer"}


def showings(client, **asked):
    found = client.get(API, query_string=OURS | asked).json["benchmarks"]
    return {each["benchmark"]: each["showing"] for each in found}


def test_profile_has_each_boards_own_entries_and_says_where_it_is_missing(stage, client):
    for slug in ("older", "skipped"):
        stage.publish(slug)
    stage.baseline("random", 0.1)
    stage.scored("dreamer", 0.9, user="eve")
    stage.scored("dreamer", 0.25)
    best = stage.scored("Dreamer", 0.5)
    stage.scored("DREAMER", 0.75, slug="older")
    stage.publish("older", runs=2)
    stage.scored("planner", 0.3, slug="skipped")

    found = showings(client, team="ADA")
    leader, entry, baseline = client.get("/api/v1/benchmarks/maze/leaderboard").json["entries"]
    here = found["maze"]
    assert (here["leader"], here["entry"], here["baselines"]) == (leader, entry, [baseline])
    assert (entry["submission"], here["total"]) == (best, 3)
    assert (found["older"]["version"], found["skipped"]) == (1, None)

    page = words(client.get(PAGE, query_string=OURS))
    assert "Entered on 2 of 3 benchmarks" in page and "Not entered on the latest, version 2" in page
    assert "dreamer 0.900. Baseline: random 0.100." in page and "Cost: 1 s, 10 calls" in page
    assert re.search("Not entered skipped .* other methods planner skipped", page)

    stage.scored("dreamer", 0.125, slug="older")
    assert showings(client)["older"]["entry"]["score"] == 0.125


def test_private_withdrawn_draft_and_sealed_scores_are_in_no_profile(stage, client):
    stage.publish("final", sealed=True)
    stage.publish("unborn", draft=True)
    owner = stage.bearer("ada", admin=True)
    stage.scored("dreamer", lambda it: 0.125 if it.split == "private" else 0.5, slug="final")
    lifecycle.close(stage.site, "final", 1)
    for name in ("dreamer", "unseen"):
        stage.finish(stage.submit(name, private=True))
        stage.finish(stage.submit(name, slug="unborn", number=1))
    for id in [stage.scored(name) for name in ("dreamer", "unseen")]:
        submissions.withdraw(stage.site, accounts.ensure(stage.site, "ada"), id)

    assert [slug for slug, showing in showings(client).items() if showing] == ["final"]
    for address in (API, PAGE, f"{PAGE}.svg", "/methods", "/api/v1/methods"):
        text = client.get(address, query_string=OURS, headers=owner).text
        assert "dreamer" in text and not re.search(r"unborn|unseen(?!\")|0\.125", text)
    refusal = client.get(API, query_string=OURS | {"name": "unseen"}, headers=owner)
    assert problem(refusal, 404).endswith("The team has: 'dreamer'.")


def test_any_name_has_an_address_from_the_board_and_the_client(stage, app, client):
    names = ["..", "a/b%2F?x=1&y#z+", "\"'<i>世界\uffff"]
    for name in names:
        stage.scored(name)
    links = re.findall(f'href="({PAGE}.*?)"', client.get("/benchmarks/maze").text)
    pages = (client.get(html.unescape(link)).text for link in links)
    assert [html.unescape(re.search("<h1><bdi>(.*)</bdi>", it)[1]) for it in pages] == names

    with Client("http://localhost", token="") as ours:
        ours._http = httpx.Client(transport=httpx.WSGITransport(app), base_url=ours.url)
        assert [ours.method("ada", name).name for name in names] == names
        assert {each.name for each in ours.methods("ada")} == set(names)
    first = client.get("/api/v1/methods?team=ada&limit=2").json
    assert len(first["items"] + client.get(first["next"]).json["items"]) == 3
    assert "has an entry named" in problem(client.get(f"{API}?team=%00&name=%00"), 404)
    assert "'name'" in problem(client.get(f"{API}?team=ada"), 422)


def test_queries_do_not_grow_with_benchmarks(stage):
    statements = []
    event.listen(stage.site.engine, "before_cursor_execute", lambda *sent: statements.append(sent))

    def asked():
        statements.clear()
        profile = methods.profile(stage.site, **OURS)
        return len(statements), sum(bool(each.showing) for each in profile.benchmarks)

    stage.scored("dreamer")
    queries, _ = asked()
    for slug in ("second", "third"):
        stage.publish(slug, runs=1)
        stage.scored("dreamer", slug=slug)
    assert asked() == (queries, 3)
