"""Request bodies. They are small, but for an upload, which streams to the blob store."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath
from typing import IO, Any, cast

from flask import Flask, Request, Response, request
from werkzeug.exceptions import (
    BadRequest,
    ClientDisconnected,
    RequestEntityTooLarge,
    UnsupportedMediaType,
)
from werkzeug.formparser import FormDataParser

from worldboard.app._current import current_site
from worldboard.errors import InputError, TooLargeError
from worldboard.limits import MIB
from worldboard.store.blobs import StagedBlob
from worldboard.store.submitting.uploads import LARGEST_PART_MIB

SMALL_BODY_BYTES = 64 * 1024

_LONGEST_NAME = 100
_ROOM_FOR_FIELDS = MIB
_SILENCE_SECONDS = 120
_LINGER_SECONDS = 30
_HOW_TO_SEND = "Send multipart/form-data, as in: curl -F benchmark=SLUG -F file=@agent.tar"


@dataclass(frozen=True)
class Upload:
    """Its file is discarded when the request ends, unless the store has kept it."""

    file: StagedBlob
    name: str


class _Request(Request):
    takes_upload = False
    takes_second_file = False
    staged: StagedBlob | None = None
    second: StagedBlob | None = None

    def make_form_data_parser(self) -> FormDataParser:
        parser = super().make_form_data_parser()
        if self.takes_upload:
            parser.stream_factory = self._stage
            # A silent parser would report a body that was cut short as one with no file.
            parser.silent = False
        return parser

    def close(self) -> None:
        # Werkzeug closes only the files of a form that it parsed to the end.
        for staged in filter(None, (self.staged, self.second)):
            staged.close()
        super().close()

    def _stage(self, *_: Any, **__: Any) -> IO[bytes]:
        if self.staged is None:
            self.staged = current_site().blobs.stage()
            return self.staged
        if self.second is not None or not self.takes_second_file:
            raise InputError("The form holds more than one file. Pack them into one archive.")
        self.second = current_site().blobs.stage()
        return self.second


def install(app: Flask) -> None:
    app.request_class = _Request
    app.config["MAX_CONTENT_LENGTH"] = SMALL_BODY_BYTES
    app.before_request(_limit_silence)
    app.after_request(_linger)


def read_upload_form(*, second_file: bool = False) -> None:
    """Parse the body as a large one. Call it once the caller is known, before `request.form`."""
    incoming = cast(_Request, request)
    settings = current_site().settings
    if incoming.mimetype != "multipart/form-data":
        sent = incoming.mimetype[:80] or "of no stated type"
        raise UnsupportedMediaType(f"The body is {sent}. {_HOW_TO_SEND}")
    incoming.takes_upload, incoming.takes_second_file = True, second_file
    incoming.max_content_length = settings.max_upload_bytes + _ROOM_FOR_FIELDS
    try:
        _ = incoming.form
    except RequestEntityTooLarge:
        arrived = sum(each.size for each in filter(None, (incoming.staged, incoming.second)))
        size = max(incoming.content_length or 0, arrived)
        if size > settings.max_upload_bytes:
            raise TooLargeError.past(settings.max_upload_mib) from None
        raise TooLargeError(
            f"The form's text fields are too large: was the file sent as text? {_HOW_TO_SEND}"
        ) from None
    except UnicodeError:
        raise InputError("The file's name is not UTF-8. Rename it, and send it again.") from None
    except ValueError:
        raise BadRequest(
            "The multipart body is cut short, or does not match its boundary. Send it again."
        ) from None


def sent_file(field: str = "file") -> Upload | None:
    """What `read_upload_form` took in."""
    part = request.files.get(field)
    staged = None if part is None else part.stream
    # A browser sends an empty part with no name when no file was chosen.
    if part is None or not isinstance(staged, StagedBlob) or not (part.filename or staged.size):
        return None
    name = request.form.get("name", "").strip()
    return Upload(staged, name or PureWindowsPath(part.filename or "").name[:_LONGEST_NAME])


def upload() -> Upload:
    """Raises InputError."""
    if (sent := sent_file()) is None:
        raise InputError("No file was sent. Attach one, as the form's field 'file'.")
    return sent


def stage(content: bytes) -> StagedBlob:
    """In place of the file that the form lacks."""
    incoming = cast(_Request, request)
    incoming.staged = incoming.staged or current_site().blobs.stage()
    incoming.staged.write(content)
    return incoming.staged


def allow_part() -> None:
    """Let the body be a part of an upload. Call it once the caller is known."""
    # Not this site's present size of a part: the upload may have begun with another.
    most = LARGEST_PART_MIB * MIB
    if (request.content_length or 0) > most:
        raise TooLargeError("The body is larger than any part. Cut the file at 'part_bytes'.")
    request.max_content_length = 2 * most


def read_part(size: int) -> bytes:
    try:
        return request.stream.read(size)
    except OSError:
        raise ClientDisconnected from None


def _limit_silence() -> None:
    """A client that vanishes without closing its connection must not hold a thread for ever."""
    if (connection := request.environ.get("gunicorn.socket")) is not None:
        connection.settimeout(_SILENCE_SECONDS)


def _linger(response: Response) -> Response:
    """Most clients read no answer until they have sent all, and see only a reset if we hang up."""
    # Only a stream that the server itself ends is safe to read past what the view took.
    if response.status_code >= 300 and request.environ.get("wsgi.input_terminated"):
        response.call_on_close(partial(_discard, request.environ["wsgi.input"]))
    return response


def _discard(body: IO[bytes]) -> None:
    deadline = time.monotonic() + _LINGER_SECONDS
    with suppress(OSError, ValueError):
        while time.monotonic() < deadline and body.read(SMALL_BODY_BYTES):
            pass
