"""From a plan to a version's worlds and episodes."""

from worldboard.errors import DatasetError
from worldboard.limits import Limits
from worldboard.tracks import Dataset, Episode, Part, Split, draw_seed
from worldboard.tracks.alien import _bequest
from worldboard.tracks.alien._conditions import CONDITIONS, WAYS
from worldboard.tracks.alien._plan import Plan
from worldboard.tracks.alien._rules import FAMILY, Rules
from worldboard.tracks.alien._selection import chosen
from worldboard.tracks.alien._worlds import TITLES, World, dev_world, draw_world, key_from

# Each copy has these to itself. Its clock stands still while it waits for a language model.
_LIMITS = Limits(reply_seconds=60, episode_seconds=300, kept_mib=16)
_WHAT = {"code": "A small programming language", "logic": "A system of natural deduction"}


def build(plan: Plan, secret: bytes | None) -> Dataset:
    """Raises DatasetError."""
    public = dev_world(plan.world)
    rules = _rules(plan, public)
    worlds: dict[Split, World] = {"dev": public}
    if secret is not None:
        # By the whole plan, so that a version with other terms has another world.
        worlds["test"] = draw_world(plan.world, secret, plan.model_dump(exclude_defaults=True))
    files = {f"{split}/world.json": world.freeze() for split, world in worlds.items()}
    episodes = []
    for split, world in worlds.items():
        name = f"{split}/world.json"
        # By the world: a site takes episodes with one seed for kin, and retires them together.
        key = key_from(files[name], "agent")
        parts = tuple(
            Part(task=task.id, family=f"level_{task.level}") for task in chosen(world, plan.tasks)
        )
        episodes += [
            Episode(
                split=split,
                task=condition or "autonomous",
                family=FAMILY,
                run=run,
                agent_seed=draw_seed(key, condition, run),
                files=(name,),
                parts=parts,
                condition=condition,
            )
            for condition in WAYS
            for run in range(plan.runs)
        ]
    return Dataset(
        title=TITLES[plan.world],
        description=_description(plan, public),
        episodes=episodes,
        files=files,
        rules=rules.model_dump(),
        limits=_LIMITS,
        conditions=CONDITIONS,
    )


def _rules(plan: Plan, world: World) -> Rules:
    probes = plan.probes or world.probes_per_round
    if plan.rounds * probes > (most := _bequest.most_probes(world)):
        raise DatasetError(
            f"{plan.rounds} rounds of {probes} probes are more than the {most} that a trajectory "
            "can keep for replay. Lower `rounds` or `probes`."
        )
    terms = plan.model_dump(include=set(Rules.model_fields))
    terms |= {"probes": probes, "drift_probes": plan.drift_probes or probes}
    unprovable = sum(task.witness is None for task in chosen(world, plan.tasks))
    return Rules(**terms, unprovable=unprovable)


def _description(plan: Plan, world: World) -> str:
    return (
        f"{_WHAT[plan.world]} whose manual is wrong in {len(world.rules)} places. An agent probes "
        "it, and copies of the agent then answer held-out tasks with no tools. Each copy has an "
        "episode's limits to itself. The score is that of the best trajectory "
        f"(Best@{plan.runs}). This is our own world in the design of ExplorationBench, so its "
        "scores are not comparable with the paper's."
    )
