"""The names in a zip file."""

import zipfile
from contextlib import suppress

from worldboard._desktops._clutter import is_clutter

_SAYS_UTF8 = 0x800


def zip_name(member: zipfile.ZipInfo) -> str:
    """Its path, with slashes. A folder's ends in one."""
    name = member.filename
    if not member.flag_bits & _SAYS_UTF8:
        # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    # Windows PowerShell writes backslashes.
    return name.replace("\\", "/")


def undo_repacking(archive: zipfile.ZipFile, index: str) -> None:
    """Names the members of a zip of ours as before someone unpacked it and zipped it again.

    `index` is the path of a member that it always has. Ours are all in lower case.
    """
    for member in archive.filelist:
        member.filename = zip_name(member).lower().removeprefix("./")
    kept = [
        member
        for member in archive.filelist
        if not (member.is_dir() or any(map(is_clutter, member.filename.split("/"))))
    ]
    indexes = (each.filename for each in kept if f"/{each.filename}".endswith(f"/{index}"))
    wrapping = min(indexes, key=len, default=index).removesuffix(index)
    for member in kept:
        member.filename = member.filename.removeprefix(wrapping)
    archive.filelist, archive.NameToInfo = kept, {member.filename: member for member in kept}
