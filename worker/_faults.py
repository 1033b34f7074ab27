"""Tells whose fault a job's failure is."""

import errno
from collections.abc import Iterator

from worldboard.errors import PlatformError, SubmissionError, UnprovidedError, UploadError
from worldboard.sandboxes import Backend
from worldboard.store import Site
from worldboard.store.operating import outages
from worldboard.store.scheduling.leases import Lease
from worldboard.store.versions import wording

_OF_THE_HOST = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS, errno.EMFILE, errno.ENOMEM)


def unfitness(site: Site, backend: Backend) -> str | None:
    """Why any job would fail on this worker now."""
    try:
        backend.check()
        site.blobs.check()
    except (PlatformError, OSError) as error:
        return str(error)
    return None


def is_uploads_fault(error: BaseException) -> bool:
    of_host = (isinstance(each, OSError) and each.errno in _OF_THE_HOST for each in causes(error))
    return isinstance(error, SubmissionError) and not any(of_host)


def is_charged(lease: Lease, error: BaseException) -> bool:
    """Refused outputs are free, and so is what may be outputs that are too broken to tell."""
    if isinstance(error, UnprovidedError):
        return False
    return not (isinstance(error, UploadError) and wording.outputs_of(lease.version.track))


def is_database_outage(error: BaseException) -> bool:
    return any(map(outages.is_database_away, causes(error)))


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
