"""Extra conditions, from asking for them to their evidence."""

import io
import json
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.ladder.track import CONDITIONS, make
from tests.store.desk import Desk
from tests.web import walk
from tests.web.visits import send, words
from worldboard.errors import ConflictError, ForbiddenError, InputError
from worldboard.evidence import verify
from worldboard.schemas import RerunOrder, Terms
from worldboard.store.scheduling import leases
from worldboard.store.scheduling.leases import LeaseLost
from worldboard.store.submitting import episodes, intake, status, submissions
from worldboard.store.versions import lifecycle, reruns

BOTH = pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)


def scores(submission):
    return {each.name: each.score for each in submission.result.conditions}


@BOTH
def test_conditions_follow_the_ranking_and_leave_score_and_cost_alone(ladder):
    id = ladder.submit("agent", "echo, blind")
    ladder.work(until="rank")
    ranked = status.get(ladder.site, id)
    assert (ranked.status, ranked.settled, scores(ranked)) == ("succeeded", False, {})
    assert (ranked.progress.episodes_done, ranked.progress.episodes_total) == (4, 7)

    # A worker dies with a batch, and comes back after another has played it.
    dead = ladder.next_job()
    assert status.get(ladder.site, id).status == "succeeded"
    Desk.let_time_pass(ladder)
    leases.release_expired(ladder.site)
    ladder.work()
    with pytest.raises(LeaseLost):
        ladder.do(dead)

    done = status.get(ladder.site, id)
    assert (done.settled, scores(done)) == (True, {"blind": 0.1, "echo": 0.75})
    assert [each.ci is None for each in done.result.conditions] == [True, False]
    assert (done.progress.episodes_done, done.progress.episodes_total) == (7, 7)
    assert (done.result.ci, done.cost) == (ranked.result.ci, {"seconds": 1.0})
    assert done.result.diagnostics.measures.keys() >= {"seen_blind", "seen_echo"}


@BOTH
def test_same_file_gains_conditions_at_any_time_and_no_second_try(ladder):
    id = ladder.scored("agent", (4, 16, 10))
    assert status.get(ladder.site, id).conditions == {}
    assert ladder.submit("agent", "blind") == id
    ladder.do(ladder.next_job())
    adding_up = ladder.next_job()
    assert ladder.submit("agent", "all") == id
    ladder.do(adding_up)
    ladder.work((20, 20, 20))
    done = status.get(ladder.site, id)
    assert (done.result.score, scores(done)) == (0.8, {"blind": 0.1, "echo": 0.75})
    assert submissions.add_conditions(ladder.site, ladder.account(), id, ["all"]) == []
    assert ladder.next_job() is None


def test_fault_of_ours_fails_only_the_conditions_which_can_be_asked_for_again(ladder):
    id = ladder.submit("agent", "blind")
    ladder.work(until="rank")
    for _ in range(2):
        leases.retry_later(ladder.site, ladder.next_job())
        Desk.let_time_pass(ladder)
    failed = status.get(ladder.site, id)
    assert (failed.status, failed.conditions) == ("succeeded", {"blind": "failed"})
    assert failed.progress.episodes_done == failed.progress.episodes_total
    ladder.scored("agent", (), "blind")
    assert scores(status.get(ladder.site, id)) == {"blind": 0.1}


def test_team_cancels_its_own_conditions_for_good_and_not_the_organisers(ladder):
    site, ada = ladder.site, ladder.account()
    lifecycle.set_terms(site, "ladder", 1, Terms(conditions="echo"))
    id = ladder.submit("agent", "blind")
    ladder.work(until="rank")
    submissions.cancel(site, ada, id)
    with pytest.raises(ConflictError, match="only an organiser"):
        submissions.cancel(site, ada, id)
    ladder.work()
    done = status.get(site, id)
    assert (done.status, done.conditions) == ("succeeded", {"blind": "cancelled", "echo": "played"})
    with pytest.raises(ConflictError, match="cannot be taken up again"):
        submissions.add_conditions(site, ada, id, ["blind"])
    with pytest.raises(ForbiddenError):
        submissions.add_conditions(site, ladder.account("eve"), id, ["echo"])
    with pytest.raises(InputError, match="Use any of: blind, echo; or all"):
        lifecycle.set_terms(site, "ladder", 1, Terms(conditions="deaf"))


def test_rerun_and_baseline_play_those_of_their_conditions_that_the_version_has(ladder):
    ladder.scored("agent", (4, 16, 10), "all")
    whole = make(b"another")
    kept = [each for each in whole.episodes if each.condition != "blind"]
    ladder.publish("ladder", replace(whole, episodes=kept, conditions=CONDITIONS[1:]))
    reruns.queue(ladder.site, "ladder", 2, RerunOrder())
    with ladder.site.blobs.stage() as upload:
        upload.write(b"kit")
        intake.accept_baseline(ladder.site, "ladder", 2, "kit", upload, ["blind", "echo"])
    ladder.work((4, 6, 10))
    assert [scores(each) for each in status.recent(ladder.site)[:2]] == [{"echo": 0.45}] * 2


