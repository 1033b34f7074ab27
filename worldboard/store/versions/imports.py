"""Orders for drafts and dry runs: the web role takes them, and a worker writes how they end."""

from datetime import timedelta

from pydantic import BaseModel
from sqlmodel import col, select

from worldboard import schemas
from worldboard._desktops import as_text
from worldboard.errors import ConflictError, InputError, NotFoundError, TooLargeError
from worldboard.publishing import FILE_NAME, BenchmarkFile, parse_file
from worldboard.schemas import DraftOrder, DryRun, ImportOrder, ImportProgress
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.blobs import StagedBlob
from worldboard.store.identity import audit
from worldboard.store.scheduling import leases
from worldboard.store.scheduling.leases import Lease
from worldboard.store.tables import DataImport, Job, now
from worldboard.store.versions import drafting
from worldboard.store.versions.benchmarks import Candidate
from worldboard.tracks import find_shipped, is_hub_id

_UNUSED_DAYS = 30


class Filed(BaseModel):
    """What `DataImport.order` holds."""

    order: ImportOrder
    """Only the fields that were given are stored, as they go before a benchmark.toml's."""
    blob: str | None = None
    file_name: str | None = None
    toml: str | None = None
    """The benchmark.toml that came beside the data."""
    report: DryRun | None = None
    progress: ImportProgress | None = None
    expired: bool = False
    """It had an upload, which `expire` let go."""

    def beside(self) -> BenchmarkFile | None:
        return None if self.toml is None else parse_file(self.toml.encode())


def order(
    site: Site,
    order: ImportOrder,
    upload: StagedBlob | None = None,
    file_name: str = "",
    beside: BenchmarkFile | None = None,
) -> schemas.DataImport:
    """Queue a draft or a dry run. The upload is kept unread. Raises InputError."""
    filed, whole = Filed(order=order), order
    if beside is not None:
        filed.toml, whole = as_text(beside.content), beside.under(order)
        beside.check(whole, drafting.check_order)
    drafting.check_order(whole)
    # An archive may hold a benchmark.toml, which only a worker reads.
    if not whole.benchmark and (upload is None or beside is not None):
        raise InputError(drafting.NAMELESS)
    if order.hub_id is not None:
        _check_hub_id(whole, upload)
        filed.file_name = order.hub_id
    elif upload is not None:
        _check_upload(site, order, upload)
        filed.file_name = clean_name(file_name or "upload", "file's name")
        filed.blob = site.blobs.keep(upload)
    elif beside is not None and not order.shipped:
        filed.file_name = FILE_NAME
    else:
        _check_shipped(whole)
    return _queue(site, whole.benchmark, filed)


def order_draft_of(site: Site, import_id: int, order: DraftOrder) -> schemas.DataImport:
    """Queue the draft that a dry run tried, from the same upload. Raises InputError."""
    if (tried := get(site, import_id)).report is None:
        raise ConflictError(
            f"Import {import_id} is no dry run that has succeeded. Order a draft with its data."
        )
    with site.reading() as session:
        filed = Filed.model_validate(session.get_one(DataImport, import_id).order)
    if filed.expired:
        raise ConflictError(
            f"The upload of dry run {import_id} was kept for {_UNUSED_DAYS} days, and is gone. "
            "Upload it again."
        )
    changes = {"dry_run": False} | order.model_dump(exclude_none=True)
    filed.order, filed.report, filed.progress = filed.order.model_copy(update=changes), None, None
    return _queue(site, tried.benchmark, filed)


def get(site: Site, import_id: int) -> schemas.DataImport:
    """Raises NotFoundError."""
    for found in _listed(site, 1, import_id):
        return found
    raise NotFoundError(f"There is no import {import_id}. Its draft may have been discarded.")


def recent(site: Site, limit: int) -> list[schemas.DataImport]:
    """Newest first."""
    return _listed(site, limit)


def take_up(site: Site, lease: Lease) -> tuple[Filed, int | None]:
    """The order, and the number of its version if an earlier attempt came that far."""
    with site.reading() as session:
        row = session.get_one(DataImport, lease.job.import_id)
    return Filed.model_validate(row.order), row.number


def note_progress(site: Site, lease: Lease, progress: ImportProgress) -> None:
    with leases.holding(site, lease) as held:
        row = held.session.get_one(DataImport, lease.job.import_id)
        row.order = row.order | {"progress": progress.model_dump()}


