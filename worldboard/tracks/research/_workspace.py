"""What an agent starts with: the starter's files, an empty log, and the task in words."""

from dataclasses import dataclass
from typing import Literal

from worldboard import games, starters
from worldboard.tracks.research._programs import source_of
from worldboard.tracks.research._rules import Terms
from worldboard.tracks.research._tasks import Task

_TASK = """\
# Improve a world model of {game}

You have a working {starter} model, and recordings of the game. Leave the best world model that you
can in /workspace/model. You may change anything, or start afresh.

## The score

A model sees 8 frames and the next 20 actions, and predicts 20 frames with no further help. At steps
1, 10 and 20, over the mutable entities, dead ones included:

    composite = 0.9 * max(0, 1 - mean(|dx| + |dy|)) + 0.1 * F1(alive > 0.5)

The score is 0.1, 0.2 and 0.7 of the three, on {terms.windows} windows of episodes that you do not
have. Predicting no change already scores high, so small differences matter.

## The workspace

- `{starter}.py` is the model. The other Python files are its trainer and loader.
- `experiments.jsonl` is your log. Each training run adds a line, with its validation composite.
- `python score.py` runs `model/` on validation windows, and checks and scores it as the judge does.
- `/data` is read-only. `train.parquet` has {terms.train_episodes} episodes, `val.parquet` has
  {terms.val_episodes}, and `meta.json` names the fields. `val_windows.npz` has the inputs below,
  with `truth` and `scored` at the three steps.
- Python has {packages}.

This trains the unchanged starter for the whole budget. It is the result to beat:

    {command}

`--help` tells of its settings, and `--set NAME=VALUE` changes one.

## The game

There are {info.max_entities} entity slots. A state's channels are x, y, alive, vx and vy, and then
gameplay fields: {fields}. Positions lie in 0..1. Actions: {actions}.

## What to leave

`model/` holds all that it needs, in at most {terms.model_mib} MiB. It is run alone, read-only, with
no data and none of the rest of the workspace, and has {terms.predict_seconds:g} s:

    python model/predict.py < inputs.npz > predictions.npz

With B windows and N slots, the inputs are `registry` [B,N,34], `states` [B,8,N,23], `globals`
[B,8,17], `past_actions` [B,7,7], `actions` [B,20,7], `mutable_mask` [B,N] and `gameplay_mask`
[B,N,14]. `actions[:, 0]` leads from the last frame shown to step 1. The output has `states`
[B,20,N,3 or more], which starts with x, y and alive. NaN, other shapes and pickles are refused.
No score or log in the workspace is read.

## The budget

"""

_BUDGETS = {
    "worldboard": """\
Your commands have {terms.budget_seconds:g} s in all, and you have {terms.calls} calls.
`seconds_left` says what remains. Each command runs in a fresh sandbox, with no network (cores:
{terms.command_cpus:g}, memory: {terms.command_memory_mib} MiB, GPUs: {terms.gpus}). No process
outlives it, and only /workspace is kept, up to {terms.workspace_mib} MiB.

After each call a copy of `model/` is saved, if it has changed. When you call `finish`, or run out
of time or calls, the last copy that works is scored. `quit` scores 0.
""",
    "harbor": """\
You are stopped after {terms.budget_seconds:g} s, thinking included. Whatever is in
/workspace/model then is scored, so save a working model early.
""",
}

# The trainer's clock starts a little after the one that stops it.
_SPARE_SECONDS = {"worldboard": 1, "harbor": 10}


@dataclass(frozen=True)
class Briefing:
    task: Task
    terms: Terms
    seed: int
    harness: Literal["worldboard", "harbor"] = "worldboard"

    @property
    def starter_command(self) -> str:
        budget = self.terms.budget_seconds
        seconds = max(budget / 2, 0.99 * budget - _SPARE_SECONDS[self.harness])
        return (
            f"python {self.task.starter}.py --data /data --out model --preset {self.terms.preset} "
            f"--seconds {seconds:.1f} --seed {self.seed}"
        )

    def instructions(self) -> str:
        info = games.info(self.task.game)
        fields = zip(info.gameplay_fields, info.gameplay_channels, strict=True)
        return (_TASK + _BUDGETS[self.harness]).format(
            game=self.task.game,
            starter=self.task.starter,
            terms=self.terms,
            info=info,
            fields=", ".join(f"{name} in {channel}" for name, channel in fields) or "none here",
            actions=", ".join(info.actions),
            packages=", ".join(("numpy", *self.terms.packages)),
            command=self.starter_command,
        )

    def files(self) -> dict[str, bytes]:
        return {
            **starters.files(self.task.starter),
            "instructions.md": self.instructions().encode(),
            "experiments.jsonl": b"",
            "score.py": source_of("score.py"),
        }
