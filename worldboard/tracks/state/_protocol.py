"""What the judge and a model say to each other. Both ends are here, so that they stay in step."""

import base64
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from worldboard.protocol import Agent, AgentLost, Arguments, Json, Tool
from worldboard.states._scoring import copy_last
from worldboard.states._windows import SCORED_CHANNELS, STEPS, Floats, Windows
from worldboard.tracks._outputs import LARGEST_CALL_BYTES, LARGEST_FLOAT, BadCall, as_base64

PHASE = "predict"
SPARE_CALLS = 8
MOST_ENTITIES = 2048


class _Predict(Arguments):
    rows: list[list[float]] = Field(
        default=[],
        description="Rows of [slot, step, x, y, alive], such as [2, 10, 0.5, 0.25, 1]. A row holds "
        "from its step until that slot's next row. Before its first, a slot stays as last seen.",
    )
    ends_at: int | None = Field(
        default=None, ge=1, le=STEPS, description="The step at which the game ends, if it does."
    )


class _PredictPacked(Arguments):
    states: str = Field(description="Base64 of little-endian float32 [windows, 20, entities, 3].")
    terminals: str | None = Field(
        default=None, description="The same of [windows, 20]: the chance that the game ends there."
    )


PREDICT = Tool("predict", "Answer this window in plain numbers.", _Predict)
PREDICT_PACKED = Tool(
    "predict_packed", "For programs: answer this window and any that follow it.", _PredictPacked
)
INPUTS = Tool("inputs", "For programs: show every window's tensors, as megabytes of base64.")
TOOLS = (PREDICT, PREDICT_PACKED, INPUTS)

INSTRUCTIONS = (
    "Predict how a game goes on. You are asked about several `windows` in turn, each from another "
    "play of the same `game`. In an observation, `context` maps the slot of each entity to predict "
    "to its last 8 frames of [x, y, alive], oldest first, or to one frame if all 8 are the same. "
    "Positions lie in 0..1, and alive is 0 or 1. `actions` has a row for each of the next 20 "
    "steps: the first leads from the last frame to step 1. Answer each window with one `predict`; "
    "with no rows, it says that nothing changes. Only steps 1, 10 and 20 are scored, with the "
    "weights 0.1, 0.2 and 0.7, and only if the game lasts that long. A step's score is "
    "0.9 * (1 - the mean of |dx| + |dy|) + 0.1 * the F1 of alive, over all those slots, dead ones "
    "too. A program calls `inputs` once: the next observation also has `ids`, and `inputs`, each a "
    "`shape`, a `dtype` and the base64 `data` of a tensor with a row for each window. It answers "
    "for all `entities` with `predict_packed`, in calls of under 1 MiB. Every window needs an "
    f"answer, or the episode scores 0. There are {SPARE_CALLS} calls to spare."
)


def ask_for(game: str, windows: Windows, agent: Agent, *, quoting: bool) -> dict[str, Floats]:
    """Raises AgentLost if the calls run out. Its reason is public, so only `quoting` says why."""
    phase = agent.phase(PHASE, TOOLS, len(windows) + 1 + SPARE_CALLS)
    answer, cause = _Answer(windows), ""
    tensors: Json = {}
    while answer.taken < len(windows):
        call = phase.ask(_question(game, windows, answer.taken) | tensors)
        if call is None:
            raise AgentLost(
                "The model ran out of calls before it had answered every window. "
                + ((quoting and cause) or "The `error` after a bad call says why: try `dev`.")
            )
        tensors = {}
        try:
            if call.tool == INPUTS.name:
                tensors = answer.tensors()
            elif call.tool == PREDICT.name:
                answer.take_rows(call.args.get("rows", []), call.args.get("ends_at"))
            else:
                answer.take_packed(call.args["states"], call.args.get("terminals"))
        except BadCall as fault:
            phase.refuse(cause := f"window {windows.ids[answer.taken]}: {fault}")
    return {"states": answer.states, "terminals": answer.terminals}


