import hashlib

import numpy as np
import pytest

from worldboard import games

PUBLISHED = {
    "asteroids": (20, {"age": 5, "hp": 8, "size_class": 16}),
    "breakout": (52, {"col": 6, "hp": 8, "row": 14}),
    "frogger": (28, {"lane_type": 9, "reached": 12}),
    "kong": (16, {}),
    "platformer": (24, {"on_ground": 10}),
    "pong": (5, {}),
    "racer": (6, {}),
    "snake": (48, {"direction": 7, "segment_index": 15}),
}


def test_the_games_are_the_published_eight():
    assert tuple(PUBLISHED) == games.NAMES


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_episode_has_the_published_entities_fields_and_shapes(name):
    (n, fields), info, played = PUBLISHED[name], games.info(name), games.play(name, 1)
    assert info.max_entities == n
    assert dict(zip(info.gameplay_fields, info.gameplay_channels, strict=True)) == fields
    t = len(played.states)
    shapes = {key: each.shape for key, each in vars(played).items() if hasattr(each, "shape")}
    assert shapes == {
        "registry": (n, 34),
        "states": (t, n, 23),
        "gameplay_mask": (n, 14),
        **dict.fromkeys(["actions", "action_masks"], (t, 7)),
        **dict.fromkeys(["globals", "global_masks"], (t, 17)),
        **dict.fromkeys(["terminals", "rewards"], (t,)),
        **dict.fromkeys(["mutable_mask", "type_ids", "slot_ids"], (n,)),
    }
    assert (5 + np.flatnonzero(played.gameplay_mask.any(axis=0))).tolist() == [*fields.values()]
    assert not played.states[..., 5:19][:, ~played.gameplay_mask].any()
    assert not played.actions[~played.action_masks].any()
    assert not played.globals[~played.global_masks].any()
    assert np.array_equal(played.registry[:, :16].argmax(axis=1), played.type_ids)


@pytest.mark.parametrize("name", games.NAMES)
def test_the_mix_of_policies_fills_windows_with_motion_and_every_kind_of_event(name):
    episodes = [games.play(name, seed) for seed in range(100)]
    assert {each.policy for each in episodes} == {"random", "skilled", "noisy"}
    assert np.mean([len(each.states) >= 28 for each in episodes]) > 0.9
    assert 0.1 < np.mean([each.terminals[-1] for each in episodes]) < 0.9
    assert not any(each.terminals[:-1].any() for each in episodes)
    collided_died_spawned_scored = sum(each.globals[:, 3:7].sum(axis=0) for each in episodes)
    assert (collided_died_spawned_scored > 30).all()
    places = [each.states[[7, 17], :, :2] for each in episodes if len(each.states) >= 28]
    assert np.median([np.abs(then - first).sum(axis=-1).max() for first, then in places]) > 0.15


def test_every_machine_plays_and_draws_the_same_bits():
    digest = hashlib.sha256()
    for name in games.NAMES:
        for scenario in (None, *games.info(name).scenarios):
            played = games.play(name, 2**127 + 5, scenario=scenario)
            pixels = games.render(name, played.registry, played.states[-1:])
            for each in (played.registry, played.states, played.actions, played.globals, pixels):
                digest.update(each.tobytes())
    # Shipped benchmarks are drawn from these games. If this changes, raise their editions.
    assert digest.hexdigest()[:16] == "de6ef1f9ae759904"


def test_an_action_changes_the_next_frame_and_none_before():
    played = games.play("pong", 3, policy="skilled")
    futures = []
    for button in ("up", "down"):
        actions = played.actions[:11].copy()
        actions[10] = [each == button for each in games.info("pong").actions]
        futures.append(games.play("pong", 3, actions=actions).states)
        assert np.array_equal(futures[-1][:11], played.states[:11])
    assert futures[0][11, 0, 1] < futures[1][11, 0, 1]


def test_changing_an_episode_leaves_the_next_alone():
    games.play("kong", 0).registry[:] = 9
    assert games.play("kong", 0).registry.max() == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": "tetris"}, 'no game named "tetris". Choose from asteroids, breakout'),
        ({"scenario": "drowned"}, 'no scenario named "drowned". Choose from paddle_hit'),
        ({"policy": "best"}, "Choose from random, skilled, noisy"),
        ({"seed": -1}, "must be from 0"),
        ({"seed": 2**128}, "must be from 0"),
        ({"max_frames": 0}, "max_frames is 0"),
        ({"max_frames": 10**9}, "from 1 to 10000"),
        ({"actions": [1, 0, 1]}, r"must be \[steps, 7\]"),
        ({"actions": np.zeros((2, 7)), "scenario": "wall_bounce"}, "its own actions"),
        ({"name": "snake", "scenario": "full_length", "policy": "random"}, "Leave the policy out"),
    ],
)
def test_a_bad_argument_is_named_with_its_fix(given, message):
    with pytest.raises(ValueError, match=message):
        games.play(**{"name": "pong", "seed": 0} | given)
