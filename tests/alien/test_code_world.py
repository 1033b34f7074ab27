import hashlib
import json

import pytest

from worldboard.tracks.alien._worlds.code import FAULT, CodeWorld


@pytest.fixture(scope="module")
def worlds():
    return [CodeWorld.draw(bytes([number]) * 32) for number in range(3)]


def test_an_oracle_solves_all_70_tasks_and_31_rules_are_wrong(worlds):
    for world in worlds:
        assert (len(world.rules), len({task.id for task in world.tasks})) == (31, 70)
        assert all(world.accepts(task, task.witness) for task in world.tasks)
        assert {id for task in world.tasks for id in task.needs} <= {r.id for r in world.rules}


def test_all_draws_share_what_an_agent_is_told_and_little_else(worlds):
    one, other = worlds[:2]
    assert (one.manual, one.questions) == (other.manual, other.questions)
    assert [e.source for e in one.examples] == [e.source for e in other.examples]
    assert len({r.sentence for r in one.rules} & {r.sentence for r in other.rules}) < 15
    statements = [{task.question["statement"] for task in w.tasks} for w in (one, other)]
    assert len(statements[0] & statements[1]) < 7


def test_a_key_draws_the_same_world_on_every_machine(worlds):
    """A new digest means a new edition of the benchmark."""
    assert hashlib.sha256(worlds[0].freeze()).hexdigest()[:16] == "c6a8178dc67d6d8d"


def test_each_rule_is_an_answer_to_its_question_and_not_the_manuals(worlds):
    questions = {question.id: question for question in worlds[0].questions}
    assert len(questions) == 65
    for rule in (rule for world in worlds for rule in world.rules):
        question = questions[rule.id]
        schema = question.schema
        allowed = schema.get("enum") or range(schema["minimum"], schema["maximum"] + 1)
        assert rule.value in allowed and question.manual in allowed
        assert rule.value != question.manual
        assert rule.sentence == question.text.replace("___", str(rule.value))


def test_a_loaded_world_is_the_one_that_was_frozen(worlds):
    world = worlds[0]
    loaded = CodeWorld.load(world.freeze())
    assert loaded.freeze() == world.freeze()
    assert (loaded.rules, loaded.tasks) == (world.rules, world.tasks)
    assert loaded.examples == world.examples
    assert all(loaded.accepts(task, task.witness) for task in world.tasks)


@pytest.mark.parametrize("frozen", [b"", b"[]", b"{}", b"\xff"])
def test_a_file_that_is_no_world_is_refused(frozen):
    with pytest.raises(ValueError, match="no frozen AlienCode world"):
        CodeWorld.load(frozen)


def test_a_short_key_is_refused():
    with pytest.raises(ValueError, match="32 bytes, not 3"):
        CodeWorld.draw(b"key")


def test_a_lookup_of_the_shown_examples_solves_nothing(worlds):
    frozen = json.loads(worlds[0].freeze())
    honest = CodeWorld(frozen | {"rules": []})
    shown_only = [task | {"hidden": task["examples"]} for task in frozen["tasks"]]
    lenient = CodeWorld(frozen | {"rules": [], "tasks": shown_only})

    def literal(value):
        return str(value).upper() if isinstance(value, bool) else json.dumps(value)

    for task in honest.tasks:
        examples = task.question["examples"]
        names = ", ".join("vw"[: len(examples[0]["inputs"])])
        branches = "".join(
            f"IF MIRROR([{names}], {literal(each['inputs'])}) RETURN {literal(each['output'])} END "
            for each in examples[1:]
        )
        lookup = f"DEF solve({names}) {branches} RETURN {literal(examples[0]['output'])} END"
        assert lenient.accepts(task, lookup)
        assert not honest.accepts(task, lookup)


BAD = {
    "no program": "EMIT(100) )",
    "half a surrogate pair": "EMIT(100) \ud800",
    "endless": "EMIT(100) WHILE TRUE END WHILE FALSE END",
    "bottomless": "EMIT(100) DEF solve(v) RETURN solve(v) END solve(1)",
    "deep": "EMIT(100) EMIT(" + "[" * 150 + "]" * 150 + ")",
    "huge": "EMIT(" * 200_000,
}


@pytest.mark.parametrize("source", BAD.values(), ids=BAD)
def test_bad_input_gets_the_ordinary_error_and_the_same_in_every_world(worlds, source):
    first, *others = (world.probe(source) for world in worlds)
    assert (first["output"], first["error"]) == ([], FAULT)
    assert others == [first] * len(others)
    assert not worlds[0].accepts(worlds[0].tasks[0], source)


def test_an_ordinary_fault_has_that_error(worlds):
    assert worlds[0].probe('EMIT("1") EMIT(unset)') == {"output": ['"1"'], "error": FAULT}


def test_no_task_is_unprovable(worlds):
    assert not worlds[0].accepts(worlds[0].tasks[0], None)


def test_a_witness_passes_as_an_editor_or_a_model_would_send_it(worlds):
    world = worlds[0]
    for task in world.tasks:
        sent = f"\ufeff```\n{task.witness}```\n\n".replace("  ", "\t").replace("\n", "\r\n")
        assert world.accepts(task, sent)
