"""The tools, and what each of an episode's processes is told."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from worldboard.protocol import Arguments, Json, Tool
from worldboard.tracks.alien._conditions import Way
from worldboard.tracks.alien._rules import Rules
from worldboard.tracks.alien._worlds import World

TRIES = 3
"""The calls for one report, one answer or one set of notes."""


class _Source(Arguments):
    source: str = Field(description="The whole text, in the manual's syntax.")


class _Report(Arguments):
    rules: dict[str, Any] = Field(description="From a question's id to your answer.")


class _Notes(Arguments):
    notes: str


PROBE = Tool("probe", "Try a source in the world, and see its feedback.", _Source)
END_ROUND = Tool("end_round", "End this round. The probes that it has left are lost.")
REMEMBER = Tool("remember", "Write all that is to be kept of what you have learned.", _Notes)
REPORT = Tool("report", "State the rules that you believe, where the manual is wrong.", _Report)
ANSWER = Tool("answer", "Answer this task. It is judged under the true rules.", _Source)
UNPROVABLE = Tool("unprovable", "Answer that this task has no proof under the true rules.")

_WORLDS = {"code": "a small programming language", "logic": "a system of natural deduction"}

_SETTING = """\
This world is {what}. You are given its `manual`, which is wrong in {wrong} places, and a few \
`examples` with their true feedback. Feedback is deterministic and explains nothing. The score is \
the share of held-out tasks that are answered rightly under the true rules."""

_ROUNDS = """\
In the phase `explore` you have {rounds}. A `probe` is at most `max_source_bytes` long, and the \
next observation has its `feedback`. Call `end_round` when you are done with a round. Once \
`probes_left` is 0, any call ends it. The calls of this phase must last through all its rounds."""

_COPIES = """\
Fresh copies of you answer the tasks, with no probes. A copy has the transcript of your probes, \
their feedback and each call's `say`, and the memory folder as it was when you ended the round. \
Nothing comes back from a copy. If you quit while exploring, the trajectory scores 0."""

_DRIFT = """\
You explored this world before, and all that you have of that is your `notes`. A few rules have \
changed since: to something else, back to what the manual says, or away from it. Find out which. \
In the phase `remember` you then write new notes, from which alone your copies answer."""

_COPY = f"""\
You are a copy, and cannot probe. Your first observation holds all that you know: the `transcript` \
and `remarks` of your exploration so far, or else your `notes` from it.
In the phase `report`, answer those `questions` where you believe that the manual is wrong, each \
by its `schema`. One that you leave out counts as the manual has it. The report is not scored.
In the phase `answer` the tasks come one at a time, and no reply says whether you were right. \
You have {TRIES} calls to make a well-formed one, or that task is lost. If you quit, so are the \
tasks that remain."""


def tools_of(world: World, way: Way) -> list[Tool]:
    remember = [REMEMBER] if way.consolidates else []
    return [PROBE, END_ROUND, *remember, REPORT, *answers_of(world)]


def answers_of(world: World) -> Sequence[Tool]:
    return (ANSWER, UNPROVABLE) if world.has_unprovable else (ANSWER,)


def for_explorer(world: World, rules: Rules, way: Way) -> str:
    rounds = _ROUNDS.format(rounds=_rounds(rules.rounds))
    return "\n".join((_setting(world, rules), rounds, _COPIES, way.briefing))


def for_drift(world: World, rules: Rules) -> str:
    return "\n".join((_setting(world, rules), _DRIFT, _ROUNDS.format(rounds=_rounds(1))))


def for_copy(world: World, rules: Rules, way: Way) -> str:
    book = "You also have the true rules, as `rules` and in words as `book`."
    return "\n".join((_setting(world, rules), _COPY, *([book] if way.open_book else [])))


def given_to_all(world: World) -> Json:
    return {"manual": world.manual, "examples": [vars(each) for each in world.examples]}


def open_book(world: World) -> Json:
    return {
        "rules": {rule.id: rule.value for rule in world.rules},
        "book": [rule.sentence for rule in world.rules],
    }


def _setting(world: World, rules: Rules) -> str:
    return _SETTING.format(what=_WORLDS[rules.world], wrong=len(world.rules))


def _rounds(count: int) -> str:
    return "one round" if count == 1 else f"{count} rounds"
