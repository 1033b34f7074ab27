"""The episodes that a submission has played, as far as a reader may see them."""

from dataclasses import dataclass
from typing import IO

from sqlmodel import col, select

from worldboard import evidence, judge
from worldboard.errors import NotFoundError
from worldboard.schemas import EpisodeProvenance, Outcome, PlayedEpisode, Provenance, Result
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting import submissions
from worldboard.store.tables import EpisodeResult, Submission, Version
from worldboard.store.versions import benchmarks, secrecy
from worldboard.tracks import Manifest


@dataclass(frozen=True)
class _Visible:
    submission: Submission
    version: Version
    manifest: Manifest
    rows: list[EpisodeResult]

    def row_at(self, position: int) -> EpisodeResult:
        for row in self.rows:
            if row.position == position:
                return row
        raise NotFoundError(
            f"Submission {self.submission.id} has played no episode {position} that you may see. "
            "Logs and replays of hidden episodes stay with the organiser until the version is "
            "retired."
        )

    def describe(self, row: EpisodeResult) -> PlayedEpisode:
        episode = self.manifest.episodes[row.position]
        return PlayedEpisode(
            **{**row.outcome, "bequest": ""},
            **episode.model_dump(include={"split", "task", "family", "run", "condition"}),
            position=row.position,
            has_log=row.log_blob is not None,
            chain=row.chain,
        )

    def dossier(self, site: Site, row: EpisodeResult) -> evidence.Dossier:
        known_anyway = EpisodeProvenance(
            version_digest=self.version.digest,
            position=row.position,
            seed=self.manifest.episodes[row.position].agent_seed,
        )
        return evidence.Dossier(
            position=row.position,
            outcome=Outcome.model_validate(row.outcome),
            provenance=evidence.canonical(row.provenance or known_anyway.model_dump()),
            transcript=site.blobs.get(row.evidence_blob),
            exchanges=site.blobs.get(row.exchanges_blob) if row.exchanges_blob else b"",
            log=site.blobs.get(row.log_blob) if row.log_blob else b"",
            cost=evidence.canonical(row.cost or {}),
            chain=row.chain,
        )


def visible(site: Site, reader: Account | None, submission_id: str) -> list[PlayedEpisode]:
    seen = _visible(site, reader, submission_id)
    return [seen.describe(row) for row in seen.rows]


def get(site: Site, reader: Account | None, submission_id: str, position: int) -> PlayedEpisode:
    seen = _visible(site, reader, submission_id)
    return seen.describe(seen.row_at(position))


def log(site: Site, reader: Account | None, submission_id: str, position: int) -> str:
    row = _visible(site, reader, submission_id).row_at(position)
    return site.blobs.get(row.log_blob).decode(errors="replace") if row.log_blob else ""


def transcript(site: Site, reader: Account | None, submission_id: str, position: int) -> bytes:
    """As much as a viewer takes, in gzip."""
    row = _visible(site, reader, submission_id).row_at(position)
    return judge.excerpt(site.blobs.get(row.evidence_blob))


def write_bundle(site: Site, reader: Account | None, submission_id: str, file: IO[bytes]) -> None:
    """Write the zip that `worldboard verify` replays."""
    seen = _visible(site, reader, submission_id)
    result, provenance = seen.submission.result, seen.submission.provenance
    sealed = seen.submission.sealed_result if seen.version.is_over else None
    evidence.write_bundle(
        file,
        subject=evidence.Subject(
            benchmark=seen.version.slug, version=seen.version.number, submission=submission_id
        ),
        manifest=seen.manifest,
        result=Result.model_validate(result) if result else None,
        sealed_result=Result.model_validate(sealed) if sealed else None,
        provenance=Provenance.model_validate(provenance) if provenance else None,
        records=(seen.dossier(site, row) for row in seen.rows),
        read_file=lambda name: site.blobs.get(seen.manifest.files[name]),
    )


def _visible(site: Site, reader: Account | None, submission_id: str) -> _Visible:
    with site.reading() as session:
        submission = submissions.find(session, submission_id, reader)
        version = session.get_one(Version, submission.version_id)
        played = select(EpisodeResult).where(EpisodeResult.submission_id == submission.id)
        rows = list(session.exec(played.order_by(col(EpisodeResult.position))))
        shown = secrecy.shown_positions(site, session, version, reader)
    manifest = benchmarks.manifest_of(site, version)
    return _Visible(submission, version, manifest, [row for row in rows if row.position in shown])
