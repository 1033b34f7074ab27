"""What a window shows, what it keeps back, and how it is scored."""

from dataclasses import replace

import numpy as np
import pytest

from tests.state.playing import trajectory
from worldboard.errors import DatasetError
from worldboard.states._scoring import PredictionError, constant_velocity, copy_last, score
from worldboard.states._windows import cut


def last_frames(windows):
    return windows.globals[:, -1, 0].astype(int)


def test_model_gets_eight_frames_and_of_the_future_only_the_actions():
    played = trajectory(1, 60)
    windows = cut([played], entities=6)
    (now,) = last_frames(windows)
    assert {name: array.shape[1:] for name, array in windows.inputs().items()} == {
        "registry": (6, 34),
        "states": (8, 6, 23),
        "globals": (8, 17),
        "past_actions": (7, 7),
        "actions": (20, 7),
        "mutable_mask": (6,),
        "gameplay_mask": (6, 14),
    }
    assert np.array_equal(windows.states[0, :, :4], played.states[now - 7 : now + 1])
    assert np.array_equal(windows.past_actions[0], played.actions[now - 7 : now])
    assert np.array_equal(windows.actions[0], played.actions[now : now + 20])
    assert np.array_equal(windows.truth.states[0, :, :4], played.states[now + 1 : now + 21, :, :3])
    assert windows.mutable_mask[0].tolist() == [True] * 3 + [False] * 3


def test_game_ends_at_every_horizon_and_the_actions_do_not_show_it():
    windows = cut(trajectory(seed, 50, ends=True) for seed in range(400))
    assert windows.truth.terminals[:, [0, 9, 19]].sum(axis=0).min() > 15
    assert windows.truth.reached.all(axis=1).mean() > 0.7

    pressed, reached = windows.actions.argmax(axis=-1), windows.truth.reached
    assert (windows.actions.sum(axis=-1) == 1).all()
    repeats = pressed[:, 1:] == pressed[:, :-1]
    assert repeats[~reached[:, 1:]].mean() == pytest.approx(
        repeats[reached[:, 1:]].mean(), abs=0.06
    )


@pytest.mark.parametrize("ends", [False, True])
def test_scenario_window_covers_its_key_frame(ends):
    staged = [
        trajectory(key, frames, ends=ends, scenario="hit", key_frame=key)
        for frames in (9, 15, 28, 70)
        for key in range(8, frames)
    ]
    steps = np.array([each.key_frame for each in staged]) - last_frames(cut(staged))
    assert (steps.min(), steps.max()) == (1, 20)


def test_published_scenario_starts_at_its_first_frame():
    assert last_frames(cut([trajectory(0, 90, scenario="hit")])) == [7]


def test_episode_of_one_windows_length_is_taken_whole():
    assert cut(trajectory(seed, 28, ends=True) for seed in range(40)).truth.reached.all()


def test_short_episodes_are_scored_as_far_as_they_go():
    windows = cut(trajectory(frames, frames) for frames in range(1, 18))
    assert len(windows) == 9
    found = score(copy_last(windows.inputs()), windows)
    assert [counts.entities for counts in found.counts.values()] == [27, 0, 0]
    assert found.composite == pytest.approx(found.counts[1].composite)
    with pytest.raises(DatasetError, match="more than 8 frames"):
        cut([trajectory(0, 8)])


def test_horizons_weigh_as_in_the_reference_and_only_their_last_step_counts():
    windows = cut(trajectory(seed) for seed in range(5))
    states = windows.truth.states + np.float32([9, 9, 0])
    for step, error in ((0, 0.1), (9, 0.2), (19, 0.4)):
        states[:, step] = windows.truth.states[:, step] + np.float32([error / 2, -error / 2, 0])
    expected = 1 - 0.9 * (0.1 * 0.1 + 0.2 * 0.2 + 0.7 * 0.4)
    assert score({"states": states}, windows).composite == pytest.approx(expected)


def test_constant_velocity_follows_a_line_to_the_edge_and_ignores_a_wrap():
    played = trajectory(0, 28, 3)
    played.states[:, :, :3] = 1
    played.states[:, 0, 0] = np.minimum(0.05 * np.arange(28), 1)
    played.states[7:, 1, 0] = 0
    windows = cut([replace(played, scenario="line")])
    assert score(constant_velocity(windows.inputs()), windows).composite == pytest.approx(1)
    assert score(copy_last(windows.inputs()), windows).composite < 0.8


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda states: {}, 'no "states"'),
        (lambda states: {"states": states[:, :10]}, r"Give \[2, 20, 4, >=3\]"),
        (lambda states: {"states": states.astype(object)}, "dtype object"),
        (lambda states: {"states": states * np.nan}, "NaN or an infinity in window 0"),
        (lambda states: {"states": states, "terminals": np.zeros(2)}, r"Give \[2, 20\]"),
    ],
)
def test_unsound_prediction_is_refused(spoil, words):
    windows = cut([trajectory(0), trajectory(1)])
    with pytest.raises(PredictionError, match=words):
        score(spoil(windows.truth.states), windows)
