"""AlienCode as the judge sees it. The language and the drawing are in the Rust core."""

import json
from typing import Self

from worldboard import _core
from worldboard.protocol import Json
from worldboard.tracks.alien._worlds._world import Example, Task, World

FAULT = "The program faulted."
"""The one error that the world gives."""


class CodeWorld(World):
    name = "code"
    probes_per_round = 6
    max_source_bytes = _core.ALIENCODE_PROBE_BYTES
    has_unprovable = False

    def __init__(self, frozen: Json) -> None:
        super().__init__(frozen)
        self._language = _core.AlienCodeRules(json.dumps({r.id: r.value for r in self.rules}))
        self.examples = [Example(source, self.probe(source)) for source in frozen["examples"]]
        self.tasks = [_task(number, task) for number, task in enumerate(frozen["tasks"], 1)]
        self._hidden = {
            task.id: drawn["hidden"]
            for task, drawn in zip(self.tasks, frozen["tasks"], strict=True)
        }

    @classmethod
    def draw(cls, key: bytes) -> Self:
        shared = {
            "manual": _core.ALIENCODE_MANUAL,
            "examples": _core.ALIENCODE_EXAMPLES,
            "questions": list(map(_question, json.loads(_core.aliencode_catalogue()))),
        }
        return cls(shared | json.loads(_core.aliencode_draw(key)))

    def probe(self, source: str) -> Json:
        output, failed, syntax = self._language.probe(_well_formed(source))
        feedback: Json = {"output": output, "error": FAULT if failed else None}
        return feedback | ({"syntax": syntax} if syntax else {})

    def accepts(self, task: Task, answer: str | None) -> bool:
        if answer is None:
            return False
        return self._language.passes(_well_formed(answer), json.dumps(self._hidden[task.id]))

    def random_probes(self, seed: int, count: int) -> list[str]:
        return _core.aliencode_random_probes(seed % 2**64, count)

    def drifted(self, key: bytes) -> Self:
        return type(self)(self._frozen | json.loads(_core.aliencode_drift(self._language, key)))


def _well_formed(source: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return source.encode(errors="surrogatepass").decode(errors="replace")


def _question(entry: Json) -> Json:
    values = [entry["manual"], *(variant["value"] for variant in entry["variants"])]
    schema: Json = {"type": "string", "enum": values}
    if isinstance(entry["manual"], int):
        schema = {"type": "integer", "minimum": min(values), "maximum": max(values)}
    text = entry["says"].replace("$", "___")
    return {"id": entry["id"], "text": text, "schema": schema, "manual": entry["manual"]}


def _task(number: int, drawn: Json) -> Task:
    return Task(
        id=f"code-{number:02}",
        level=drawn["level"],
        question={"statement": drawn["statement"], "examples": drawn["examples"]},
        needs=tuple(drawn["needs"]),
        witness=drawn["witness"],
    )
