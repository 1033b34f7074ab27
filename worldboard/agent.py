"""The agent's side of the protocol. It needs only the standard library.

    episode = Episode()
    while episode.running:
        episode.call("click", x=3, y=4)

This file is on the runtime image as `worldboard.agent`. Other images can copy it in.
"""

import base64
import json
import math
import struct
import sys
from collections.abc import Iterator
from typing import Any


class Episode:
    """One episode, played over stdin and stdout. The attributes hold the latest observation.

    From here on, `print` writes to the log, so it cannot be taken for a call.
    """

    def __init__(self) -> None:
        self._calls = sys.stdout
        sys.stdout = sys.stderr
        start = self._read()
        if start["type"] != "start":
            raise SystemExit("No episode started on stdin. Play one with `worldboard run`.")
        self.track: str = start["track"]
        self.family: str = start["family"]
        self.seed: int = start["seed"]
        self.instructions: str = start["instructions"]
        self.tool_schemas: list[dict[str, Any]] = start["tools"]
        self._observe()

    def call(self, tool: str, /, *, say: str | None = None, **args: Any) -> None:
        """Call a tool and wait for the next observation."""
        call: dict[str, Any] = {"tool": tool, "args": args}
        if say is not None:
            call["say"] = say
        self.send(call)

    def send(self, call: dict[str, Any]) -> None:
        """Send a call as it is, and wait for the next observation."""
        if not self.running:
            raise RuntimeError("The episode has ended. Check `episode.running` before a call.")
        print(json.dumps(call, default=_plain), file=self._calls, flush=True)
        self._observe()

    def _observe(self) -> None:
        message = self._read()
        self.running: bool = message["type"] == "observation"
        self.phase: str | None = message.get("phase")
        self.data: dict[str, Any] = message.get("data", {})
        self.tools: list[str] = message.get("tools", [])
        self.calls_left: int = message.get("calls_left", 0)
        self.error: str | None = message.get("error")

    @staticmethod
    def _read() -> dict[str, Any]:
        line = sys.stdin.readline()
        message: dict[str, Any] = json.loads(line) if line else {"type": "end"}
        return message


