"""Tables as attachments, named for their board and view."""

import re

from flask import Response, request

from worldboard.app._tables import FORMATS
from worldboard.schemas import BoardHead
from worldboard.schemas.notation import view_name


def download(content: bytes, head: BoardHead, what: str = "", suffix: str = "csv") -> Response:
    stem = re.sub(
        r"[^\w.]+", "-", view_name(head, request.args.get("aggregate"), what), flags=re.ASCII
    )
    response = Response(content, mimetype=FORMATS[suffix].media_type)
    response.headers.set("Content-Disposition", "attachment", filename=f"{stem}.{suffix}")
    return response
