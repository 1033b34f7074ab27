"""Uploads of outputs in a worker's own jobs, and what becomes of a decoder that fails."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sqlmodel import select

from tests.footage import copy_last_frame, write_videos
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.sandboxes.relay import _splitter
from worldboard.schemas import RerunOrder
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases
from worldboard.store.submitting import intake, status
from worldboard.store.tables import Submission
from worldboard.store.versions import benchmarks, handouts, reruns
from worldboard.tracks import ImportOptions, get_track
from worldboard.worker._performer import Performer

TRACK = get_track("video")

# The real splitter, with a track whose `split` does as it is told.
SABOTAGED = """
import os, sys, time
from worldboard.judge import splitter
from worldboard.tracks import get_track
def split(self, upload, rules, episodes):
    {}
    yield from ()
type(get_track("video").file_submissions()).split = split
splitter.main()
"""


class Workshop:
    def __init__(self, site, backend, folder):
        self.site, self.folder = site, folder
        self.performer = Performer(site, backend, "worker")

    def publish(self, seed=0, **changes):
        data = self.folder / f"data-{seed}"
        if not data.exists():
            write_videos(data, 2, seed=seed)
        dataset = TRACK.read(data, ImportOptions(settings={"horizon": "6", "per_recording": "2"}))
        return benchmarks.publish(self.site, "clips", TRACK, replace(dataset, **changes))[0]

    def submit(self, padding=0):
        handout = b"".join(handouts.download(self.site, "clips", None, None, dev=False).zipped)
        path = self.folder / "upload.npz"
        # In the middle, so that the reader must seek between the upload's blocks.
        first, *rest = copy_last_frame(handout).items()
        np.savez(path, **dict([first, ("notes", np.zeros(padding, np.uint8)), *rest]))
        with self.site.blobs.stage() as upload:
            upload.write(path.read_bytes())
            return intake.accept(
                self.site, accounts.ensure(self.site, "ada"), "clips", "a", upload
            ).id

    def finish(self, id):
        while jobs := leases.claimable(self.site):
            self.performer.perform(jobs[0].id)
        return status.get(self.site, id)

    def charged(self):
        with self.site.reading() as session:
            return list(session.exec(select(Submission.charged)))


@pytest.fixture
def workshop(tmp_path):
    backend = open_backend(f"tests-{tmp_path.name}", SandboxSettings(sandbox="bubblewrap"))
    with closing(backend), Site(Settings.embedded(tmp_path / "site")) as site:
        workshop = Workshop(site, backend, tmp_path)
        workshop.publish()
        yield workshop


def sabotage(monkeypatch, statement, **limits):
    monkeypatch.setattr(_splitter, "_COMMAND", ("python", "-c", SABOTAGED.format(statement)))
    monkeypatch.setattr(_splitter, "_LIMITS", _splitter._LIMITS.model_copy(update=limits))


def test_outputs_are_run_again_only_on_the_inputs_that_they_answer(workshop):
    first = workshop.finish(workshop.submit(padding=3 * 2**20))
    assert first.status == "succeeded", first.error

    def again(version):
        (id,) = reruns.queue(workshop.site, "clips", version.version, RerunOrder(source=1)).queued
        return workshop.finish(id)

    limits = benchmarks.get(workshop.site, "clips").limits.model_copy(update={"cpus": 2})
    assert again(workshop.publish(limits=limits)).result == first.result
    failed = again(workshop.publish(seed=1))
    assert "inputs of clips v1, and clips v3 has other inputs" in failed.error


@pytest.mark.parametrize(
    ("statement", "limits", "cause"),
    [
        ("os.abort()", {}, "crashed (exit code"),
        ("raise IndexError('no frame')", {}, "crashed (IndexError: no frame)"),
        ("held = b'x' * 2**29; time.sleep(9)", {"memory_mib": 200}, "more than 200 MiB of memory"),
        ("yield 7, b''", {}, "a piece that was not asked for"),
        ("yield 0, b''", {}, "no piece for 1 episodes"),
        ("os.write(1, b'\\x0e\\xff\\xff\\xff\\xff'); time.sleep(9)", {}, "more than 256 MiB"),
    ],
)
def test_decoder_that_fails_refuses_the_upload_for_free(
    workshop, monkeypatch, statement, limits, cause
):
    sabotage(monkeypatch, statement, **limits)
    submission = workshop.finish(workshop.submit())
    assert submission.status == "failed" and cause in submission.error
    assert workshop.charged() == [False]


def test_decoder_that_hangs_refuses_the_upload(workshop, monkeypatch):
    sabotage(monkeypatch, "time.sleep(99)")
    recognises = _splitter.Splitter.recognises

    def then_lose_patience(splitter):
        found = recognises(splitter)
        sabotage(monkeypatch, "", reply_seconds=0.5)
        return found

    monkeypatch.setattr(_splitter.Splitter, "recognises", then_lose_patience)
    assert "made no progress for 0.5 s" in workshop.finish(workshop.submit()).error


def test_missing_package_is_our_fault_and_is_tried_again(workshop, monkeypatch):
    sabotage(monkeypatch, "import pyarrow")
    id = workshop.submit()
    workshop.performer.perform(leases.claimable(workshop.site)[0].id)
    submission = status.get(workshop.site, id)
    assert (submission.status, submission.progress.retrying) == ("queued", True)
