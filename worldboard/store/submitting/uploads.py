"""Uploads that arrive in parts. Each part is a blob, so any web machine can take the next."""

import hashlib
import re
from collections.abc import Callable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, select

from worldboard import schemas
from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.limits import MIB
from worldboard.store._names import MAX_NAME_CHARACTERS
from worldboard.store._settings._uploads import LARGEST_PART_MIB as LARGEST_PART_MIB
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting.sources import DamagedError, Source
from worldboard.store.tables import AWAITED, UNFINISHED, Submission, Upload, UploadPart, User, now

_ID = re.compile(r"[0-9a-f]{32}")
_IDLE_MINUTES = 10
"""After this, an unfinished upload makes way for a new one of a user who has no room left."""


def open_one(site: Site, account: Account, order: schemas.UploadOrder) -> schemas.Upload:
    """The user's earlier upload of this file, or a new one. Raises ConflictError."""
    expire(site)
    claim = order.sha256 and order.sha256.lower()
    fingerprint = order.fingerprint and _digest_of(order.fingerprint)
    with site.writing() as session:
        session.get_one(User, account.id, with_for_update={"key_share": True})
        upload = _resumable(session, account, order.size, claim, fingerprint)
        if upload is not None and order.restart:
            upload.expires_at, upload = now(), None
        if upload is None:
            _make_room(site, session, account)
            upload = Upload(
                user_id=account.id,
                file_name=_printable(order.file_name),
                size=order.size,
                part_bytes=site.settings.upload_part_bytes,
                claimed_sha256=claim,
                fingerprint=fingerprint,
                used_at=now(),
                expires_at=now(),
            )
            session.add(upload)
        _renew(site, upload)
        return _describe(session, upload)


def get(site: Site, account: Account, upload_id: str) -> schemas.Upload:
    """Raises NotFoundError."""
    with site.consistent() as session:
        return _describe(session, _find(session, account.id, upload_id))


def interrupted(site: Site, account: Account) -> list[schemas.Upload]:
    """Those that a browser began, and can go on with."""
    begun = select(Upload).where(
        *_live(account.id), col(Upload.fingerprint).is_not(None), ~col(Upload.handed_in)
    )
    with site.consistent() as session:
        return _describe_all(
            session, session.exec(begun.order_by(col(Upload.used_at).desc())).all()
        )


def put_part(
    site: Site,
    account: Account,
    upload_id: str,
    position: int,
    sha256: str,
    read: Callable[[int], bytes],
) -> schemas.UploadPart:
    """Safe to repeat. Raises InputError, or PlatformError if the store does not take it."""
    with site.reading() as session:
        upload = _find(session, account.id, upload_id)
    if position >= upload.part_count:
        raise NotFoundError(
            f"This upload has no part {position}. Its parts are 0 to {upload.part_count - 1}."
        )
    size = min(upload.part_bytes, upload.size - position * upload.part_bytes)
    key = _store(site, position, size, sha256.lower(), read)
    with site.writing() as session:
        upload = _find(session, account.id, upload_id, lock=True)
        _renew(site, upload)
        earlier = session.get(UploadPart, (upload.id, position))
        if earlier is not None and earlier.blob != key:
            raise ConflictError(
                f"Part {position} has arrived before, with other bytes: the file has changed. "
                "Begin the upload anew, with 'restart'."
            )
        if earlier is None and upload.blob is None:
            session.add(UploadPart(upload_id=upload.id, position=position, blob=key))
    return schemas.UploadPart(position=position, sha256=key)


def discard(site: Site, account: Account, upload_id: str) -> None:
    """A submission that was made from it goes on. Raises NotFoundError."""
    with site.writing() as session:
        _find(session, account.id, upload_id, lock=True).expires_at = now()
    expire(site)


def expire(site: Site) -> None:
    """Forget those whose time is up, which leaves their blobs to be collected."""
    due = select(Upload.id).where(Upload.expires_at <= now(), ~_has_submission(*UNFINISHED))
    with site.reading() as session:
        if session.exec(due.limit(1)).first() is None:
            return
    with site.writing() as session:
        ids = session.exec(due.limit(500).with_for_update(skip_locked=True)).all()
        session.exec(delete(Upload).where(col(Upload.id).in_(ids)))


def complete(
    site: Site, account: Account, upload_id: str, sha256: str | None
) -> tuple[Source, str]:
    """What a submission is made from, and the file's name. Raises InputError."""
    with site.consistent() as session:
        upload = _find(session, account.id, upload_id)
        described = _describe(session, upload)
    if missing := described.missing:
        raise ConflictError(
            f"The upload lacks {len(missing)} of its {upload.part_count} parts, the first at "
            f"position {missing[0]}. Send them, and then submit it."
        )
    if sha256 and upload.claimed_sha256 not in (None, sha256):
        raise InputError(
            f"The upload began with the SHA-256 {upload.claimed_sha256}, and 'sha256' is now "
            f"{sha256}. Send the file again, unchanged while it is sent."
        )
    keys = [part.sha256 for part in described.parts]
    source = Source(
        size=upload.size,
        blob=upload.blob or (keys[0] if len(keys) == 1 else AWAITED),
        upload_id=upload.id,
        parts_digest=upload.parts_digest or _digest_of("".join(keys)),
        claimed_sha256=sha256 or upload.claimed_sha256,
    )
    return source, upload.file_name


