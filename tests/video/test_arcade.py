import hashlib
import runpy
from dataclasses import replace

import numpy as np
import pytest

from tests.video.playing import dataset_of, outcome_of, recording, rollouts_of, run_agent, truth
from worldboard import games, metrics, stats
from worldboard.tracks import Manifest
from worldboard.tracks.video import track
from worldboard.tracks.video._measures import copy_last
from worldboard.tracks.video._rules import Rules

AGENTS = {kit.name: kit.folder / "agent.py" for kit in track.kits}
BODIES = ("push", "carry", "tunnel")


@pytest.fixture(scope="module")
def arcade():
    return track.shipped[0].make(None)


@pytest.fixture(scope="module")
def scenes(arcade):
    """Each scene's recordings, as lists of rollouts."""
    found = {}
    for episode in arcade.episodes:
        found.setdefault(episode.task, []).append(rollouts_of(arcade, episode))
    return found


def rollouts_in(scenes, name):
    return [rollout for recording in scenes[name] for rollout in recording]


def scores(arcade, scenes, model, runs=None):
    first, last = Rules.model_validate(arcade.rules).window

    def score(rollout):
        return metrics.ssim(model(rollout), rollout.truth, dynamic=True)[first - 1 : last].mean()

    by_scene = [[np.mean(list(map(score, each))) for each in of[:runs]] for of in scenes.values()]
    return np.transpose(by_scene).clip(0, 1)


def kit(name):
    if name == "copy-last-frame":
        return lambda rollout: copy_last(rollout).frames[0]
    predict = runpy.run_path(AGENTS[name])["predict"]
    return lambda rollout: predict(rollout.context, rollout.actions)


def test_dev_is_bit_for_bit_that_of_this_edition(arcade):
    manifest = Manifest.of(arcade, track=track.name, scorer_version=track.scorer_version)
    digest = hashlib.sha256(manifest.to_bytes()).hexdigest()[:16]
    assert (track.shipped[0].edition, digest) == (2, "7b07634f22122f7b")


def test_there_is_a_long_window_and_nothing_to_warn_of(arcade, scenes):
    first, last = Rules.model_validate(arcade.rules).window
    assert first >= 2 and last - first >= 8
    assert track.cautions(arcade.rules) == ()
    sizes = {name: len(rollouts_in(scenes, name)) for name in scenes}
    assert sizes == dict.fromkeys((*BODIES, *games.NAMES), 64)
    assert {each.actions.shape for name in scenes for each in rollouts_in(scenes, name)} == {
        (20, 3)
    }


def test_twins_share_a_context_and_part_ways_with_their_actions(scenes):
    for name in scenes:
        by_id = {each.id: each for each in rollouts_in(scenes, name)}
        for rollout in by_id.values():
            twin = by_id[rollout.twin_of]
            parting = (rollout.actions != twin.actions).any(axis=1).argmax()
            assert np.array_equal(rollout.context, twin.context)
            assert np.array_equal(rollout.truth[:parting], twin.truth[:parting])
            assert not np.array_equal(rollout.truth[-1], twin.truth[-1])


@pytest.mark.parametrize(("name", "axis"), [("breakout", 0), ("pong", 1)])
def test_a_paddle_glides_in_each_frame_as_that_frame_s_action_asks(scenes, name, axis):
    for each in rollouts_in(scenes, name):
        frames = np.concatenate([each.context[-1:], each.truth])
        white = frames[..., 2].clip(130) - 130.0
        moves = np.diff(white.sum(axis=axis + 1) @ np.arange(64) / white.sum(axis=(1, 2)))
        is_moving = np.abs(moves) > 0.25
        assert is_moving.sum() >= 8 and np.abs(moves).max() < 2
        assert np.array_equal(np.sign(moves[is_moving]), each.actions[is_moving, axis])


