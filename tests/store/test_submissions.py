import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.store.desk import TRACK, dataset
from worldboard.errors import ConflictError, ForbiddenError, InputError, NotFoundError, QuotaError
from worldboard.store.identity import accounts, teams
from worldboard.store.scheduling import leases, pipeline
from worldboard.store.submitting import episodes, intake, status, submissions
from worldboard.store.versions import benchmarks


def test_quota_holds_under_uploads_at_the_same_moment(site, desk):
    def passes(_):
        try:
            return bool(desk.submit())
        except QuotaError as error:
            assert "The next is free in 24 h 0 min" in str(error)
            return False

    desk.account("ada")
    with ThreadPoolExecutor(10) as pool:
        assert sum(pool.map(passes, range(10))) == site.settings.daily_submissions
    teams.create(site, desk.account("ada").id, "a fresh start")
    assert passes(None) is False
    desk.submit(user="bo")


def test_cancelling_before_the_start_gives_the_quota_back(site, desk):
    for _ in range(site.settings.daily_submissions + 1):
        submissions.cancel(site, desk.account("ada"), desk.submit())
    assert {each.status for each in status.recent(site)} == {"cancelled"}


def test_queue_position_and_heartbeat_are_told(site, desk):
    first, second = desk.submit(), desk.submit()
    waiting = status.get(site, second).progress
    assert (waiting.queue_position, waiting.last_heartbeat, waiting.live_workers) == (2, None, 0)
    desk.finish(desk.claim(), None)
    desk.finish(desk.claim(), None)
    desk.finish(desk.claim(), 1.0)
    playing = status.get(site, first).progress
    assert (playing.queue_position, playing.episodes_done, playing.episodes_total) == (None, 3, 6)
    assert playing.last_heartbeat is not None
    assert status.get(site, second).progress.queue_position == 1


def test_only_the_team_or_an_admin_changes_a_submission(site, desk):
    submission = desk.scored(1.0)
    with pytest.raises(ForbiddenError):
        submissions.withdraw(site, desk.account("bo"), submission)
    with pytest.raises(ForbiddenError):
        desk.submit(user="bo", team="ada")
    [team] = teams.of_user(site, desk.account("ada").id)
    teams.join(site, desk.account("bo").id, f" {team.join_code}\n")
    with pytest.raises(ConflictError, match="can be withdrawn"):
        submissions.cancel(site, desk.account("bo"), submission)
    submissions.withdraw(site, accounts.ensure(site, "root", admin=True), submission)
    assert status.get(site, submission).withdrawn


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"content": b""}, "file is empty"),
        ({"name": "  "}, "name is empty"),
        ({"name": "x" * 101}, "101 characters"),
        ({"name": "a\0b"}, "control character"),
        ({"slug": "be\0nch"}, "Use one of: bench"),
    ],
)
def test_bad_upload_is_refused_with_its_cause(site, desk, how, cause):
    with pytest.raises(InputError, match=cause):
        desk.submit(**how)
    assert status.recent(site) == []


def test_reason_that_quotes_a_binary_upload_is_stored(site, desk):
    submission = desk.submit()
    pipeline.refuse(site, desk.claim(), "It holds \0 and \udc80.")
    assert status.get(site, submission).error.startswith("It holds")


def test_hidden_episodes_are_for_admins_alone(site, desk):
    benchmarks.publish(site, "hidden", TRACK, dataset(("dev", "test"), b"answers"))
    submission = desk.scored(1.0, slug="hidden")

    def bundle(reader):
        file = io.BytesIO()
        episodes.write_bundle(site, reader, submission, file)
        with zipfile.ZipFile(file) as archive:
            return b" ".join(map(archive.read, archive.namelist()))

    answers_hash = site.blobs.put(b"test answers").encode()
    for reader in (None, desk.account("ada")):
        assert [each.split for each in episodes.visible(site, reader, submission)] == ["dev"]
        assert episodes.log(site, reader, submission, 0) == "log 0"
        with pytest.raises(NotFoundError):
            episodes.log(site, reader, submission, 6)
        assert b"dev answers" in bundle(reader)
        assert not any(part in bundle(reader) for part in (b"test answers", answers_hash, b"log 6"))
    admin = accounts.ensure(site, "root", admin=True)
    assert episodes.log(site, admin, submission, 6) == "log 6"
    assert b"test answers" in bundle(admin)


def test_baseline_is_queued_once_and_waits_behind_people(site, desk):
    for is_new in (True, False):
        with site.blobs.stage() as upload:
            upload.write(b"kit")
            assert intake.accept_baseline(site, "bench", 1, "random", upload) is is_new
    desk.submit()
    desk.work(kinds=("prepare",))
    positions = {each.name: each.progress.queue_position for each in status.recent(site)}
    assert positions == {"agent": 1, "random": 2}
    baseline, _, first, second = (job.id for job in leases.claimable(site))
    playing = leases.claim(site, baseline, "one")
    assert not leases.should_give_way(site, leases.claim(site, first, "two"))
    assert leases.should_give_way(site, playing)
    leases.claim(site, second, "three")
    assert not leases.should_give_way(site, playing)
