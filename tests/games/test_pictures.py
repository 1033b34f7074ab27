import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from worldboard import games
from worldboard.cli._watch import commands
from worldboard.errors import InputError


def drawn_alone(name, slot, x, y):
    """How much each pixel differs from the empty field."""
    played = games.play(name, 0)
    states = played.states[[0, 0]]
    states[..., 2] = 0
    states[1, slot, :3] = x, y, 1
    empty, frame = games.render(name, played.registry, states).astype(int)
    return np.abs(frame - empty).sum(axis=-1)


@pytest.mark.parametrize("x", [0.3, 0.304, 0.308])
def test_an_entity_is_drawn_where_it_is_to_a_fraction_of_a_pixel(x):
    ink, centres = drawn_alone("pong", 2, x, 0.7), (np.arange(64) + 0.5) / 64
    found = [ink.sum(axis=axis) @ centres / ink.sum() for axis in (0, 1)]
    assert found == pytest.approx([x, 0.7], abs=0.1 / 64)


def test_only_what_wraps_shows_at_both_edges():
    assert drawn_alone("asteroids", 5, 0.01, 0.5)[:, [0, -1]].any(axis=0).tolist() == [True, True]
    assert drawn_alone("pong", 2, 0.01, 0.5)[:, [0, -1]].any(axis=0).tolist() == [True, False]


def test_states_that_are_not_the_game_s_are_refused():
    played = games.play("pong", 0)
    with pytest.raises(ValueError, match="not racer's"):
        games.render("racer", played.registry, played.states)
    with pytest.raises(ValueError, match=r"needs \[frames, 5, 23\]"):
        games.render("pong", played.registry, played.states[..., :3])
    with pytest.raises(ValueError, match="from 1 to 1024"):
        games.render("pong", played.registry, played.states, size=10**6)


def test_watch_writes_the_scenario_as_an_animation(tmp_path):
    path = tmp_path / "new" / "frog.gif"
    arguments = ["Frogger", "--scenario", "drowned", "--size", "64", "--out", str(path)]
    assert "The frog lands in the water." in CliRunner().invoke(commands, arguments).output
    played = games.play("frogger", 0, scenario="drowned")
    with Image.open(path) as film:
        film.seek(27)
        shown = np.asarray(film.convert("RGB"), int)
    last = games.render("frogger", played.registry, played.states)[-1]
    assert np.abs(shown - last).mean() < 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["tetris"], "Choose from asteroids"), (["pong", "--out", "pong.mp4"], "with .gif")],
)
def test_watch_refuses_with_the_fix(arguments, message):
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(commands, arguments, catch_exceptions=False)
