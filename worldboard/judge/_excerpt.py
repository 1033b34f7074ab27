"""As much of a transcript as a viewer takes. Lines are measured and passed on, never decoded."""

import gzip
import io

from worldboard.judge._transcript import Transcript
from worldboard.limits import MIB

_MOST_BYTES = 16 * MIB
_MOST_LINES = 20_000
# Room for the longest `say`, were each character escaped as a surrogate pair.
_LONGEST_CALL = 32 * 1024
_LONGEST_COMMAND = MIB


def excerpt(packed: bytes) -> bytes:
    """In gzip, as given. An overlong call or command becomes null. {"cut": true} ends it early."""
    kept, room = Transcript(), _MOST_BYTES
    with gzip.open(io.BytesIO(packed)) as lines:
        for _ in range(_MOST_LINES):
            line = lines.readline(room + 1)
            if not line:
                return kept.pack()
            if line.startswith(b'{"workshop":') and len(line) > _LONGEST_COMMAND:
                while line and not line.endswith(b"\n"):
                    line = lines.readline(MIB)
                line = b'{"workshop":null}'
            if (room := room - len(line)) < 0:
                break
            speaker, _, words = line.rstrip().removeprefix(b'{"').partition(b'":')
            overlong = speaker == b"agent" and len(line) > _LONGEST_CALL
            kept.add(speaker.decode(), b"null" if overlong else words.removesuffix(b"}"))
    kept.add("cut", b"true")
    return kept.pack()
