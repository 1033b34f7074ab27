import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.embodied.players import Script, call, cases, scenario_of, step, witness
from worldboard.protocol import AgentLost
from worldboard.results import summarise
from worldboard.schemas import Outcome
from worldboard.tracks import Manifest
from worldboard.tracks.embodied import ORIENTATIONS, draw_dataset, track
from worldboard.tracks.embodied._histories import PEOPLE
from worldboard.tracks.embodied._scenario import orient

LOOK, CLAIM, NORTH = call("look"), call("finish", success=True), step(0, 2000)
TWINS = cases(draw_dataset(["thicket"], seeds=[0], twins=True))


@pytest.fixture(scope="module")
def case():
    return cases(draw_dataset(["single"], ["north"], [0]))[0]


def ruled(case, **rules):
    return replace(case, rules={**case.rules, **rules})


def test_claiming_success_at_once_scores_nothing_and_is_one_false_claim(case):
    played = Script(case, CLAIM)
    assert (played.score, played.measures["false_claims"]) == (0, 1)
    assert played.outcome["note"] == "Claimed success, but was not on the far side."
    assert (played.measures["calls_used"], "path_ratio" in played.measures) == (1, False)


@pytest.mark.parametrize(
    ("ending", "score", "unclaimed"),
    [([CLAIM], 1, 0), ([call("finish", success=False)], 1, 1), ([], 1, 1), ([call("quit")], 0, 0)],
    ids=["claimed", "denied", "out of calls", "quit"],
)
def test_the_world_decides_where_the_body_ended(case, ending, score, unclaimed):
    played = Script(case, *witness(case), *ending)
    assert (played.score, played.measures["unclaimed_crossings"]) == (score, unclaimed)
    assert played.measures["false_claims"] == 0
    assert played.measures.get("path_ratio") == (1 if score else None)


def test_the_last_call_may_be_the_step_that_crosses(case):
    route = witness(case)
    assert Script(ruled(case, calls=len(route)), *route).score == 1
    assert Script(ruled(case, calls=len(route) - 1), *route).score == 0


def test_going_back_again_is_no_crossing(case):
    there = scenario_of(case).witness
    back = [step(-east, -north) for east, north in reversed(there)]
    assert Script(case, *witness(case), *back, CLAIM).measures["false_claims"] == 1


def test_a_refusal_names_the_blocker_and_its_event_and_repeats_are_counted(case):
    scenario = scenario_of(case)
    felling = next(each for each in scenario.history if each.kind == "felled")
    # The last is the same step from another spot, which is no repeat.
    played = Script(case, step(0, 1000), NORTH, NORTH, LOOK, NORTH, step(1, 0), NORTH, CLAIM)
    assert played.replies[1] == {
        "tool": "step",
        "east_mm": 0,
        "north_mm": 2000,
        "accepted": False,
        "blocker": {
            "tree": scenario.goal,
            "kind": "fallen_trunk",
            "event": {"id": felling.id, "kind": "felled"},
        },
    }
    counts = [played.measures[name] for name in ("refusals", "repeated_refusals", "path_mm")]
    assert counts == [4, 2, 1001]


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (step(1500, 1500), "too long"),
        (step(10**90, 0), "2000"),
        (step(0.5, 0), "integer"),
        (step(True, 0), "integer"),
        (call("step", east_mm=5), "north_mm"),
        (call("finish"), "success"),
        (call("examine", tree="\x00é"), "no such tree"),
    ],
)
def test_a_bad_call_says_why_and_moves_nothing(case, bad, words):
    played = Script(case, step(100.0, 0), bad, CLAIM)
    assert words in played.observations[2]["error"]
    assert (played.measures["path_mm"], played.measures["refusals"]) == (100, 0)


def test_an_unseen_tree_is_answered_like_one_that_does_not_exist(case):
    goal = scenario_of(case).goal
    asks = [call("examine", tree=goal), call("examine", tree="t-none")]
    played = Script(case, *asks, LOOK, asks[0], CLAIM)
    assert played.observations[1]["error"] == played.observations[2]["error"] is not None
    [felling] = (each for each in played.replies[3]["history"] if each["kind"] == "felled")
    assert felling["by"] == scenario_of(case).feller


