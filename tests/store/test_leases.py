from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.store.desk import record
from worldboard.store.scheduling import leases, pipeline, workers
from worldboard.store.scheduling.leases import LeaseLost
from worldboard.store.submitting import status, submissions


def test_of_many_claims_at_once_one_wins(site, desk):
    desk.submit()
    [job] = leases.claimable(site)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda worker: leases.claim(site, job.id, str(worker)), range(8)))
    assert sum(claim is not None for claim in claims) == 1


def test_result_from_expired_lease_is_ignored(site, desk):
    desk.submit()
    slow = desk.first_batch()
    desk.let_time_pass()
    with pytest.raises(LeaseLost):
        pipeline.record_episode(site, slow, record(0, 1.0))
    with pytest.raises(LeaseLost):
        leases.renew(site, slow)
    assert pipeline.outcomes(site, slow) == {}


def test_old_holder_cannot_write_under_the_new_holders_lease(site, desk):
    submission = desk.submit()
    slow = desk.first_batch()
    desk.let_time_pass()
    assert leases.release_expired(site) == [slow.job.id]
    heir = desk.claim("two")
    assert heir.job.id == slow.job.id
    with pytest.raises(LeaseLost):
        desk.finish(slow, 1.0)
    desk.finish(heir, 0.25)
    desk.work(0.25)
    assert status.get(site, submission).result.score == 0.25


def test_live_lease_is_not_released(site, desk):
    desk.submit()
    lease = desk.claim()
    assert leases.release_expired(site) == []
    assert leases.claim(site, lease.job.id, "two") is None


def test_first_result_of_an_episode_stands(site, desk):
    submission = desk.submit()
    lease = desk.first_batch()
    pipeline.record_episode(site, lease, record(0, 0.0))
    pipeline.record_episode(site, lease, record(0, 1.0))
    assert pipeline.outcomes(site, lease)[0].score == 0.0
    assert status.get(site, submission).progress.episodes_done == 1


def test_episodes_are_split_among_the_live_workers(site, desk):
    for worker in "abc":
        workers.report(site, worker)
    desk.submit()
    pipeline.plan_batches(site, desk.claim())
    assert [job.positions for job in leases.claimable(site)] == [[0, 1], [2, 3], [4, 5]]


def test_batches_that_end_together_ask_for_one_ranking(site, desk):
    for worker in "abcdef":
        workers.report(site, worker)
    desk.submit()
    batches = [desk.first_batch(), *(desk.claim() for _ in range(5))]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda lease: desk.finish(lease, 1.0), batches))
    assert [job.kind for job in leases.claimable(site)] == ["rank"]


def test_fault_of_ours_is_retried_after_a_wait(site, desk):
    submission = desk.submit()
    lease = desk.claim()
    assert not status.get(site, submission).progress.retrying
    leases.retry_later(site, lease)
    assert status.get(site, submission).progress.retrying
    assert leases.claim(site, lease.job.id, "two") is None
    desk.let_time_pass()
    desk.work(1.0)
    assert status.get(site, submission).result.score == 1.0


@pytest.mark.parametrize("fault", ["error", "dead worker"])
def test_submission_that_we_keep_failing_ends_and_is_not_charged(site, desk, fault):
    submission = desk.submit()
    for _ in range(site.settings.max_attempts):
        lease = desk.claim()
        if fault == "error":
            leases.retry_later(site, lease)
        desk.let_time_pass()
        leases.release_expired(site)
    ended = status.get(site, submission)
    assert (ended.status, ended.result, desk.board()) == ("failed", None, [])
    assert "does not count against your quota" in ended.error
    for _ in range(site.settings.daily_submissions):
        desk.submit()


def test_progress_and_orderly_stops_use_up_no_attempts(site, desk):
    submission = desk.submit()
    lease = desk.first_batch()
    for position in lease.job.positions:
        for _ in range(site.settings.max_attempts):
            leases.hand_back(site, lease)
            lease = desk.claim()
        pipeline.record_episode(site, lease, record(position, 1.0))
        desk.let_time_pass()
        leases.release_expired(site)
        lease = desk.claim()
    assert status.get(site, submission).status == "running"


def test_cancelling_takes_the_lease_away(site, desk):
    submission = desk.submit()
    lease = desk.first_batch()
    submissions.cancel(site, desk.account("ada"), submission)
    desk.submit()
    with pytest.raises(LeaseLost):
        leases.renew(site, lease)
    assert status.get(site, submission).status == "cancelled"
    assert [job.kind for job in leases.claimable(site)] == ["prepare"]
