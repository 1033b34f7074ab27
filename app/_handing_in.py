"""What a submitter sends: the form, and the parts of an upload. Pages and the API read it alike."""

import re

from flask import request
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import BadRequest, ServiceUnavailable

from worldboard import language_model, schemas
from worldboard.app import _bodies, _orders
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.store.blobs import StagedBlob
from worldboard.store.identity.accounts import Account
from worldboard.store.models import model_keys
from worldboard.store.registries import RegistryOutage
from worldboard.store.submitting import handing_in, uploads
from worldboard.store.submitting.handing_in import InRegistry, SentInParts
from worldboard.store.submitting.intake import Accepted
from worldboard.store.submitting.sources import DamagedError

KEY_HEADER = "Idempotency-Key"

_LONGEST_NAME = 100
_IN_PLACE_OF_A_FILE = {
    "model": "a model's name",
    "image": "an image's reference",
    "upload": "an upload's id",
}


def submit(account: Account, slug: str) -> Accepted:
    """From the form that `_bodies.read_upload_form` took in. Raises InputError."""
    sent, usual_name = _sent()
    asked = handing_in.Request(
        slug,
        sent,
        name=_field("name") or usual_name,
        team=_field("team") or None,
        version=_version(),
        private=_private(),
        conditions=[*request.form.getlist("condition"), *request.form.getlist("conditions")],
        sha256=_checksum(_field("sha256"), "The field") if _field("sha256") else None,
        idempotency_key=request.headers.get(KEY_HEADER),
    )
    if asked.sha256 and isinstance(sent, InRegistry):
        raise InputError("The field 'sha256' is for files. Give an image as NAME@sha256:DIGEST.")
    try:
        return handing_in.hand_in(current_site(), account, asked)
    except RegistryOutage as outage:
        raise ServiceUnavailable(str(outage)) from outage


def begin_upload(account: Account) -> schemas.Upload:
    order = _orders.from_json(schemas.UploadOrder)
    return handing_in.begin_upload(current_site(), account, order, request.headers.get(KEY_HEADER))


def put_part(account: Account, upload_id: str, position: int) -> schemas.UploadPart:
    """Call `_bodies.allow_part` first."""
    sha256 = _checksum(request.args.get("sha256", ""), "The query parameter")
    try:
        return uploads.put_part(
            current_site(), account, upload_id, position, sha256, _bodies.read_part
        )
    except DamagedError as damage:
        raise BadRequest(str(damage)) from None


def _sent() -> tuple[StagedBlob | SentInParts | InRegistry, str]:
    """With the name that it goes by, if the request tells it."""
    file = _bodies.sent_file()
    given = ["a file"] if file else []
    given += [words for name, words in _IN_PLACE_OF_A_FILE.items() if _field(name)]
    if len(given) > 1:
        raise InputError(f"The form holds both {given[0]} and {given[1]}. Send one of the two.")
    if file:
        return file.file, file.name
    if model := _field("model"):
        return _stage_kit(model), model[:_LONGEST_NAME]
    if image := _field("image"):
        return InRegistry(image), ""
    if upload_id := _field("upload"):
        return SentInParts(upload_id), ""
    raise InputError(
        "No file was sent. Attach one, as the form's field 'file', or name a language model in "
        "the field 'model', or an image in a registry in the field 'image'."
    )


def _stage_kit(model: str) -> StagedBlob:
    lines = (line for text in request.form.getlist("settings") for line in text.splitlines())
    settings = language_model.parse_settings(lines)
    settings = language_model.with_api(model_keys.config_of(current_site()), model, settings)
    return _bodies.stage(language_model.pack(language_model.kit_files(model, settings)))


def _field(name: str) -> str:
    return request.form.get(name, "").strip()


def _checksum(given: str, where: str) -> str:
    if not re.fullmatch(schemas.SHA256_PATTERN, given):
        raise InputError(
            f"{where} 'sha256' is {given[:80]!r}. Give the 64 hexadecimal digits that `sha256sum` "
            "prints."
        )
    return given.lower()


def _version() -> int | None:
    given = _field("version")
    if given and not re.fullmatch(r"[0-9]{1,9}", given):
        raise InputError(f"The field 'version' is {given[:40]!r}. Give a number, or leave it out.")
    return int(given) if given else None


def _private() -> bool:
    given = _field("private")
    try:
        return TypeAdapter(bool).validate_python(given or False)
    except ValidationError:
        # Not taken for false: that would publish what was meant to be private.
        raise InputError(f"The field 'private' is {given[:40]!r}. Give true or false.") from None
