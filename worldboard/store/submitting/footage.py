"""What a replay may draw on beyond the viewer's excerpt of a transcript."""

from sqlmodel import select

from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting import episodes
from worldboard.store.tables import EpisodeResult, Submission, Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import Case


def of_episode(
    site: Site, reader: Account | None, submission_id: str, position: int
) -> tuple[Case, bytes]:
    """The case, and the whole transcript in gzip. Raises NotFoundError as a transcript does.

    The files hold the answers, so only a `dev` episode has them, whoever the reader is.
    """
    episodes.get(site, reader, submission_id, position)
    played = select(EpisodeResult.evidence_blob).where(
        EpisodeResult.submission_id == submission_id, EpisodeResult.position == position
    )
    with site.reading() as session:
        version = session.get_one(Version, session.get_one(Submission, submission_id).version_id)
        transcript = session.exec(played).one()
    manifest = benchmarks.manifest_of(site, version)
    episode = manifest.episodes[position]
    names = episode.files if episode.split == "dev" else ()
    files = {name: site.blobs.get(manifest.files[name]) for name in names}
    return Case(episode, manifest.rules, files), site.blobs.get(transcript)
