"""COPY and ADD, and the .dockerignore file that filters what they see."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from worldboard._desktops import as_text
from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker import archives
from worldboard.sandboxes._unpacker.storage import MIB, Budget
from worldboard.sandboxes._unpacker.tree import File, Folder, Node, Parts, show, split

_COMPRESSED_TAR = re.compile(r"\.(tar(\.\w+)?|t[gx]z|tbz2?|tzst)$")


def without_ignored(context: Folder) -> Folder:
    spellings = (name for name in context.children if name.lower() == ".dockerignore")
    name = max(spellings, default=".dockerignore")
    rules_file = context.find([name])
    if not isinstance(rules_file, File):
        context.check_link((name,))
        return context
    text = as_text(rules_file.content.read(MIB))
    rules = [
        (line.startswith("!"), split(posixpath.normpath(line.removeprefix("!").strip())))
        for line in map(str.strip, text.splitlines())
        if line and not line.startswith("#")
    ]
    kept = Folder()
    for parts, node in context.walk():
        verdicts = [keeps for keeps, pattern in rules if pattern and _covers(pattern, parts)]
        if not verdicts or verdicts[-1]:
            kept.put(parts, node)
    return kept


def select(source: Folder, pattern: str) -> list[tuple[str, Node]]:
    """The names and nodes that one source of a COPY stands for."""
    if re.match(r"\w[\w+.-]*://|git@", pattern):
        raise SubmissionError(
            f"{show([pattern])} is a URL, and a build has no network. "
            "Put the file in the submission, and COPY it."
        )
    paths: list[Parts] = [()]
    steps = split(posixpath.normpath(f"/{pattern}"))
    for step in steps:
        paths = [
            (*path, name)
            for path in paths
            if isinstance(folder := source.find(path), Folder)
            for name in sorted(folder.children)
            if name == step or _matches(name, step)
        ]
    found = [(path[-1] if path else "", node) for path in paths if (node := source.find(path))]
    if not found and not re.search(r"[*?[]", pattern):
        for length in range(1, len(steps) + 1):
            source.check_link(steps[:length])
        raise SubmissionError(
            f"there is no {show([pattern])} to copy. Paths start at the Dockerfile's folder; "
            "check the spelling, and .dockerignore."
        )
    return found


def unpacked(name: str, node: Node, budget: Budget) -> Node:
    """ADD opens a tar, and copies any other file as it is."""
    if not isinstance(node, File):
        return node
    try:
        content = archives.decompress(node.content, budget)
    except SubmissionError:
        if _COMPRESSED_TAR.search(name):
            raise
        return node
    if not archives.is_tar(content):
        return node
    return archives.extract(archives.tar_members(content, budget, rootfs=True), Folder())


def copy(
    sources: Sequence[tuple[str, Node]], root: Folder, destination: str, executable: bool | None
) -> None:
    target = root.resolve(split(destination))
    into_folder = (
        destination.endswith(("/", "/."))
        or len(sources) > 1
        or isinstance(root.find(target), Folder)
    )
    for name, source in sources:
        if isinstance(source, Folder):
            root.make_folder(target)
            placed = [((*target, *parts), node) for parts, node in source.walk()]
        else:
            placed = [((*target, name) if into_folder else target, source)]
        for parts, node in placed:
            if isinstance(node, Folder) and isinstance(root.find(parts), Folder):
                continue  # It may be a link, as /bin often is, and must stay one.
            if isinstance(node, File) and executable is not None:
                node = replace(node, executable=executable)
            root.put(parts, node)


def _covers(pattern: Parts, path: Parts) -> bool:
    """Whether the pattern matches the path or a folder above it."""
    reached = {0}
    for step in pattern:
        if step == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and _matches(path[at], step)}
        if not reached:
            return False
    return True


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[^", "[!"))
