"""What an organiser sends, as a form or as JSON. Pages and the API read it alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from flask import request
from pydantic import ValidationError

from worldboard.app import _bodies
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.publishing import FILE_NAME, LARGEST_FILE, parse_file
from worldboard.schemas import DataImport, ImportOrder, Order
from worldboard.store.versions import imports

_Order = TypeVar("_Order", bound=Order)


def from_json(kind: type[_Order]) -> _Order:
    """Whatever the stated media type, as `curl -d` states the wrong one."""
    with _explained():
        return kind.model_validate_json(request.get_data() or b"{}")


def from_form(kind: type[_Order], *, blank_is_null: bool = False) -> _Order:
    """A blank field counts as left out, unless it is to be null."""
    typed: Mapping[str, str | None] = {
        name: value.strip() or None
        for name, value in request.form.items()
        if name != "csrf_token" and (blank_is_null or value.strip())
    }
    with _explained():
        return kind.model_validate(typed)


def order_import() -> DataImport:
    """From the form that `_bodies.read_upload_form` took in, with a second file allowed."""
    for name in request.files.keys() - {"file", "toml"}:
        raise InputError(f"There is no file field {name[:40]!r}. Send `file`, `toml`, or both.")
    if len(request.files.getlist("file")) > 1 or len(request.files.getlist("toml")) > 1:
        raise InputError("The form holds more than one file. Pack them into one archive.")
    order, beside = from_form(ImportOrder), None
    if toml := _bodies.sent_file("toml"):
        beside = parse_file(toml.file.read(LARGEST_FILE + 1), toml.name or FILE_NAME)
    if upload := _bodies.sent_file():
        return imports.order(current_site(), order, upload.file, upload.name, beside)
    return imports.order(current_site(), order, beside=beside)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:5]:
            field = repr(str(fault["loc"][0])[:40]) if fault["loc"] else "the body, a JSON object"
            unknown = fault["type"] == "extra_forbidden"
            reason = "there is no such field" if unknown else fault["msg"].lower()
            faults.append(f"Correct {field}: {reason}.")
        raise InputError(" ".join(faults)) from None
