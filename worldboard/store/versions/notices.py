"""What an organiser is told before a step that cannot be undone."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from worldboard._plurals import counted
from worldboard.schemas import Retirement
from worldboard.store._site import Site
from worldboard.store.tables import UNFINISHED, Submission, Version
from worldboard.store.versions import benchmarks, lifecycle, sealing, secrecy
from worldboard.store.versions.lifecycle import Step


def before(site: Site, slug: str, number: int, step: Step) -> list[str]:
    """Sentences. Raises ConflictError if the step cannot be taken."""
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
        lifecycle.check(site, session, version, step)
        return list(_NOTICES[step](site, session, version))


def retirement(site: Site, slug: str, number: int) -> Retirement:
    notice = before(site, slug, number, "retire")
    with site.reading() as session:
        released, withheld = _hidden(site, session, benchmarks.find_any(session, slug, number))
    return Retirement(released=released, withheld=withheld, notice=notice)


def _publishing(_site: Site, session: Session, version: Version) -> Iterator[str]:
    yield f"Everyone will see {version}, and new submissions to {version.slug} will go to it."
    if not version.hidden:
        yield "Its data counts as public: anyone can download it, with the answers."
    if shown := _submissions(session, version, ~col(Submission.private)):
        yield f"Its {counted(shown, 'submission')} so far, trials included, will be public too."
    if version.closes_at is not None:
        yield f"It will close on {version.closes_at:%Y-%m-%d at %H:%M} UTC."
    yield "A published version can be closed and retired, but never changed or removed."


def _discarding(_site: Site, session: Session, version: Version) -> Iterator[str]:
    yield f"The draft {version} will be deleted."
    if trials := _submissions(session, version):
        yield f"So will its {counted(trials, 'submission')}, with all scores and logs."


def _closing(site: Site, session: Session, version: Version) -> Iterator[str]:
    yield f"{version} will take no more submissions, and can never open again."
    if unfinished := _submissions(session, version, col(Submission.status).in_(UNFINISHED)):
        yield f"The {counted(unfinished, 'submission')} in progress will still be scored."
    if version.sealed_tasks:
        tasks = counted(version.sealed_tasks, "sealed task")
        yield f"Everyone will see the names and scores of its {tasks}."
    for other in sealing.sharing_sealed(site, session, version):
        yield f"{other} seals some of the same episodes, and these scores will tell of them."


def _retiring(site: Site, session: Session, version: Version) -> Iterator[str]:
    if not version.is_over:
        yield from _closing(site, session, version)
    released, withheld = _hidden(site, session, version)
    if released:
        yield (
            f"{counted(released, 'hidden episode')} will become public for good, with world "
            "programs, answers, logs and evidence. Any other version that draws tasks from the "
            "same worlds will have those worlds known."
        )
    if withheld:
        yield (
            f"{counted(withheld, 'episode')} will stay hidden, as a version still in use shares "
            "that data, until that version too is retired, or discarded."
        )
    if not (released or withheld):
        yield "It has no hidden episodes to make public."
    yield "Its board and snapshots keep their addresses."


_NOTICES = {"publish": _publishing, "discard": _discarding, "close": _closing, "retire": _retiring}


def _hidden(site: Site, session: Session, version: Version) -> tuple[int, int]:
    """How many episodes retiring would release, and how many it would not."""
    episodes = benchmarks.manifest_of(site, version).episodes
    released = len(secrecy.released_positions(site, session, version))
    return released, sum(episode.split != "dev" for episode in episodes) - released


def _submissions(session: Session, version: Version, *which: ColumnElement[bool]) -> int:
    count = select(func.count()).where(Submission.version_id == version.id, *which)
    return session.exec(count).one()
