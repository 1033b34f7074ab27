from statistics import mean

import pytest

from tests.worldtest.playing import run_agent
from worldboard.autumn import World
from worldboard.tracks import Dataset, Episode
from worldboard.tracks.worldtest import track
from worldboard.tracks.worldtest._task import (
    HIDDEN,
    ChangeDetection,
    MaskedFrame,
    Planning,
    Rules,
    dump_task,
)

AGENTS = {kit.name: kit.folder / "agent.py" for kit in track.kits}

# A spark jumps about the top row by chance, and a click lights a lamp until the next step.
SPARKS = """(program
  (= GRID_SIZE {size})
  (object Dot (: tint String) (Cell 0 0 tint))
  (: time Number)
  (= time (initnext 0 (+ (prev time) 1)))
  (: spark Dot)
  (= spark (initnext (Dot "red" (Position 0 0))
    (Dot "red" (Position (uniformChoice (list 0 1 2)) 0))))
  (: lamps (List Dot))
  (= lamps (initnext (list) (list)))
  (on clicked (= lamps (list (Dot {tint} (Position 1 2))))))"""


def sparks(size, tint='"gold"'):
    return SPARKS.format(size=size, tint=tint)


def learner_on(task, *, explore_calls=200, test_calls=80):
    rules = Rules(
        explore_calls=explore_calls,
        masked_frame_calls=test_calls,
        change_detection_calls=test_calls,
        planning_calls=test_calls,
        generated=True,
    )
    episode = Episode(split="dev", task="t", family=task.family, run=0, agent_seed=3, files=("t",))
    dataset = Dataset("", "", [episode], {"t": dump_task(task)}, rules.model_dump())
    return run_agent(dataset, episode, AGENTS["learner"])


def sparks_task(family, size):
    shared = {"program": sparks(size), "seed": 1, "test_seed": 2}
    if family == "change_detection":
        changed = sparks(size, '(if (> time 30) then "blue" else "gold")')
        return ChangeDetection(**shared, changed_program=changed)
    world = World(sparks(size), 2)
    first = world.render()
    world.step("click 0 1")
    last = world.render()
    if family == "planning":
        mask = [[int((x, y) == (1, 2)) for x in range(size)] for y in range(size)]
        return Planning(**shared, goal=last, mask=mask)
    dark, last[2][1] = first[2][1], HIDDEN
    options = [[[dark]], [["gold"]], [["red"]]]
    return MaskedFrame(
        **shared, frames=[first, last], actions=["click 0 1"], options=options, answer=1
    )


FAMILIES = pytest.mark.parametrize("family", ["masked_frame", "change_detection", "planning"])


def test_learner_is_the_starter_kit():
    assert list(AGENTS) == ["learner", "random"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("family", "chance"), [("masked_frame", 1 / 6), ("change_detection", 0.1), ("planning", 0.1)]
)
def test_learner_beats_chance_in_every_family(mini, family, chance):
    episodes = [e for e in mini.episodes if (e.split, e.family) == ("dev", family) and e.run < 2]
    assert mean(run_agent(mini, e, AGENTS["learner"]).score for e in episodes) > chance + 0.15


@FAMILIES
@pytest.mark.parametrize("size", [3, 25])
def test_learner_finds_the_rule_when_chance_falls_otherwise_in_the_test(family, size):
    assert learner_on(sparks_task(family, size)).score == 1


def test_learner_repeats_its_experiments():
    measures = learner_on(sparks_task("planning", 3)).diagnostics
    assert measures["explore_resets"] >= 3
    assert measures["reset_lcs"] > 0.4


@FAMILIES
@pytest.mark.parametrize("calls", [1, 3])
def test_learner_plays_to_the_end_whatever_the_budget(family, calls):
    verdict = learner_on(sparks_task(family, 3), explore_calls=calls, test_calls=calls)
    assert verdict.note.startswith(("Chose", "Reported", "Reached", "Ran out of calls; at best"))


@pytest.mark.parametrize("name", AGENTS)
def test_kit_plays_imported_tasks_and_repeats_itself(sample, name):
    for episode in sample.episodes[::3]:
        assert run_agent(sample, episode, AGENTS[name]) == run_agent(sample, episode, AGENTS[name])
