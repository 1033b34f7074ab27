"""A ranked trajectory: its rounds, its copies, and what each process gets to see."""

import base64
import gzip
import json

import pytest

from tests.alien.players import Sitting, call, case_of, oracle, version, world_of
from worldboard.judge import Divergence, replay
from worldboard.protocol import AgentLost
from worldboard.tracks.alien import _bequest, track

SMALL = {"tasks": 6, "rounds": 2, "probes": 2}


@pytest.fixture(params=["code", "logic"])
def case(request):
    return case_of(version(world=request.param, **SMALL))


@pytest.fixture
def logic():
    return case_of(version(world="logic", **SMALL))


def sitting(case, **instead):
    return Sitting(case, oracle(world_of(case), **instead))


@pytest.mark.parametrize("world", ["code", "logic"])
def test_oracle_scores_all_and_is_asked_each_task_three_times_at_five_tests(world):
    case = case_of(version(world=world))
    played = sitting(case)
    assert played.outcome["parts"] == [1] * 70
    assert [played.measures[f"rules@{round}"] for round in range(5)] == [1] * 5
    explorer, *copies = played.processes
    assert {each["data"]["round"] for each in explorer.heard} == {1, 2, 3, 4}
    every_task = sorted(json.dumps(task.question) for task in world_of(case).tasks)
    assert [sorted(map(json.dumps, copy.tasks)) for copy in copies] == [every_task] * 15
    assert len({json.dumps(copy.tasks) for copy in copies}) == 15
    assert len({each.start["seed"] for each in played.processes}) == 16
    assert all(each.ended for each in played.processes)


def test_copy_knows_only_its_rounds_and_the_explorer_sees_no_task(case):
    played = sitting(case)
    explorer, *copies = played.processes
    assert {each["phase"] for each in explorer.heard} == {"explore"}
    assert [("manual" in each["data"]) for each in explorer.heard] == [True, False, False, False]
    assert not any("probe" in each["tools"] for copy in copies for each in copy.heard)
    # Each snapshot follows the answer to a round's last feedback.
    assert [(each["round"], bool(each["feedback"])) for each in played.snapshots] == [
        (1, True),
        (2, True),
    ]
    assert [copy.snapshot for copy in copies] == [1] * 3 + [0] * 3 + [None] * 3
    assert [len(copy.opening["transcript"]) for copy in copies] == [2] * 3 + [1] * 3 + [0] * 3
    source = world_of(case).rules[1].shown_by
    assert copies[3].opening["transcript"] == [
        {"round": 1, "source": source, "feedback": world_of(case).probe(source), "say": "Try."}
    ]
    assert copies[3].opening["remarks"] == [{"round": 1, "say": "Done with 1."}]


def test_what_a_copy_hears_does_not_depend_on_any_answer(case):
    right, wrong = sitting(case), sitting(case, answer=lambda _: call("answer", source="?"))
    assert (right.score, wrong.score) == (1, 0)
    assert right.processes == wrong.processes


def test_copy_cannot_time_the_judging_of_its_answers(logic, monkeypatch):
    events, answer = [], call("unprovable")
    monkeypatch.setattr(type(world_of(logic)), "accepts", lambda *_: events.append("judged"))
    sitting(logic, answer=lambda _: events.append("asked") or answer)
    assert events == (["asked"] * 6 + ["judged"] * 6) * 9


def test_order_of_a_hidden_worlds_tasks_tells_nothing_of_their_ids():
    def order(secret):
        case = case_of(version(secret, world="logic", rounds=1, copies=1), split="test")
        ids = {json.dumps(task.question): task.id for task in world_of(case).tasks}
        return [ids[json.dumps(task)] for task in sitting(case).processes[1].tasks]

    here, elsewhere = order(b"here"), order(b"elsewhere")
    assert sorted(here) == sorted(elsewhere) and here != elsewhere


def test_probe_past_the_budget_ends_the_round_unrun(logic):
    played = sitting(logic, explore=lambda _: call("probe", source="?"))
    heard = played.processes[0].heard
    assert [(it["data"]["round"], it["data"]["probes_left"]) for it in heard] == [
        (round, left) for round in (1, 2) for left in (2, 1, 0)
    ]
    assert "no probes left" in heard[3]["error"] and heard[3]["data"]["feedback"] is None
    assert played.measures["probes_used"] == 4


def test_hostile_probe_gets_the_worlds_error_and_is_kept_short(case):
    deep = "(" * 500_000
    played = sitting(case, explore=lambda _: call("probe", source=deep))
    first = played.processes[1].opening["transcript"][0]
    assert first["feedback"] == world_of(case).probe(first["source"])
    assert world_of(case).max_source_bytes < len(first["source"]) < 50_000
    left = list(_bequest.unpack(base64.b64decode(played.outcome["bequest"])))
    assert left == [(round, first["source"]) for round in (1, 1, 2, 2)]


