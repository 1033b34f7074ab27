"""Imported data: its batches, and what hidden data keeps back."""

from dataclasses import replace

import numpy as np
import pytest

from tests.state.playing import (
    manifest_of,
    noisy,
    outcomes_of,
    perfect,
    result_of,
    trajectory,
    two_games,
    windows_of,
)
from worldboard import games
from worldboard.errors import DatasetError
from worldboard.results import summarise
from worldboard.states._windows import join
from worldboard.tracks.state import track
from worldboard.tracks.state._publishing import Source, build


def every_window(dataset, split, task=None):
    chosen = [
        each for each in dataset.episodes if each.split == split and task in (None, each.task)
    ]
    return join([windows_of(dataset, each) for each in chosen])


def test_batches_are_bounded_and_hold_each_episode_once(monkeypatch):
    monkeypatch.setattr("worldboard.tracks.state._publishing._MOST_WINDOWS", 4)
    dataset = build("Many", [Source("drift", map(trajectory, range(30)))], hidden=False)
    assert [len(windows_of(dataset, each)) for each in dataset.episodes] == [4] * 6 + [3] * 2
    windows = every_window(dataset, "dev")
    assert len({each.tobytes() for each in windows.states}) == len(set(windows.ids)) == 30


def test_useless_episodes_are_counted_in_the_description():
    still = trajectory(2, mutable_mask=np.zeros(4, bool))
    dataset = build(
        "Few", [Source("drift", [trajectory(0), trajectory(1, 5), still])], hidden=False
    )
    assert "8 frames or fewer: 1." in dataset.description and "mutable: 1." in dataset.description
    with pytest.raises(DatasetError, match="8 frames or fewer: 1"):
        build("None", [Source("drift", [trajectory(1, 5)])], hidden=False)


def test_no_hidden_future_is_in_any_context_or_public_sample():
    whole = [trajectory(seed, 70) for seed in range(20)]
    tensors = ("states", "actions", "globals", "terminals")
    excerpts = [
        replace(
            each, scenario="cut", **{name: getattr(each, name)[at : at + 28] for name in tensors}
        )
        for shift, each in enumerate(whole)
        for at in (0, 14 + shift, 40)
    ]
    dataset = build("Cuts", [Source("a", whole), Source("a", excerpts, True)], hidden=True)
    hidden, public = every_window(dataset, "test"), every_window(dataset, "dev")

    def frames(*tensors):
        return {frame[:, :3].tobytes() for each in tensors for row in each for frame in row}

    assert frames(hidden.truth.states).isdisjoint(
        frames(hidden.states, public.states, public.truth.states)
    )
    assert len(hidden) > 20 and "would be handed out" in dataset.description


def test_hidden_slots_do_not_tell_what_will_spawn():
    def spawning(seed):
        played = trajectory(seed, 28, 3 + seed % 4, scenario="spawn")
        played.states[:12, 2:, 2] = 0
        return played

    hidden, public = (
        build("Spawns", [Source("a", map(spawning, range(12)), True)], hidden=each)
        for each in (True, False)
    )
    windows = every_window(hidden, "test")
    for unborn in (windows.registry[:, 2:], windows.states[:, :, 2:], ~windows.mutable_mask[:, 2:]):
        assert not unborn.any()
    assert set(windows.truth.scored.sum(axis=1)) == {2, 3, 4, 5}
    assert every_window(public, "dev").registry[:, 2:].any()
    assert result_of(hidden, perfect).score == pytest.approx(1)


def test_hidden_context_keeps_the_place_of_what_has_died():
    def bereft(seed):
        played = trajectory(seed, 40, 3 + seed % 4, scenario="late", key_frame=29)
        played.states[5:, 1, 2] = 0
        return played

    dataset = build("Deaths", [Source("a", map(bereft, range(6)), True)], hidden=True)
    assert "are blank" in dataset.description
    windows = every_window(dataset, "test")
    for states, (id, first) in zip(windows.states, windows.sources, strict=True):
        played = bereft(int(id.removeprefix("secret_")))
        assert first > 5 and np.array_equal(states[:, 1], played.states[first : first + 8, 1])


def test_sealed_split_is_pooled_by_itself_and_must_be_other_data():
    dataset, held_out = two_games(12, hidden=True), two_games(12, hidden=True, first=50)
    sealed = track.with_sealed(dataset, held_out)
    outcomes = outcomes_of(sealed, noisy)
    assert summarise(manifest_of(sealed), outcomes).result == result_of(dataset, noisy)
    assert summarise(manifest_of(sealed), outcomes, "private").result == result_of(held_out, noisy)
    with pytest.raises(DatasetError, match="in the rest of the data too"):
        track.with_sealed(two_games(40, hidden=True), two_games(20, hidden=True, first=7))


def test_arcade_has_every_scenario_and_games_that_end_at_each_horizon():
    arcade = track.shipped[0].make(b"one site")
    assert len(manifest_of(arcade).schedule()) == 104
    for game in games.NAMES:
        staged = every_window(arcade, "test", f"{game}/scenario")
        assert set(staged.scenarios) == set(games.info(game).scenarios)
        played = every_window(arcade, "test", f"{game}/test")
        assert played.truth.terminals.any()
        for tensor in (played.registry, played.mutable_mask, played.gameplay_mask):
            assert (tensor == tensor[0]).all()
    assert every_window(arcade, "test").truth.terminals[:, [0, 9, 19]].sum(axis=0).min() > 20
