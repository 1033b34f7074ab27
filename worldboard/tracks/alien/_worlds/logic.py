"""AlienLogic as the judge sees it. The checker and the drawing are in the Rust core."""

import hashlib
import json
from typing import Self

from worldboard import _core
from worldboard.protocol import Json
from worldboard.tracks.alien._worlds._world import Example, Task, World


class LogicWorld(World):
    name = "logic"
    probes_per_round = 6
    max_source_bytes = _core.ALIENLOGIC_PROBE_BYTES
    has_unprovable = True

    def __init__(self, frozen: Json) -> None:
        super().__init__(frozen)
        self._system = _core.AlienLogicSystem(frozen["system"])
        self._certificates = {task["id"]: task["certificate"] for task in frozen["tasks"]}
        self.examples = [Example(source, self.probe(source)) for source in frozen["examples"]]
        self.tasks = [_task(task) for task in frozen["tasks"]]

    @classmethod
    def draw(cls, key: bytes) -> Self:
        shared = {
            "manual": _core.alienlogic_manual(),
            "examples": _core.ALIENLOGIC_EXAMPLES,
            "questions": [_question(*place) for place in _core.alienlogic_questions()],
        }
        return cls(shared | json.loads(_core.alienlogic_draw(key)))

    def probe(self, source: str) -> Json:
        try:
            refused = self._system.refused_lines(_encodable(source))
        except ValueError as error:
            return {"accepted": False, "refused": [], "error": str(error)}
        return {"accepted": not refused, "refused": refused, "error": None}

    def accepts(self, task: Task, answer: str | None) -> bool:
        if answer is None:
            return task.witness is None
        return self._system.accepts(sequent(task), _encodable(answer))

    def is_certified(self, task: Task) -> bool:
        """Whether the task's certificate shows that it has no proof."""
        certificate = self._certificates[task.id]
        return bool(certificate) and self._system.is_refuted(sequent(task), json.dumps(certificate))

    def random_probes(self, seed: int, count: int) -> list[str]:
        return _core.alienlogic_random_probes(hashlib.sha256(b"%d" % seed).digest(), count)

    def drifted(self, key: bytes) -> Self:
        changes = {rule.id: rule.value for rule in self.rules}
        return type(self)(self._frozen | json.loads(_core.alienlogic_drift(changes, key)))


def sequent(task: Task) -> tuple[list[str], str, int]:
    """A task as the core takes it."""
    return task.question["premises"], task.question["goal"], task.question["max_depth"]


def _encodable(source: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return source.encode(errors="replace").decode()


def _question(place: str, text: str, manual: str, others: list[str]) -> Json:
    schema = {"type": "string", "enum": [manual, *others]}
    return {"id": place, "text": text, "schema": schema, "manual": manual}


def _task(drawn: Json) -> Task:
    question = {name: drawn[name] for name in ("premises", "goal", "max_depth")}
    question["bound"] = (
        "Each line holds a part of a premise or of the goal, such a part with one ~ before it, "
        f"or false. At most {drawn['max_depth']} assumptions are open at once."
    )
    return Task(drawn["id"], drawn["level"], question, tuple(drawn["needs"]), drawn["witness"])