def _plain(value: Any) -> Any:
    """Let numpy's numbers and arrays be arguments."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"An argument of type {type(value).__name__} cannot be sent as JSON.")


class Rollout:
    """A context and the actions that follow it, awaiting the frames that a model predicts.

    `numpy.asarray(rollout.context)` is uint8 [frames, height, width, channels].
    """

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.id: str = episode.data["rollout"]
        self.actions: list[list[float]] = episode.data["actions"]
        """A row for each frame to predict. Action t leads to frame t."""
        self.shape: tuple[int, ...] = (len(self.actions), *episode.data["shape"])
        """Of a prediction: steps, height, width and channels."""
        frames = [base64.b64decode(frame) for frame in episode.data["context"]]
        pixels = memoryview(bytearray().join(frames))
        self.context = pixels.cast("B", [len(frames), *self.shape[1:]])

    def predict(self, frames: Any, latents: Any = None) -> None:
        """Send a uint8 array of `shape`, or of [samples, *shape], or all their bytes in a row.

        `latents` has a row of numbers for each step. Raises ValueError, with the cause.
        """
        if self._episode.data.get("rollout") != self.id:
            raise ValueError(
                f"Rollout {self.id} has its prediction already. Give all samples in one call."
            )
        pixels, steps = self._pixels(frames), len(self.actions)
        if latents is not None and len(latents) != steps:
            raise ValueError(f"Rollout {self.id} needs {steps} latents, not {len(latents)}.")
        size = math.prod(self.shape[1:])
        count = len(pixels) // size
        for index in range(count):
            frame = base64.b64encode(pixels[index * size : (index + 1) * size]).decode()
            args: dict[str, Any] = {"frame": frame, "samples": count // steps}
            if latents is not None and index < steps:
                args["latent"] = latents[index]
            self._episode.call("predict", **args)
            if self._episode.error:
                raise ValueError(f"Rollout {self.id}: {self._episode.error}")

    def _pixels(self, frames: Any) -> bytes:
        need = f"Rollout {self.id} needs uint8 frames, from 0 to 255, of the shape {self.shape}"
        try:
            view = memoryview(frames)
        except TypeError:
            kind = type(frames).__name__
            raise ValueError(f"{need}, not a {kind}. Convert it with numpy.asarray.") from None
        if view.format != "B":
            raise ValueError(f"{need}, not {getattr(frames, 'dtype', view.format)}. Convert them.")
        whole = view.nbytes > 0 and view.nbytes % math.prod(self.shape) == 0
        shape = view.shape or ()
        if not whole or (view.ndim > 1 and self.shape not in (shape, shape[1:])):
            raise ValueError(f"{need}, not {shape}. Channels go last, and any samples first.")
        return view.tobytes()


def rollouts(episode: Episode) -> Iterator[Rollout]:
    """Each rollout of an episode that asks for frames. Call its `predict` before the next."""
    while episode.running:
        rollout = Rollout(episode)
        yield rollout
        if episode.data.get("rollout") == rollout.id:
            raise RuntimeError(f"Rollout {rollout.id} has no prediction. Call its `predict`.")


class Batch:
    """The windows of one game that an episode of the `state` track asks about.

    `numpy.asarray(batch.inputs["states"])` is float32 [windows, 8, entities, 23].
    """

    _STEPS = 20
    _CALL_BYTES = 700_000
    """In base64 they stay within the 1 MiB of a call."""

    def __init__(self, episode: Episode) -> None:
        if not episode.running:
            raise SystemExit(0)  # A task with fewer windows than runs has empty batches.
        self._episode = episode
        episode.call("inputs")
        self.game: str = episode.data["game"]
        self.ids: list[str] = episode.data["ids"]
        self._entities: int = episode.data["entities"]
        self.inputs: dict[str, Any] = {
            name: memoryview(bytearray(base64.b64decode(tensor["data"]))).cast(
                "?" if tensor["dtype"] == "bool" else "f", tensor["shape"]
            )
            for name, tensor in episode.data["inputs"].items()
        }

    def predict(self, states: Any, terminals: Any = None) -> None:
        """Send arrays or lists: [windows, 20, entities, >=3] and, if wanted, [windows, 20].

        The channels are x, y and alive. Raises ValueError, with the cause.
        """
        lead = (len(self.ids), self._STEPS)
        shape = _shape_of(states)
        if shape[:-1] != (*lead, self._entities) or shape[-1] < 3:
            need = ", ".join(map(str, (*lead, self._entities)))
            raise ValueError(f"`states` needs the shape [{need}, >=3], not {list(shape)}.")
        if terminals is not None and _shape_of(terminals) != lead:
            found = list(_shape_of(terminals))
            raise ValueError(f"`terminals` needs the shape {list(lead)}, not {found}.")
        at_once = max(1, self._CALL_BYTES // (4 * self._STEPS * (3 * self._entities + 1)))
        for first in range(0, len(self.ids), at_once):
            part = slice(first, first + at_once)
            frames = (frame for window in states[part] for frame in _listed(window))
            args = {"states": _packed([v for frame in frames for row in frame for v in row[:3]])}
            if terminals is not None:
                args["terminals"] = _packed([v for row in _listed(terminals[part]) for v in row])
            self._episode.call("predict_packed", **args)
            if self._episode.error:
                raise ValueError(self._episode.error)


def _listed(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _shape_of(values: Any) -> tuple[int, ...]:
    if isinstance(values, (list, tuple)):
        return (len(values), *(_shape_of(values[0]) if values else ()))
    return tuple(getattr(values, "shape", ()))


def _packed(numbers: list[float]) -> str:
    try:
        return base64.b64encode(struct.pack(f"<{len(numbers)}f", *numbers)).decode()
    except (OverflowError, struct.error) as error:
        raise ValueError(f"A prediction must be of numbers that fit float32: {error}.") from None
