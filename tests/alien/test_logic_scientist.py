from itertools import pairwise
from pathlib import Path

import pytest

from tests.alien.logic_audit import Scientist, drawn, explore, solved
from worldboard.tracks.alien.kits.prober.alien_logic import catalogue


@pytest.fixture(scope="module")
def world():
    return drawn()


def book(world):
    return {rule.id: rule.value for rule in world.rules}


def test_it_knows_the_public_catalogue(world):
    original = Path(__file__).parents[2] / "rust_core/alienlogic/src/catalogue.txt"
    assert Path(catalogue.__file__).with_name("catalogue.txt").read_text() == original.read_text()
    known = {place.id: {it.value for it in place.options} for place in catalogue.all_places()}
    assert known == {question.id: set(question.schema["enum"]) for question in world.questions}


def test_trusting_the_manual_earns_less_than_always_refusing(world):
    trusting = Scientist(world.manual, [vars(example) for example in world.examples])
    assert trusting.report() == {}
    assert 11 <= solved(world, trusting) < 23


def test_it_finds_rules_round_by_round_and_a_copy_finds_the_same(world):
    scientist, copy, found = Scientist(world.manual, []), Scientist(world.manual, []), [0]
    for _ in range(4):
        for probe in explore(world, scientist):
            copy.observe(probe, world.probe(probe))
        found.append(len(scientist.report().items() & book(world).items()))
    assert all(before < after for before, after in pairwise(found))
    assert copy.report() == scientist.report()
    assert solved(world, copy) >= 60


def test_it_learns_nothing_without_feedback(world):
    scientist = Scientist(world.manual, [])
    scientist.observe(scientist.next_probe(1, 1), None)
    scientist.observe("(((", world.probe("((("))
    assert scientist.report() == {}


def test_with_the_book_it_solves_every_task(world):
    scientist = Scientist(world.manual, [])
    scientist.adopt(book(world))
    assert scientist.report() == book(world)
    assert solved(world, scientist) == 70


def test_it_drops_what_no_longer_holds(world):
    scientist = Scientist(world.manual, [])
    scientist.adopt(book(world) | {"MP": "never", "NotI": "unless A is binary", "Magic": 3})
    while explore(world, scientist):
        pass
    assert scientist.report() == book(world)


def test_a_later_verdict_overrides_an_earlier_one_in_any_spelling(world):
    scientist = Scientist(world.manual, [])
    lines = ["(1) \u00acp v q \u2192 r: premise", "(2) ~p|q premise # given", "3. r (mp 2,1)"]
    source = "\r\n".join(["```", *lines, "```"])
    scientist.observe(source, {"refused": [3], "error": None})
    assert list(scientist.report()) == ["MP"]
    scientist.observe(source, {"refused": [], "error": None})
    assert scientist.report() == {}
