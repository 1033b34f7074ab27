"""What each kind of job does."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from worldboard.errors import PlatformError, SubmissionError
from worldboard.sandboxes import PLATFORM, Backend, Image
from worldboard.sandboxes.relay import Entrant, Interrupted, Relay, naming_both_kinds, pieces_of
from worldboard.store import Site
from worldboard.store.scheduling import arrivals, leases, pieces, pipeline, ranking_jobs
from worldboard.store.scheduling.leases import Lease
from worldboard.store.tables import Submission
from worldboard.store.versions import benchmarks
from worldboard.tracks import Manifest, inheritance_at
from worldboard.worker._importing import make_draft
from worldboard.worker._models import BatchGateway


@dataclass(frozen=True)
class Assignment:
    site: Site
    backend: Backend
    lease: Lease
    should_stop: Callable[[], bool]

    @property
    def manifest(self) -> Manifest:
        return benchmarks.manifest_of(self.site, self.lease.version)

    @property
    def submission(self) -> Submission:
        assert self.lease.submission is not None, "This kind of job has no submission."
        return self.lease.submission

    def upload(self) -> Path:
        return self.site.blobs.path(self.submission.blob)

    def agent_image(self) -> Image:
        return self.backend.agent_image(
            self.submission.blob, self.upload, self.manifest.limits, self.checkpoint
        )

    def entrant(self) -> Entrant:
        listing = self.submission.pieces
        return pieces.reader(self.site, listing) if listing else self.agent_image()

    def checkpoint(self) -> None:
        if self.should_stop():
            raise Interrupted


def prepare(work: Assignment) -> None:
    if (lease := arrivals.gather(work.site, work.lease, PLATFORM, work.checkpoint)) is None:
        return
    work = replace(work, lease=lease)
    site, manifest = work.site, work.manifest
    positions, listing = manifest.schedule(), None
    with pieces_of(work.backend, manifest, positions, work.upload, work.checkpoint) as cut:
        if cut is not None:
            pieces.check_rerun(site, lease, work.checkpoint)
            listing = pieces.keep(site, cut)
    if listing is None:
        with naming_both_kinds(manifest.track):
            work.agent_image()
    pipeline.plan_batches(site, lease, listing)


def play(work: Assignment) -> None:
    site, lease, manifest = work.site, work.lease, work.manifest
    played = pipeline.outcomes(site, lease)
    unplayed = [position for position in lease.job.positions if position not in played]
    if unplayed:
        try:
            entrant = work.entrant()
        except SubmissionError as error:
            raise PlatformError(f"An upload that was prepared once fails here: {error}") from error
        # Baselines and outputs ask no model.
        may_ask = work.submission.user_id is not None and isinstance(entrant, Image)
        gateway = BatchGateway(site, lease) if may_ask else None
        relay = Relay(
            work.backend,
            entrant,
            manifest,
            lambda name: site.blobs.get(manifest.files[name]),
            work.should_stop,
            gateway if gateway and gateway.offers_models else None,
        )
        with closing(relay):
            for position in unplayed:
                if gateway:
                    gateway.position = position
                record = relay.play(position, inheritance_at(manifest, position, played))
                pipeline.record_episode(site, lease, record)
                if position != unplayed[-1] and leases.should_give_way(site, lease):
                    raise Interrupted
    pipeline.end_batch(site, lease)


def rank(work: Assignment) -> None:
    ranking_jobs.rank_board(work.site, work.lease)


def score_conditions(work: Assignment) -> None:
    pipeline.score_conditions(work.site, work.lease)


def rank_views(work: Assignment) -> None:
    def checkpoint() -> None:
        if work.should_stop() or leases.should_give_way(work.site, work.lease):
            raise Interrupted

    ranking_jobs.rank_views(work.site, work.lease, checkpoint)


def import_(work: Assignment) -> None:
    make_draft(work.site, work.lease, work.checkpoint, work.backend)


JOBS = {
    "prepare": prepare,
    "play": play,
    "rank": rank,
    "conditions": score_conditions,
    "views": rank_views,
    "import": import_,
}
