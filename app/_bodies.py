"""Request bodies. They are small, but for an upload, which streams to the blob store."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath
from typing import IO, Any, cast

from flask import Flask, Request, Response, request
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType
from werkzeug.formparser import FormDataParser

from worldboard import language_model
from worldboard.app._current import current_site
from worldboard.errors import InputError, TooLargeError
from worldboard.limits import MIB
from worldboard.store import intake, model_keys, submissions
from worldboard.store.accounts import Account
from worldboard.store.blobs import StagedBlob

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
    team: str | None
    version: int | None
    private: bool
    conditions: list[str]

    def hand_in(self, account: Account, slug: str) -> tuple[intake.Accepted, list[str]]:
        """With the conditions that an earlier submission of the file gains."""
        return submissions.hand_in(
            current_site(),
            account,
            slug,
            self.name,
            self.file,
            self.team,
            number=self.version,
            private=self.private,
            asked=self.conditions,
        )


class _Request(Request):
    takes_upload = False
    staged: StagedBlob | None = None

    def make_form_data_parser(self) -> FormDataParser:
        parser = super().make_form_data_parser()
        if self.takes_upload:
            parser.stream_factory = self._stage
            # A silent parser would report a body that was cut short as one with no file.
            parser.silent = False
        return parser

    def close(self) -> None:
        # Werkzeug closes only the files of a form that it parsed to the end.
        if self.staged is not None:
            # On a full disk the last flush fails. The file is gone all the same.
            with suppress(OSError):
                self.staged.close()
        super().close()

    def _stage(self, *_: Any, **__: Any) -> IO[bytes]:
        if self.staged is not None:
            raise InputError("The form holds more than one file. Pack them into one archive.")
        self.staged = current_site().blobs.stage()
        return self.staged


def install(app: Flask) -> None:
    app.request_class = _Request
    app.config["MAX_CONTENT_LENGTH"] = SMALL_BODY_BYTES
    app.before_request(_limit_silence)
    app.after_request(_linger)


def read_upload_form() -> None:
    """Parse the body as a large one. Call it once the caller is known, before `request.form`."""
    incoming = cast(_Request, request)
    settings = current_site().settings
    if incoming.mimetype != "multipart/form-data":
        sent = incoming.mimetype[:80] or "of no stated type"
        raise UnsupportedMediaType(f"The body is {sent}. {_HOW_TO_SEND}")
    incoming.takes_upload = True
    incoming.max_content_length = settings.max_upload_bytes + _ROOM_FOR_FIELDS
    try:
        _ = incoming.form
    except RequestEntityTooLarge:
        size = max(incoming.content_length or 0, incoming.staged.size if incoming.staged else 0)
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


def upload() -> Upload:
    """What `read_upload_form` took in. Raises InputError."""
    part = request.files.get("file")
    staged = cast(_Request, request).staged
    model = request.form.get("model", "").strip()
    # A browser sends an empty part with no name when no file was chosen.
    if part is None or staged is None or not (part.filename or staged.size):
        if not model:
            raise InputError(
                "No file was sent. Attach one, as the form's field 'file', or name a language "
                "model in the field 'model'."
            )
        staged, usual_name = _stage_kit(model), model
    elif model:
        raise InputError("The form holds both a file and a model's name. Send one of the two.")
    else:
        usual_name = PureWindowsPath(part.filename or "").name
    name = request.form.get("name", "").strip() or usual_name[:_LONGEST_NAME]
    team = request.form.get("team", "").strip() or None
    conditions = [*request.form.getlist("condition"), *request.form.getlist("conditions")]
    return Upload(staged, name, team, _version(), _private(), conditions)


def _stage_kit(model: str) -> StagedBlob:
    incoming, site = cast(_Request, request), current_site()
    lines = (line for text in request.form.getlist("settings") for line in text.splitlines())
    settings = language_model.parse_settings(lines)
    settings = language_model.with_api(model_keys.config_of(site), model, settings)
    incoming.staged = incoming.staged or site.blobs.stage()
    incoming.staged.write(language_model.pack(language_model.kit_files(model, settings)))
    return incoming.staged


def _version() -> int | None:
    given = request.form.get("version", "").strip()
    if given and not re.fullmatch(r"[0-9]{1,9}", given):
        raise InputError(f"The field 'version' is {given[:40]!r}. Give a number, or leave it out.")
    return int(given) if given else None


def _private() -> bool:
    given = request.form.get("private", "").strip()
    try:
        return TypeAdapter(bool).validate_python(given or False)
    except ValidationError:
        # Not taken for false: that would publish what was meant to be private.
        raise InputError(f"The field 'private' is {given[:40]!r}. Give true or false.") from None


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
