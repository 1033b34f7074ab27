"""What each extra condition shows the agent, and what consolidation measures."""

import base64
import json

import pytest

from tests.alien.players import Sitting, call, case_of, oracle, version, world_of
from worldboard.protocol import AgentLost
from worldboard.tracks.alien._worlds import key_from

SMALL = {"tasks": 6, "rounds": 2, "probes": 2, "copies": 1, "notes_bytes": 8}


@pytest.fixture(params=["code", "logic"])
def dataset(request):
    return version(world=request.param, **SMALL)


@pytest.fixture
def logic():
    """Its rules change in a fraction of the other's time."""
    return version(world="logic", **SMALL)


def sitting(dataset, condition, inheritance=b"", **instead):
    case = case_of(dataset, condition, inheritance=inheritance)
    return Sitting(case, oracle(world_of(case), **instead))


def test_direct_answer_and_the_early_open_book_have_no_rounds(dataset):
    [direct], [early] = (sitting(dataset, it).processes for it in ("direct", "open-book-before"))
    assert direct.heard[0]["phase"] == "report" and direct.opening["transcript"] == []
    assert early.opening.keys() - direct.opening.keys() == {"rules", "book"}
    assert early.opening["rules"] == {it.id: it.value for it in world_of(case_of(dataset)).rules}


def test_late_open_book_is_kept_from_the_explorer(dataset):
    explorer, copy = sitting(dataset, "open-book-after").processes
    assert not any({"rules", "book"} & each["data"].keys() for each in explorer.heard)
    assert len(copy.opening["transcript"]) == 2 and copy.opening["book"] and copy.snapshot == 0


def test_no_tool_has_rounds_and_no_feedback(dataset):
    explorer, copy = sitting(dataset, "no-tool").processes
    assert [each["data"]["feedback"] for each in explorer.heard] == [None] * 4
    assert [each["feedback"] for each in copy.opening["transcript"]] == [None] * 2


def test_fixed_probes_are_read_and_not_written(dataset):
    explorer, copy = sitting(dataset, "fixed-probes").processes
    assert [each["tools"] for each in explorer.heard] == [["end_round", "quit"]] * 2
    shown = [
        {"round": it["data"]["round"], **s} for it in explorer.heard for s in it["data"]["shown"]
    ]
    assert copy.opening["transcript"] == shown and len({it["source"] for it in shown}) == 4
    assert all(it["feedback"] == world_of(case_of(dataset)).probe(it["source"]) for it in shown)


def test_replay_shows_the_probes_of_a_ranked_trajectory_without_its_words(dataset):
    ranked = sitting(dataset, None)
    _, copy = sitting(dataset, "replay", base64.b64decode(ranked.outcome["bequest"])).processes
    own = ranked.processes[1].opening["transcript"]
    assert [each | {"say": "Try."} for each in copy.opening["transcript"]] == own != []
    assert sitting(dataset, "replay").processes[1].opening["transcript"] == []


def test_conditions_are_tested_after_every_round_if_the_organiser_pays():
    dataset = version(world="code", conditions_by_round=True, test_every_round=False, **SMALL)
    assert len(sitting(dataset, None).processes) == 2
    assert {"accuracy@0", "accuracy@1"} <= sitting(dataset, "no-tool").measures.keys()


def test_notes_are_all_that_passes_and_no_task_is_seen_before_the_last_probe(logic):
    notes = iter(["too long by far"] * 2 + ["first: éé", "second"])
    played = sitting(logic, "consolidation", remember=lambda _: call("remember", notes=next(notes)))
    explorer, mender, from_notes, after_drift, from_transcript = played.processes
    assert "Cut them to 8" in explorer.heard[-1]["error"]
    assert {each["phase"] for each in mender.heard} == {"explore", "remember"}
    brief = (mender, from_notes, after_drift)
    assert [each.opening["notes"] for each in brief] == ["first: ", "first: ", "second"]
    assert not any({"transcript", "remarks"} & each.opening.keys() for each in brief)
    assert [each.snapshot for each in (*brief, from_transcript)] == [None, None, None, 0]


def test_agent_that_is_lost_while_mending_keeps_its_old_notes(logic):
    def crash(process):
        return AgentLost("Gone.") if "notes" in process.opening else None

    played = sitting(logic, "consolidation", explore=crash)
    assert played.processes[3].opening["notes"] == "Noted."
    assert (played.score, played.measures["copies lost: Gone."]) == (1, 1)


@pytest.mark.parametrize("run", range(3))
def test_changed_world_is_asked_with_the_same_share_of_unprovable_tasks(logic, run):
    case = case_of(logic, "consolidation", run)
    played = Sitting(case, oracle(world_of(case), answer=lambda _: call("unprovable")))
    assert played.measures["accuracy_after_drift"] == pytest.approx(played.score) == 2 / 6


def test_revision_tells_the_stubborn_from_the_forgetful_and_the_learner():
    case = case_of(version(world="logic", rounds=1, copies=1), "consolidation")
    before = world_of(case)
    after = before.drifted(key_from(*case.files.values(), "drift", 0))

    def measures(later):
        notes = iter(["old", "new"])
        earlier = oracle(before, remember=lambda _: call("remember", notes=next(notes)))

        def policy(process):
            return (later if process.opening.get("notes") == "new" else earlier)(process)

        return Sitting(case, policy).measures

    old, new = ({(it.id, json.dumps(it.value)) for it in each.rules} for each in (before, after))
    outdated, kept, changes = len(old - new), len(old & new), len({id for id, _ in old ^ new})
    names = ("outdated_dropped", "still_true_kept", "changes_learned")
    stubborn, learner = measures(oracle(before)), measures(oracle(after))
    forgetful = measures(oracle(before, report=lambda _: call("report", rules={})))
    assert (learner["outdated"], learner["still_true"]) == (outdated, kept) and outdated > 0
    assert [learner[name] for name in names] == [outdated, kept, changes]
    assert [stubborn[name] for name in names] == [0, kept, 0]
    assert [forgetful[name] for name in names[:2]] == [outdated, 0]
    assert stubborn["accuracy_after_drift"] < learner["accuracy_after_drift"] == 1
