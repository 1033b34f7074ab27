"""Makes the draft, or the dry run, that an organiser ordered."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from worldboard import publishing
from worldboard.errors import InputError
from worldboard.sandboxes import Backend
from worldboard.schemas import ImportOrder
from worldboard.store import Site, benchmarks, drafting, imports
from worldboard.store.drafting import Source
from worldboard.store.imports import Filed
from worldboard.store.leases import Lease
from worldboard.tracks import get_track
from worldboard.worker._baselines import queue_baselines
from worldboard.worker._rehearsal import rehearse

log = logging.getLogger("worldboard.worker")


def make_draft(
    site: Site, lease: Lease, checkpoint: Callable[[], None], backend: Backend | None = None
) -> None:
    """Data at fault ends the import with the reason. `checkpoint` may raise to stop the work.

    Only a dry run that plays needs `backend`.
    """
    filed, number = imports.progress(site, lease)
    order = filed.order
    try:
        if order.dry_run:
            return _try_out(site, lease, filed, checkpoint, backend)
        if number is None:
            with _sources(site, filed, checkpoint) as (order, source, held_out):
                candidate = drafting.make(site, order.benchmark, source, order, held_out)
            number = imports.add_draft(site, lease, candidate, order)
        if order.shipped or order.baselines:
            track = get_track(benchmarks.get_any(site, order.benchmark, number).track)
            kits = [kit for kit in track.kits if kit.baseline]
            queue_baselines(site, order.benchmark, number, kits)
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

    with _sources(site, filed, checkpoint) as (order, source, held_out):
        candidate = drafting.draw(site, order.benchmark, source, order, held_out)
        report = rehearse(
            *(site, candidate, order, sandboxes),
            progress=lambda *_: checkpoint(),
            checkpoint=checkpoint,
        )
    imports.end_dry_run(site, lease, report)


@contextmanager
def _sources(
    site: Site, filed: Filed, checkpoint: Callable[[], None]
) -> Iterator[tuple[ImportOrder, Source, Source | None]]:
    """The whole order, its data, and what is held out."""

    def progress(_done: int, _total: int) -> None:
        checkpoint()

    beside = filed.beside()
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
