"""The protocol, the helper and the kits."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.state.playing import calls_of, judged, perfect, trajectory, two_games, windows_of
from tests.video.playing import Script, _Forgiving
from worldboard.limits import MIB
from worldboard.tracks._outputs import as_base64
from worldboard.tracks.state import track
from worldboard.tracks.state._publishing import Source, build

PREDICT = {"tool": "predict"}


@pytest.fixture(scope="module")
def dataset():
    return two_games(18)


def run_agent(dataset, episode, *program):
    pipe = subprocess.PIPE
    command = [sys.executable, *program]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        return judged(dataset, episode, _Forgiving(process)), process.communicate()[1]


def counts_of(outcome, predictor):
    named = outcome.measures.items()
    return {name.replace(predictor, ""): value for name, value in named if predictor in name}


@pytest.mark.parametrize("kit", track.kits, ids=lambda kit: kit.name)
def test_kit_is_the_baseline_that_results_show(dataset, kit):
    outcome, _ = run_agent(dataset, dataset.episodes[-1], kit.folder / "agent.py")
    assert counts_of(outcome, "model") == counts_of(outcome, kit.name.replace("-", "_")) != {}


def test_helper_cuts_a_large_batch_into_calls_that_fit():
    crowd = build(
        "Crowd", [Source("crowd", (trajectory(n, 28, 600) for n in range(36)))], hidden=False
    )
    sizes = []

    class Measured(_Forgiving):
        def receive(self):
            sizes.append(len(json.dumps(call := super().receive())))
            return call

    command = [sys.executable, track.kits[1].folder / "agent.py"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as process:
        outcome = judged(crowd, crowd.episodes[0], Measured(process))
    assert counts_of(outcome, "model") == counts_of(outcome, "copy_last") != {}
    assert len(sizes) == 3 and max(sizes) < MIB


def test_helper_names_the_shape_that_it_needs(dataset):
    source = "from worldboard.agent import *; Batch(Episode()).predict([[[[0, 0, 1]]]])"
    outcome, log = run_agent(dataset, dataset.episodes[0], "-c", source)
    assert outcome.fault and "needs the shape [3, 20, 4, >=3], not [1, 1, 1, 3]" in log


def test_plain_json_can_give_any_answer(dataset):
    episode = dataset.episodes[0]
    windows, calls = windows_of(dataset, episode), []
    for states, ends in zip(windows.truth.states, windows.truth.terminals, strict=True):
        rows = [
            [slot, at, *states[at - 1, slot].tolist()] for slot in range(3) for at in (20, 1, 10)
        ]
        ends_at = int(ends.argmax()) + 1 if ends.any() else None
        calls.append({"tool": "predict", "args": {"rows": rows, "ends_at": ends_at}})
    packed = judged(dataset, episode, Script(calls_of(dataset, episode, perfect)))
    assert judged(dataset, episode, Script(calls)) == packed
    assert packed.score == pytest.approx(1)


def test_first_tool_with_no_arguments_predicts_no_change_and_the_context_is_readable(dataset):
    episode, script = dataset.episodes[0], Script([PREDICT] * 3)
    outcome = judged(dataset, episode, script)
    assert counts_of(outcome, "model") == counts_of(outcome, "copy_last") != {}
    start, first = script.heard[:2]
    assert (start["tools"][0]["name"], start["tools"][0]["parameters"]["required"]) == (
        "predict",
        [],
    )
    seen = windows_of(dataset, episode).states[0, :, 2, :3]
    assert np.allclose(first["data"]["context"]["2"], seen, atol=1e-4)


def test_model_hears_no_scenario_and_no_episode_id(dataset):
    episode = next(each for each in dataset.episodes if each.task == "drift/scenario")
    script = Script([{"tool": "inputs"}, *[PREDICT] * 3])
    assert judged(dataset, episode, script).fault is None
    assert script.heard[2]["data"]["inputs"].keys() == windows_of(dataset, episode).inputs().keys()
    assert not any(word in json.dumps(script.heard) for word in ("bounce", "secret_", "scenario"))


def packed(states, **more):
    return {"tool": "predict_packed", "args": {"states": as_base64(np.float32(states)), **more}}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ({"tool": "predict", "args": {"rows": [[0, 1, 0.5]]}}, "five numbers"),
        ({"tool": "predict", "args": {"rows": [[0, 1, 1e300, 0, 1]]}}, "five numbers"),
        ({"tool": "predict", "args": {"rows": [[0, 1, 9, 9, 9], [4, 1, 0, 0, 1]]}}, "from 0 to 3"),
        ({"tool": "predict", "args": {"rows": [[0, 1.5, 0, 0, 1]]}}, "from 1 to 20"),
        ({"tool": "predict_packed", "args": {"states": "é"}}, "not base64"),
        (packed(np.zeros((20, 3, 3))), "each window needs 960"),
        (packed(np.zeros((4, 20, 4, 3))), "1 to 3 whole windows"),
        (packed(np.full((20, 4, 3), np.nan)), "NaN"),
        (packed(np.zeros((20, 4, 3)), terminals=as_base64(np.zeros(40, "f4"))), "Give as many"),
    ],
)
def test_bad_call_is_explained_and_changes_nothing(dataset, call, words):
    episode, script = dataset.episodes[0], Script([call, *[PREDICT] * 3])
    assert judged(dataset, episode, script) == judged(dataset, episode, Script([PREDICT] * 3))
    assert words in script.heard[2]["error"]


def test_reason_for_losing_a_hidden_batch_quotes_nothing():
    dataset = two_games(18, hidden=True)
    sample, hidden = dataset.episodes[0], dataset.episodes[-1]
    call = {"tool": "predict", "args": {"rows": [[12345, 1, 0, 0, 1]]}}
    assert "12345" in judged(dataset, sample, Script([call] * 20)).fault
    assert "12345" not in judged(dataset, hidden, Script([call] * 20)).fault
