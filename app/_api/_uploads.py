"""Resumable uploads."""

from typing import Any

from apiflask import APIBlueprint
from flask import url_for

from worldboard.app import _bodies, _handing_in
from worldboard.app._api._openapi import NEEDS_TOKEN, json_body, problems
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.schemas import SHA256_PATTERN, Upload, UploadOrder, UploadPart
from worldboard.store.submitting import uploads
from worldboard.store.submitting.idempotency import LONGEST_KEY

api = APIBlueprint("uploads_api", __name__, tag="Uploads")

_UNKNOWN = {404: "You have no such upload, or it has expired."}
_CHECKSUM = {
    "name": "sha256",
    "in": "query",
    "required": True,
    "schema": {"type": "string", "pattern": SHA256_PATTERN, "description": "Of this part."},
}
_PART_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


def key_header(description: str) -> dict[str, Any]:
    schema = {"type": "string", "minLength": 1, "maxLength": LONGEST_KEY, "pattern": "^[ -~]+$"}
    header = {"name": _handing_in.KEY_HEADER, "in": "header"}
    return header | {"description": description, "schema": schema}


@api.post("/uploads")
@api.output(Upload, description="The upload, with the parts that it still lacks.")
@api.doc(
    security=NEEDS_TOKEN,
    extensions={
        "requestBody": json_body(UploadOrder) | {"required": True},
        "parameters": [key_header("The submission's. If it has been used, nothing is refused.")],
    },
    responses=problems(
        {
            403: "You are not in that team.",
            404: "There is no such benchmark.",
            409: "The version has closed, or you have too many unfinished uploads.",
            413: "The file is past the site's limit.",
            422: "A field is missing or wrong, or the file is empty.",
            429: "The team has used up its daily or its total quota.",
        }
    ),
)
def begin_upload() -> tuple[Upload, dict[str, str]]:
    """Begin an upload in parts, or find the one to go on with

    It is refused here if its submission would be. Send the `missing` parts in any order, and then
    give its id as the field `upload` of a submission.
    """
    upload = _handing_in.begin_upload(bearer())
    return upload, {"Location": url_for(".get_upload", id=upload.id)}


@api.get("/uploads/<id>")
@api.output(Upload, description="The upload as it stands.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_UNKNOWN))
def get_upload(id: str) -> Upload:
    """Learn which parts have arrived"""
    return uploads.get(current_site(), bearer(), id)


@api.put("/uploads/<id>/parts/<int:position>")
@api.output(UploadPart, description="It is stored.")
@api.doc(
    security=NEEDS_TOKEN,
    extensions={"requestBody": _PART_BODY, "parameters": [_CHECKSUM]},
    responses=problems(
        {
            400: "The body has another size or checksum. Send it again.",
            404: "You have no such upload, or it has no such part.",
            409: "This part has arrived before, with other bytes.",
            413: "The body is larger than any part.",
            503: "The blob store is failing or full. Send it again later.",
        }
    ),
)
def put_part(id: str, position: int) -> UploadPart:
    """Send one part

    The body is the file's bytes from `position * part_bytes`. It is safe to repeat.
    """
    account = bearer()
    _bodies.allow_part()
    return _handing_in.put_part(account, id, position)


@api.delete("/uploads/<id>")
@api.output({}, status_code=204, description="It is gone.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_UNKNOWN))
def discard_upload(id: str) -> str:
    """Give an upload up

    A submission that was made from it goes on.
    """
    uploads.discard(current_site(), bearer(), id)
    return ""