def mark_handed_in(site: Site, session: Session, user_id: int, source: Source) -> None:
    """In the transaction that makes the submission, so that it cannot expire in between."""
    assert source.upload_id is not None
    upload = _find(session, user_id, source.upload_id, lock=True)
    upload.handed_in, upload.parts_digest = True, source.parts_digest
    _renew(site, upload)


def contents(site: Site, upload_id: str) -> tuple[str | None, list[str]]:
    """The blob of the whole file if it is joined, or else those of its parts."""
    with site.consistent() as session:
        # An admin may have put a submission that had failed back in the queue.
        if (upload := session.get(Upload, upload_id)) is None:
            raise DamagedError("The upload's parts expired before they were joined. Send it again.")
        return upload.blob, [part.sha256 for part in _describe(session, upload).parts]


def mark_joined(session: Session, upload_id: str, blob: str) -> None:
    """It stays until it expires, so that the file can go to another benchmark unsent."""
    session.get_one(Upload, upload_id, with_for_update=True).blob = blob
    session.exec(delete(UploadPart).where(col(UploadPart.upload_id) == upload_id))


def _store(site: Site, position: int, size: int, sha256: str, read: Callable[[int], bytes]) -> str:
    with site.blobs.stage() as staged:
        while staged.size <= size and (data := read(MIB // 4)):
            staged.write(data)
        if staged.size != size:
            came = "more" if staged.size > size else staged.size
            raise DamagedError(
                f"Part {position} must have {size} bytes, and {came} came. Send it again."
            )
        if staged.digest != sha256:
            raise DamagedError(
                f"Part {position} arrived with the SHA-256 {staged.digest}, and not with the one "
                "stated. Send it again."
            )
        return site.blobs.keep(staged)


def _find(session: Session, user_id: int, upload_id: str, *, lock: bool = False) -> Upload:
    if _ID.fullmatch(upload_id):
        own = select(Upload).where(Upload.id == upload_id, *_live(user_id))
        if upload := session.exec(own.with_for_update() if lock else own).first():
            return upload
    raise NotFoundError(
        f"You have no upload {upload_id[:40]!r}. It may have expired. Send the file again."
    )


def _resumable(
    session: Session, account: Account, size: int, claim: str | None, fingerprint: str | None
) -> Upload | None:
    if claim:
        # The parts of one that could not be joined are of no use.
        same = (col(Upload.claimed_sha256) == claim) & ~_has_submission("failed")
    elif fingerprint:
        same = (col(Upload.fingerprint) == fingerprint) & ~col(Upload.handed_in)
    else:
        return None
    found = select(Upload).where(*_live(account.id), Upload.size == size, same)
    return session.exec(found.with_for_update()).first()


def _make_room(site: Site, session: Session, account: Account) -> None:
    unfinished = select(Upload).where(
        *_live(account.id), col(Upload.blob).is_(None), ~_has_submission(*UNFINISHED)
    )
    spent_first = unfinished.order_by(col(Upload.handed_in).desc(), col(Upload.used_at))
    found, most = session.exec(spent_first.with_for_update()).all(), site.settings.open_uploads
    for upload in found[: max(0, len(found) - most + 1)]:
        if not upload.handed_in and upload.used_at > now() - timedelta(minutes=_IDLE_MINUTES):
            raise ConflictError(
                f"You have reached this site's limit of {most} unfinished uploads "
                f"(WORLDBOARD_OPEN_UPLOADS). Finish one, or wait until one has been idle for "
                f"{_IDLE_MINUTES} minutes."
            )
        upload.expires_at = now()


def _live(user_id: int) -> tuple[ColumnElement[bool], ...]:
    return col(Upload.user_id) == user_id, col(Upload.expires_at) > now()


def _has_submission(*statuses: str) -> ColumnElement[bool]:
    """One that has not got the joined file."""
    awaiting = (col(Submission.upload_id) == Upload.id) & (col(Submission.blob) == AWAITED)
    return select(Submission.id).where(awaiting, col(Submission.status).in_(statuses)).exists()


def _renew(site: Site, upload: Upload) -> None:
    upload.used_at = now()
    upload.expires_at = upload.used_at + timedelta(hours=site.settings.upload_hours)


def _describe(session: Session, upload: Upload) -> schemas.Upload:
    return _describe_all(session, [upload])[0]


def _describe_all(session: Session, found: Sequence[Upload]) -> list[schemas.Upload]:
    keys: dict[str, dict[int, str]] = {upload.id: {} for upload in found}
    for part in session.exec(select(UploadPart).where(col(UploadPart.upload_id).in_(keys))):
        keys[part.upload_id][part.position] = part.blob
    return [_with_parts(upload, keys[upload.id]) for upload in found]


def _with_parts(upload: Upload, keys: dict[int, str]) -> schemas.Upload:
    return schemas.Upload(
        id=upload.id,
        file_name=upload.file_name,
        size=upload.size,
        part_bytes=upload.part_bytes,
        parts=[schemas.UploadPart(position=at, sha256=keys[at]) for at in sorted(keys)],
        missing=[] if upload.blob else [at for at in range(upload.part_count) if at not in keys],
        expires_at=upload.expires_at,
    )


def _digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _printable(file_name: str) -> str:
    return "".join(filter(str.isprintable, file_name))[:MAX_NAME_CHARACTERS]
