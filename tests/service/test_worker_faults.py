"""What a worker makes of a job that fails, with real sandboxes and a job that does as told."""

import errno
import secrets
import socket
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy.exc import OperationalError

from tests.servers import eventually
from tests.store.desk import Desk
from worldboard.errors import PlatformError, UnprovidedError, UploadError
from worldboard.hosting._redis import find_server, private_redis
from worldboard.limits import Limits
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.store import Settings, Site
from worldboard.store.operating import failures
from worldboard.store.scheduling import leases, pipeline, workers
from worldboard.store.scheduling.queue import WakeQueue
from worldboard.store.submitting import status, submissions
from worldboard.store.tables import Job
from worldboard.worker import _reconciler
from worldboard.worker._jobs import JOBS
from worldboard.worker._listener import Lookout
from worldboard.worker._performer import Performer


class Scene:
    def __init__(self, site, backend, monkeypatch):
        self.site, self.desk, self.patch = site, Desk(site), monkeypatch
        self.performer = Performer(site, backend, "one")
        self.submission = self.desk.submit()
        self.job_id = leases.claimable(site)[0].id

    @property
    def job(self):
        with self.site.reading() as session:
            return session.get(Job, self.job_id)

    def fail_with(self, error):
        def prepare(_work):
            raise error

        self.patch.setitem(JOBS, "prepare", prepare)
        self.desk.let_time_pass()
        self.performer.perform(self.job_id)


@pytest.fixture
def scene(tmp_path, monkeypatch):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/db", blob_url=str(tmp_path / "blobs"))
    sandboxes = SandboxSettings(sandbox="bubblewrap")
    with Site(settings) as site, closing(open_backend(secrets.token_hex(6), sandboxes)) as backend:
        yield Scene(site, backend, monkeypatch)


def test_outages_spend_no_attempt_and_blame_no_upload(scene, tmp_path, monkeypatch):
    blobs = tmp_path / "blobs"
    aside = blobs.rename(tmp_path / "aside")
    blobs.touch()
    scene.fail_with(UploadError("The archive is cut short."))
    scene.performer.beat()
    assert (scene.job.attempts, workers.live(scene.site)) == (0, 0)
    assert "blobs" in scene.job.last_error
    scene.performer.work()
    assert scene.job.fence == 1, "An unfit worker takes nothing."
    blobs.unlink()
    aside.rename(blobs)
    scene.performer.examine()

    outage = OperationalError("SELECT", {}, sqlite3.OperationalError("gone"))
    hand_back, outages = leases.hand_back, [outage]

    def after_the_outage(*arguments):
        if outages:
            raise outages.pop()
        hand_back(*arguments)

    monkeypatch.setattr(leases, "hand_back", after_the_outage)
    scene.fail_with(outage)
    assert (scene.job.attempts, scene.job.fence, scene.job.leased_until) == (0, 2, None)

    refusal = UploadError("It cannot be read.")
    refusal.__cause__ = OSError(errno.ENOSPC, "No space left on device")
    scene.fail_with(refusal)
    assert scene.job.attempts == 1

    workers.report(scene.site, "two")
    scene.performer.beat()
    scene.fail_with(PlatformError("Only here."))
    assert (scene.job.attempts, scene.job.last_error) == (1, "Only here.")
    workers.leave(scene.site, "two")
    scene.fail_with(PlatformError("And no other could try."))
    assert scene.job.attempts == 2

    scene.fail_with(UploadError("It is no archive."))
    assert status.get(scene.site, scene.submission).error == "It is no archive."


def test_lease_that_ran_out_with_the_database_away_costs_no_attempt(scene, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: seconds)
    monkeypatch.setattr(_reconciler, "time", clock)
    seconds = 0
    watch = _reconciler.LeaseWatch(scene.site)
    # The gap between two looks that were answered, and the attempts that then stand.
    for gap, attempts in [(2, 1), (60, 1), (8, 1), (8, 2)]:
        leases.claim(scene.site, scene.job_id, "other")
        scene.desk.let_time_pass()
        seconds += gap
        watch.look()
        assert (scene.job.leased_until, scene.job.attempts) == (None, attempts)


def test_what_the_site_lacks_is_listed_as_its_fault(scene):
    scene.fail_with(UnprovidedError("No such package here."))
    with scene.site.reading() as session:
        [failure] = failures.recent(session, 5, ours=True)
    assert (failure.cause, failure.charged) == ("No such package here.", False)


@pytest.mark.parametrize("end", ["cancelled", "stalled"])
def test_job_that_never_looks_up_loses_its_sandboxes(scene, end):
    def prepare(work):
        image = work.backend.runtime_image()
        with closing(work.backend.start(image, Limits(), ["sh", "-c", "echo; cat"])) as sandbox:
            sandbox.read(60)
            started.set()
            with pytest.raises(EOFError):
                sandbox.read(600)
            sandbox.inspect()

    scene.patch.setitem(JOBS, "prepare", prepare)
    started, performer = threading.Event(), scene.performer
    working = threading.Thread(target=performer.perform, args=[scene.job_id], daemon=True)
    working.start()
    assert started.wait(60)
    assert not performer.is_stalled()
    if end == "cancelled":
        submissions.cancel(scene.site, scene.desk.account("ada"), scene.submission)
        performer.verify()
    else:
        scene.site.settings = scene.site.settings.model_copy(update={"stall_seconds": 0.3})
        eventually(performer.is_stalled)
        performer.stop(0, "It hangs.")
        assert (scene.job.attempts, scene.job.last_error) == (1, "It hangs.")
    performer.enforce()
    working.join(60)
    assert not performer.has_job


@pytest.mark.parametrize("redis", ["unheard", "silent"])
def test_idle_worker_does_without_messages_and_none_pile_up(scene, redis):
    scene.patch.setitem(JOBS, "prepare", lambda work: pipeline.refuse(work.site, work.lease, "No."))
    lookout = Lookout(scene.site, scene.performer)
    with (
        private_redis(find_server()) as (_, address),
        socket.create_server(("127.0.0.1", 0)) as mute,
    ):
        if redis == "silent":
            address = f"redis://127.0.0.1:{mute.getsockname()[1]}"
        scene.site.queue = WakeQueue(address, scene.site.id)
        if redis == "unheard":
            lookout.look(), lookout.look()
            assert (scene.site.queue.waiting(), scene.job.fence) == ({scene.job_id}, 0)
            for job_id in range(100):
                scene.site.queue.ring("cpu", job_id)
            assert len(scene.site.queue.waiting()) <= 16
        lookout.look()
    assert status.get(scene.site, scene.submission).error == "No."
