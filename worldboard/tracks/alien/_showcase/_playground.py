"""A `dev` world, for a person to probe. It is public, so there is no budget and no score."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from worldboard.errors import InputError
from worldboard.protocol import Json
from worldboard.tracks import Exhibit, Survey
from worldboard.tracks.alien._briefing import given_to_all
from worldboard.tracks.alien._worlds import TITLES, Task, WorldName, dev_world


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Probe(_Request):
    probe: str


class _Answer(_Request):
    task: str
    answer: str | None
    """None is `unprovable`."""


class _Solution(_Request):
    solution: str


class _Reveal(_Request):
    reveal: bool


_REQUESTS: TypeAdapter[_Request] = TypeAdapter(_Probe | _Answer | _Solution | _Reveal)


class Playground(Exhibit):
    kind = "the public dev world"
    animated = False

    def __init__(self, world: WorldName, caption: str) -> None:
        self._name = world
        self.name = f"alien-{world}"
        self.caption = caption

    def preview(self) -> Json:
        world = dev_world(self._name)
        tasks = sorted(world.tasks, key=lambda task: (task.level, task.id))
        return given_to_all(world) | {
            "title": TITLES[self._name],
            "wrong": len(world.rules),
            "probes_per_round": world.probes_per_round,
            "max_source_bytes": world.max_source_bytes,
            "can_refuse": world.has_unprovable,
            "tasks": [{"id": t.id, "level": t.level, "question": t.question} for t in tasks],
        }

    def roam(self, request: bytes) -> Json:
        world = dev_world(self._name)
        match _parse(request):
            case _Probe(probe=source):
                return {"feedback": world.probe(source)}
            case _Answer(task=id, answer=answer):
                return {"accepted": world.accepts(self._task(id), answer)}
            case _Solution(solution=id):
                task = self._task(id)
                needs = [rule.sentence for rule in world.rules if rule.id in task.needs]
                return {"witness": task.witness, "needs": needs}
            case _:
                shown = ({"sentence": r.sentence, "shown_by": r.shown_by} for r in world.rules)
                return {"rules": list(shown)}

    def surveys(self) -> Sequence[Survey]:
        return ()

    def _task(self, id: str) -> Task:
        for task in dev_world(self._name).tasks:
            if task.id == id:
                return task
        raise InputError(f"{self.name} has no task {id[:40]!a}. Choose one from its page.")


def _parse(request: bytes) -> _Request:
    try:
        return _REQUESTS.validate_json(request)
    except ValidationError:
        raise InputError(
            'Send JSON: {"probe": TEXT}, {"task": ID, "answer": TEXT or null}, {"solution": ID} '
            'or {"reveal": true}.'
        ) from None
