"""A worker's first step with parts or a registry reference: making one blob of it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from worldboard.store import registries
from worldboard.store._site import Site
from worldboard.store.scheduling import pipeline
from worldboard.store.scheduling.leases import Lease, holding
from worldboard.store.submitting import sources, submissions, uploads
from worldboard.store.submitting.sources import Source
from worldboard.store.tables import AWAITED, Submission, Team


def gather(site: Site, lease: Lease, platform: str, checkpoint: Callable[[], None]) -> Lease | None:
    """The lease, with its submission's blob. None if the submission has failed, uncharged."""
    submission = lease.submission
    assert submission is not None
    if submission.blob != AWAITED:
        return lease
    try:
        source = _fetch(site, submission, platform, checkpoint)
    except (registries.ImageRefused, sources.DamagedError) as refusal:
        pipeline.refuse(site, lease, str(refusal), charged=False)
        return None
    with holding(site, lease) as held:
        session, row = held.session, held.submission
        assert row is not None
        # As when a file is handed in, so that of two that are the same only one is scored.
        session.get_one(Team, row.team_id, with_for_update={"key_share": True})
        others = sources.alike(session, row.version_id, row.team_id, source)
        twins = [id for id, other in others.items() if other.blob == source.blob]
        row.blob, row.size = source.blob, source.size
        if row.upload_id is not None:
            uploads.mark_joined(session, row.upload_id, source.blob)
        if twins:
            error = (
                f"Your team has sent the very same to this version as submission {twins[0]}, "
                "which stands. This one costs no quota."
            )
            submissions.fail(site, session, row, error, charged=False)
            return None
    return replace(lease, submission=row)


def _fetch(
    site: Site, submission: Submission, platform: str, checkpoint: Callable[[], None]
) -> Source:
    claim = submission.claimed_sha256
    content: Iterable[bytes]
    if submission.upload_id is not None:
        joined, parts = uploads.contents(site, submission.upload_id)
        if joined is not None:
            sources.check_claim(joined, claim)
            return Source(submission.size, joined)
        content = map(site.blobs.get, parts)
    else:
        image, digest = submission.image, submission.image_digest
        assert image is not None and digest is not None
        content = registries.pull(site.settings, image, digest, platform, checkpoint)
    with site.blobs.stage() as whole:
        for data in content:
            checkpoint()
            whole.write(data)
        sources.check_claim(whole.digest, claim)
        return Source(whole.size, site.blobs.keep(whole))
