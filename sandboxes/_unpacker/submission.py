"""Tells which kind of submission an upload is."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from worldboard._desktops import is_clutter
from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker import archives, image, script
from worldboard.sandboxes._unpacker.build import build, read_instructions
from worldboard.sandboxes._unpacker.config import finish
from worldboard.sandboxes._unpacker.storage import Blob, Budget
from worldboard.sandboxes._unpacker.tree import File, Folder, Link, Parts, show
from worldboard.sandboxes._unpacker.wire import (
    AGENT_FOLDER,
    DEFAULT_PATH,
    Launch,
    Result,
    is_agent,
    is_dockerfile,
)
from worldboard.sandboxes._unpacker.worker import Worker

_AGENT = "agent.py"
_MAX_NESTED_ARCHIVES = 3
_KINDS = (
    "Upload a Python file, a zip or tar archive with agent.py or a Dockerfile at its top, "
    "or an image from `docker save`."
)


def unpack(upload: Blob, budget: Budget, worker: Worker) -> tuple[Result, Folder]:
    top = _open(upload, budget)
    if dockerfile := _dockerfile(top):
        # Its links are copied as they are, and mean what they will in the image.
        root, config = build(dockerfile, top, budget, worker)
    elif _is_image(top):
        root, config = image.flatten(top, budget)
    else:
        _check_links(top)
        return Result(_python_launch(top), on_runtime=True), Folder({AGENT_FOLDER: top})
    return Result(finish(root, config), on_runtime=False), root


def examine(upload: Blob, budget: Budget) -> tuple[Literal["source", "image", "script"], Folder]:
    """Its kind and its files. It stops where `unpack` would need a sandbox, or the platform."""
    top = _open(upload, budget)
    if dockerfile := _dockerfile(top):
        read_instructions(dockerfile)
        return "source", top
    if _is_image(top):
        return "image", top
    _check_links(top)
    _python_launch(top)
    return "script", top


def _dockerfile(top: Folder) -> Blob | None:
    found = _at_top(top, is_dockerfile)
    return found[1].content if found else None


def _is_image(top: Folder) -> bool:
    return image.is_image(top) and not _at_top(top, is_agent)


def _at_top(top: Folder, is_wanted: Callable[[str], bool]) -> tuple[Parts, File] | None:
    """The usual spellings go first."""
    names = sorted(filter(is_wanted, top.children), key=lambda n: (n != _AGENT, len(n), n))
    return next((((n,), file) for n in names if isinstance(file := top.find([n]), File)), None)


def _is_program(name: str) -> bool:
    return is_agent(name) or is_dockerfile(name)


def _python_launch(top: Folder) -> Launch:
    for parts, node in list(top.walk()):
        if isinstance(node, File) and parts[-1].lower().endswith(".py"):
            top.put(parts, replace(node, content=script.as_utf8(node.content)))
    path, agent = _find_script(top)
    *folder, name = path
    source = script.as_utf8(agent.content)
    script.check_syntax(source, name)
    top.put(top.resolve(path), replace(agent, content=source))
    command = ("python", f"./{name}" if name.startswith("-") else name)
    environment = {"PATH": DEFAULT_PATH, "HOME": "/tmp"}
    return Launch(command, environment, "/".join(["", AGENT_FOLDER, *folder]))


def _find_script(top: Folder) -> tuple[Parts, File]:
    """agent.py at the top, or else the only Python file."""
    if agent := _at_top(top, is_agent):
        return agent
    files = [(parts, node) for parts, node in top.walk() if isinstance(node, File)]
    scripts = [(parts, file) for parts, file in files if parts[-1].lower().endswith(".py")]
    meant_for_docker = _is_root_file_system(top) or any(is_dockerfile(p[-1]) for p, _ in files)
    if len(scripts) != 1 or meant_for_docker:
        raise SubmissionError(_why_not(top))
    return scripts[0]


def _open(upload: Blob, budget: Budget, depth: int = 1) -> Folder:
    """The submission's own top folder, without what wraps or clutters it."""
    upload = archives.decompress(upload, budget)
    if depth > _MAX_NESTED_ARCHIVES and (archives.is_zip(upload) or archives.is_tar(upload)):
        raise SubmissionError(
            f"Archives are nested deeper than the limit of {_MAX_NESTED_ARCHIVES}. Upload the "
            "innermost one."
        )
    if archives.is_zip(upload):
        members = archives.zip_members(upload, budget)
    elif archives.is_tar(upload):
        members = archives.tar_members(upload, budget)
    else:
        return Folder({_AGENT: File(_lone_script(upload))}) if depth == 1 else Folder()
    environments = {parts[:-1] for parts, _ in members if parts[-1] == "pyvenv.cfg"}
    environments -= {parts[:-1] for parts, _ in members if _is_program(parts[-1])}
    kept = (
        (parts, node)
        for parts, node in members
        if not any(is_clutter(name) or parts[:n] in environments for n, name in enumerate(parts, 1))
    )
    top = archives.extract(kept, Folder())
    while len(top.children) == 1:
        ((name, only),) = top.children.items()
        if isinstance(only, Folder):
            top = only
            continue
        if isinstance(only, File) and not _is_program(name):
            inner = _open(only.content, budget, depth + 1)
            return inner if inner.children else top
        break
    return top


