"""Takes the store through the steps of users and workers, with no sandbox."""

import gzip
import secrets
from datetime import timedelta

from sqlmodel import update

from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import boards
from worldboard.store.scheduling import leases, pipeline, ranking_jobs
from worldboard.store.submitting import intake
from worldboard.store.tables import Job, now
from worldboard.store.versions import benchmarks
from worldboard.tracks import Dataset, Episode, get_track

TRACK = get_track("worldtest")


def dataset(splits=("dev",), content=b"data"):
    episodes = [
        Episode(split=split, task=task, family="planning", run=run, agent_seed=1, files=(split,))
        for split in splits
        for task in ("a", "b")
        for run in range(3)
    ]
    files = {split: split.encode() + b" " + content for split in splits}
    return Dataset("Title", "Description", episodes, files, rules={})


def record(position, score):
    transcript = gzip.compress(b'{"world":{}}\n', mtime=0)
    outcome = Outcome(score=score, note="note")
    return Record(position, outcome, transcript, b"log %d" % position, image="sha256:agent")


class Desk:
    def __init__(self, site):
        self.site = site
        benchmarks.publish(site, "bench", TRACK, dataset())

    def account(self, user):
        return accounts.ensure(self.site, user)

    def submit(self, user="ada", name="agent", slug="bench", content=None, **how):
        with self.site.blobs.stage() as upload:
            upload.write(secrets.token_bytes(6) if content is None else content)
            return intake.accept(self.site, self.account(user), slug, name, upload, **how).id

    def claim(self, worker="one"):
        return leases.claim(self.site, leases.claimable(self.site)[0].id, worker)

    def first_batch(self):
        pipeline.plan_batches(self.site, self.claim())
        return self.claim()

    def finish(self, lease, score):
        if lease.job.kind == "prepare":
            pipeline.plan_batches(self.site, lease)
        elif lease.job.kind == "play":
            manifest = benchmarks.manifest_of(self.site, lease.version)
            for position in lease.job.positions:
                value = score(manifest.episodes[position]) if callable(score) else score
                pipeline.record_episode(self.site, lease, record(position, value))
            pipeline.end_batch(self.site, lease)
        elif lease.job.kind == "rank":
            ranking_jobs.rank_board(self.site, lease)
        else:
            ranking_jobs.rank_views(self.site, lease, lambda: None)

    def work(self, score=0.0, *, kinds=("prepare", "play", "rank", "views")):
        while jobs := [job for job in leases.claimable(self.site) if job.kind in kinds]:
            self.finish(leases.claim(self.site, jobs[0].id, "one"), score)

    def scored(self, score, **how):
        submission = self.submit(**how)
        self.work(score)
        return submission

    def board(self, slug="bench", version=None):
        return boards.read(self.site, slug, version).entries

    def let_time_pass(self):
        """Until every lease has run out and every retry is due."""
        past = now() - timedelta(seconds=1)
        with self.site.writing() as session:
            session.exec(update(Job).values(not_before=past))
            session.exec(update(Job).where(Job.leased_until.is_not(None)).values(leased_until=past))
