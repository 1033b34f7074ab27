"""Brings a real store to the states that pages show, by the calls that a worker makes."""

import gzip
import secrets
from pathlib import Path

from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases, pipeline, ranking_jobs
from worldboard.store.submitting import intake, status
from worldboard.store.versions import benchmarks
from worldboard.tracks import Dataset, Episode, get_track

FAMILIES = ("change_detection", "masked_frame", "planning")
MARKS = {"dev": "public", "test": "SECRET", "private": "SEALED"}
"""Each split's files, notes and logs hold its mark."""


class Stage:
    def __init__(self, site):
        self.site = site

    def publish(
        self,
        slug,
        *,
        hidden=True,
        sealed=False,
        draft=False,
        runs=3,
        worlds=("ice",),
        title="Mazes",
        about="Ours.",
    ):
        splits = ["dev", *["test"] * hidden, *["private"] * sealed]
        episodes = [
            Episode(
                split=split,
                task=f"{world}/{family}",
                family=family,
                run=run,
                agent_seed=run,
                files=(f"{split}.json",),
                groups={"world": world},
            )
            for split in splits
            for world in worlds
            for family in FAMILIES
            for run in range(runs)
        ]
        files = {f"{split}.json": f"{MARKS[split]} answers".encode() for split in splits}
        dataset = Dataset(title, about, episodes, files, rules={})
        return benchmarks.publish(self.site, slug, get_track("worldtest"), dataset, draft=draft)[0]

    def bearer(self, user="ada", *, admin=False):
        account = accounts.ensure(self.site, user, admin=admin)
        return {"Authorization": f"Bearer {accounts.create_token(self.site, account, 'tests')}"}

    def submit(self, name="agent", *, user="ada", slug="maze", **how):
        with self.site.blobs.stage() as upload:
            upload.write(f"print('{secrets.token_hex(3)}')".encode())
            account = accounts.ensure(self.site, user)
            return intake.accept(self.site, account, slug, name, upload, **how).id

    def claim(self, submission):
        """The submission's next job, or with None the ranking that follows a withdrawal."""
        job = next(job for job in leases.claimable(self.site) if job.submission_id == submission)
        return leases.claim(self.site, job.id, "worker")

    def step(self, submission, score=0.5, *, fault=None, log="thinking", seconds=1.0):
        """Do one job, and say whether there are more. `score` may be a function of the episode."""
        lease = self.claim(submission)
        manifest = benchmarks.manifest_of(self.site, lease.version)
        if lease.job.kind == "prepare":
            pipeline.plan_batches(self.site, lease)
        elif lease.job.kind == "play":
            for position in lease.job.positions:
                episode = manifest.episodes[position]
                mark = MARKS[episode.split]
                value = score(episode) if callable(score) else score
                outcome = Outcome(
                    score=value, note=f"A {mark} note.", fault=None if value else fault
                )
                said, cost = f"{mark} {log}".encode(), {"seconds": seconds, "calls": 10}
                record = Record(position, outcome, gzip.compress(b""), said, cost)
                pipeline.record_episode(self.site, lease, record)
            pipeline.end_batch(self.site, lease)
        elif lease.job.kind == "rank":
            ranking_jobs.rank_board(self.site, lease)
        else:
            ranking_jobs.rank_views(self.site, lease, lambda: None)
        return lease.job.kind in ("prepare", "play")

    def finish(self, submission, score=0.5, **episodes):
        while self.step(submission, score, **episodes):
            pass
        return submission

    def scored(self, name="agent", score=0.5, *, user="ada", slug="maze", **episodes):
        return self.finish(self.submit(name, user=user, slug=slug), score, **episodes)

    def baseline(self, name, score):
        with self.site.blobs.stage() as upload:
            upload.write(b"print('kit')\n")
            intake.accept_baseline(self.site, "maze", 1, name, upload)
        return self.finish(status.recent(self.site)[0].id, score)

    def staged_files(self):
        return list(Path(self.site.settings.blob_url, "staging").iterdir())
