"""Whose turn it is, on both kinds of site."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.store.desk import TRACK, dataset
from worldboard.limits import Limits
from worldboard.store.scheduling import leases, pipeline, shares, workers
from worldboard.store.submitting import status
from worldboard.store.tables import Job
from worldboard.store.versions import benchmarks
from worldboard.worker._reconciler import ResourceWatch


def aged(lease, seconds=60):
    return replace(lease, taken_at=time.monotonic() - seconds)


def position(site, submission):
    return status.get(site, submission).progress.queue_position


def test_backlog_of_one_team_delays_no_other(site, desk):
    backlog = [desk.submit("ada") for _ in range(4)]
    bobs, cys = desk.submit("bob"), desk.submit("cy")
    order = [backlog[0], bobs, cys, *backlog[1:]]
    assert [position(site, each) for each in order] == [1, 2, 3, 4, 5, 6]
    assert [leases.claim_next(site, f"w{n}").job.submission_id for n in range(4)] == order[:4]
    with ThreadPoolExecutor(6) as pool:
        rest = list(pool.map(lambda n: leases.claim_next(site, f"x{n}"), range(6)))
    assert sorted(each.job.submission_id for each in rest if each) == sorted(order[4:])


def test_lone_worker_takes_turns_by_time_and_never_stops_for_nothing(site, desk):
    long = desk.submit("ada")
    playing = desk.first_batch()
    assert not leases.should_give_way(site, aged(playing)), "Only its own team waits."
    short = desk.submit("bob")
    assert not leases.should_give_way(site, playing), "Its turn has just begun."
    assert leases.should_give_way(site, aged(playing))
    leases.hand_back(site, playing)
    shares.end_turn(site, playing.job, 60)

    build = leases.claim_next(site, "one")
    assert build.job.submission_id == short
    assert not leases.should_give_way(site, aged(build, 900)), "A team's only build goes on."
    pipeline.plan_batches(site, build)
    shares.end_turn(site, build.job, 900)
    playing = leases.claim_next(site, "one")
    assert playing.job.submission_id == long
    assert not leases.should_give_way(site, aged(playing)), "The slow build is still paid for."
    assert leases.should_give_way(site, aged(playing, 1000))


def test_team_with_every_worker_gives_up_its_latest_build_but_not_for_ever(site, desk):
    for _ in range(2):
        desk.submit("ada")
    first, latest = desk.claim("one"), desk.claim("two")
    desk.submit("bob")
    assert not leases.should_give_way(site, aged(first))
    verdicts = []
    for _ in range(4):
        verdicts.append(leases.should_give_way(site, aged(latest)))
        leases.hand_back(site, latest)
        latest = leases.claim(site, latest.job.id, "two")
    assert verdicts == [True, True, True, False]


def test_gpu_version_plays_only_where_offered_or_ends_uncharged(site, desk, monkeypatch):
    benchmarks.publish(site, "big", TRACK, replace(dataset(), limits=Limits(gpus=1)))
    workers.report(site, "plain")
    submission = desk.submit(slug="big")
    pipeline.plan_batches(site, leases.claim_next(site, "plain", ["cpu"]))
    assert leases.claim_next(site, "plain", ["cpu"]) is None
    assert status.get(site, submission).progress.live_workers == 0

    workers.report(site, "strong", resources=["gpu"])
    assert status.get(site, submission).progress.live_workers == 1
    lease = leases.claim_next(site, "strong", ["gpu"])
    assert (lease.job.resource, lease.job.worker) == ("gpu", "strong")
    leases.hand_back(site, lease)

    watch = ResourceWatch(site)
    hasty = site.settings.model_copy(update={"resource_wait_seconds": 0})
    with monkeypatch.context() as patch:
        patch.setattr(site, "settings", hasty)
        watch.look()
    workers.report(site, "strong", resources=["gpu"], draining=True)
    watch.look()
    assert not status.get(site, submission).ended
    monkeypatch.setattr(site, "settings", hasty)
    watch.look()
    assert "needs a worker with a GPU" in status.get(site, submission).error
    for _ in range(site.settings.daily_submissions):
        desk.submit(slug="big")


def test_failed_job_is_left_to_another_worker_whatever_the_clocks_say(site, desk, monkeypatch):
    if site.engine.dialect.name == "postgresql":

        class SlowClock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) - timedelta(days=1)

        for module in ("_clock", "tables._base"):
            monkeypatch.setattr(f"worldboard.store.{module}.datetime", SlowClock)
    desk.submit()
    workers.report(site, "sick")
    lease = leases.claim_next(site, "sick")
    assert abs(lease.job.leased_until - datetime.now(UTC) - timedelta(seconds=600)) < timedelta(
        seconds=60
    )
    leases.retry_later(site, lease, "no\0 room \ud800")
    with site.writing() as session:
        session.get_one(Job, lease.job.id).not_before = datetime.now(UTC)
    assert shares.first_in_line(site, "sick", ["cpu"]), "It is the only worker."
    workers.report(site, "well")
    assert leases.claim_next(site, "sick") is None
    assert leases.claim_next(site, "well").job.last_error == "no room ?"
