"""Makes the draft, or the dry run, that an organiser ordered."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Literal

from sqlalchemy.exc import SQLAlchemyError

from worldboard import publishing
from worldboard.errors import InputError
from worldboard.sandboxes import Backend
from worldboard.schemas import ImportOrder, ImportProgress
from worldboard.store import Site
from worldboard.store.scheduling.leases import Lease
from worldboard.store.versions import benchmarks, drafting, imports
from worldboard.store.versions.drafting import Source
from worldboard.store.versions.imports import Filed
from worldboard.tracks import Progress
from worldboard.worker._baselines import queue_baselines
from worldboard.worker._rehearsal import rehearse

log = logging.getLogger("worldboard.worker")

_SECONDS_BETWEEN_NOTES = 1


def make_draft(
    site: Site, lease: Lease, checkpoint: Callable[[], None], backend: Backend | None = None
) -> None:
    """Data at fault ends the import with the reason. `checkpoint` may raise to stop the work.

    Only a dry run that plays needs `backend`.
    """
    filed, number = imports.take_up(site, lease)
    order = filed.order
    try:
        if order.dry_run:
            return _try_out(site, lease, filed, checkpoint, backend)
        if number is None:
            with _sources(site, lease, filed, checkpoint) as (order, source, held_out):
                candidate = drafting.make(site, order.benchmark, source, order, held_out)
            number = imports.add_draft(site, lease, candidate, order)
        made = benchmarks.get_any(site, order.benchmark, number)
        # It may be a public version with the same data, whose board an order for a draft leaves be.
        if order.shipped or (order.baselines and made.state == "draft"):
            queue_baselines(site, order.benchmark, number)
    except InputError as error:
        log.info("import %s: refused: %r", lease.job.import_id, str(error)[:200])
        return imports.end(site, lease, str(error))
    return imports.end(site, lease)


def _try_out(
    site: Site, lease: Lease, filed: Filed, checkpoint: Callable[[], None], backend: Backend | None
) -> None:
    def sandboxes() -> nullcontext[Backend]:
        assert backend is not None
        return nullcontext(backend)

    with _sources(site, lease, filed, checkpoint) as (order, source, held_out):
        candidate = drafting.draw(site, order.benchmark, source, order, held_out)
        report = rehearse(
            *(site, candidate, order, sandboxes),
            progress=_noted(site, lease, "playing", checkpoint),
            checkpoint=checkpoint,
        )
    imports.end_dry_run(site, lease, report)


@contextmanager
def _sources(
    site: Site, lease: Lease, filed: Filed, checkpoint: Callable[[], None]
) -> Iterator[tuple[ImportOrder, Source, Source | None]]:
    """The whole order, its data, and what is held out."""
    progress, beside = _noted(site, lease, "making", checkpoint), filed.beside()
    if filed.order.shipped:
        order = beside.under(filed.order) if beside else filed.order
        yield order, drafting.from_shipped(order.benchmark, progress), None
        return
    with publishing.gather(
        site.blobs.path(filed.blob) if filed.blob else None,
        filed.order,
        beside=beside,
        uploaded_as=(filed.file_name or "").replace("/", "_"),
        most_bytes=site.settings.max_upload_bytes,
        checkpoint=checkpoint,
    ) as materials:
        yield materials.order, *drafting.from_materials(materials, progress)


def _noted(
    site: Site, lease: Lease, step: Literal["making", "playing"], checkpoint: Callable[[], None]
) -> Progress:
    due_at = time.monotonic()

    def note(done: int, total: int) -> None:
        nonlocal due_at
        checkpoint()
        if total and time.monotonic() >= due_at:
            # Minutes of work must not be lost for want of a count.
            with suppress(SQLAlchemyError):
                imports.note_progress(
                    site, lease, ImportProgress(step=step, done=done, total=total)
                )
            due_at = time.monotonic() + _SECONDS_BETWEEN_NOTES

    return note
