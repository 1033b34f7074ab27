"""One copy of the agent reports its rules and answers the tasks. Nothing is told back to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from worldboard.protocol import Agent, AgentLost, AgentQuit, Json
from worldboard.tracks.alien._briefing import ANSWER, REPORT, TRIES, answers_of
from worldboard.tracks.alien._worlds import Task, World

QUIT = "The copy quit."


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
    try:
        sheet.report = _report(agent, world, knowledge)
        agent.aside({"found": sorted(sheet.found(world)), "of": len(world.rules)})
        for task in tasks:
            _answer(agent, world, task, sheet)
    except AgentQuit:
        sheet.loss = QUIT
    except AgentLost as lost:
        sheet.loss = str(lost)
    return sheet


def _report(agent: Agent, world: World, knowledge: Json) -> Json:
    phase, report = agent.phase("report", [REPORT], TRIES), {}
    known = {question.id for question in world.questions}
    while call := phase.ask(knowledge | {"questions": [vars(each) for each in world.questions]}):
        report = call.args["rules"]
        if not (unknown := sorted(report.keys() - known)):
            break
        phase.refuse(f"No question has the id {unknown[0][:40]!a}. Use the ids in `questions`.")
    return {question: value for question, value in report.items() if question in known}


def _answer(agent: Agent, world: World, task: Task, sheet: Sheet) -> None:
    if call := agent.phase("answer", answers_of(world), TRIES).ask({"task": task.question}):
        source = call.args["source"] if call.tool == ANSWER.name else None
        if source is None:
            sheet.refused.add(task.id)
        if world.accepts(task, source):
            sheet.solved.add(task.id)
    agent.aside({"task": task.id, "level": task.level, "solved": task.id in sheet.solved})
