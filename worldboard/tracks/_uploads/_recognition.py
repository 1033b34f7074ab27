"""Tells an upload of rollouts from an agent, which may hold arrays and images too."""

import re
from typing import IO

from worldboard.errors import SubmissionError
from worldboard.limits import MIB
from worldboard.tracks._folders import is_ignored
from worldboard.tracks._uploads._archives import Archives, Member, whole_file
from worldboard.tracks._uploads._kinds import (
    CONTAINERS,
    MEDIA,
    Kind,
    kind_of_name,
)

_PROGRAM = re.compile(
    r"(^|/)((agent\.py|dockerfile|containerfile)(\.txt)?|oci-layout|layer\.tar|\.dockerenv)$"
    r"|(^|/)blobs/sha256/|(^|/)[0-9a-f]{64}\.tar(\.gz)?$",
    re.IGNORECASE,
)
_SPEAKS_THE_PROTOCOL = re.compile(
    rb"worldboard\.agent|from worldboard import .*\bagent\b|\bstdin\b|\binput\(\)"
)
_DEEPEST = 3


def looks_like_rollouts(file: IO[bytes], suffixes: tuple[str, ...] = (".npz",)) -> bool:
    """Whether it is meant as rollouts, however broken. It leaves `file` at its start."""
    try:
        with Archives() as archives:
            return _holds_rollouts(archives, archives.admit(whole_file(file)), _DEEPEST, suffixes)
    except SubmissionError:
        return False
    finally:
        file.seek(0)


def _holds_rollouts(
    archives: Archives, upload: Member, depth: int, suffixes: tuple[str, ...]
) -> bool:
    upload = archives.decompressed(upload)
    kind = upload.kind()
    if kind not in (Kind.ZIP, Kind.TAR):
        return kind in (*MEDIA, Kind.PICKLE)
    has_outputs = False
    scripts, inner = [], []
    try:
        for member in archives.members(upload):
            if any(map(is_ignored, member.parts[:-1])):
                continue
            if _PROGRAM.search("/".join(member.parts)):
                return False
            name = member.parts[-1]
            if is_ignored(name):
                continue
            if kind_of_name(name) in (*MEDIA, Kind.PICKLE) or name.lower().endswith(suffixes):
                has_outputs = True
            elif name.lower().endswith(".py"):
                scripts.append(member)
            elif kind_of_name(name) in CONTAINERS:
                inner.append(member)
    except SubmissionError:
        # A zip that is cut short has no index, but starts with its first file's name.
        return has_outputs or b".npy" in upload.open().read(0, 256)
    # An agent's only script may have any name.
    if len(scripts) == 1 and _SPEAKS_THE_PROTOCOL.search(scripts[0].open().read(0, MIB)):
        return False
    return has_outputs or bool(
        inner and depth and _holds_rollouts(archives, inner[0], depth - 1, suffixes)
    )
