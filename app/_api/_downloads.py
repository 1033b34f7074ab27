"""Tables as attachments, named for their board and view."""

import re

from flask import Response

from worldboard.app._tables import FORMATS
from worldboard.schemas import BoardHead


def download(content: bytes, head: BoardHead, what: str = "", suffix: str = "csv") -> Response:
    view = head.view
    parts = (head.benchmark, f"v{head.version}", "sealed" * view.sealed, view.group, what)
    stem = re.sub(r"[^\w.]+", "-", "-".join(filter(None, parts)), flags=re.ASCII)
    response = Response(content, mimetype=FORMATS[suffix].media_type)
    response.headers.set("Content-Disposition", "attachment", filename=f"{stem}.{suffix}")
    return response