def add_draft(site: Site, lease: Lease, candidate: Candidate, whole: ImportOrder) -> int:
    """Give its number. Raises LeaseLost, and then no draft is made.

    `whole` is the order with all that a benchmark.toml added. `take_up` gives it from now on.
    """
    with leases.holding(site, lease) as held:
        version, is_new = drafting.add(site, held.session, candidate, whole, draft=True)
        row = held.session.get_one(DataImport, lease.job.import_id)
        row.slug, row.number, row.unchanged = version.slug, version.number, not is_new
        row.order = row.order | {"order": whole.model_dump(mode="json")}
    return version.number


def end_dry_run(site: Site, lease: Lease, report: DryRun) -> None:
    with leases.holding(site, lease) as held:
        row = held.session.get_one(DataImport, lease.job.import_id)
        row.slug = report.benchmark
        row.order = row.order | {"report": report.model_dump(mode="json")}
        leases.end_import(held, None)


def end(site: Site, lease: Lease, error: str | None = None) -> None:
    with leases.holding(site, lease) as held:
        leases.end_import(held, error)


def expire(site: Site) -> None:
    """Let go of old uploads that made no version, so that they can be collected."""
    long_ago = now() - timedelta(days=_UNUSED_DAYS)
    unused = select(DataImport).where(
        col(DataImport.number).is_(None), col(DataImport.ended_at) < long_ago
    )
    with site.writing() as session:
        for row in session.exec(unused):
            if row.order.get("blob"):
                row.order = row.order | {"blob": None, "expired": True}


def _queue(site: Site, slug: str, filed: Filed) -> schemas.DataImport:
    given = filed.order.model_dump(mode="json", exclude_unset=True)
    with site.writing() as session:
        row = DataImport(slug=slug, order=filed.model_dump(mode="json") | {"order": given})
        session.add(row)
        session.flush()
        site.add_job(
            session, Job(kind="import", version_id=None, submission_id=None, import_id=row.id)
        )
        action = "version.dry_run" if filed.order.dry_run else "version.import"
        audit.record(session, action, slug or filed.file_name or "", f"import {row.id}")
    return _describe(row, running=False)


def _check_shipped(order: ImportOrder) -> None:
    if not order.shipped:
        raise InputError(
            "No file was sent. Attach a zip or tar, give a hub id, or choose a shipped benchmark."
        )
    if order.settings or order.data is not None:
        raise InputError("A shipped benchmark's data and settings are fixed. Leave them out.")
    if order.sealed_from is not None:
        raise InputError(
            "Held-out data is a folder in an upload, and a shipped benchmark has none. Seal a "
            "fresh draw, or use `worldboard benchmark publish --sealed-from`."
        )
    find_shipped(order.benchmark)


def _check_hub_id(order: ImportOrder, upload: StagedBlob | None) -> None:
    if not is_hub_id(order.hub_id or ""):
        raise InputError(f"{order.hub_id!r} is no hub id. Give one as in owner/name.")
    if upload is not None or order.shipped or order.sealed_from is not None:
        raise InputError(
            "A hub id stands for all the data. Send no file or held-out folder with it, and choose "
            "no shipped benchmark."
        )


def _check_upload(site: Site, order: ImportOrder, upload: StagedBlob) -> None:
    if order.shipped:
        raise InputError("A shipped benchmark takes no file. Send one or the other.")
    if upload.size == 0:
        raise InputError("The file is empty. Upload a zip or tar of the data set's folder.")
    if upload.size > site.settings.max_upload_bytes:
        raise TooLargeError(
            f"The upload is larger than this site's limit of {site.settings.max_upload_mib} MiB. "
            "Use `worldboard benchmark import --draft` on the server."
        )


def _listed(site: Site, limit: int, only: int | None = None) -> list[schemas.DataImport]:
    rows = select(DataImport, Job.leased_until).outerjoin(Job)
    if only is not None:
        rows = rows.where(DataImport.id == only)
    with site.reading() as session:
        found = session.exec(rows.order_by(col(DataImport.id).desc()).limit(limit))
        return [_describe(row, running=leased is not None) for row, leased in found]


def _describe(row: DataImport, *, running: bool) -> schemas.DataImport:
    return schemas.DataImport(
        id=row.id,
        benchmark=row.slug,
        file_name=row.order["file_name"],
        status=(
            ("failed" if row.error else "succeeded")
            if row.ended_at
            else ("running" if running else "queued")
        ),
        error=row.error,
        version=row.number,
        unchanged=row.unchanged,
        ordered_at=row.ordered_at,
        ended_at=row.ended_at,
        dry_run=row.order["order"].get("dry_run", False),
        report=row.order.get("report"),
        progress=row.order.get("progress") if running else None,
    )
