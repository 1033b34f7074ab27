"""Whether two boards put the same entries in the same order."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from sqlmodel import col, select

from worldboard import schemas, stats
from worldboard.errors import NotFoundError
from worldboard.store._names import name_key
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards.boards import Board
from worldboard.store.leaderboards.comparisons import as_shape
from worldboard.store.tables import Entry, Submission, Version
from worldboard.store.versions import benchmarks, wording


def between(
    site: Site, board: Board, slug: str, number: int | None, reader: Account | None = None
) -> schemas.Agreement:
    """A view of one board against another board itself. Raises InputError."""
    other = Board(site, board.session, benchmarks.find(board.session, slug, number, reader))
    matches = list(_matches(board, other))
    # Ranks, not scores: under some aggregates the lower score is the better.
    here, there = [each.here.rank for each in matches], [each.there.rank for each in matches]
    found = stats.rank_agreement(here, there) if len(matches) > 1 else None
    low, high = (found and found.ci) or (0, 0)
    return schemas.Agreement(
        **dict(board.head),
        other=other.head,
        spearman=as_shape(found) if found else None,
        matches=matches,
        concord="agree" if low > 0 else "disagree" if high < 0 else "cannot tell",
    )


def with_siblings(site: Site, board: Board) -> list[schemas.Agreement]:
    """With the latest version of each that the track names and the site has published."""
    found = []
    for slug in wording.siblings_of(board.manifest):
        if slug != board.version.slug:
            with suppress(NotFoundError):
                found.append(between(site, board, slug, None))
    return found


def in_brief(agreement: schemas.Agreement) -> schemas.Sibling:
    rho = agreement.spearman
    return schemas.Sibling(
        benchmark=agreement.other.benchmark,
        version=agreement.other.version,
        shared=len(agreement.matches),
        spearman=rho.value if rho else None,
        ci=rho.ci if rho else None,
        verdict=agreement.concord,
    )


def counterparts(board: Board) -> list[tuple[str, int]]:
    """Boards to set beside this one: its benchmark's versions, and the latest of each other.

    Those that share the most entries come first. Its own version is among them only if this is
    some other view of it.
    """
    own, lens = board.version, board.lens
    published = select(Version.slug, Version.number, Version.id).where(~col(Version.draft))
    in_order = board.session.exec(published.order_by(Version.slug, col(Version.number)))
    versions = {(slug, number): id for slug, number, id in in_order}
    is_main = not (lens.view.sealed or lens.group) and lens.aggregate == own.aggregate
    siblings = [n for slug, n in reversed(versions) if slug == own.slug and n != own.number]
    numbers = siblings if is_main else [own.number, *siblings]
    latest = {slug: number for slug, number in versions if slug != own.slug}
    choices = [*((own.slug, number) for number in numbers), *latest.items()]
    shared = _shared_entries(board)
    return sorted(choices, key=lambda choice: -shared[versions.get(choice, own.id)])


def _shared_entries(board: Board) -> Counter[int]:
    """With each version, by its id."""
    query = select(Entry.version_id, Submission.team_id, Submission.name).join(Submission)
    entries = [(id, (team, name_key(name))) for id, team, name in board.session.exec(query)]
    own = {method for id, method in entries if id == board.version.id}
    return Counter(id for id, method in entries if method in own)


def _matches(board: Board, other: Board) -> Iterator[schemas.Match]:
    """By team and name and, of the entries that this leaves, by team and upload."""
    ours, theirs = board.entries(board.places), other.entries(other.places)
    of_both = col(Entry.version_id).in_([board.version.id, other.version.id])
    on_either = select(Submission.id, Submission.blob).join(Entry).where(of_both)
    uploads = dict(board.session.exec(on_either).all())
    by_name, taken = {_method(each): each for each in theirs}, set(map(_method, ours))
    by_upload = {(e.team, uploads[e.submission]): e for e in theirs if _method(e) not in taken}
    for entry in ours:
        upload = entry.team, uploads[entry.submission]
        if match := by_name.get(_method(entry)) or by_upload.pop(upload, None):
            yield schemas.Match(here=entry, there=match)


def _method(entry: schemas.Entry) -> tuple[str, str]:
    return entry.team, name_key(entry.name)
