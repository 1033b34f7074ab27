"""What a SUBMISSION argument names: a path, or else an image on this machine."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from worldboard.cli._output import say
from worldboard.cli._progress import progress_of
from worldboard.errors import InputError
from worldboard.sandboxes import packed
from worldboard.sandboxes.saved_image import LocalImage, find_image

Source = Path | LocalImage


def find_source(given: str) -> Source:
    if not given:
        raise InputError("SUBMISSION is empty. Give a folder, a file or the name of an image.")
    return Path(given) if os.path.lexists(given) else find_image(given)


@contextmanager
def as_one_file(source: Source) -> Iterator[Path]:
    if isinstance(source, Path):
        with packed(source) as upload:
            yield upload
        return
    say(f"Saving the image {source.reference} from Docker.")
    with tempfile.TemporaryDirectory(prefix="worldboard-") as folder:
        upload = Path(folder) / "upload"
        with progress_of("Saving", in_bytes=True) as progress:
            source.save(upload, progress)
        yield upload
