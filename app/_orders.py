"""What an organiser sends, as a form or as JSON. Pages and the API read it alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from flask import request
from pydantic import ValidationError

from worldboard.app import _auditing, _bodies
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.schemas import Benchmark, DataImport, ImportOrder, Order, Terms
from worldboard.store import imports, lifecycle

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
    """From the form that `_bodies.read_upload_form` took in."""
    order = from_form(ImportOrder)
    _auditing.describe(target=order.benchmark)
    part = request.files.get("file")
    if part is None or not part.filename:
        return imports.order(current_site(), order)
    upload = _bodies.upload()
    return imports.order(current_site(), order, upload.file, upload.name)


def set_terms(slug: str, version: int, terms: Terms) -> Benchmark:
    _auditing.describe(detail=terms.model_dump_json(exclude_unset=True))
    return lifecycle.set_terms(current_site(), slug, version, terms)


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