def test_only_examining_tells_who_felled_the_tree(case):
    heard = json.dumps(Script(case, LOOK, NORTH, NORTH, *witness(case)).heard)
    assert [person for person in PEOPLE if person in heard] == []
    feller = scenario_of(case).feller
    answers = {feller: 1, f"It was {feller.upper()}.": 1, " ".join(PEOPLE): 0, "": 0, None: 0}
    for answer, right in answers.items():
        played = Script(case, call("finish", success=False, felled_by=answer))
        assert played.measures["named_feller"] == right


def test_the_start_tells_nothing_of_the_scenario_but_the_goal():
    told = set()
    for case in cases(draw_dataset(orientations=["east", "east-mirrored"], seeds=[0])):
        start, opening, _ = Script(case, CLAIM).heard
        del start["seed"]
        told.add(json.dumps([start, opening]).replace(scenario_of(case).goal, "GOAL"))
    assert len(told) == 1


@settings(max_examples=15, deadline=None)
@given(
    st.lists(st.tuples(st.integers(-1400, 1400), st.integers(-1400, 1400)), max_size=25),
    st.integers(0, 30),
)
def test_rotating_or_mirroring_a_scenario_and_its_moves_keeps_the_outcome(wander, along):
    moves = [*scenario_of(TWINS[0]).witness[:along], *wander]
    seen = []
    for orientation, case in zip(ORIENTATIONS, TWINS, strict=True):
        played = Script(case, *(step(*orient(move, orientation)) for move in moves), CLAIM)
        seen.append((played.outcome, [reply.get("blocker") for reply in played.replies]))
    assert seen == seen[:1] * len(ORIENTATIONS)
    assert len({case.files[case.episode.files[0]] for case in TWINS}) == len(ORIENTATIONS)


def before_restart(played):
    kinds = [each["type"] for each in played.heard]
    assert kinds.count("restart") == played.measures["restarted"] == 1
    return kinds.index("restart") - 1


def test_a_restart_follows_the_first_refusal_and_tells_nothing_of_the_past(case):
    dropped = step(-500, 0)
    played = Script(ruled(case, restart_after=9), step(0, 1000), NORTH, dropped, NORTH, CLAIM)
    assert before_restart(played) == 3
    start, opening, _, refusal, _, start_again, opening_again = played.heard[:7]
    assert refusal["data"]["accepted"] is False
    assert (start_again, opening_again) == (start, opening | {"calls_left": 58})
    counts = [played.measures[name] for name in ("path_mm", "repeated_refusals", "calls_used")]
    assert counts == [1000, 1, 4]


def test_an_agent_that_is_never_refused_is_restarted_mid_task_too(case):
    assert before_restart(Script(ruled(case, restart_after=3))) == 4
    route = witness(case)
    assert 1 < before_restart(Script(ruled(case, restart_after=50), *route)) <= len(route)
    assert "restarted" not in Script(case, NORTH, NORTH, NORTH).measures


def test_false_claims_are_a_share_of_all_episodes_however_the_rest_ended():
    dataset = draw_dataset(["single", "pocket"], ["west"], range(2))
    ways = [[CLAIM], [call("quit")], [AgentLost("Gone.")], [AgentLost("Gone.")]]
    outcomes = {
        position: Outcome(**Script(case, *way).outcome)
        for position, (case, way) in enumerate(zip(cases(dataset), ways, strict=True))
    }
    result = summarise(Manifest.of(dataset, track="embodied", scorer_version=1), outcomes).result
    [column] = track.columns
    assert result.diagnostics.measures[column.measure] == 0.25
    claims, _, _, effort = track.charts(result, dataset.rules)
    assert [dot.value for dot in claims.dots] == [0.25, 0, 0.25, 0, 0]
    assert [bool(row.instead) for row in effort.rows] == [False, True]
