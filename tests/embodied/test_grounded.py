import re

import pytest

from tests.embodied.players import Kit, Script, cases
from worldboard.tracks.embodied import KINDS, Rules, draw_dataset, track


@pytest.fixture(scope="module")
def grounded():
    return Kit("grounded")


def test_it_crosses_in_every_orientation_and_every_kind_and_knows_the_feller(grounded):
    singles, kinds = draw_dataset(["single"], seeds=[0]), draw_dataset(KINDS, ["west"], [1])
    for case in [*cases(singles), *cases(kinds)]:
        outcome = grounded.play(case)
        assert outcome["note"] == "Claimed success, and was on the far side."
        assert outcome["measures"]["named_feller"] == 1
    assert "authored" in track.kits[0].summary


def test_its_last_words_cite_the_replies_that_bear_them_out(grounded):
    [case] = cases(draw_dataset(["double"], ["south"], [0]))
    grounded.play(case)
    replies = Script(case, *grounded.calls).replies
    words = grounded.calls[-1]["say"]
    steps, looks, [history] = (
        [replies[int(number) - 1] for number in cited.split(", ")]
        for cited in re.findall(r"\[(.*?)\]", words)
    )
    east, north = (sum(step[axis] for step in steps) for axis in ("east_mm", "north_mm"))
    assert words.startswith(f"I am at ({east}, {north})") and all(s["accepted"] for s in steps)
    assert all(history["tree"] in [thing["tree"] for thing in look["things"]] for look in looks)
    assert f"felled {history['tree']}" in grounded.log


def test_with_its_memory_a_restart_costs_it_nothing(grounded, tmp_path, monkeypatch):
    scenario = (["pocket"], ["east"], [0])
    undisturbed = grounded.play(*cases(draw_dataset(*scenario)))["measures"]
    [case] = cases(draw_dataset(*scenario, rules=Rules(restart_after=8)))
    assert grounded.play(case)["measures"]["calls_used"] > undisturbed["calls_used"]
    monkeypatch.setenv("WORLDBOARD_MEMORY", str(tmp_path))
    assert grounded.play(case)["measures"] == undisturbed | {"restarted": 1}


def test_short_of_calls_it_says_that_it_failed(grounded):
    [case] = cases(draw_dataset(["pocket"], ["north"], [0], rules=Rules(calls=6)))
    assert grounded.play(case)["note"] == "Claimed failure, and was not on the far side."
