"""A benchmark's versions, and what changed between two of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, get_args

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from worldboard import schemas, stats
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.tables import Entry, Snapshot, Submission, Team, Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import Manifest, Split


def versions(site: Site, slug: str, *, drafts: bool) -> list[schemas.VersionRecord]:
    """Newest first. Raises NotFoundError."""
    with site.reading() as session:
        (benchmarks.find_any if drafts else benchmarks.find)(session, slug)
        found = benchmarks.versions_of(session, slug)
        return _records(site, session, [each for each in found if drafts or not each.draft])


def everything(site: Site) -> list[schemas.VersionRecord]:
    """For organisers: every version of every benchmark, by slug and then newest first."""
    ordered = select(Version).order_by(col(Version.slug), col(Version.number).desc())
    with site.reading() as session:
        return _records(site, session, session.exec(ordered).all())


def changes(
    site: Site, slug: str, old: int | None, new: int | None, reader: Account | None
) -> schemas.Changes:
    """By default, between the latest version and the one before it. Raises NotFoundError."""
    with site.consistent() as session:
        later = benchmarks.find(session, slug, new, reader)
        earlier = None if old is None else benchmarks.find(session, slug, old, reader)
        return _changes(site, session, earlier or benchmarks.before(session, later), later)


def changes_of_any(site: Site, slug: str, old: int | None, new: int | None) -> schemas.Changes:
    """For organisers: drafts too."""
    with site.consistent() as session:
        later = benchmarks.find_any(session, slug, new)
        earlier = None if old is None else benchmarks.find_any(session, slug, old)
        return _changes(site, session, earlier or benchmarks.before(session, later), later)


def _records(site: Site, session: Session, found: Sequence[Version]) -> list[schemas.VersionRecord]:
    taken = select(Snapshot).where(col(Snapshot.version_id).in_([each.id for each in found]))
    snapshots = defaultdict(list)
    for row in session.exec(taken.order_by(col(Snapshot.taken_at).desc())):
        info = schemas.SnapshotInfo.model_validate(row, from_attributes=True)
        snapshots[row.version_id].append(info)
    described = benchmarks.describe_all(site, session, found)
    return [
        schemas.VersionRecord(**dict(benchmark), snapshots=snapshots[version.id])
        for version, benchmark in zip(found, described, strict=True)
    ]


def _changes(site: Site, session: Session, old: Version, new: Version) -> schemas.Changes:
    was, has = benchmarks.manifest_of(site, old), benchmarks.manifest_of(site, new)
    before, after = _settings(old, was), _settings(new, has)
    return schemas.Changes(
        old=benchmarks.describe(site, session, old),
        new=benchmarks.describe(site, session, new),
        settings=[
            schemas.Difference(name=name, old=before.get(name), new=after.get(name))
            for name in before | after
            if before.get(name) != after.get(name)
        ],
        splits=[
            _split_changes(split, was, has)
            for split in get_args(Split)
            if was.positions(split) or has.positions(split)
        ],
        moves=list(_moves(session, old, new)),
    )


def _settings(version: Version, manifest: Manifest) -> dict[str, Any]:
    return {
        "scored_split": manifest.ranked_split,
        "runs": version.runs,
        "sealed_runs": manifest.runs("private") or None,
        "aggregate": version.aggregate,
        "score_range": [version.floor, version.ceiling],
        "scorer_version": manifest.scorer_version,
        "conditions": [each.name for each in manifest.offered_conditions()] or None,
        **{f"rules.{name}": value for name, value in manifest.rules.items()},
        **{f"limits.{name}": value for name, value in manifest.limits},
    }


def _split_changes(split: Split, old: Manifest, new: Manifest) -> schemas.SplitChanges:
    before, after = _tasks(old, split), _tasks(new, split)
    shared = before.keys() & after.keys()
    names = schemas.TaskNames(
        added=sorted(after.keys() - shared),
        removed=sorted(before.keys() - shared),
        changed=sorted(task for task in shared if _differ(before[task], after[task])),
    )
    return schemas.SplitChanges(
        split=split,
        added=len(names.added),
        removed=len(names.removed),
        changed=len(names.changed),
        unchanged=len(shared) - len(names.changed),
        names=names if split == "dev" else None,
    )


def _tasks(manifest: Manifest, split: Split) -> dict[str, dict[int, Hashable]]:
    """What decides the score of each run of each task."""
    tasks: dict[str, dict[int, Hashable]] = defaultdict(dict)
    for position in manifest.positions(split):
        episode = manifest.episodes[position]
        files = tuple(manifest.files[name] for name in episode.files)
        for part in episode.scored:
            tasks[part.task][episode.run] = part.family, episode.agent_seed, files
    return tasks


def _differ(before: dict[int, Hashable], after: dict[int, Hashable]) -> bool:
    return any(before[run] != after[run] for run in before.keys() & after.keys())


def _moves(session: Session, old: Version, new: Version) -> Iterator[schemas.Move]:
    """Matched by upload, which also pairs a re-run of a re-run with the first."""
    before, after = _public_scores(session, old), _public_scores(session, new)
    sign = 1 if stats.lower_is_better(new.aggregate) else -1
    for key in sorted(before.keys() & after.keys(), key=lambda key: (sign * after[key].score, key)):
        yield schemas.Move(
            name=after[key].name,
            team=after[key].team,
            baseline=after[key].user_id is None,
            old=_placing(before[key]),
            new=_placing(after[key]),
        )


def _placing(row: Any) -> schemas.Placing:
    rank_ci = None if row.best is None else (row.best, row.worst)
    return schemas.Placing(submission=row.submission, score=row.score, ci=row.ci, rank_ci=rank_ci)


def _public_scores(session: Session, version: Version) -> dict[tuple[int, str], Any]:
    row = Submission.__table__.c  # type: ignore[attr-defined]
    scored: Any = (
        select_columns(
            *(row.id.label("submission"), row.team_id, row.blob, row.name, row.user_id),
            *(row.result["score"].label("score"), row.result["ci"].label("ci")),
            *(col(Team.name).label("team"), col(Entry.best), col(Entry.worst)),
        )
        .select_from(Submission)
        .join(Team)
        .outerjoin(Entry)
        .where(row.version_id == version.id, row.status == "succeeded")
        .where(~row.private, ~row.withdrawn)
    )
    return {(each.team_id, each.blob): each for each in session.connection().execute(scored)}