def _lone_script(upload: Blob) -> Blob:
    text = script.as_utf8(upload)
    head = text.read(4096)
    if not head.strip(b"\0 \t\r\n") and not any(p.strip(b"\0 \t\r\n") for p in text.pieces()):
        raise SubmissionError(f"The upload is empty. {_KINDS}")
    if b'"cell_type"' in head and head.lstrip().startswith(b"{"):
        raise SubmissionError("The upload is a notebook. Export it as a script, and upload that.")
    if re.search(rb"^FROM \S+", head, re.M) and re.search(rb"^(CMD|ENTRYPOINT|COPY) ", head, re.M):
        if not script.is_python(text):
            raise SubmissionError(
                "The upload is a Dockerfile alone. Upload its whole folder, as a zip or tar."
            )
    elif head.startswith((b"7z\xbc\xaf", b"Rar!")):
        raise SubmissionError("7z and RAR archives cannot be read. Make a zip or a tar.")
    elif "ustar".encode("utf-16-le") in upload.read(1024):
        raise SubmissionError(
            "The archive was turned into text by PowerShell's `>`. "
            "Save it with `docker save IMAGE -o agent.tar`."
        )
    elif not script.is_python(text):
        raise SubmissionError(
            f"The upload is not a submission: it is neither an archive nor Python source. {_KINDS}"
        )
    return text


def _check_links(top: Folder) -> None:
    if _is_root_file_system(top):
        return
    for parts, node in top.walk():
        if isinstance(node, Link):
            top.check_link(parts)


def _is_root_file_system(top: Folder) -> bool:
    return {"dev", "etc", "proc"} <= top.children.keys() and not any(map(_is_program, top.children))


def _why_not(top: Folder) -> str:
    if not top.children:
        return f"The archive is empty. {_KINDS}"
    if _is_root_file_system(top):
        return (
            "The archive is a container's files, as `docker export` writes them, and has no "
            "command. Use `docker save IMAGE -o agent.tar`."
        )
    for parts, _ in top.walk():
        if len(parts) > 1 and _is_program(parts[-1]):
            return (
                f"The archive has {show(parts)}, but no {parts[-1]} at its top. "
                f"Make the archive from the folder {show(parts[:-1])} alone."
            )
    names = sorted(top.children)
    found = ", ".join(show([name]) for name in names[:5]) + (" and more" if names[5:] else "")
    return f"The archive has no agent.py, Dockerfile or image, only {found}. {_KINDS}"
