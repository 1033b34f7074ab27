"""Each scenario's event, told from the states on either side of its key frame alone."""

import numpy as np
import pytest

from worldboard import games

X, Y, ALIVE, VX, VY, AGE, _, DIRECTION, HP, LANE, ON_GROUND, _, REACHED = range(13)
SIZE = 16
ROAD, RIVER, HOMES = 1, 2, 3


def died(a, b):
    return a[..., ALIVE] > b[..., ALIVE]


def count(frame):
    return frame[:, ALIVE].sum()


def near(one, others, reach):
    gaps = others[:, :2] - one[:2]
    return (np.abs(gaps - gaps.round()).max(axis=1) < reach).any()


def cracked(a, b):
    return ((a[:, HP] == 1) & (b[:, HP] == 0.5)).any()


def is_at_edge(head):
    return min(head[X], head[Y], 1 - head[X], 1 - head[Y]) < 0.05


SIGNS = {
    # A slot here may be used again in the step that frees it.
    "asteroids": {
        "rock_cracked": cracked,
        "rock_split": lambda a, b: ((a[:, ALIVE] == 1) & (b[:, SIZE] < a[:, SIZE])).any(),
        "rock_destroyed": lambda a, b: (
            (a[5:, ALIVE] > a[5:, SIZE]) & (died(a, b)[5:] | (a[5:, VX] != b[5:, VX]))
        ).any(),
        "bullet_wrap": lambda a, b: (
            np.abs(a - b)[1:5, :2].max(axis=1) * a[1:5, ALIVE] > 0.9
        ).any(),
        "bullet_expired": lambda a, b: ((a[:, AGE] == 15 / 16) & np.isin(b[:, AGE], [0, 1])).any(),
        "ship_hit": lambda a, b: died(a, b)[0] and near(b[0], b[5:], 0.11),
    },
    "breakout": {
        "paddle_hit": lambda a, b: a[1, VY] > 0 > b[1, VY] and near(b[0], b[1:2], 0.13),
        "wall_bounce": lambda a, b: min(a[1, :2] + a[1, 3:5]) < 0.02 or a[1, X] + a[1, VX] > 0.98,
        "brick_cracked": cracked,
        "brick_broken": lambda a, b: died(a, b)[2:].any(),
        "ball_lost": lambda a, b: died(a, b)[1] and b[1, Y] == 1,
        "last_brick": lambda a, b: count(a[2:]) > 0 == count(b[2:]),
    },
    "frogger": {
        "run_over": lambda a, b: died(a, b)[0] and b[0, LANE] == ROAD,
        "log_ride": lambda a, b: b[0, ALIVE] and b[0, LANE] == RIVER and a[0, Y] != b[0, Y],
        "drowned": lambda a, b: died(a, b)[0] and b[0, LANE] == RIVER,
        "swept_away": lambda a, b: died(a, b)[0] and abs(b[0, X] - 0.5) > 0.469,
        "home_reached": lambda a, b: b[:, REACHED].sum() == a[:, REACHED].sum() + 1,
        "home_missed": lambda a, b: died(a, b)[0] and b[0, LANE] == HOMES and (a == b)[23:].all(),
        "last_home": lambda a, b: (a[:, REACHED].sum(), b[:, REACHED].sum()) == (4, 5),
    },
    "kong": {
        "barrel_thrown": lambda a, b: ((a[1:7, X] != b[1:7, X]) & (b[1:7, X] == 0.15)).any(),
        "barrel_drop": lambda a, b: ((a[1:7, VY] > 0.025) & (b[1:7, VY] == 0)).any(),
        "barrel_jumped": lambda a, b: (
            ((a[1:7, X] > a[0, X]) != (b[1:7, X] > b[0, X])) & (b[1:7, Y] > b[0, Y])
        ).any(),
        "ladder_climbed": lambda a, b: (
            b[0, VY] <= 0 and np.isclose(b[0, Y] + b[0, 22], b[9:12, Y] - b[9:12, 22]).any()
        ),
        "barrel_hit": lambda a, b: died(a, b)[0] and near(b[0], b[1:7], 0.06),
        "prize_reached": lambda _, b: b[0, ALIVE] and near(b[0], b[8:9], 0.066),
    },
    "platformer": {
        "landing": lambda a, b: not a[0, ON_GROUND] and (b[0, ON_GROUND] or died(a, b)[1:5].any()),
        "coin_taken": lambda a, b: died(a, b)[5:15].any(),
        "enemy_stomped": lambda a, b: died(a, b)[1:5].any() and b[0, VY] < 0,
        "enemy_hit": lambda a, b: died(a, b)[0] and near(b[0], b[1:5], 0.06),
        "pit_fall": lambda a, b: died(a, b)[0] and b[0, Y] == 1,
        "last_coin": lambda a, b: count(a[5:15]) > 0 == count(b[5:15]),
    },
    "pong": {
        "paddle_hit": lambda a, b: a[2, VX] < 0 < b[2, VX],
        "opponent_hit": lambda a, b: a[2, VX] > 0 > b[2, VX],
        "wall_bounce": lambda a, _: abs(a[2, Y] + a[2, VY] - 0.5) > 0.445,
        "point_won": lambda a, b: died(a, b)[2] and b[2, X] == 1,
        "point_lost": lambda a, b: died(a, b)[2] and b[2, X] == 0,
    },
    "racer": {
        "traffic_ahead": lambda a, b: died(b, a)[1:].any(),
        "overtake": lambda a, b: (died(a, b) & (b[:, Y] == 1)).any(),
        "barrier_scrape": lambda a, b: abs(b[0, X] - 0.5) > 0.3149 and b[0, Y] >= a[0, Y],
        "crash": lambda a, b: died(a, b)[0] and near(b[0], b[1:][died(a, b)[1:]], 0.13),
    },
    "snake": {
        "turn": lambda a, b: a[0, DIRECTION] != b[0, DIRECTION],
        "food_eaten": lambda a, b: count(b) == count(a) + 1 and near(b[0], a[47:], 0.01),
        "wall_hit": lambda a, b: died(a, b)[0] and is_at_edge(a[0]),
        "self_collision": lambda a, b: (
            died(a, b)[0] and near(a[0], a[3:47][died(a, b)[3:47]], 0.06)
        ),
        "full_length": lambda a, b: (count(a), count(b)) == (47, 48),
    },
}


@pytest.mark.parametrize("name", games.NAMES)
def test_each_scenario_s_event_happens_at_its_key_frame(name):
    assert set(games.info(name).scenarios) == {*SIGNS[name], "game_over"}
    for scenario, sign in SIGNS[name].items():
        for seed in range(12):
            played = games.play(name, seed, scenario=scenario)
            assert len(played.states) == 28 and played.key_frame > 8
            before, after = played.states[played.key_frame - 1 : played.key_frame + 1]
            assert sign(before, after), (scenario, seed)


@pytest.mark.parametrize("name", games.NAMES)
def test_game_over_takes_the_last_life_at_the_last_frame(name):
    played = games.play(name, 0, scenario="game_over")
    assert np.flatnonzero(played.terminals).tolist() == [played.key_frame] == [27]
    assert played.globals[26:, games.info(name).globals.index("lives")].tolist() == [1, 0]
