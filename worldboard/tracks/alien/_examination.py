"""One copy of the agent reports its rules and answers the tasks. Nothing is told back to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from worldboard.protocol import Agent, AgentLost, AgentQuit, Json
from worldboard.tracks.alien._briefing import ANSWER, REPORT, TRIES, answers_of
from worldboard.tracks.alien._worlds import Question, Task, World

QUIT = "The copy quit."
_NONSENSE = (
    "The copy gave no well-formed answer. Look at the `error` of the observations in a dev episode."
)


@dataclass
class Sheet:
    """What one copy handed in. Tasks are named by their ids."""

    report: Json = field(default_factory=dict)
    solved: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    loss: str | None = None
    """Why it did not get to the end, in a fixed sentence."""

    def believes(self, question: str, value: Any, manual: Any = None) -> bool:
        return is_same(self.report.get(question, manual), value)

    def found(self, world: World) -> set[str]:
        """The rules that it reported rightly."""
        return {rule.id for rule in world.rules if self.believes(rule.id, rule.value)}


def is_same(one: Any, other: Any) -> bool:
    """As JSON values, where true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def examine(agent: Agent, world: World, knowledge: Json, tasks: Sequence[Task]) -> Sheet:
    sheet = Sheet()
    answers: dict[str, str | None] = {}
    try:
        sheet.report = _report(agent, world, knowledge)
        agent.aside({"found": sorted(sheet.found(world)), "of": len(world.rules)})
        for task in tasks:
            if call := agent.phase("answer", answers_of(world), TRIES).ask({"task": task.question}):
                answers[task.id] = call.args["source"] if call.tool == ANSWER.name else None
            agent.aside({"task": task.id, "level": task.level})
        if not answers:
            sheet.loss = _NONSENSE
    except AgentQuit:
        sheet.loss = QUIT
    except AgentLost as lost:
        sheet.loss = str(lost)
    # Only now: a copy could time the judging of one answer, and so use it as a probe.
    given = (task for task in tasks if task.id in answers)
    sheet.solved = {task.id for task in given if world.accepts(task, answers[task.id])}
    sheet.refused = {id for id, source in answers.items() if source is None}
    agent.aside({"solved": sorted(sheet.solved)})
    return sheet


def _report(agent: Agent, world: World, knowledge: Json) -> Json:
    phase, report = agent.phase("report", [REPORT], TRIES), {}
    asked = {question.id: question for question in world.questions}
    while call := phase.ask(knowledge | {"questions": [vars(each) for each in world.questions]}):
        report = call.args["rules"]
        if (objection := _objection(report, asked)) is None:
            break
        phase.refuse(objection)
    return {question: value for question, value in report.items() if question in asked}


def _objection(report: Json, asked: Mapping[str, Question]) -> str | None:
    """From the questions alone, which every draw shares, so it gives away no rule."""
    if unknown := sorted(report.keys() - asked.keys()):
        return f"No question has the id {unknown[0][:40]!a}. Use the ids in `questions`."
    if misfits := [id for id, value in report.items() if not _fits(value, asked[id].schema)]:
        return (
            f"These answers do not fit their question's `schema`: {', '.join(misfits)}. Send the "
            "whole report again, with a number or an exact phrase from `enum` for each."
        )
    return None


def _fits(value: Any, schema: Json) -> bool:
    if "enum" in schema:
        return any(is_same(value, each) for each in schema["enum"])
    return type(value) in (int, float)
