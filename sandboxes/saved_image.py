"""A submission that is named, and is an image on the sender's own Docker engine."""

import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import zstandard

from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.config import platform_of

_REFERENCE = re.compile(
    r"(?P<repository>([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*)(?<!/)"
    r"(?P<version>(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?)"
)
_ID = re.compile(r"(sha256:)?[0-9a-f]{12,64}")
_FILE_NAME = re.compile(r"(?i)^[./~]|^[^:]*\.(py|zip|tar|t?gz|bz2|xz|zst|np[yz]|parquet|mp4)$")
_ANSWER_SECONDS = 60


@dataclass(frozen=True)
class LocalImage:
    reference: str
    id: str
    size: int
    """About that of its archive, before compression."""
    platform: str

    @property
    def name(self) -> str:
        """For a board."""
        return self.reference.rpartition("/")[2].partition("@")[0].removesuffix(":latest")[:100]

    def check_platform(self, machine: str | None) -> None:
        """Against a site's kind of processor, if it is known. Raises SubmissionError."""
        if machine and self.platform != (needed := platform_of(machine)):
            raise SubmissionError(
                f"{self.reference} is built for {self.platform}, and the site runs {needed}. Build "
                f"it with `docker build --platform {needed}`. To send it as it is, add --no-check."
            )

    def save(self, destination: Path, on_progress: Callable[[int, int], None]) -> None:
        """The same bytes each time and under any tag, so that a site knows a repeat."""
        command = ["docker", "save", self.id]
        with (
            tempfile.TemporaryFile() as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as docker,
        ):
            assert docker.stdout is not None
            is_whole = False
            with suppress(tarfile.ReadError):
                _repack(docker.stdout, destination, lambda at: on_progress(at, max(at, self.size)))
                is_whole = True
            docker.communicate()
            if docker.returncode or not is_whole:
                log.seek(0)
                raise SubmissionError(
                    f"`docker save` failed on {self.reference}: {_last_line(log.read())}. Check "
                    "that Docker runs and has room on its disk."
                )


def find_image(name: str) -> LocalImage:
    """For a name that is no path on this machine. Raises SubmissionError."""
    named = _REFERENCE.fullmatch(name)
    if named is None or _FILE_NAME.search(name):
        raise SubmissionError(
            f"{name} does not exist. Give a folder with agent.py, a Dockerfile or a model's "
            "outputs, a Python file, an archive, or the name of a Docker image."
        )
    # Docker would take a short name such as `add` for the start of an id.
    reference = name if named["version"] or _ID.fullmatch(name) else f"{name}:latest"
    no_path = f"{name} does not exist as a file or folder"
    fields = "{{.Id}} {{.Size}} {{.Os}}/{{.Architecture}}"
    command = ["docker", "image", "inspect", "--format", fields, reference]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=_ANSWER_SECONDS)
    except FileNotFoundError:
        raise SubmissionError(
            f"{no_path}, and Docker is not installed to look for such an image. Correct the path, "
            "or give the archive from `docker save`."
        ) from None
    except subprocess.TimeoutExpired:
        raise SubmissionError(f"{no_path}, and Docker does not answer. Restart it.") from None
    if answer.returncode == 0:
        id, size, platform = answer.stdout.decode().split()
        return LocalImage(reference, id, int(size), platform)
    said = _last_line(answer.stderr)
    if re.search(r"(?i)no such (image|object)|not known|invalid reference", said):
        raise SubmissionError(
            f"{no_path}, and Docker has no image {reference}. Correct the path, or take a name "
            "from `docker images`."
        )
    raise SubmissionError(
        f"{no_path}, and Docker cannot be asked for such an image: {said}. Correct the path, or "
        "start Docker."
    )


def _repack(saved: IO[bytes], destination: Path, on_progress: Callable[[int], None]) -> None:
    """Compressed, and without the times and owners that differ from one save to the next."""
    with (
        tarfile.open(fileobj=saved, mode="r|") as source,
        zstandard.open(destination, "wb", zstandard.ZstdCompressor(threads=2)) as compressed,
        tarfile.open(fileobj=compressed, mode="w|") as target,
    ):
        for member in source:
            timeless = tarfile.TarInfo(member.name)
            timeless.type, timeless.size = member.type, member.size
            timeless.linkname, timeless.mode = member.linkname, member.mode
            target.addfile(timeless, source.extractfile(member) if member.isfile() else None)
            on_progress(member.offset_data + member.size)


def _last_line(said: bytes) -> str:
    line = said.decode(errors="replace").strip().rpartition("\n")[2]
    return line[:300].rstrip(".?") or "it gave no reason"
