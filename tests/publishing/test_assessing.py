"""Whether a benchmark can rank, from tables of scores that are made up here."""

from collections import Counter

import numpy as np
import pytest

from worldboard import stats
from worldboard.publishing import Attempt, assess, part_to_play
from worldboard.tracks import Dataset, Episode, Manifest, get_track


def manifest(tasks=6, runs=5):
    episodes = [
        Episode(split=split, task=f"{t}", family=f"f{t % 3}", run=run, agent_seed=1, files=())
        for split in ("dev", "test", "private")
        for t in range(tasks)
        for run in range(runs)
    ]
    return Manifest.of(Dataset("", "", episodes, {}, {}), track="worldtest", scorer_version=1)


def assessed(*scores, tasks=6, runs=5, **how):
    tables = (np.broadcast_to(each, (runs, tasks)).tolist() for each in scores)
    attempts = [Attempt(f"kit{at}", table) for at, table in enumerate(tables)]
    return assess(manifest(tasks, runs), attempts, how_to_play="Play.", **how)


@pytest.mark.parametrize(
    ("scores", "shape", "verdict", "said"),
    [
        ((0.8, 0.2), {}, "yes", "kit0 (0.800) leads kit1 (0.200)"),
        ((0.2, 0.9), {}, "yes", "kit1 (0.900) leads kit0"),
        ((0.2, 1.0), {}, "cannot_tell", "kit1 is at the ceiling"),
        ((1.0, 0.0), {"runs": 1, "tasks": 100}, "no", "a score has no interval"),
        ((1.0, 0.0), {"runs": 3, "tasks": 1}, "no", "too little data"),
        ((1.0, 0.99), {}, "no", "weakest baseline, kit1, is at the ceiling"),
        ((0.95, 0.9), {}, "no", "Not even a perfect entry could be told from"),
        ((0.95, 0.9), {"played": 10}, "cannot_tell", "on the part that was played"),
        ((0.0, 0.0), {}, "cannot_tell", "sit at the floor"),
        ((0.5, 0.45), {}, "cannot_tell", "No two"),
        ((0.5,), {}, "cannot_tell", "Only kit0"),
        ((), {}, "cannot_tell", "Nothing has played"),
    ],
)
def test_the_verdict_follows_the_evidence(scores, shape, verdict, said):
    found = assessed(*scores, **shape)
    assert found.can_rank == verdict and said in found.reasons[0].text
    assert verdict == "yes" or found.reasons[0].fix


def test_a_tracks_caution_outweighs_a_lead(monkeypatch):
    monkeypatch.setattr(get_track("worldtest"), "cautions", lambda _: ["Too little moves."])
    found = assessed(0.8, 0.2)
    assert (found.can_rank, found.reasons[0].text) == ("cannot_tell", "Too little moves.")


def test_the_smallest_gap_is_where_a_board_starts_to_separate():
    gap = assessed().smallest_gap

    def separates(by):
        tables = {"a": np.full((5, 6), by), "b": np.zeros((5, 6))}
        return stats.standings(tables, bounds=(0, 1)).separates

    assert separates(gap) and not separates(0.99 * gap)
    noisy = np.random.default_rng(0).integers(0, 2, (2, 5, 6))
    assert assessed(*noisy).usual_gap > gap > assessed(runs=20).smallest_gap


@pytest.mark.parametrize(("tasks", "runs", "most"), [(129, 5, 120), (1, 300, 40), (6, 5, 2)])
def test_a_part_is_a_whole_table_of_ranked_episodes_within_its_bound(tasks, runs, most):
    part = part_to_play(manifest(tasks, runs), most).episodes
    assert len(part) == most and {each.split for each in part} == {"test"}
    assert len(set(Counter(each.task for each in part).values())) == 1
    assert len(set(Counter(each.family for each in part).values())) == 1
    assert len(part_to_play(manifest(tasks, runs), tasks * runs).episodes) == tasks * runs
