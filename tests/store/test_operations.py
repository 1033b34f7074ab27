"""What an admin sees, and retries."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import event
from sqlmodel import delete, select, update

from tests.store.desk import record
from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas.operations import Readiness
from worldboard.store.identity import accounts
from worldboard.store.operating import gauges, operations, retries
from worldboard.store.scheduling import leases, pipeline, workers
from worldboard.store.submitting import intake, status, submissions
from worldboard.store.tables import AWAITED, Job, Submission, Worker, now
from worldboard.store.versions import lifecycle


@pytest.fixture
def root(site):
    return accounts.ensure(site, "root", admin=True)


def overview(site):
    return operations.overview(site, Readiness(status="ok", checks={}))


def figures(site):
    return {(it.name, *key): value for it in gauges.read(site) for key, value in it.values.items()}


def jobs_of(site, submission):
    with site.reading() as session:
        return session.exec(select(Job).filter_by(submission_id=submission).order_by(Job.id)).all()


def claim(site, submission, worker="one"):
    return leases.claim(site, jobs_of(site, submission)[0].id, worker)


def change(site, submission, **values):
    with site.writing() as session:
        session.exec(update(Submission).filter_by(id=submission).values(values))


def give_up_on(desk, submission):
    while jobs_of(desk.site, submission):
        desk.let_time_pass()
        leases.release_expired(desk.site)
        leases.retry_later(desk.site, claim(desk.site, submission), "The disk broke.")
    return submission


def test_overview_and_metrics_tell_of_queues_workers_and_failures(site, desk):
    ours = give_up_on(desk, desk.submit("ada"))
    theirs, mangled = desk.submit("ada"), desk.submit("ada")
    pipeline.refuse(site, claim(site, theirs), "There is no agent.py.")
    pipeline.refuse(site, claim(site, mangled), "Wrong checksum.", charged=False)
    change(site, mangled, upload_id="gone", blob=AWAITED)
    running, delayed, waiting = desk.submit("ada"), desk.submit("bob"), desk.submit("bob")
    claim(site, running, "busy")
    leases.retry_later(site, claim(site, delayed), "No postgresql://me:hunter2@db/site here.")
    with site.writing() as session:
        long_ago, soon = now() - timedelta(hours=1), now() + timedelta(minutes=5)
        for_gpu = {"resource": "gpu", "not_before": long_ago}
        session.exec(update(Job).filter_by(submission_id=waiting).values(for_gpu))
        session.exec(update(Job).filter_by(submission_id=delayed).values(not_before=soon))
        session.add(Worker(id="silent", seen_at=long_ago))
    workers.report(site, "busy")
    workers.report(site, "idle")
    workers.report(site, "unfit", resources=())
    workers.report(site, "draining", resources=("gpu",), draining=True)

    seen = overview(site)
    queues = [(it.resource, it.waiting, it.running, it.delayed, it.workers) for it in seen.queues]
    assert queues == [("cpu", 0, 1, 1, 2), ("gpu", 1, 0, 0, 0)]
    teams = [(it.team, it.submissions, it.waiting, it.running, it.delayed) for it in seen.teams]
    assert teams == [("bob", 2, 1, 0, 1), ("ada", 1, 0, 1, 0)]
    assert [it.state for it in seen.workers] == [it.id for it in seen.workers]
    assert [[job.submission for job in it.jobs] for it in seen.workers] == [[running], *[[]] * 4]
    assert [(it.submission, it.state) for it in seen.retrying] == [(delayed, "delayed")]
    assert seen.retrying[0].last_error == "No postgresql://***@db/site here."
    assert [it.submission for it in seen.our_failures] == [ours]
    assert [it.submission for it in seen.their_failures] == [mangled, theirs]
    assert "expired" in seen.their_failures[0].obstacle and not seen.their_failures[1].obstacle

    counted = {key: value for key, value in figures(site).items() if value}
    assert counted.pop(("oldest_waiting_job_seconds", "gpu")) == pytest.approx(3600, abs=100)
    assert counted == {
        ("jobs", "prepare", "cpu", "running"): 1,
        ("jobs", "prepare", "cpu", "delayed"): 1,
        ("jobs", "prepare", "gpu", "waiting"): 1,
        ("jobs_retrying", "prepare"): 1,
        **{("workers", worker.state): 1 for worker in seen.workers},
        ("queue_workers", "cpu"): 2,
        ("submissions", "queued"): 3,
        ("submissions", "failed"): 3,
        ("failed_submissions", "ours"): 1,
        ("failed_submissions", "theirs"): 2,
        ("episodes", "waiting"): 18,
    }

    # Where any failure would be free, ours is still told apart.
    change(site, ours, rerun_of="earlier")
    change(site, theirs, rerun_of="earlier", charged=False, error="This benchmark takes no zip.")
    causes = [(it.submission, it.cause) for it in overview(site).our_failures]
    assert causes == [(ours, "The disk broke.")]
    assert "disk broke" not in status.get(site, ours).model_dump_json()


def test_overview_takes_as_many_queries_for_many_rows_as_for_few(site, desk):
    asked = []
    event.listen(site.engine, "before_cursor_execute", lambda *call: asked.append(call[2]))

    def queries_after(*users):
        for user in users:
            pipeline.refuse(site, claim(site, desk.submit(user)), "Bad.")
            pipeline.refuse(site, claim(site, desk.submit(user)), "Ours.", charged=False, ours=True)
            leases.retry_later(site, claim(site, desk.submit(user)))
            claim(site, desk.submit(user), user)
            workers.report(site, user)
        asked.clear()
        assert len(overview(site).workers) >= len(users)
        return len([query for query in asked if "clock_timestamp" not in query])

    assert queries_after("ada") == queries_after("bob", "cy", "di")


def test_a_retried_baseline_stays_in_the_background(site, desk, root):
    with site.blobs.stage() as upload:
        upload.write(b"kit")
        intake.accept_baseline(site, "bench", 1, "kit", upload)
    lease = desk.claim()
    pipeline.refuse(site, lease, "No GPU.", charged=False, ours=True)
    retries.retry(site, root, lease.submission.id)
    theirs = desk.submit()
    taken = [leases.claim_next(site, worker).job for worker in ("one", "two")]
    assert [(job.submission_id, job.background) for job in taken] == [
        (theirs, False),
        (lease.submission.id, True),
    ]


def test_retry_keeps_finished_episodes_costs_nothing_and_happens_once(site, desk, root):
    submission = desk.submit()
    batch = desk.first_batch()
    pipeline.record_episode(site, batch, record(batch.job.positions[0], 1.0))
    give_up_on(desk, submission)

    with ThreadPoolExecutor(4) as clicks:
        answers = list(clicks.map(lambda _: retries.retry(site, root, submission), range(4)))
    assert sorted(answer.queued for answer in answers) == [False, False, False, True]
    assert {answer.episodes_kept for answer in answers} == {1}
    again = status.get(site, submission)
    assert (again.status, again.error, again.ended_at) == ("queued", None, None)
    assert len(jobs_of(site, submission)) == 1
    with pytest.raises(leases.LeaseLost):
        pipeline.record_episode(site, batch, record(batch.job.positions[1], 1.0))

    desk.work(0.0)
    scored = status.get(site, submission)
    assert scored.result.score == pytest.approx(1 / 6) and scored.progress.episodes_done == 6
    assert [entry.submission for entry in desk.board()] == [submission]
    with site.reading() as session:
        assert not session.get_one(Submission, submission).charged
    with pytest.raises(ConflictError, match="is scored"):
        retries.retry(site, root, submission)


def test_retry_respects_duplicates_cancellations_and_closing(site, desk, root):
    first = give_up_on(desk, desk.submit(content=b"same"))
    second = desk.submit(content=b"same")
    with pytest.raises(ConflictError, match=f"submitted again, as {second}"):
        retries.retry(site, root, first)
    submissions.cancel(site, root, second)
    with pytest.raises(ConflictError, match="was cancelled"):
        retries.retry(site, root, second)

    change(site, first, conditions={"blind": "cancelled"})
    assert retries.retry(site, root, first).queued
    assert status.get(site, first).conditions == {"blind": "pending"}
    assert desk.submit(content=b"same") == first

    with site.writing() as session:
        session.exec(delete(Job))
        assert operations.stranded_submissions(session) == [first]
    assert retries.retry(site, root, first).queued

    give_up_on(desk, first)
    lifecycle.close(site, "bench", 1)
    with pytest.raises(ConflictError, match="has closed"):
        retries.retry(site, root, first)
    for unknown in ("0" * 16, "\0", "\ud800"):
        with pytest.raises(NotFoundError):
            retries.retry(site, root, unknown)


def test_a_delayed_job_runs_now_and_a_running_one_is_left_alone(site, desk, root):
    submission = desk.submit()
    lease = claim(site, submission)
    assert not retries.run_now(site, root, lease.job.id).was_delayed
    leases.retry_later(site, lease)
    with site.writing() as session:
        session.exec(update(Job).values(not_before=now() + timedelta(minutes=5)))
    assert claim(site, submission) is None
    assert retries.run_now(site, root, lease.job.id).was_delayed
    assert claim(site, submission).job.attempts == 2
    with pytest.raises(NotFoundError, match="no job 999"):
        retries.run_now(site, root, 999)
