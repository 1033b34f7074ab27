"""Results against a plain numpy pooling of the same predictions."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.state import playing
from tests.state.playing import judged, manifest_of, noisy, outcomes_of, two_games, windows_of
from tests.video.playing import Script
from worldboard import stats
from worldboard.results import summarise
from worldboard.tracks.state import track
from worldboard.tracks.state._publishing import Source, build

WEIGHTS = np.array([0.1, 0.2, 0.7])


@pytest.fixture(scope="module")
def dataset():
    return two_games(120)


@pytest.fixture(scope="module")
def outcomes(dataset):
    return outcomes_of(dataset, noisy)


@pytest.fixture(scope="module")
def summary(dataset, outcomes):
    return summarise(manifest_of(dataset), outcomes)


def still(windows):
    return windows.states[:, [-1] * 20, :, :3], np.zeros((len(windows), 20), "f4")


def batches(dataset, task, model=noisy, scenario=None):
    """Each batch's entities and windows at each horizon, as flat arrays."""
    found = []
    for episode in dataset.episodes:
        if episode.task == task:
            windows = windows_of(dataset, episode)
            (states, ends), truth = model(windows), windows.truth
            chosen = np.array([scenario in (None, name) for name in windows.scenarios])
            found.append([])
            for step in (0, 9, 19):
                rows = truth.reached[:, step] & chosen
                mask = truth.scored & rows[:, None]
                pairs = states[:, step][mask], truth.states[:, step][mask]
                found[-1].append((*pairs, ends[rows, step], truth.terminals[rows, step]))
    return found


def f1(said, real):
    return 2 * (said & real).sum() / (said.sum() + real.sum()) if (said | real).any() else 1.0


def pooled(batches):
    """[composite, position L1, alive F1, terminal F1] by horizon."""
    columns = []
    for horizon in zip(*batches, strict=True):
        said, real, said_end, real_end = map(np.concatenate, zip(*horizon, strict=True))
        l1 = np.abs(said[:, :2].astype(float) - real[:, :2]).sum(axis=1).mean()
        alive = f1(said[:, 2] > 0.5, real[:, 2] > 0.5)
        columns.append(
            [0.9 * max(0, 1 - l1) + 0.1 * alive, l1, alive, f1(said_end > 0.5, real_end)]
        )
    return np.array(columns).T


def test_score_and_every_filtered_view_are_pooled_composites(dataset, outcomes, summary):
    result = summary.result
    expected = [pooled(batches(dataset, each.task))[0] @ WEIGHTS for each in result.tasks]
    assert np.mean(summary.scores, axis=0) == pytest.approx(expected, abs=1e-7)
    assert result.score == pytest.approx(np.mean(expected), abs=1e-7)
    assert result.diagnostics.families["drift"] == pytest.approx(np.mean(expected[:2]), abs=1e-7)
    assert abs(np.mean([each.score for each in outcomes.values()]) - result.score) > 1e-6


@pytest.mark.parametrize(
    ("prefix", "tasks", "scenario"),
    [
        ("", ["drift/test", "drift/scenario", "swarm/test"], None),
        ("task:drift/test/", ["drift/test"], None),
        ("game:swarm/", ["swarm/test"], None),
        ("scenario:drift/a|b@7/", ["drift/scenario"], "a|b@7"),
    ],
)
def test_each_metric_is_pooled_at_each_horizon(dataset, summary, prefix, tasks, scenario):
    model, copied = (
        np.mean([pooled(batches(dataset, task, each, scenario)) for task in tasks], axis=0)
        for each in (noisy, still)
    )
    expected = dict(
        zip(("composite", "position_l1", "alive_f1", "terminal_f1"), model, strict=True)
    )
    expected["skill"] = (model[0] - copied[0]) / (1 - copied[0])
    for name, values in expected.items():
        curve = summary.result.diagnostics.curves[prefix + name]
        assert [point.at for point in curve] == [1, 10, 20]
        assert [point.value for point in curve] == pytest.approx(values, abs=2e-6)


def test_intervals_agree_with_pooling_resamples(dataset, summary):
    rng, result = np.random.default_rng(0), summary.result
    tasks = [batches(dataset, each.task) for each in result.tasks]
    resamples = np.mean(
        [
            [pooled([task[at] for at in rng.integers(6, size=6)]) for task in tasks]
            for _ in range(400)
        ],
        axis=1,
    )
    # Six batches understate their spread, and 3 x 5 degrees of freedom give t = 2.13.
    width = 2 * 2.13 * np.sqrt(6 / 5)
    assert np.ptp(result.ci) == pytest.approx(width * (resamples[:, 0] @ WEIGHTS).std(), rel=0.2)
    for row, name in enumerate(("composite", "position_l1", "alive_f1")):
        found = [np.ptp(point.ci) for point in result.diagnostics.curves[name]]
        assert found == pytest.approx(width * resamples[:, row].std(axis=0), rel=0.2)


def test_model_that_predicts_no_ending_gets_no_credit_from_resamples_that_have_none(dataset):
    points = playing.result_of(dataset, still).diagnostics.curves["game:drift/terminal_f1"]
    # The scenarios have no ending, so their F1 is 1.
    assert [(point.value, point.ci) for point in points] == [(0.5, None)] * 3


