import hashlib
import json

import pytest

from tests.alien.logic_audit import drawn, faults
from worldboard import _core
from worldboard.tracks.alien._worlds.logic import LogicWorld

PLAIN = "1. ~p & q  premise\n2. r  assume\n3. ~p & q  Reit 1\n4. r -> (~p & q)  ImpI 2-3\n"
BAD_TEXTS = {
    "empty": ("", "empty"),
    "prose": ("I think it follows", "line 1: it must start with its number"),
    "no reason": ("1. p", "line 1: the formula must be followed by"),
    "unfinished": ("1. p premise\n2. (p & premise", "line 2: a bracket"),
    "unknown rule": ("1. p premise\n2. p Magic 1", "no rule called `Magic`"),
    "a question's id": ("1. p & q premise\n2. p AndE.1 1", "line 2: a rule's name takes no number"),
    "huge": ("1. p premise\n" * 1_000_000, "at most 4096 bytes"),
    "deep brackets": ("1. " + "(" * 2000 + "p" + ")" * 2000 + " premise", "nest at most"),
    "deep negation": ("1. " + "~" * 4000 + "p premise", "at most 64"),
    "long chain": ("1. " + "p&" * 2000 + "p premise", "at most 64"),
    "huge number": ("1. p Reit " + "9" * 40, "too large"),
    "circular": ("1. p MP 1, 1", "no earlier line"),
    "half a letter": ("1. \ud800 premise", "no part of a proof"),
    "nul": ("1. p\0 premise", "no part of a proof"),
    "many steps": ("".join(f"{n}. p | ~p LEM\n" for n in range(1, 8)), "at most 6 steps"),
}


@pytest.fixture(scope="module")
def world():
    return drawn()


@pytest.fixture(scope="module")
def drifted(world):
    return world.drifted(bytes(32))


def test_a_world_and_its_drift_pass_the_audit(world, drifted):
    assert [*faults(world), *faults(drifted)] == []


def test_a_key_gives_the_same_world_on_every_machine(world):
    assert hashlib.sha256(world.freeze()).hexdigest()[:16] == "22d19dba8f401c1f"


def test_a_frozen_world_loads_as_it_was(world):
    loaded = LogicWorld.load(world.freeze())
    assert (loaded.tasks, loaded.rules, loaded.examples) == (
        world.tasks,
        world.rules,
        world.examples,
    )
    assert list(faults(loaded)) == []


@pytest.mark.parametrize("frozen", [b"", b"[]", b"{}", b'{"system": "MP: Z |- Z; always"}'])
def test_a_file_that_is_no_world_is_refused(frozen):
    with pytest.raises(ValueError, match="no frozen AlienLogic world"):
        LogicWorld.load(frozen)


def test_a_short_key_is_refused():
    with pytest.raises(ValueError, match="32 bytes, not 5"):
        LogicWorld.draw(b"short")


def test_every_rule_is_an_answer_to_its_question(world):
    questions = {question.id: question for question in world.questions}
    for rule in world.rules:
        assert rule.value in questions[rule.id].schema["enum"]
        assert rule.value != questions[rule.id].manual


def test_a_task_has_one_right_verdict(world):
    for task, other in zip(world.tasks, reversed(world.tasks), strict=True):
        assert world.accepts(task, None) == (task.witness is None)
        assert not world.accepts(task, f"1. {task.question['goal']} premise")
        assert not world.accepts(task, other.witness or "")


def test_a_question_shows_the_same_fields_and_bound_whatever_its_answer(world):
    rests = {json.dumps(task.question | {"premises": 0, "goal": 0}) for task in world.tasks}
    assert len(rests) == 1
    assert [task.id for task in world.tasks] == [f"logic-{n:02}" for n in range(1, 71)]


def test_a_task_that_needs_a_bar_is_provable_by_the_manual(world):
    manual = _core.AlienLogicSystem.with_changes({})
    for task in world.tasks:
        question = task.question
        sequent = (question["premises"], question["goal"], question["max_depth"])
        if (proof := manual.prove(sequent)) is not None:
            assert task.needs
            assert not world.accepts(task, proof)


@pytest.mark.parametrize("case", BAD_TEXTS)
def test_bad_text_gets_the_same_error_in_every_world(world, drifted, case):
    source, cause = BAD_TEXTS[case]
    feedback = world.probe(source)
    assert cause in feedback["error"]
    assert feedback == drifted.probe(source)
    assert (feedback["accepted"], feedback["refused"]) == (False, [])
    assert not world.accepts(world.tasks[0], source)


def test_an_error_hides_the_verdicts_of_the_lines_before_it(world, drifted):
    for rule in world.rules:
        spoilt = f"{rule.shown_by}{rule.shown_by.count(chr(10)) + 1}. p Magic 1"
        assert world.probe(spoilt) == drifted.probe(spoilt)
        assert world.probe(spoilt)["refused"] == []


@pytest.mark.parametrize(
    "source",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("  ", "\t").replace("2. r", "\t2.\xa0r"),
        PLAIN.replace("~", "\u00ac").replace("&", "\u2227").replace("->", "\u2192"),
        PLAIN.replace("2-3", "2\u20133").replace("premise", "Premise  # given"),
        f"```text\n{PLAIN}\n```\n",
        f"```{PLAIN.strip()}```",
        f"Here's a proof:\n\n```\n{PLAIN}```\n\n1. It assumes `r`.",
        PLAIN.replace("~p & q ", "`~p & q` "),
        "(1) ~p&q: premise\n(2) | r [assumption]\n(3) | ~p&q (reit 1)\n(4) r=>~p&q by IMPI 2..3",
    ],
)
def test_the_usual_ways_of_writing_just_work(source):
    manual = _core.AlienLogicSystem.with_changes({})
    assert manual.accepts((["~p & q"], "r -> (~p & q)", 1), source)


def test_random_probes_are_the_manuals_and_know_no_draw(world, drifted):
    probes = world.random_probes(-3, 20)
    assert probes == drifted.random_probes(-3, 20) != world.random_probes(4, 20)
    manual = _core.AlienLogicSystem.with_changes({})
    assert all(manual.refused_lines(probe) == [] for probe in probes)
    assert any(world.probe(probe)["refused"] for probe in probes)


def test_a_drift_changes_a_few_rules_in_each_way(world, drifted):
    before, after = ({rule.id: rule.value for rule in it.rules} for it in (world, drifted))
    revalued = {place for place in before.keys() & after.keys() if before[place] != after[place]}
    assert [len(revalued), len(before.keys() - after), len(after.keys() - before)] == [2, 2, 2]
    moved = revalued | (after.keys() - before)
    assert sum(not moved.isdisjoint(task.needs) for task in drifted.tasks) >= 15
    assert (drifted.manual, drifted.questions) == (world.manual, world.questions)
