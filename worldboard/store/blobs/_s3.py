"""Blobs in an S3-compatible bucket."""

import logging
import os
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import httpx
from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from worldboard.errors import PlatformError
from worldboard.store.blobs._address import Keys, S3Address
from worldboard.store.blobs._blobs import CHUNK_BYTES, Blobs, Stored, is_key
from worldboard.store.blobs._bucket import Bucket
from worldboard.store.blobs._cache import Cache
from worldboard.store.blobs._staged import ABANDONED_AFTER_SECONDS, StagedBlob, check_staging

if TYPE_CHECKING:
    from obstore import Bytes
    from obstore.store import S3Config, S3Credential

_SMALL_BYTES = 1 << 20
_PART_BYTES = 8 << 20
_PARTS_AT_ONCE = 2
_MOST_PARTS = 10_000
_LARGEST_COPY_BYTES = 5 << 30
_PART_TIMEOUTS = 6
_CHECK_HOLDS_SECONDS = 2
# Several, so that the checks of many processes seldom wait for each other.
_CHECK_KEYS = 256

_log = logging.getLogger(__name__)


class S3Blobs(Blobs):
    """Opening one asks the store nothing, so a role can start while the store is down."""

    def __init__(self, address: S3Address, cache: Cache) -> None:
        super().__init__(cache.staging)
        self._address, self._cache, self._bucket = address, cache, Bucket(address)
        self._quick = _client(address, address.timeout)
        # The wait for a reply includes the time that its request takes to send.
        self._patient = _client(address, address.timeout * _PART_TIMEOUTS)
        self._writable_until = 0.0
        self._making = f"`aws s3 mb s3://{address.bucket} --endpoint-url {address.endpoint}`"

    def __str__(self) -> str:
        return str(self._address)

    def stage(self) -> StagedBlob:
        self._cache.make_folders()
        return super().stage()

    def get(self, key: str) -> bytes:
        if not is_key(key):
            return super().get(key)
        return self._cache.get(key, lambda: self.chunks(key))

    def path(self, key: str) -> Path:
        if not is_key(key):
            raise self._missing(key)
        return self._cache.path(key, lambda: self.chunks(key))

    def check(self) -> None:
        if time.monotonic() >= self._writable_until:
            self._cache.make_folders()
            check_staging(self._staging)
            self._mark(f"checks/{secrets.randbelow(_CHECK_KEYS)}")
            self._writable_until = time.monotonic() + _CHECK_HOLDS_SECONDS

    def discard_abandoned(self) -> None:
        self._cache.tidy()
        if self._address.uses_role:
            return
        prefix = re.escape(f"{self._address.prefix}/".lstrip("/"))
        ours = re.compile(prefix + r"([0-9a-f]{2}|trash)/[0-9a-f]{64}")
        try:
            for name, upload_id, started in self._bucket.unfinished_uploads():
                age = time.time() - started.timestamp() if started else 0
                if ours.fullmatch(name) and age > ABANDONED_AFTER_SECONDS:
                    self._bucket.abort(name, upload_id)
        except httpx.HTTPError as error:
            _log.warning("Unfinished uploads stay in %s: %s", self, self._cause(error))

    def _store(self, staged: StagedBlob, name: str) -> None:
        if staged.size <= _SMALL_BYTES:
            # Many episodes leave the same log, and SeaweedFS makes writers of one key wait.
            data = staged.path.read_bytes()
            with suppress(FileNotFoundError):
                if b"".join(self._read(name)) == data:
                    return
            self._write(lambda: self._quick.put(name, data))
        elif not self._holds(name, staged.size):
            # A full store is found out by a small write, which has less patience.
            self.check()
            self._write(lambda: self._send(name, staged.path, staged.size))

    def _send(self, name: str, source: Path, size: int) -> None:
        part = max(_PART_BYTES, size // _MOST_PARTS + 1)
        self._patient.put(name, source, chunk_size=part, max_concurrency=_PARTS_AT_ONCE)

    def _mark(self, name: str) -> None:
        # Not empty, as a full store may still take an empty object.
        self._write(lambda: self._quick.put(name, b"worldboard\n"))

    def _write(self, attempt: Callable[[], object]) -> None:
        with suppress(FileNotFoundError), self._faults():
            attempt()
            return
        try:
            self._bucket.make()
            with self._faults():
                attempt()
        except (httpx.HTTPError, FileNotFoundError) as error:
            raise PlatformError(
                f"The bucket of {self} does not exist, and could not be made: "
                f"{self._cause(error)}. Make it with {self._making}."
            ) from None

    def _size(self, name: str) -> int:
        with self._faults():
            return self._quick.head(name)["size"]

    def _holds(self, name: str, size: int) -> bool:
        with suppress(FileNotFoundError):
            return self._size(name) == size
        return False

    def _read(self, name: str) -> Iterator[bytes]:
        with self._faults():
            return self._drain(self._quick.get(name).stream(CHUNK_BYTES))

    def _drain(self, stream: Iterable["Bytes | bytes"]) -> Iterator[bytes]:
        # If it is moved while it is read, the checksum tells.
        with suppress(FileNotFoundError), self._faults():
            yield from map(bytes, stream)

    def _list(self, folder: str) -> Iterator[Stored]:
        with suppress(FileNotFoundError), self._faults():
            for page in self._quick.list(folder or None, chunk_size=1000):
                for found in page:
                    name = found["path"].removeprefix(f"{folder}/")
                    yield Stored(name, found["size"], found["last_modified"].timestamp())

    def _move(self, source: str, target: str) -> None:
        size = self._size(source)
        if size <= _LARGEST_COPY_BYTES:
            with self._faults():
                self._patient.copy(source, target)
        else:
            # obstore copies with one request, and cannot read one object while it writes another.
            with self.stage() as staged:
                for chunk in self._read(source):
                    staged.write(chunk)
                staged.flush()
                self._write(lambda: self._send(target, staged.path, size))
        # A copy can fail after its status has said 200.
        if not self._holds(target, size):
            raise PlatformError(f"The blob store {self} did not copy {source} whole.")
        self._delete(source)

    def _delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._faults():
            self._quick.delete(name)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        """Lets FileNotFoundError through, for a missing object or bucket."""
        _refuse_after_fork()
        try:
            yield
        except FileNotFoundError:
            raise
        except (BaseError, OSError) as error:
            if "NoSuchBucket" in str(error):
                raise FileNotFoundError("no such bucket") from None
            self._writable_until = 0
            cause = self._cause(error)
            refused = isinstance(error, PermissionDeniedError | UnauthenticatedError)
            advice = (
                "Check the keys and region in WORLDBOARD_BLOB_URL. If the bucket is new, make it "
                f"with {self._making}"
                if refused or "403 Forbidden" in cause
                else "Check that it is running and has room"
            )
            # Not chained: a refusal quotes the request's credentials.
            raise PlatformError(f"The blob store {self} failed: {cause}. {advice}.") from None

    def _cause(self, error: Exception) -> str:
        text = str(error)
        if isinstance(error, httpx.HTTPStatusError):
            text = f"status code: {error.response.status_code} {error.response.reason_phrase}"
        if status := re.search(r"status code: (\d{3}[\w ]*)", text):
            code = re.search(r"<Code>(\w+)</Code>", text)
            return status[1].strip() + (f" ({code[1]})" if code else "")
        if re.search(r"TimedOut|timed out|kind: Timeout", text):
            return "it did not answer in time"
        system = re.search(r'message: "([^"]+)"', text.partition("Os {")[2])
        cause = system[1] if system else text.partition("\n")[0]
        return self._address.without_secrets(cause)[:300].rstrip(".")


@cache
def _first_process() -> int:
    return os.getpid()


def _refuse_after_fork() -> None:
    # obstore's threads do not survive a fork: a request would hang, or crash the parent.
    if _first_process() != os.getpid():
        raise PlatformError(
            "This process was forked from one that had used S3, so it cannot use S3. The parent "
            "must exec before it forks, as into `worldboard web --socket FD`."
        )


def _credential(keys: Keys) -> "S3Credential":
    return {
        "access_key_id": keys.access,
        "secret_access_key": keys.secret,
        "token": keys.token,
        "expires_at": None,
    }


def _client(address: S3Address, patience_seconds: float) -> S3Store:
    config: S3Config = {
        # The first outranks a variable of that name, which obstore reads by itself.
        "aws_endpoint_url_s3": address.bucket_url if address.bucket_in_host else address.endpoint,
        "region": address.region,
        "virtual_hosted_style_request": address.bucket_in_host,
        "skip_signature": not (address.keys or address.uses_role),
        # Not every store has it.
        "disable_bulk_delete": True,
    }
    return S3Store(
        address.bucket,
        prefix=address.prefix or None,
        config=config,
        # A provider, so that the address's keys are not mixed with a token from the environment.
        credential_provider=partial(_credential, address.keys) if address.keys else None,
        client_options={
            "allow_http": address.endpoint.startswith("http://"),
            "connect_timeout": timedelta(seconds=min(address.timeout, 3)),
            "read_timeout": timedelta(seconds=patience_seconds),
            "timeout": timedelta(hours=12),
        },
        retry_config={
            "max_retries": 3,
            "retry_timeout": timedelta(seconds=address.timeout / 2),
            "backoff": {
                "init_backoff": timedelta(seconds=0.1),
                "max_backoff": timedelta(seconds=1),
                "base": 2,
            },
        },
    )