def test_small_lead_is_told_apart(dataset, summary):
    worse = summarise(manifest_of(dataset), outcomes_of(dataset, lambda each: noisy(each, 0.035)))
    assert summary.result.score - worse.result.score < 0.01
    tables = {"better": summary.scores, "worse": worse.scores}
    assert stats.standings(tables, bounds=track.aggregation.bounds).leads == [("better", "worse")]


def test_result_shows_the_columns_and_no_raw_counts(summary):
    found = summary.result.diagnostics
    for measures in (
        found.measures,
        *(g.measures for by in found.groups.values() for g in by.values()),
    ):
        assert {column.measure for column in track.columns} <= measures.keys()
    assert "|model|" not in summary.result.model_dump_json()
    assert found.measures["composite"] == pytest.approx(summary.result.score, abs=1e-6)
    assert list(found.groups["scenario"]) == ["drift/a|b@7", "drift/bounce"]


def test_order_of_stored_measures_changes_no_bit(dataset, outcomes, summary):
    turned = {
        at: each.model_copy(update={"measures": dict(reversed(each.measures.items()))})
        for at, each in outcomes.items()
    }
    assert summarise(manifest_of(dataset), turned) == summary


@pytest.mark.parametrize("spread", [0.62, 3, 1e30])
def test_errors_around_and_over_1_are_pooled_before_the_composite_stops_at_0(dataset, spread):
    wild = partial(noisy, spread=spread)
    result = playing.result_of(dataset, wild)
    expected = [pooled(batches(dataset, each.task, wild))[0] @ WEIGHTS for each in result.tasks]
    assert [each.score for each in result.tasks] == pytest.approx(expected, abs=1e-7)
    assert result.diagnostics.measures["composite"] == pytest.approx(result.score, abs=1e-6)


@pytest.mark.parametrize("spread", [0, 0.3])
def test_losing_a_batch_counts_as_the_floor(dataset, outcomes, spread):
    manifest, last = manifest_of(dataset), len(dataset.episodes) - 1
    episode = dataset.episodes[last]
    calls = playing.calls_of(dataset, episode, lambda windows: noisy(windows, spread))
    answered, lost = (
        summarise(manifest, outcomes | {last: judged(dataset, episode, Script(each))})
        for each in (calls, [{"tool": "quit"}])
    )
    assert lost.result.score < answered.result.score
    assert lost.scores[-1][-1] == 0
    assert lost.result.tasks[-1].score < 5 / 6
    for each in (answered, lost):
        assert 0 <= np.min(each.scores) <= np.max(each.scores) <= 1
        assert each.result.diagnostics.measures["composite"] == pytest.approx(
            each.result.score, abs=1e-6
        )


def test_scores_reach_both_bounds(dataset):
    best = playing.result_of(dataset, playing.perfect)
    assert (best.score, best.diagnostics.measures["skill"]) == (pytest.approx(1), 1)
    quits = {
        at: judged(dataset, episode, Script([{"tool": "quit"}]))
        for at, episode in enumerate(dataset.episodes)
    }
    worst = summarise(manifest_of(dataset), quits).result
    assert worst.score == 0 and "skill" not in worst.diagnostics.measures
    assert track.charts(worst, dataset.rules)[0].findings[0].claim == "Nothing was measured."


@pytest.mark.parametrize(("share", "cautioned"), [(0.3, True), (1, False)])
def test_page_says_when_a_model_beats_copy_last_but_not_constant_velocity(share, cautioned):
    def gliding(seed):
        played = playing.trajectory(seed)
        played.states[..., :2] = np.arange(40)[:, None, None] / (50 + seed)
        played.states[..., 2] = 1
        return played

    def part_of_the_way(windows):
        last = windows.states[:, -1:, :, :3]
        lag = (1 - share) * windows.truth.states**0.1
        guess = windows.truth.states + lag * (last - windows.truth.states)
        return guess, np.zeros((len(windows), 20), "f4")

    dataset = build("Gliding", [Source("drift", map(gliding, range(6)))], hidden=False)
    verdict, *_ = track.charts(playing.result_of(dataset, part_of_the_way), {})
    claims = [each.claim for each in verdict.findings]
    assert (
        claims == ["The model beats copy-last."] + ["Constant velocity scores higher."] * cautioned
    )


def test_task_with_fewer_windows_than_runs_is_pooled_over_those_it_has(monkeypatch):
    monkeypatch.setattr("worldboard.tracks.state._publishing._MOST_WINDOWS", 4)
    many, few = (list(map(playing.trajectory, range(count))) for count in (20, 2))
    dataset = build("Uneven", [Source("many", many), Source("few", few)], hidden=False)
    assert [len(each.files) for each in dataset.episodes] == [1] * 7 + [0] * 3
    filled = replace(dataset, episodes=dataset.episodes[:7])
    expected = pooled(batches(filled, "few/test"))[0] @ WEIGHTS
    assert playing.result_of(dataset, noisy).tasks[1].score == pytest.approx(expected, abs=1e-7)


def test_one_short_window_gives_a_result_with_no_interval():
    dataset = build("One", [Source("drift", [playing.trajectory(0, 9)])], hidden=False)
    result = playing.result_of(dataset, noisy)
    assert result.ci is None and 0.5 < result.score < 1
    assert [(point.at, point.ci) for point in result.diagnostics.curves["composite"]] == [(1, None)]
    assert "By horizon" in [chart.title for chart in track.charts(result, dataset.rules)]
