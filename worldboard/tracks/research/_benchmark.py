"""From a plan to a version's episodes."""

import hmac
import json

from worldboard.limits import Limits
from worldboard.tracks import PUBLIC_SECRET, Dataset, Episode, Split, draw_seed
from worldboard.tracks.research._data import fingerprint
from worldboard.tracks.research._plan import Plan
from worldboard.tracks.research._rules import FAMILY, Rules

# The agent only decides what to run. Its clock stands still while a command does.
_AGENT_LIMITS = Limits(memory_mib=1024, reply_seconds=120, episode_seconds=900)


def key_of(secret: bytes, game: str, run: int) -> bytes:
    """What a run's contexts are drawn from. A game's starters share them, so they pair up."""
    return hmac.digest(secret, json.dumps({"research contexts": [game, run]}).encode(), "sha256")


def build(plan: Plan, secret: bytes | None) -> Dataset:
    secrets: dict[Split, bytes] = {"dev": PUBLIC_SECRET}
    if secret is not None:
        secrets["test"] = secret
    episodes, files = [], {}
    for split, drawn_from in secrets.items():
        for task in plan.tasks:
            for run in range(plan.runs):
                file = f"{split}/{task.game}/{run}.key"
                files[file] = key_of(drawn_from, task.game, run)
                episodes.append(
                    Episode(
                        split=split,
                        task=task.name,
                        family=FAMILY,
                        run=run,
                        agent_seed=draw_seed(drawn_from, "research agent", task.name, run),
                        files=(file,),
                        groups={"game": task.game, "starter": task.starter},
                    )
                )
    fingerprints = {task.game: fingerprint(task.game) for task in plan.tasks}
    rules = Rules(**dict(plan.terms), fingerprints=fingerprints)
    description = (
        f"A coding agent has {rules.budget_seconds:g} s of commands to improve a starter world "
        "model of a game, and the model that it leaves is scored on contexts that it has not "
        f"seen. Commands and models have their own limits (cores: {rules.command_cpus:g}, memory: "
        f"{rules.command_memory_mib} MiB, GPUs: {rules.gpus}), and the starters are at the "
        f"{rules.preset} preset. The design is AutoWorldModel-Bench's. The games and starters are "
        "our own, so the scores are not comparable with that paper's."
    )
    return Dataset(
        plan.title, description, episodes, files, rules.model_dump(mode="json"), _AGENT_LIMITS
    )
