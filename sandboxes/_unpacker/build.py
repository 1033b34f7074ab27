"""Carries out a Dockerfile.

Docker's own builder cannot limit processes, drop capabilities or hide the host's images, and
bubblewrap has none. So files are arranged here, and the worker gives each RUN a sandbox.
"""

import json
import posixpath
import re
from dataclasses import dataclass, field, replace

from worldboard._desktops import as_text
from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker import archives, copying
from worldboard.sandboxes._unpacker.config import PLATFORM, Config, check_program, make_mountable
from worldboard.sandboxes._unpacker.dockerfile import Instruction, expand, parse
from worldboard.sandboxes._unpacker.storage import MIB, Blob, Budget, keep
from worldboard.sandboxes._unpacker.tree import File, Folder, Node, show, split
from worldboard.sandboxes._unpacker.wire import RUNTIME, Base, Launch, Step
from worldboard.sandboxes._unpacker.worker import Worker

_NO_EFFECT = ("EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD", "STOPSIGNAL", "VOLUME")
_FLAGS = {
    "FROM": {"platform"},
    "COPY": {"from", "chmod", "chown", "link"},
    "ADD": {"chmod", "chown", "link"},
    "RUN": {"network"},
}
# Unlike the shell's own `[ "a" = b ]`.
_BROKEN_LIST = re.compile(r"""\[(\S|\s+['"\u2018\u201c][^\s,]*\s*,)(?<!\[\[)""")
_SCRIPT = "/tmp/.worldboard-step"
_MAX_DOCKERFILE_BYTES = MIB


@dataclass
class _Stage:
    root: Folder
    config: Config
    arguments: dict[str, str] = field(default_factory=dict)
    has_own_cmd: bool = False

    @property
    def variables(self) -> dict[str, str]:
        return self.arguments | self.config.environment


def read_instructions(dockerfile: Blob) -> list[Instruction]:
    if dockerfile.size > _MAX_DOCKERFILE_BYTES:
        raise SubmissionError("The Dockerfile is larger than 1 MiB. Move its data into files.")
    instructions = list(parse(as_text(dockerfile.read(MIB))))
    if all(each.keyword != "FROM" for each in instructions):
        raise SubmissionError(f"The Dockerfile has no FROM. Start it with FROM {RUNTIME}.")
    return instructions


def build(
    dockerfile: Blob, context: Folder, budget: Budget, worker: Worker
) -> tuple[Folder, Config]:
    instructions = read_instructions(dockerfile)
    builder = _Builder(copying.without_ignored(context), budget, worker)
    for instruction in instructions:
        try:
            builder.carry_out(instruction)
        except SubmissionError as error:
            raise SubmissionError(f"{instruction.place}: {error}") from None
    assert builder.stage is not None
    return builder.stage.root, builder.stage.config


