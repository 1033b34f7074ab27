"""Finds the clips of an upload: its arrays, its videos and its sequences of images."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from worldboard._desktops import as_text
from worldboard.errors import SubmissionError
from worldboard.limits import MIB
from worldboard.tracks._folders import is_ignored
from worldboard.tracks._uploads._archives import (
    Archives,
    Member,
    check_count,
    folder_members,
    whole_file,
)
from worldboard.tracks._uploads._kinds import (
    CONTAINERS,
    MEDIA,
    Kind,
    kind_of_name,
    stem,
)
from worldboard.tracks._uploads._refusals import NO_PICKLES, about, shown, some, too_deep

Words = tuple[str, ...]

_FORMATS = "Give npz or npy arrays, folders of PNG frames, or mp4 videos."
_DEEPEST = 3
_ID_LIST = re.compile(r"(.*[_-])?(ids|order|names|rollouts)\.(json|txt|csv)", re.IGNORECASE)
_NUMBERED = re.compile(r"(|.*\D)(\d{1,18})(\D*)", re.DOTALL)
_FRAME_WORD = re.compile(r"(^|[-_. ]+)(frame|image|img|step|f|t)?[-_. ]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Clip:
    words: Words
    """Its path without suffixes or frame numbers. An npz counts as a folder."""
    kind: Kind
    members: tuple[Member, ...]
    """One file, or the frames in order."""
    numbers: tuple[int, ...] = ()
    """The frames' own."""

    @property
    def name(self) -> str:
        return self.members[0].name + (" and the rest" if self.members[1:] else "")


@dataclass(frozen=True)
class Contents:
    clips: list[Clip]
    manifests: dict[Words, Member]
    """worldproof's, by their folders."""
    id_lists: list[Member]
    """Text files whose names say that they list ids."""
    passed_over: str = ""
    """Why a rollout may be missing, if an archive was not opened."""

    def listed_order(self, ids: Collection[str]) -> list[str] | None:
        """The order in which a text file beside a stack names `ids`. Raises SubmissionError."""
        lacking = ""
        for member in self.id_lists:
            words = re.findall(r"[\w-]+", as_text(member.open().read(0, MIB)), re.ASCII)
            as_given = (word if word in ids else word.lower() for word in words)
            named = dict.fromkeys(word for word in as_given if word in ids)
            if len(named) == len(ids):
                return list(named)
            # One that names only other things is about something else.
            if named or not words:
                lacking = f"{member.name} lists {len(named):,} of the {len(ids):,} ids"
        if lacking:
            raise SubmissionError(
                f"{lacking}, so it gives the stack no order. List them all, or remove it and keep "
                "to the order of rollouts.json."
            )
        return None

    def manifest(self, clip: Clip) -> dict[str, Any]:
        """That of the worldproof folder that `clip` lies in, or an empty one."""
        folders = (clip.words[:end] for end in range(len(clip.words), -1, -1))
        member = next((self.manifests[each] for each in folders if each in self.manifests), None)
        if member is None:
            return {}
        try:
            fields = json.loads(as_text(member.open().read(0, MIB)))
        except (ValueError, RecursionError) as error:
            raise SubmissionError(
                f"{member.name} is not JSON ({shown(str(error))}). Write it again."
            ) from None
        if not isinstance(fields, dict):
            return {}
        if fields.get("modality") == "latents":
            raise SubmissionError(
                f"{member.name} says that it holds latents alone, but frames are what is scored. "
                "Decode them to frames, and keep them beside those as latents.npy."
            )
        return fields


@contextmanager
def opened(source: IO[bytes] | Path) -> Iterator[Contents]:
    with Archives() as archives:
        if isinstance(source, Path) and source.is_dir():
            files = _expanded(archives, map(archives.admit, folder_members(source)), _DEEPEST)
        elif isinstance(source, Path):
            try:
                file = archives.enter_context(source.open("rb"))
            except OSError as error:
                raise SubmissionError(f"{source} cannot be opened: {error.strerror}.") from None
            files = _inside(archives, archives.admit(whole_file(file)), _DEEPEST)
        else:
            files = _inside(archives, archives.admit(whole_file(source)), _DEEPEST)
        yield _sorted_out(files)