def test_api_lists_them_refuses_unknown_ones_and_says_what_a_duplicate_gains(ladder, app):
    client, headers = app.test_client(), ladder.bearer()

    def submit(*names):
        form = {"benchmark": "ladder", "file": (io.BytesIO(b"pass"), "a.py")}
        form["condition"] = list(names)
        return client.post("/api/v1/submissions", data=form, headers=headers)

    listed = client.get("/api/v1/benchmarks/ladder").json["conditions"]
    assert [(each["name"], each["episodes"]) for each in listed] == [("blind", 1), ("echo", 2)]
    refused = submit("blind", "deaf")
    assert (refused.status_code, status.recent(ladder.site)) == (422, [])
    assert "'deaf'. Use any of: blind, echo; or all." in refused.json["detail"]
    id = submit().json["id"]
    again = submit("blind").json
    assert (again["id"], again["duplicate"], again["added_conditions"]) == (id, True, ["blind"])
    address = f"/api/v1/submissions/{id}/conditions"
    added = client.post(address, json={"conditions": ["all"]}, headers=headers).json
    assert added["conditions"] == {"blind": "pending", "echo": "pending"}


def test_pages_offer_them_with_their_cost_and_show_their_scores(ladder, app):
    client = walk.visitor(app, ladder.site, "ada")
    form = client.get("/benchmarks/ladder/submit")
    assert "Echo: 2 more episodes" in words(form)
    assert "<unseeing>" not in form.text
    id = ladder.scored("agent", (4, 16, 10))
    send(client, f"/submissions/{id}/conditions", condition="echo")
    assert "Echo To be played." in words(client.get(f"/submissions/{id}"))
    ladder.work()
    page = words(client.get(f"/submissions/{id}"))
    assert "Echo It hears its best climb. 0.750" in page
    assert "Blindfold: 1 more episode" in page
    assert "rung-12 0 1 \N{EN DASH}" in page
    assert "Play more conditions" not in words(app.test_client().get(f"/submissions/{id}"))


@pytest.fixture
def bundled(ladder, tmp_path):
    def bundled(id, user, change=None):
        """`change` is given the index."""
        path, written = tmp_path / "bundle.zip", io.BytesIO()
        episodes.write_bundle(ladder.site, ladder.account(user), id, written)
        with zipfile.ZipFile(written) as old, zipfile.ZipFile(path, "w") as new:
            index = json.loads(old.read("bundle.json"))
            if change:
                change(index)
            for name in old.namelist():
                new.writestr(name, json.dumps(index) if name == "bundle.json" else old.read(name))
        return path

    return bundled


def test_their_episodes_are_as_hidden_as_the_ranked_ones(ladder, bundled):
    id = ladder.scored("agent", (4, 16, 10), "all")

    def seen(user):
        shown = episodes.visible(ladder.site, ladder.account(user), id)
        return {(each.split, each.condition) for each in shown}

    assert seen("ada") == {("dev", None)}
    assert verify(bundled(id, "ada")).faults == []
    lifecycle.retire(ladder.site, "ladder", 1)
    assert seen("ada") == seen("root") >= {("test", "blind"), ("test", "echo")}


def test_evidence_verifies_and_still_matches_the_site_after_more_are_played(ladder, bundled):
    site, root = ladder.site, ladder.account("root")
    witness = SimpleNamespace(
        submission=lambda id: status.get(site, id),
        episodes=lambda id: episodes.visible(site, root, id),
    )
    id = ladder.scored("agent", (4, 16, 10), "echo")
    earlier = bundled(id, "root")
    ladder.scored("agent", (), "blind")
    report = verify(earlier, witness)
    assert (report.faults, report.result_checked, report.episodes) == ([], True, 6)

    def faults(change):
        return " ".join(verify(bundled(id, "root", change), witness).faults)

    assert faults(None) == ""
    assert "those of its tasks differ" in faults(
        lambda index: index["episodes"][1]["outcome"]["parts"].reverse()
    )
    swapped = faults(lambda index: index["episodes"][2]["outcome"].update(bequest="MjA="))
    assert "what it leaves to later episodes differs" in swapped
    assert "under echo: line 2 of the transcript" in swapped
    assert "does not follow" in faults(
        lambda index: index["result"]["conditions"][1].update(score=1)
    )
    assert "lacks its episodes" in faults(lambda index: index["episodes"].pop())