class _Builder:
    def __init__(self, context: Folder, budget: Budget, worker: Worker) -> None:
        self.stage: _Stage | None = None
        self._context = context
        self._budget = budget
        self._worker = worker
        self._stages: dict[str, _Stage] = {}
        self._stage_count = 0
        system, architecture = PLATFORM.split("/")
        self._arguments = {
            f"{side}{name}": value
            for side in ("BUILD", "TARGET")
            for name, value in (("PLATFORM", PLATFORM), ("OS", system), ("ARCH", architecture))
        }

    def carry_out(self, instruction: Instruction) -> None:
        keyword, stage = instruction.keyword, self.stage
        if keyword in _NO_EFFECT:
            return
        for flag in instruction.flags.keys() - _FLAGS.get(keyword, set()):
            raise SubmissionError(
                f"{keyword} --{flag} is not supported. Do without it, or build the image yourself "
                "and upload the archive from `docker save`."
            )
        if not instruction.text:
            raise SubmissionError(f"{show([keyword])} has nothing after it. Complete the line.")
        if keyword == "FROM":
            self._from(instruction)
        elif keyword == "ARG":
            self._arg(instruction)
        elif stage is None:
            raise SubmissionError(f"{show([keyword])} comes before FROM. Put FROM {RUNTIME} first.")
        elif keyword in ("COPY", "ADD"):
            self._copy(instruction, stage)
        elif keyword == "RUN":
            self._run(instruction, stage)
        else:
            _configure(instruction, stage)

    def _from(self, instruction: Instruction) -> None:
        reference, *rest = instruction.words(self._arguments) or [""]
        if rest and (len(rest) != 2 or rest[0].upper() != "AS"):
            raise SubmissionError("write FROM IMAGE, or FROM IMAGE AS NAME.")
        wanted = expand(instruction.flags.get("platform", PLATFORM), self._arguments)
        if not f"{wanted}/".startswith(f"{PLATFORM}/"):
            raise SubmissionError(f"agents run on {PLATFORM}. Remove --platform, or name that.")
        self.stage = self._open(reference, instruction)
        for name in (str(self._stage_count), *rest[1:]):
            self._stages[name.lower()] = self.stage
        self._stage_count += 1

    def _open(self, reference: str, instruction: Instruction) -> _Stage:
        if earlier := self._stages.get(reference.lower()):
            config = replace(earlier.config, environment=dict(earlier.config.environment))
            return _Stage(archives.extract(earlier.root.walk(), Folder()), config)
        if reference == "scratch":
            return _Stage(Folder(), Config())
        self._worker.ask(Base(reference, instruction.place))
        config = Config.from_oci(json.load(self._worker.receive().open()))
        return _Stage(self._receive_root(), config)

    def _receive_root(self) -> Folder:
        members = archives.tar_members(self._worker.receive(), self._budget, rootfs=True)
        return archives.extract(members, Folder())

    def _arg(self, instruction: Instruction) -> None:
        scope = self.stage.arguments if self.stage else self._arguments
        for word in instruction.words(self.stage.variables if self.stage else self._arguments):
            name, has_default, default = word.partition("=")
            if has_default or name in self._arguments:
                scope[name] = default if has_default else self._arguments[name]

    def _copy(self, instruction: Instruction, stage: _Stage) -> None:
        variables, listed = stage.variables, instruction.json_form()
        words = [expand(w, variables) for w in listed] if listed else instruction.words(variables)
        if len(words) < 2:
            raise SubmissionError(f"write {instruction.keyword} SOURCE DESTINATION.")
        origin = self._context
        if reference := expand(instruction.flags.get("from", ""), self._arguments | variables):
            origin = self._open(reference, instruction).root
        sources: list[tuple[str, Node]] = []
        for heredoc in instruction.heredocs:
            text = expand(heredoc.text, variables) if heredoc.expands else heredoc.text
            sources.append((heredoc.name, File(keep([text.encode()]))))
        for pattern in words[:-1]:
            if not (instruction.heredocs and pattern.startswith("<<")):
                sources += copying.select(origin, pattern)
        if instruction.keyword == "ADD":
            sources = [(name, copying.unpacked(name, node, self._budget)) for name, node in sources]
        mode = expand(instruction.flags.get("chmod", ""), variables)
        executable = bool(re.search(r"[1357]\d{0,2}$|[+=][rw]*x", mode)) if mode else None
        destination = posixpath.join(stage.config.folder, words[-1])
        copying.copy(sources, stage.root, destination, executable)

    def _run(self, instruction: Instruction, stage: _Stage) -> None:
        make_mountable(stage.root)
        config, heredocs = stage.config, instruction.heredocs
        command = _command(instruction, config)
        if len(heredocs) == 1 and len(instruction.text.split()) == 1:
            command = (*config.shell, heredocs[0].text)
            if heredocs[0].text.startswith("#!"):
                stage.root.put(split(_SCRIPT), File(keep([heredocs[0].text.encode()]), True))
                command = (_SCRIPT,)
        elif heredocs:
            bodies = "".join(f"{heredoc.text}{heredoc.name}\n" for heredoc in heredocs)
            command = (*config.shell, f"{instruction.text}\n{bodies}")
        check_program(stage.root, config, command[0] if command else "")
        stage.root.make_folder(split(config.folder))
        launch = Launch(command, {"HOME": "/root", **stage.variables}, config.folder)
        place = f"{instruction.place}: RUN {instruction.text[:100]}"
        self._worker.send(Step(launch, place), stage.root, self._budget)
        stage.root = self._receive_root()


def _configure(instruction: Instruction, stage: _Stage) -> None:
    config, variables = stage.config, stage.variables
    match instruction.keyword:
        case "ENV":
            first, *rest = instruction.text.split(maxsplit=1)
            pairs = instruction.words(variables)
            if "=" not in first and rest:
                pairs = [f"{first}={' '.join(pairs[1:])}"]
            for name, has_value, value in (pair.partition("=") for pair in pairs):
                if not name or not has_value:
                    raise SubmissionError("write ENV NAME=VALUE, with quotes round any spaces.")
                config.environment[name] = value
        case "WORKDIR":
            folder = " ".join(instruction.words(variables))
            config.folder = posixpath.normpath(posixpath.join(config.folder, folder))
            stage.root.make_folder(split(config.folder))
        case "CMD":
            config.cmd, stage.has_own_cmd = _command(instruction, config), True
        case "ENTRYPOINT":
            config.entrypoint = _command(instruction, config)
            config.cmd = config.cmd if stage.has_own_cmd else ()
        case "SHELL":
            if not (shell := instruction.json_form()):
                raise SubmissionError('write SHELL as a list, such as ["/bin/sh", "-c"].')
            config.shell = shell
        case "USER":
            config.user = " ".join(instruction.words(variables))
        case unknown:
            raise SubmissionError(f"{show([unknown])} is no instruction. Check its spelling.")


def _command(instruction: Instruction, config: Config) -> tuple[str, ...]:
    listed = instruction.json_form()
    if listed is None and _BROKEN_LIST.match(instruction.text):
        raise SubmissionError('the list is not JSON. Write it as ["python", "agent.py"].')
    return (*config.shell, instruction.text) if listed is None else listed
