"""The folders of one episode, and the commands that the judge runs on them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from worldboard.limits import Limits
from worldboard.protocol import Agent
from worldboard.tracks.research._data import check_unchanged, public_name
from worldboard.tracks.research._programs import source_of
from worldboard.tracks.research._rules import Rules
from worldboard.tracks.research._tasks import Task
from worldboard.workshop import Command, Mount, Ran, Workshop

WORKSPACE, DATA, MODEL = "/workspace", "/data", "/model"
SHOWN_BYTES = 16 * 1024

_PROGRAMS = ("changes.py", "score.py", "snapshot.py", "write.py")


class Laboratory:
    """Nothing is made before the first command, so an agent that runs none costs nothing."""

    def __init__(self, agent: Agent, task: Task, rules: Rules) -> None:
        self._agent = agent
        self._game = task.game
        self._data = public_name(task.game, rules)
        self.rules = rules
        # What a copy adds to a folder counts as the memory of the program that makes it.
        self._chore_limits = Limits(
            memory_mib=512 + rules.model_mib,
            scratch_mib=16,
            output_mib=1,
            episode_seconds=60 + rules.model_mib / 4,
        )

    @cached_property
    def workshop(self) -> Workshop:
        check_unchanged(self._game, self.rules)
        workshop = self._agent.workshop
        workshop.provide(self._data)
        workshop.make("programs", 1, {name: source_of(name) for name in _PROGRAMS})
        return workshop

    def furnish(self, folder: str, files: Mapping[str, bytes]) -> None:
        self.workshop.make(folder, self.rules.workspace_mib, files)

    def shell(self, folder: str, command: str, seconds: float) -> Ran:
        return self.workshop.run(
            Command(
                ("sh", "-c", command),
                self.rules.limits(seconds),
                (Mount(folder, WORKSPACE, writable=True), Mount(self._data, DATA)),
                directory=WORKSPACE,
                packages=self.rules.packages,
                keep_bytes=SHOWN_BYTES,
            )
        )

    def run_ours(
        self,
        arguments: Sequence[str],
        *mounts: Mount,
        stdin: bytes = b"",
        limits: Limits | None = None,
        packages: Sequence[str] = (),
    ) -> Ran:
        """One of `_programs`, from a folder that no agent writes to, and in place of the data."""
        program, *rest = arguments
        argv = ("python", "-P", f"{DATA}/{program}", *rest)
        mounts = (*mounts, Mount("programs", DATA))
        limits = limits or self._chore_limits
        return self.workshop.run(Command(argv, limits, mounts, stdin=stdin, packages=packages))