@pytest.mark.parametrize("name", ["push", "carry"])
def test_failures_begin_as_their_success_and_end_otherwise(scenes, name):
    failures = [each for each in rollouts_in(scenes, name) if each.success is not None]
    assert len(failures) >= 16
    for each in failures:
        assert np.array_equal(each.truth[0], each.success[0])
        assert not np.array_equal(each.truth[-1], each.success[-1])


def test_objects_are_all_counted_but_in_the_tunnel_where_they_go_and_come_back(scenes):
    for name in BODIES:
        rollouts = rollouts_in(scenes, name)
        assert all(metrics.object_counts(each.context)[-1] == 3 for each in rollouts)
        counts = np.array([metrics.object_counts(each.truth) for each in rollouts])
        if name == "tunnel":
            assert ((counts.min(axis=1) < 3) & (counts[:, -1] == 3)).mean() > 0.6
        else:
            assert (counts == 3).mean() > 0.97


def test_truth_is_faithful_and_follows_the_actions_and_a_still_frame_does_not(arcade):
    episode = next(each for each in arcade.episodes if each.task == "carry")
    measures = outcome_of(arcade, episode, truth)["measures"]
    assert measures["counterfactual_divergence"] == 0 < measures["failure_faithfulness"]
    assert measures["copy_last_counterfactual_divergence"] > 0
    assert measures["copy_last_object_permanence"] < measures["object_permanence"] == 1


def test_one_recording_tells_latents_that_follow_the_actions_from_noise(arcade):
    def probed(latents_of):
        def model(rollout):
            return replace(truth(rollout), latents=latents_of(rollout.actions))

        return outcome_of(arcade, arcade.episodes[0], model)["measures"]["action_recoverability"]

    noise = np.random.default_rng(0).normal
    assert probed(lambda actions: actions.cumsum(axis=0)) > 0.9
    assert probed(lambda actions: noise(size=actions.shape)) < 0.1


@pytest.mark.long
def test_baselines_rank_in_order_with_separate_intervals(arcade, scenes):
    tables = {name: scores(arcade, scenes, kit(name)) for name in AGENTS}
    aware, blind, still = (stats.estimate(each, bounds=(0, 1)) for each in tables.values())
    assert still.high < blind.low and blind.high < aware.low and aware.high < 1
    places = stats.rank(tables, aggregate="iqm", bounds=(0, 1))
    assert [(each.best, each.worst) for each in places] == [(1, 1), (2, 2), (3, 3)]


def test_blur_and_blank_frames_do_not_win(arcade, scenes):
    def score(model):
        return scores(arcade, scenes, model, runs=1).mean()

    def blurred(model):
        def predict(rollout):
            frames = model(rollout).astype(np.uint16)
            for axis in (1, 2):
                frames = sum(np.roll(frames, by, axis) for by in range(-2, 3)) // 5
            return frames.astype(np.uint8)

        return predict

    blind = score(kit("action-blind"))
    assert score(blurred(kit("action-blind"))) < blind
    assert score(blurred(kit("copy-last-frame"))) < blind - 0.1
    for level in (0, 128):
        blank = score(lambda rollout, level=level: np.full_like(rollout.truth, level))
        assert blank < score(kit("copy-last-frame"))


@pytest.mark.parametrize("name", AGENTS)
def test_kit_is_one_file_that_plays_the_arcade(arcade, name):
    assert "worldboard.tracks" not in AGENTS[name].read_text()
    outcome, log = run_agent(arcade, arcade.episodes[0], AGENTS[name])
    assert (outcome["fault"], log) == (None, "")
    assert outcome["score"] >= outcome["measures"]["copy_last_ssim_dynamic"]


@pytest.mark.parametrize("name", ["action-aware", "action-blind"])
def test_kit_copies_the_last_frame_of_cluttered_footage_with_no_actions(name):
    [rollout] = rollouts_of(dataset_of(recording(1, rollouts=1, size=(13, 17, 1))))
    predict = runpy.run_path(AGENTS[name])["predict"]
    frames = predict(rollout.context[-1:], rollout.actions[:, :0])
    assert np.array_equal(frames, copy_last(rollout).frames[0])
