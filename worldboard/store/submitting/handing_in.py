"""A person's request for a submission: of a file, an upload in parts, or an image's reference."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from worldboard import schemas
from worldboard.errors import ConflictError, InputError, QuotaError
from worldboard.store import registries
from worldboard.store._names import MAX_NAME_CHARACTERS, clean_name
from worldboard.store._site import Site
from worldboard.store.blobs import StagedBlob
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting import idempotency, intake, sources, submissions, uploads
from worldboard.store.submitting.idempotency import KeyedRequest
from worldboard.store.submitting.intake import Accepted
from worldboard.store.submitting.sources import Source
from worldboard.store.tables import IdempotencyKey


@dataclass(frozen=True)
class SentInParts:
    upload_id: str


@dataclass(frozen=True)
class InRegistry:
    reference: str


@dataclass(frozen=True)
class Request:
    slug: str
    sent: StagedBlob | SentInParts | InRegistry
    name: str = ""
    team: str | None = None
    version: int | None = None
    private: bool = False
    conditions: list[str] = field(default_factory=list)
    sha256: str | None = None
    """What the sender says of the whole file, in lower case."""
    idempotency_key: str | None = None


def begin_upload(
    site: Site, account: Account, order: schemas.UploadOrder, idempotency_key: str | None = None
) -> schemas.Upload:
    """Raises the InputError that its submission would meet, before any of the file is sent."""
    intake.check_size(site, order.size)
    if order.name and order.name.strip():
        clean_name(order.name, "submission's name")
    with site.reading() as session:
        # A repeat is answered as before, though the quota is now spent or the version closed.
        if not (idempotency_key and idempotency.is_used(session, account.id, idempotency_key)):
            where = (order.benchmark, order.version, order.team, [order.condition])
            version, team, _ = intake.destination(site, session, account, *where)
            source = Source(order.size, claimed_sha256=order.sha256 and order.sha256.lower())
            try:
                intake.find_duplicate_or_room(site, session, version, team, account, source)
            except QuotaError:
                # A duplicate is free, and without a checksum only its size can tell of one.
                if order.sha256 or not sources.alike(session, version.id, team.id, source):
                    raise
            intake.check_scorer(site, version)
    return uploads.open_one(site, account, order)


def hand_in(site: Site, account: Account, request: Request) -> Accepted:
    """Raises InputError, or PlatformError if the same request may succeed later."""
    if isinstance(request.sent, StagedBlob):
        sources.check_claim(request.sent.digest, request.sha256)
    keyed = _keyed(account, request)
    if earlier := _repeated(site, account, request, keyed):
        return earlier
    try:
        source, usual_name = _source_of(site, account, request)
        accepted = intake.accept(
            site,
            account,
            request.slug,
            request.name or usual_name,
            source,
            request.team,
            number=request.version,
            private=request.private,
            conditions=request.conditions,
            keyed=keyed,
        )
    except InputError:
        # Its twin may have been accepted meanwhile, and have taken the last of the quota.
        if earlier := _repeated(site, account, request, keyed):
            return earlier
        raise
    added = _extend(site, account, request, accepted.id, keyed) if accepted.duplicate else []
    return replace(accepted, added_conditions=added)


def _source_of(site: Site, account: Account, request: Request) -> tuple[StagedBlob | Source, str]:
    """With the name that it goes by, if the request gives none."""
    match request.sent:
        case SentInParts(upload_id):
            source, file_name = uploads.complete(site, account, upload_id, request.sha256)
            if source.arrived:
                sources.check_claim(source.blob, source.claimed_sha256)
            return source, file_name
        case InRegistry(reference):
            with site.reading() as session:
                where = (request.slug, request.version, request.team, request.conditions)
                intake.check_open(intake.destination(site, session, account, *where)[0])
            source = registries.pin(site.settings, reference)
            return source, (source.image or "").rpartition("/")[2][:MAX_NAME_CHARACTERS]
        case staged:
            return staged, ""


def _keyed(account: Account, request: Request) -> KeyedRequest | None:
    if request.idempotency_key is None:
        return None
    match request.sent:
        case SentInParts(upload_id):
            content = f"file {request.sha256}" if request.sha256 else f"upload {upload_id}"
        case InRegistry(reference):
            # Not its digest: a repeat is the same request, though the tag has moved.
            content = f"image {reference}"
        case staged:
            content = f"file {staged.digest}"
    terms = (request.name, request.team, request.version, request.private, request.conditions)
    return KeyedRequest.of(account.id, request.idempotency_key, request.slug, content, *terms)


def _repeated(
    site: Site, account: Account, request: Request, keyed: KeyedRequest | None
) -> Accepted | None:
    if keyed is None:
        return None
    with site.reading() as session:
        if (row := keyed.answer(session)) is None:
            return None
    added = row.added_conditions
    if row.duplicate and added is None:
        # The first request was cut off before this step. The submission may have ended since.
        with suppress(ConflictError):
            added = _extend(site, account, request, row.submission_id, keyed)
    return Accepted(row.submission_id, row.duplicate, added or [])


def _extend(
    site: Site, account: Account, request: Request, submission_id: str, keyed: KeyedRequest | None
) -> list[str]:
    """In a transaction of its own, as a submission is locked before its version."""
    if not any(text.strip() for text in request.conditions):
        return []
    added = submissions.add_conditions(site, account, submission_id, request.conditions)
    if keyed is not None:
        with site.writing() as session:
            row = session.get_one(IdempotencyKey, (account.id, keyed.key), with_for_update=True)
            added = row.added_conditions = row.added_conditions or added
    return added