def calls_for(states: Floats, terminals: Floats) -> Iterator[Json]:
    """What a program with this prediction would say."""
    at_once = LARGEST_CALL_BYTES // (states[0].nbytes + terminals[0].nbytes)
    for first in range(0, len(states), at_once):
        part = slice(first, first + at_once)
        args = {"states": as_base64(states[part]), "terminals": as_base64(terminals[part])}
        yield {"tool": PREDICT_PACKED.name, "args": args}


class _Answer:
    """A batch's prediction, as its calls come in."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._tensors_shown = False
        self.states: Floats = copy_last(windows.inputs())["states"]
        self.terminals = np.zeros((len(windows), STEPS), np.float32)
        self.taken = 0

    def tensors(self) -> Json:
        if self._tensors_shown:
            raise BadCall("`inputs` shows the tensors once. Now answer the windows.")
        self._tensors_shown = True
        inputs = {
            name: {"shape": array.shape, "dtype": array.dtype.name, "data": as_base64(array)}
            for name, array in self._windows.inputs().items()
        }
        return {"ids": self._windows.ids, "inputs": inputs}

    def take_rows(self, rows: list[list[float]], ends_at: int | None) -> None:
        entities = self._windows.entities
        for number, row in enumerate(rows, 1):
            if len(row) != 2 + SCORED_CHANNELS or max(map(abs, row)) > LARGEST_FLOAT:
                raise BadCall(f"row {number} must be five numbers: [slot, step, x, y, alive].")
            if row[0] not in range(entities) or row[1] not in range(1, STEPS + 1):
                raise BadCall(
                    f"row {number} is for slot {row[0]:g} and step {row[1]:g}. Give a slot from 0 "
                    f"to {entities - 1}, then a step from 1 to {STEPS}."
                )
        for slot, step, *state in sorted(rows, key=lambda row: row[1]):
            self.states[self.taken, int(step) - 1 :, int(slot)] = state
        if ends_at is not None:
            self.terminals[self.taken, ends_at - 1] = 1
        self.taken += 1

    def take_packed(self, states: str, terminals: str | None) -> None:
        given = self._decode("states", states, self.states.shape[1:])
        ends = None if terminals is None else self._decode("terminals", terminals, (STEPS,))
        if ends is not None and len(ends) != len(given):
            raise BadCall(
                f"`states` has {len(given)} windows and `terminals` {len(ends)}. Give as many."
            )
        part = slice(self.taken, self.taken + len(given))
        self.states[part] = given
        self.terminals[part] = 0 if ends is None else ends
        self.taken = part.stop

    def _decode(self, name: str, text: str, shape: tuple[int, ...]) -> Floats:
        try:
            data = base64.b64decode(text, validate=True)
        except ValueError:
            raise BadCall(f"`{name}` is not base64. Give it padded, on one line.") from None
        size, left = 4 * int(np.prod(shape)), len(self._windows) - self.taken
        if len(data) % size or not 0 < len(data) // size <= left:
            raise BadCall(
                f"`{name}` has {len(data):,} bytes, and each window needs {size:,}: float32 "
                f"{list(shape)}. Send 1 to {left} whole windows."
            )
        tensor = np.frombuffer(data, "<f4").reshape(-1, *shape)
        if not (finite := np.isfinite(tensor)).all():
            row, step = np.argwhere(~finite)[0, :2]
            raise BadCall(
                f"`{name}` has a NaN or an infinity for {self._windows.ids[self.taken + row]}, at "
                f"step {step + 1}. Give finite numbers, also for dead and unused entities."
            )
        return tensor


def _question(game: str, windows: Windows, row: int) -> Json:
    context = {}
    for slot in np.flatnonzero(windows.mutable_mask[row]):
        frames = _plain(windows.states[row, :, slot, :SCORED_CHANNELS])
        context[str(slot)] = frames[:1] if frames.count(frames[0]) == len(frames) else frames
    return {
        "game": game,
        "window": windows.ids[row],
        "index": row,
        "windows": len(windows),
        "entities": windows.entities,
        "context": context,
        "actions": _plain(windows.actions[row]),
    }


def _plain(table: Floats) -> list[list[float]]:
    """Short enough to read."""
    return [[int(v) if v.is_integer() else round(v, 4) for v in row] for row in table.tolist()]
