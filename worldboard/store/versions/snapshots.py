"""Boards as they once stood. Each is one blob, which holds all that its page shows.

Blobs outlive releases, so a field that `Benchmark` or `Leaderboard` gains needs a default.
"""

import re
import secrets

from sqlmodel import col, select

from worldboard import schemas
from worldboard.errors import ConflictError, NotFoundError, PlatformError
from worldboard.schemas import SnapshotOrder, View
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.leaderboards import boards
from worldboard.store.tables import UNFINISHED, Snapshot, Submission, now
from worldboard.store.versions import benchmarks, lifecycle

FORMAT = 1

_ID = re.compile(r"[0-9a-f]{16}")


def take(site: Site, slug: str, number: int, order: SnapshotOrder) -> schemas.Snapshot:
    label = clean_name(order.label, "label")
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
        benchmark = benchmarks.describe(site, session, version)
        unfinished = select(Submission.id).filter_by(version_id=version.id, private=False)
        unfinished = unfinished.where(col(Submission.status).in_(UNFINISHED))
        is_settled = session.exec(unfinished).first() is None
    if version.draft:
        raise ConflictError(f"{version} is a draft, and a snapshot is public. Publish it first.")
    board = boards.read(site, slug, number, View(sealed=order.sealed))
    if board.stale:
        raise ConflictError(
            f"The board of {version} has changed, and is not yet ranked again. Try again when a "
            "worker has done that."
        )
    if order.sealed and not is_settled:
        raise ConflictError(
            f"Submissions that reached {version} in time are still being scored, so its standings "
            "are not final. Try again when they have ended."
        )
    snapshot = schemas.Snapshot(
        id=secrets.token_hex(8),
        label=label,
        sealed=order.sealed,
        taken_at=now(),
        format=FORMAT,
        benchmark=benchmark,
        board=board,
    )
    blob = site.blobs.put(snapshot.model_dump_json().encode())
    with site.writing() as session:
        facts = snapshot.model_dump(include=set(schemas.SnapshotInfo.model_fields))
        session.add(Snapshot(**facts, version_id=version.id, blob=blob))
        lifecycle.record(session, "snapshot", version, f"/snapshots/{snapshot.id}")
    return snapshot


def stored(site: Site, snapshot_id: str) -> bytes:
    """Its JSON, byte for byte as it was written. Raises NotFoundError."""
    with site.reading() as session:
        row = session.get(Snapshot, snapshot_id) if _ID.fullmatch(snapshot_id) else None
    if row is None:
        raise NotFoundError(
            f"There is no snapshot {snapshot_id[:40]!r}. A benchmark's page of versions lists them."
        )
    return site.blobs.get(row.blob)


def get(site: Site, snapshot_id: str) -> schemas.Snapshot:
    return parse(stored(site, snapshot_id))


def parse(data: bytes) -> schemas.Snapshot:
    """Fields that this release does not know are passed over."""
    snapshot = schemas.Snapshot.model_validate_json(data)
    if snapshot.format > FORMAT:
        raise PlatformError(
            f"Snapshot {snapshot.id} has format {snapshot.format}, from a later Worldboard."
        )
    # Some snapshots have only the benchmark's own list.
    board = snapshot.board.model_copy(update={"cautioned": bool(snapshot.benchmark.cautions)})
    return snapshot.model_copy(update={"board": board})