def _inside(archives: Archives, outer: Member, depth: int) -> Iterator[tuple[Member, Kind]]:
    outer = archives.decompressed(outer)
    kind = outer.kind()
    if kind not in (Kind.ZIP, Kind.TAR):
        yield outer, kind
        return
    members = (replace(each, parts=outer.parts + each.parts) for each in archives.members(outer))
    yield from _expanded(archives, members, depth - 1)


def _expanded(
    archives: Archives, members: Iterable[Member], depth: int
) -> Iterator[tuple[Member, Kind]]:
    for member in members:
        if any(map(is_ignored, member.parts)):
            continue
        kind = kind_of_name(member.parts[-1])
        if kind in CONTAINERS and depth:
            with about(member.name):
                inside = list(_inside(archives, member, depth))
                if inside and inside[0][1] is Kind.OTHER and inside[0][0].parts == member.parts:
                    _refuse_if_npz(member)
            yield from inside
        else:
            yield member, kind


def _refuse_if_npz(member: Member) -> None:
    if member.parts[-1].lower().endswith(".npz"):
        raise SubmissionError("It is empty, or is no npz file. Write it again with numpy.savez.")


def _sorted_out(files: Iterable[tuple[Member, Kind]]) -> Contents:
    # As when an archive is extracted, a later file replaces one of the same name.
    latest: dict[Words, tuple[Member, Kind]] = {}
    for count, (member, kind) in enumerate(files, 1):
        check_count(count)
        latest[member.parts] = member, kind
    clips, manifests = [], {}
    sequences: dict[Words, list[tuple[int, Member]]] = defaultdict(list)
    id_lists = []
    for member, kind in latest.values():
        words = tuple(map(stem, member.parts))
        if kind is Kind.IMAGE:
            if words and (numbered := _NUMBERED.fullmatch(words[-1])):
                before, number, after = numbered.groups()
                rest = (_FRAME_WORD.sub("", before) + after).strip("-_. ")
                sequences[(*words[:-1], rest) if rest else words[:-1]].append((int(number), member))
        elif kind in MEDIA:
            # numpy.savez gives this name to an array that was given none.
            clips.append(Clip(words[:-1] if words[-1:] == ("arr_0",) else words, kind, (member,)))
        elif words and words[-1].lower() == "manifest.json":
            manifests[words[:-1]] = member
        elif words and _ID_LIST.fullmatch(words[-1]):
            id_lists.append(member)
    for words, frames in sequences.items():
        numbers, members = zip(*sorted(frames, key=lambda frame: frame[0]), strict=True)
        clips.append(Clip(words, Kind.IMAGE, members, numbers))
    unopened = next((member for member, kind in latest.values() if kind in CONTAINERS), None)
    passed_over = too_deep(unopened.name, _DEEPEST) if unopened else ""
    if not clips:
        raise SubmissionError(passed_over or _why_none(list(latest.values())))
    return Contents(clips, manifests, id_lists, passed_over)


def _why_none(files: list[tuple[Member, Kind]]) -> str:
    for member, kind in files:
        if kind is Kind.PICKLE:
            return f"There is a pickle in {member.name}, as torch.save writes too. {NO_PICKLES}"
    if any(kind is Kind.IMAGE for _, kind in files):
        return (
            "There are images, but no numbers in their names to order them by. Give a folder for "
            "each rollout, with frame_1.png, frame_2.png and so on."
        )
    if all(member.size == 0 for member, _ in files):
        return f"The upload is empty. {_FORMATS}"
    if not files[0][0].parts:
        return f"The upload is no array, video, zip or tar. {_FORMATS}"
    return f"There are no rollouts, only {some(member.name for member, _ in files)}. {_FORMATS}"
