"""Takes what a folder holds at one moment. The worker never opens the folder itself."""

import inspect
import io
import json
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from worldboard.errors import PlatformError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import _photographer
from worldboard.sandboxes._backend import Backend, Sandbox
from worldboard.sandboxes._folders import Contents, Fittings, Folder, Mounted, most_files
from worldboard.sandboxes._listing import Listing
from worldboard.sandboxes._unpacker.wire import Entry

_AT = "/memory"
_POLL_SECONDS = 0.25
_MOST_SILENT_POLLS = 480


@dataclass(frozen=True)
class Snapshot:
    contents: Contents
    left_out: int


def take_snapshot(
    backend: Backend, folder: Folder, mib: int, checkpoint: Callable[[], None] = lambda: None
) -> Snapshot:
    """Of a folder of this size, which a sandbox may still be writing to. Raises PlatformError."""
    arguments = map(str, (_AT, mib * MIB, most_files(mib)))
    program = inspect.getsource(_photographer)
    command = ["python", "-I", "-S", "-X", "utf8", "-c", program, *arguments]
    limits = Limits(memory_mib=128 + mib, processes=16, scratch_mib=1)
    fittings = Fittings([Mounted(folder, _AT)])
    image = backend.runtime_image()
    with closing(backend.start(image, limits, command, fittings=fittings)) as sandbox:
        printed = _all_output(sandbox, checkpoint)
    folder.check()
    listing, contents = Listing(mib * MIB, most_files(mib), False, reserved=()), []
    while (line := printed.readline()).startswith(b"{"):
        entry = listing.admit(Entry(**json.loads(line)))
        contents.append((entry, printed.read(entry.size)))
    return Snapshot(contents, int(line))


def _all_output(sandbox: Sandbox, checkpoint: Callable[[], None]) -> io.BytesIO:
    streams = {"stdout": io.BytesIO(), "stderr": io.BytesIO()}
    silent_polls = 0
    with suppress(EOFError):
        while silent_polls < _MOST_SILENT_POLLS:
            checkpoint()
            if output := sandbox.read(_POLL_SECONDS):
                streams[output.stream].write(output.data)
            else:
                silent_polls += 1
    if (code := sandbox.inspect().code) != 0:
        complaint = streams["stderr"].getvalue()[-2000:].decode(errors="replace")
        raise PlatformError(f"A snapshot of a folder failed with code {code}. {complaint}".strip())
    streams["stdout"].seek(0)
    return streams["stdout"]
