from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from tests.store.desk import TRACK, dataset, record
from worldboard.store.leaderboards import boards
from worldboard.store.scheduling import leases, pipeline
from worldboard.store.submitting import status, submissions
from worldboard.store.versions import benchmarks


def test_board_is_in_order_of_score_with_ties_sharing_a_rank(desk):
    for user, score in [("ada", 0.25), ("bo", 1.0), ("cy", 0.25)]:
        desk.scored(score, user=user)
    assert [(entry.team, entry.rank) for entry in desk.board()] == [
        ("bo", 1),
        ("ada", 2),
        ("cy", 2),
    ]
    assert all(entry.rank_ci[0] <= entry.rank <= entry.rank_ci[1] for entry in desk.board())


def test_only_scored_submissions_rank(site, desk):
    scored = desk.scored(0.0, name="scored")
    desk.submit(name="refused")
    pipeline.refuse(site, desk.claim(), "It is no submission.")
    desk.submit(name="half played")
    desk.finish(desk.first_batch(), 1.0)
    assert [entry.submission for entry in desk.board()] == [scored]


@pytest.mark.parametrize("score", [float("nan"), float("inf")])
def test_score_that_is_not_finite_is_no_outcome(score):
    with pytest.raises(ValidationError):
        record(0, score)


def test_withdrawing_brings_back_the_teams_next_best(site, desk):
    second, best, worst = (desk.scored(score) for score in (0.5, 1.0, 0.0))
    assert [(entry.submission, entry.attempts) for entry in desk.board()] == [(best, 3)]
    assert boards.entry_of(site, worst).submission == best
    submissions.withdraw(site, desk.account("ada"), best)
    assert desk.board() == []
    desk.work()
    assert [(entry.submission, entry.attempts) for entry in desk.board()] == [(second, 3)]


def test_rankings_at_the_same_time_lose_no_entry(site, desk):
    submitted = {desk.submit(user=f"user {number}") for number in range(6)}
    desk.work(0.5, kinds=("prepare", "play"))
    rankings = [leases.claim(site, job.id, "one") for job in leases.claimable(site)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda lease: desk.finish(lease, None), rankings))
    assert {entry.submission for entry in desk.board()} == submitted
    assert {status.get(site, each).status for each in submitted} == {"succeeded"}


def test_old_board_stays_at_its_version(site, desk):
    old = desk.scored(1.0)
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"changed"))
    new = desk.scored(0.5)
    assert [entry.submission for entry in desk.board(version=1)] == [old]
    assert [entry.submission for entry in desk.board()] == [new]
