"""The gain of a whole result, and its charts."""

import pytest

from tests.research.models import TINY
from worldboard.results import summarise
from worldboard.schemas import Outcome
from worldboard.tracks import Manifest
from worldboard.tracks.research import _plan, track
from worldboard.tracks.research._benchmark import build


def played(score, starter):
    measures = {"copy_last": 0.7, "overran": 1, "agent_lost": 0, "fell_back": 0}
    measures |= {"progress@0": 0.7, "progress@100": score, "model@1": score, "copy_last@1": 0.9}
    if starter is not None:
        measures |= {"starter": starter, "starter@1": starter, "gain": score - starter}
    return Outcome(score=score, note="", measures=measures)


def result_of(outcomes, tasks="pong"):
    dataset = build(_plan.read(None, {**TINY, "tasks": tasks, "runs": "3"}), None)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    result = summarise(manifest, dict(enumerate(outcomes))).result
    return result.diagnostics.measures, track.charts(result, dataset.rules)


@pytest.mark.parametrize(("gain", "tone"), [(0.05, "good"), (0.0, "plain"), (-0.05, "bad")])
def test_gain_is_called_real_only_where_its_interval_leaves_out_zero(gain, tone):
    noise = [0.004, -0.005, 0.001, -0.003, 0.006, -0.003] * 2
    measures, charts = result_of([played(0.85 + gain + each, 0.85) for each in noise])
    assert measures["gain_low"] < measures["gain"] == pytest.approx(gain)
    assert measures["gain"] < measures["gain_high"]
    assert charts[0].findings[0].tone == tone
    assert "12 of 12" in charts[0].findings[1].claim


@pytest.mark.parametrize(("starter", "cautioned"), [(0.7, True), (0.75, False)])
def test_gain_over_a_starter_that_learned_nothing_is_marked(starter, cautioned):
    _, charts = result_of([played(0.8, starter)] * 12)
    assert any("starter is no better" in each.claim for each in charts[0].findings) == cautioned


def test_giving_up_an_episode_cannot_raise_the_gain():
    others = [played(0.9, 0.8)] * 11
    tried, _ = result_of([played(0.5, 0.8), *others])
    gave_up, _ = result_of([Outcome(score=0, note="The agent quit."), *others])
    assert gave_up["gain"] == pytest.approx((11 * 0.1 - 0.8) / 12)
    assert gave_up["gain"] < tried["gain"]


@pytest.mark.parametrize("lacking", [1, 3, 6])
def test_missing_control_is_not_made_up_from_a_harder_game(lacking):
    pong = [played(0.9, None)] * lacking + [played(0.9, 0.9)] * (6 - lacking)
    tasks = "pong/dreamer pong/d3pm racer/dreamer racer/d3pm"
    measures, charts = result_of([*pong, *[played(0.5, 0.5)] * 6], tasks)
    assert (measures["gain"], measures["starter"]) == pytest.approx((0, 0.7))
    assert any(f"{lacking} of 12 episodes have no" in each.claim for each in charts[0].findings)


def test_no_gain_is_claimed_without_a_starter():
    measures, charts = result_of([played(0.9, None)] * 12)
    assert "gain" not in measures and "no unchanged starter" in charts[0].findings[0].claim
    assert result_of([Outcome(score=0, note="The agent quit.")] * 12) == ({}, ())
