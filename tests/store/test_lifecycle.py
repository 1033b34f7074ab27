"""A version's steps, its re-runs and its snapshots."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import update

from tests.store.desk import TRACK, dataset
from worldboard.errors import ConflictError, ForbiddenError, InputError, NotFoundError, QuotaError
from worldboard.limits import Limits
from worldboard.schemas import RerunOrder, SnapshotOrder, Terms
from worldboard.store._moments import parse_moment
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases
from worldboard.store.submitting import intake, status, submissions
from worldboard.store.tables import Version, now
from worldboard.store.versions import benchmarks, history, lifecycle, notices, reruns, snapshots

SEALED = ("dev", "test", "private")


def draft(site, data=None):
    return benchmarks.publish(site, "bench", TRACK, data or dataset(content=b"2"), draft=True)[0]


def baseline(site, number, content):
    with site.blobs.stage() as upload:
        upload.write(content)
        return intake.accept_baseline(site, "bench", number, "kit", upload)


def test_a_version_goes_from_draft_to_retired_and_never_back(site, desk):
    made = draft(site)
    assert benchmarks.get(site, "bench").version == 1
    for step in (lifecycle.close, lifecycle.retire):
        with pytest.raises(ConflictError, match="is a draft"):
            step(site, "bench", 2)
    assert lifecycle.publish(site, "bench", 2).published_at > made.published_at
    assert benchmarks.get(site, "bench").version == 2
    closed = lifecycle.close(site, "bench", 2)
    with pytest.raises(ConflictError, match="closed on"):
        desk.submit()
    for terms in (Terms(closes_at="2999-01-01"), Terms(closes_at=None)):
        with pytest.raises(ConflictError, match="cannot open again"):
            lifecycle.set_terms(site, "bench", 2, terms)
    retired = lifecycle.retire(site, "bench", 2)
    assert (retired.state, retired.closes_at) == ("retired", closed.closes_at)
    for step in (lifecycle.publish, lifecycle.discard, lifecycle.close, lifecycle.retire):
        with pytest.raises(ConflictError):
            step(site, "bench", 2)
    assert lifecycle.retire(site, "bench", 1).state == "retired"


def test_a_draft_that_was_overtaken_or_is_past_its_date_is_not_published(site, desk):
    draft(site)
    with site.writing() as session:
        session.exec(update(Version).filter_by(number=2).values(closes_at=now() - timedelta(1)))
    with pytest.raises(ConflictError, match="would close at once"):
        lifecycle.publish(site, "bench", 2)
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"3"))
    with pytest.raises(ConflictError, match="v3 was published after"):
        lifecycle.publish(site, "bench", 2)


def test_discarding_takes_the_trials_along_and_stops_their_workers(site, desk):
    kept = desk.scored(1.0)
    draft(site)
    admin = accounts.ensure(site, "ada", admin=True)
    desk.scored(1.0, number=2)
    desk.submit(number=2)
    lease = desk.first_batch()
    assert "2 submissions" in notices.before(site, "bench", 2, "discard")[1]
    lifecycle.discard(site, "bench", 2)
    with pytest.raises(leases.LeaseLost):
        desk.finish(lease, 1.0)
    assert [each.id for each in status.recent(site, admin)] == [kept]
    assert leases.claimable(site) == []
    assert draft(site, dataset(content=b"3")).version == 2


def test_of_steps_at_the_same_moment_one_is_taken(site, desk):
    draft(site)

    def attempt(step):
        try:
            return step(site, "bench", 2)
        except (ConflictError, NotFoundError):
            return None

    with ThreadPoolExecutor(4) as threads:
        done = threads.map(attempt, [lifecycle.publish, lifecycle.discard] * 2)
    assert len(list(filter(None, done))) == 1


def test_terms_change_one_by_one_and_bind_uploads(site, desk):
    lifecycle.set_terms(site, "bench", 1, Terms(closes_at="2999-01-01 12:00 +02:00"))
    version = lifecycle.set_terms(site, "bench", 1, Terms(total_quota=1))
    assert version.closes_at == datetime(2999, 1, 1, 10, tzinfo=UTC)
    assert lifecycle.terms_of(site, "bench", 1).closes_at == "2999-01-01 10:00 UTC"
    desk.submit()
    with pytest.raises(QuotaError):
        desk.submit()
    with pytest.raises(InputError, match="has passed"):
        lifecycle.set_terms(site, "bench", 1, Terms(closes_at="2001-01-01"))
    version = lifecycle.set_terms(site, "bench", 1, Terms(closes_at=None, total_quota=None))
    assert (version.closes_at, version.quota.total) == (None, site.settings.total_submissions)


def test_a_date_is_in_utc_unless_it_names_a_zone():
    for text in (
        *("2030-06-30 12:00", " 2030-06-30T12:00:00Z", "2030-06-30  12:00 utc"),
        *("2030-06-30T14:00+02:00", "2030-06-30 07:00 UTC-5", "2030-06-30 14:00 Europe/Paris"),
        "2030-06-30 AoE",
    ):
        assert parse_moment(text) == datetime(2030, 6, 30, 12, tzinfo=UTC), text
    for text in (
        *("", "tomorrow", "30/06/2030", "2030-02-30", "2030-06-30 6pm", "2030-06-30 12:00 +99"),
        *("2030-06-30 Mars/Olympus", "2030-06-30 Europe", "2030-06-30 ../x"),
        "9999-12-31 23:00 AoE",
    ):
        with pytest.raises(InputError, match="is no date and time"):
            parse_moment(text)


def test_retiring_says_what_becomes_public_and_what_another_version_keeps_hidden(site):
    first = dataset(SEALED)
    benchmarks.publish(site, "bench", TRACK, first)
    assert notices.retirement(site, "bench", 1).withheld == 0
    elsewhere = [each.model_copy(update={"agent_seed": 2}) for each in first.episodes]
    draft(site, replace(first, episodes=[each for each in elsewhere if each.split != "private"]))
    preview = notices.retirement(site, "bench", 1)
    assert (preview.released, preview.withheld) == (6, 6)
    assert "world programs" in " ".join(preview.notice)


def test_reruns_copy_the_entries_once_and_cost_nothing(site, desk):
    worse, best = desk.scored(0.25), desk.scored(0.75)
    private = desk.scored(1.0, name="secret", private=True)
    submissions.withdraw(site, desk.account("ada"), desk.scored(1.0, name="gone"))
    desk.scored(0.5, user="eve", content=b"eve's")
    baseline(site, 1, b"old kit")
    desk.work()
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"2"))
    lifecycle.set_terms(site, "bench", 2, Terms(total_quota=1))
    desk.submit(user="eve", content=b"eve's")
    baseline(site, 2, b"new kit")

    def rerun(**order):
        done = reruns.queue(site, "bench", 2, RerunOrder(**order))
        copies = (status.get(site, id, desk.account("ada")) for id in done.queued)
        return {each.rerun_of: each.private for each in copies}, done.skipped

    assert rerun() == ({best: False}, 2)
    assert rerun(all_scored=True) == ({worse: False, private: True}, 3)
    assert rerun(all_scored=True) == ({}, 5)
    desk.work(0.5)
    desk.submit()
    moves = history.changes(site, "bench", None, None, None).moves
    assert sorted((move.old.score, move.new.score) for move in moves) == [
        (0.25, 0.5),
        (0.5, 0.5),
        (0.75, 0.5),
    ]
    lifecycle.close(site, "bench", 2)
    with pytest.raises(ConflictError, match="closed on"):
        rerun()


def test_changes_name_public_tasks_and_only_count_the_others(site):
    old = dataset(SEALED)
    episodes = [
        each.model_copy(update={"task": f"new-{each.split}"}) if each.task == "b" else each
        for each in old.episodes
        if each.run < 2
    ]
    files = {**old.files, "test": b"other"}
    new = replace(old, episodes=episodes, files=files, rules={"calls": 5}, limits=Limits(cpus=2))
    benchmarks.publish(site, "bench", TRACK, old)
    draft(site, new)
    with pytest.raises(NotFoundError):
        history.changes(site, "bench", 1, 2, None)
    changes = history.changes_of_any(site, "bench", None, None)
    assert {each.name: (each.old, each.new) for each in changes.settings} == {
        "runs": (3, 2),
        "sealed_runs": (3, 2),
        "rules.calls": (None, 5),
        "limits.cpus": (1, 2),
    }
    counts = [(each.added, each.removed, each.changed, each.unchanged) for each in changes.splits]
    assert counts == [(1, 1, 0, 1), (1, 1, 1, 0), (1, 1, 0, 1)]
    assert changes.splits[0].names.added == ["new-dev"]
    assert "new-test" not in changes.model_dump_json()
    assert "new-private" not in changes.model_dump_json()


def test_a_snapshot_is_of_a_public_board_that_is_ranked_and_never_changes(site, desk):
    def take(**order):
        return snapshots.take(site, "bench", 2, SnapshotOrder(label="paper", **order))

    draft(site, dataset(SEALED))
    with pytest.raises(ConflictError, match="is a draft"):
        take()
    lifecycle.publish(site, "bench", 2)
    id = desk.scored(lambda episode: 0.25 if episode.split == "private" else 1.0)
    with pytest.raises(ForbiddenError):
        take(sealed=True)
    taken = take()
    desk.submit(user="eve")
    lifecycle.close(site, "bench", 2)
    with pytest.raises(ConflictError, match="still being scored"):
        take(sealed=True)
    desk.work(0.5)
    assert [entry.score for entry in take(sealed=True).board.entries] == [0.5, 0.25]
    submissions.withdraw(site, desk.account("ada"), id)
    with pytest.raises(ConflictError, match="not yet ranked"):
        take()
    assert snapshots.get(site, taken.id) == taken
    listed = history.versions(site, "bench", drafts=False)[0].snapshots
    assert [each.sealed for each in listed] == [True, False]


@pytest.mark.parametrize("replaced", [False, True])
def test_an_upload_that_races_the_discard_of_its_draft_is_refused(
    site, desk, monkeypatch, replaced
):
    number, keep = draft(site).version, site.blobs.keep

    def discard_meanwhile(upload):
        monkeypatch.setattr(site.blobs, "keep", keep)
        lifecycle.discard(site, "bench", number)
        if replaced:
            draft(site, dataset(content=b"3"))
        return keep(upload)

    admin = accounts.ensure(site, "root", admin=True)
    monkeypatch.setattr(site.blobs, "keep", discard_meanwhile)
    with site.blobs.stage() as upload, pytest.raises(NotFoundError, match="discarded meanwhile"):
        upload.write(b"print()")
        intake.accept(site, admin, "bench", "trial", upload, number=number)
