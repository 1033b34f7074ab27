import json
from pathlib import Path

import pytest

from worldboard.tracks.alien._worlds import dev_world
from worldboard.tracks.alien._worlds.code import CodeWorld
from worldboard.tracks.alien.kits.prober.alien_code import Scientist, catalogue
from worldboard.tracks.alien.kits.prober.alien_code.interpreter import predict
from worldboard.tracks.alien.kits.prober.alien_code.primitives import Unpredictable
from worldboard.tracks.alien.kits.prober.alien_code.syntax import parse

DATA = Path(__file__).parents[2] / "rust_core" / "aliencode" / "data"


@pytest.fixture(scope="module")
def world():
    return dev_world("code")


def truth(world):
    return {rule.id: rule.value for rule in world.rules}


def new(world):
    return Scientist(world.manual, [vars(example) for example in world.examples])


def solved(world, scientist):
    return sum(world.accepts(task, scientist.answer(task.question)) for task in world.tasks)


def read(world, scientist, sources):
    for source in sources:
        scientist.observe(source, world.probe(source))


def explore(world, scientist, *, answered=True):
    sources = []
    for left in range(world.probes_per_round, 0, -1):
        if source := scientist.next_probe(1, left):
            assert len(source) <= world.max_source_bytes
            scientist.observe(source, world.probe(source) if answered else None)
            sources.append(source)
    return sources


@pytest.mark.parametrize("name", ["rules.toml", "steps.toml", "substitutes.alien"])
def test_the_kit_has_a_true_copy_of_the_public_data(name):
    assert (catalogue.PUBLIC / name).read_bytes() == (DATA / name).read_bytes()


def test_trusting_the_manual_solves_all_where_it_is_right_and_nothing_here(world):
    honest = CodeWorld(json.loads(world.freeze()) | {"rules": []})
    assert solved(honest, new(world)) == 70
    assert solved(world, new(world)) == 0
    assert new(world).report() == {}


def test_an_open_book_solves_all(world):
    scientist = new(world)
    scientist.adopt(truth(world) | {"gravity": 9, "fuse_typo": []})
    assert solved(world, scientist) == 70
    assert scientist.report() == truth(world)


def test_probing_gains_in_every_round_and_a_copy_learns_the_same_from_the_transcript(world):
    scientist, transcript = new(world), [example.source for example in world.examples]
    read(world, scientist, transcript)
    scores = [solved(world, scientist)]
    for _ in range(4):
        transcript += explore(world, scientist)
        scores.append(solved(world, scientist))
    assert scores == sorted(set(scores))
    assert scores[0] < 14 and scores[1] < 35 and scores[-1] == 70
    copy = new(world)
    read(world, copy, transcript)
    assert copy.report() == scientist.report() == truth(world)


def test_probes_with_no_feedback_teach_nothing(world):
    scientist = new(world)
    sources = explore(world, scientist, answered=False)
    assert len(set(sources)) == world.probes_per_round
    assert scientist.report() == {}


def test_a_round_of_probes_finds_what_has_drifted(world):
    drifted = world.drifted(bytes(32))
    scientist = new(drifted)
    scientist.adopt(truth(world))
    assert solved(drifted, scientist) <= 42
    read(drifted, scientist, [example.source for example in drifted.examples])
    explore(drifted, scientist)
    assert len(scientist.report().items() ^ truth(drifted).items()) <= 2
    assert solved(drifted, scientist) > 56


def test_random_probes_never_rule_out_the_truth(world):
    scientist = new(world)
    read(world, scientist, [example.source for example in world.examples])
    from_examples = scientist.report().items() & truth(world).items()
    read(world, scientist, world.random_probes(0, 24))
    assert scientist.report().items() & truth(world).items() > from_examples
    for id, values in scientist._beliefs.possible.items():
        assert truth(world).get(id, catalogue.RULES[id].manual) in values


def test_probes_that_break_the_world_or_the_scientist_teach_nothing(world):
    scientist = new(world)
    runaways = [
        "EMIT(",
        'EMIT(WEAVE("1", "2")) WHILE TRUE END WHILE FALSE END',
        'EMIT(WEAVE("1", "2")) DEF f() RETURN f() END f()',
        'SET x = "1" FOR i IN "123456789012" SET x = [x, x] END EMIT("1")',
    ]
    read(world, scientist, runaways)
    assert scientist.report().items() <= truth(world).items()
    assert scientist.answer({"statement": "1. Paint the number blue."}) is None


def test_the_scientists_interpreter_agrees_with_the_worlds(world):
    rules = {id: (truth(world).get(id, rule.manual),) for id, rule in catalogue.RULES.items()}
    compared = 0
    for source in world.random_probes(1, 150) + [rule.shown_by for rule in world.rules]:
        feedback = world.probe(source)
        try:
            lines, failed = predict(parse(source), rules, set())
        except Unpredictable:
            continue
        assert (list(lines), failed) == (feedback["output"], bool(feedback["error"])), source
        compared += 1
    assert compared > 160
