import numpy as np
import pytest

from worldboard import stats


def table(*solved):
    return [[float(task < count) for task in range(70)] for count in solved]


def ranges(**entries):
    ranks = stats.rank({name: table(*runs) for name, runs in entries.items()}, "best_run")
    return {each.name: (each.best, each.worst) for each in ranks}


def test_value_is_the_best_row_and_not_each_tasks_best():
    found = stats.estimate([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], "best_run")
    assert found.value == 0.5
    assert stats.estimate([[1, 0]], "best_run").ci is None


def test_one_lucky_run_leads_nobody_and_three_good_ones_do():
    assert ranges(lucky=(4, 55, 4), unlucky=(4, 3, 5)) == {"lucky": (1, 2), "unlucky": (1, 2)}
    assert ranges(noisy=(35, 49, 56), idle=(0, 0, 0)) == {"noisy": (1, 1), "idle": (2, 2)}


def test_noisy_trailer_may_only_have_been_unlucky():
    assert ranges(steady=(56,) * 3, noisy=(4, 30, 45))["noisy"] == (1, 2)


def test_steady_entries_are_told_apart_on_a_large_board():
    crowd = {f"idle {number}": (0, 0, 0) for number in range(200)}
    found = ranges(prober=(63,) * 3, refuser=(23,) * 3, **crowd)
    assert (found["prober"], found["refuser"]) == ((1, 1), (2, 2))


def test_runs_that_score_alike_on_other_tasks_are_not_taken_for_steady():
    steady = table(35, 35, 35)
    shuffled = np.random.default_rng(0).permuted(steady, axis=1)
    assert stats.estimate(steady, "best_run").high < 0.6 < stats.estimate(shuffled, "best_run").high


@pytest.mark.parametrize("runs", [2, 3])
def test_interval_holds_the_expected_best_of_normal_runs(runs):
    truth = {2: 1 / np.sqrt(np.pi), 3: 1.5 / np.sqrt(np.pi)}[runs]
    tables = np.random.default_rng(0).normal(size=(2000, runs, 1))
    found = [stats.estimate(each, "best_run") for each in tables]
    assert 0.93 < np.mean([each.low <= truth <= each.high for each in found]) < 0.98
