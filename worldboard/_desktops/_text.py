"""Bytes as text."""

import json
import re


def as_text(data: bytes) -> str:
    """With no byte-order mark and plain line ends, so that no digest tells how it was saved."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # What older Windows editors save.
        text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text)