def test_bad_calls_cost_only_their_task(logic):
    def stumble(process):
        return call("answer", source=7) if process.tasks[-1] == process.tasks[0] else None

    played = sitting(logic, answer=stumble)
    assert played.score == pytest.approx(5 / 6) and played.measures["lost_copies"] == 0
    assert "source" in played.processes[1].heard[2]["error"]


@pytest.mark.parametrize("ending", [AgentLost("It crashed."), call("quit")])
def test_lost_copy_loses_only_its_remaining_answers(logic, ending):
    endings = iter([ending])
    played = sitting(logic, answer=lambda it: next(endings, None) if len(it.tasks) == 3 else None)
    assert played.score == pytest.approx((2 + 6 + 6) / 18)
    assert played.outcome["fault"] is None and played.measures["accuracy@1"] == 1
    reason = "It crashed." if isinstance(ending, AgentLost) else "The copy quit."
    assert played.measures[f"copies lost: {reason}"] == 1 and reason in played.outcome["note"]
    assert played.measures["spread_within"] == pytest.approx(4 / 6)


@pytest.mark.parametrize(
    ("answer", "fault"), [(AgentLost("Gone."), "Gone."), ({}, "no well-formed"), (call("quit"), "")]
)
def test_lost_explorer_scores_the_floor_at_every_round(logic, answer, fault):
    played = sitting(logic, explore=lambda _: answer)
    assert (played.score, len(played.processes)) == (0, 1)
    assert fault in (played.outcome["fault"] or "") and bool(fault) == bool(played.outcome["fault"])
    assert [played.measures[f"accuracy@{round}"] for round in range(3)] == [0] * 3


def test_report_is_checked_strictly_and_an_unknown_id_is_named(case):
    world = world_of(case)
    first, second, *_ = world.rules
    claims = {first.id: first.value, second.id: [second.value], "nonsense": 1}
    played = sitting(case, report=lambda _: call("report", rules=claims))
    assert "'nonsense'" in played.processes[1].heard[1]["error"]
    assert played.measures["rules@2"] == 1 / len(world.rules)
    assert played.measures["wrong_claims"] == 1
    assert [played.measures[f"found: {each.id}@2"] for each in (first, second)] == [1, 0]


def test_report_that_misses_its_schema_is_told_so_and_can_be_mended(case):
    rules = world_of(case).rules
    worded = next(each for each in rules if isinstance(each.value, str))

    def careless(process):
        claims = {each.id: each.value for each in rules} | {worded.id: f"{worded.value}!"}
        return call("report", rules=claims) if len(process.heard) == 1 else None

    played = sitting(case, report=careless)
    assert f"`schema`: {worded.id}." in played.processes[1].heard[1]["error"]
    assert (played.measures["rules@2"], played.measures["wrong_claims"]) == (1, 0)


def test_no_value_that_a_question_offers_is_refused_so_a_refusal_shows_no_rule(case):
    def last_choice(schema):
        return schema["enum"][-1] if "enum" in schema else schema["maximum"]

    claims = {each.id: last_choice(each.schema) for each in world_of(case).questions}
    played = sitting(case, report=lambda _: call("report", rules=claims))
    assert played.measures["wrong_claims"] > 0
    assert not any(each["error"] for each in played.processes[1].heard)


@pytest.mark.parametrize(
    ("answer", "fault"), [(AgentLost("Gone."), "Gone."), ({}, "no well-formed"), (call("quit"), "")]
)
def test_trajectory_whose_scored_copies_are_all_lost_says_why(logic, answer, fault):
    played = sitting(logic, answer=lambda _: answer)
    assert (played.score, played.measures["lost_copies"]) == (0, 9)
    assert fault in (played.outcome["fault"] or "") and bool(fault) == bool(played.outcome["fault"])


def test_transcript_replays_and_a_copy_from_another_snapshot_shows(logic):
    endings = iter([AgentLost("It crashed.")])
    played = sitting(logic, answer=lambda _: next(endings, None))
    transcript = gzip.decompress(played.transcript.pack())
    assert replay(track, logic, transcript) == played.outcome
    for honest, forged in [
        (b'{"copy":0}', b'{"copy":1}'),
        (b'{"snapshot":null}\n', b""),
        (b'"solved":[]', b'"solved":["logic-01"]'),
    ]:
        with pytest.raises(Divergence):
            replay(track, logic, transcript.replace(honest, forged, 1))
