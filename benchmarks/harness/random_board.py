"""A board the size of `worldtest`, of random scores, for a temporary site."""

import secrets

import numpy as np

from worldboard import stats
from worldboard.store import Site
from worldboard.store.identity import teams
from worldboard.store.tables import Submission
from worldboard.store.versions import benchmarks
from worldboard.tracks import Dataset, Episode, get_track

SLUG = "large"
WORLDS, RUNS = 43, 5
FAMILIES = ("change_detection", "masked_frame", "planning")


def fill(site: Site, entries: int) -> int:
    """Gives the version's id."""
    episodes = [
        Episode(
            split="dev",
            task=f"{world}/{family}",
            family=family,
            run=run,
            agent_seed=run,
            files=(),
            groups={"world": str(world)},
        )
        for world in range(WORLDS)
        for family in FAMILIES
        for run in range(RUNS)
    ]
    dataset = Dataset("Large", "Random scores.", episodes, files={}, rules={})
    benchmarks.publish(site, SLUG, get_track("worldtest"), dataset)
    chance = np.random.default_rng(0)
    difficulty = chance.normal(size=WORLDS * len(FAMILIES))
    with site.writing() as session:
        version = benchmarks.find(session, SLUG)
        for number in range(entries):
            success = 1 / (1 + np.exp(difficulty - chance.normal()))
            scores = (chance.random((RUNS, len(difficulty))) < success).astype(float)
            estimate = stats.estimate(scores, "mean", reps=200)
            result = {
                "score": estimate.value,
                "ci": [estimate.low, estimate.high],
                "tasks": [
                    {"task": each.task, "family": each.family, "score": score}
                    for each, score in zip(episodes[::RUNS], scores.mean(0), strict=True)
                ],
                "diagnostics": {
                    "episodes": scores.size,
                    "families": {},
                    "lost": [],
                    "measures": {},
                },
            }
            session.add(
                Submission(
                    version_id=version.id,
                    team_id=teams.add(session, f"team {number}").id,
                    user_id=None,
                    name="agent",
                    blob=secrets.token_hex(32),
                    size=1,
                    status="succeeded",
                    result=result,
                    scores=scores.tolist(),
                )
            )
    return version.id
