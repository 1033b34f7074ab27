"""What the judge and a model say to each other. Both ends are here, so that they stay in step."""

import base64
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from worldboard.protocol import Agent, AgentLost, Arguments, Json, Tool
from worldboard.tracks._outputs import LARGEST_FLOAT, BadCall, as_base64
from worldboard.tracks.video._rollouts import Frames, Prediction, Rollout, Shape
from worldboard.tracks.video._rules import FAMILY, Rules

SPARE_CALLS = 8
# So many fit in a call beside the largest frame.
LONGEST_LATENT = 4096


class _Predict(Arguments):
    frame: str = Field(description="Base64 of height x width x channels bytes, row by row.")
    samples: int | None = Field(
        default=None, description="With a rollout's first frame: how many futures will come."
    )
    latent: list[float] | None = Field(
        default=None,
        max_length=LONGEST_LATENT,
        description="The model's own state at this step: with every frame of sample 0, or none.",
    )
    lossy: bool = Field(default=False, description="The frame has been through a lossy format.")


PREDICT = Tool("predict", "Give the frame of this step.", _Predict)


def instructions(rules: Rules) -> str:
    first, last = rules.ranked_steps
    return (
        "Predict the frames that follow a context. A rollout's first observation holds `context`, "
        "its frames from the oldest, and `actions`, a row for each frame to predict: action t "
        "leads to frame t. A frame is the base64 of its bytes, row by row, in the `shape` "
        "[height, width, channels]; three channels are RGB. Answer each observation with "
        "`predict` for its `step` (from 1) and `sample` (from 0). A rollout may have up to "
        f"{rules.most_samples} samples, whose scores are averaged, and {SPARE_CALLS} bad calls. "
        f"The score is the mean SSIM, where the true scene moves, over steps {first} to {last}."
    )


def ask_for(rollout: Rollout, rules: Rules, agent: Agent, *, quoting: bool) -> Prediction:
    """Raises AgentLost if the calls run out. Its reason is public, so only `quoting` says why."""
    phase = agent.phase(FAMILY, [PREDICT], rules.shape.horizon + SPARE_CALLS)
    answer = _Answer(rules)
    question = {
        "shape": rollout.truth.shape[1:],
        "context": [as_base64(frame) for frame in rollout.context],
        "actions": rollout.actions.tolist(),
    }
    while not answer.is_whole:
        sample, step = divmod(answer.taken, rules.shape.horizon)
        data = {"rollout": rollout.id, "sample": sample, "step": step + 1}
        call = phase.ask(data if answer.taken else data | question)
        if call is None:
            raise _out_of_calls(None)
        try:
            answer.take(call.args)
        except BadCall as fault:
            phase.refuse(str(fault))
            if phase.calls_left < answer.missing:
                raise _out_of_calls(str(fault) if quoting else None) from None
        else:
            if answer.taken == 1:
                phase.calls_left += (answer.samples - 1) * rules.shape.horizon
    return answer.prediction()


def calls_for(prediction: Prediction) -> Iterator[Json]:
    """What a model with this prediction would say."""
    for sample, frames in enumerate(prediction.frames):
        for step, frame in enumerate(frames):
            args: Json = {"frame": as_base64(frame)}
            if sample == step == 0:
                args |= {"samples": len(prediction.frames), "lossy": prediction.lossy}
            if sample == 0 and prediction.latents is not None:
                args["latent"] = prediction.latents[step].tolist()
            yield {"tool": PREDICT.name, "args": args}


class _Answer:
    """One rollout's prediction, as its calls come in."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._frames: list[Frames] = []
        self._latents: list[list[float]] = []
        self._lossy = False
        self.samples = 1

    @property
    def taken(self) -> int:
        return len(self._frames)

    @property
    def missing(self) -> int:
        return self.samples * self._rules.shape.horizon - self.taken

    @property
    def is_whole(self) -> bool:
        return self.missing == 0

    def take(self, args: Json) -> None:
        """Raises BadCall, and then nothing has changed."""
        frame = _decode(args["frame"], self._rules.shape)
        samples, latent = args.get("samples"), args.get("latent") or []
        self._check_samples(samples)
        if self.taken < self._rules.shape.horizon:
            self._check_latent(latent)
            self._latents.append(latent)
        self._frames.append(frame)
        self.samples = samples or self.samples
        self._lossy |= args.get("lossy", False)

    def prediction(self) -> Prediction:
        frames = np.stack(self._frames)
        return Prediction(
            frames.reshape(self.samples, -1, *frames.shape[1:]),
            latents=np.array(self._latents, np.float32) if self._latents[0] else None,
            lossy=self._lossy,
        )

    def _check_samples(self, samples: int | None) -> None:
        if samples is None:
            return
        if not 1 <= samples <= self._rules.most_samples:
            raise BadCall(f"`samples` is {samples}. Give 1 to {self._rules.most_samples}.")
        if self.taken and samples != self.samples:
            raise BadCall(
                f"`samples` is {samples}, and this rollout began with {self.samples}. State it "
                "with the first frame."
            )

    def _check_latent(self, latent: list[float]) -> None:
        if self._latents and len(latent) != len(self._latents[0]):
            raise BadCall(
                f"`latent` has {len(latent)} numbers, and that of step 1 had "
                f"{len(self._latents[0])}. Give as many with every frame of sample 0."
            )
        if any(abs(value) > LARGEST_FLOAT for value in latent):
            raise BadCall("`latent` has a number too large for float32. Scale it down.")


def _decode(text: str, shape: Shape) -> Frames:
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        raise BadCall(
            "`frame` is not base64. Use the standard alphabet, with padding, and no line breaks "
            "or prefix."
        ) from None
    pixels = shape.height * shape.width
    size = pixels * shape.channels
    if len(data) == size:
        return np.frombuffer(data, np.uint8).reshape(shape.height, shape.width, shape.channels)
    likely = {
        pixels: "It looks grey: give each pixel three channels.",
        pixels * 3: "It looks like RGB: give one channel.",
        size * 2: "It looks like float16: send uint8, from 0 to 255.",
        size * 4: "It looks like float32: send uint8, from 0 to 255.",
        size * 8: "It looks like float64: send uint8, from 0 to 255.",
        pixels * 4: "It looks like RGBA or float32: send uint8, with no alpha.",
        size * shape.horizon: "It looks like a whole rollout: send one frame in each call.",
    }
    advice = likely.get(len(data), "Send uint8 pixels, row by row, at that size.")
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"\x93NUMPY")):
        advice = "It looks like a file: send the bare pixels."
    raise BadCall(
        f"`frame` has {len(data)} bytes, and the shape [{shape.height}, {shape.width}, "
        f"{shape.channels}] needs {size}. {advice}"
    )


def _out_of_calls(cause: str | None) -> AgentLost:
    return AgentLost(
        f"The model made more than {SPARE_CALLS} bad calls in one rollout. "
        + (cause or "The `error` in the observation after each says why: try a dev episode.")
    )
