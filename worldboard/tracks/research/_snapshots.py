"""Copies of a workspace's model, taken between commands and kept out of the agent's reach."""

from dataclasses import dataclass

from worldboard.limits import MIB
from worldboard.tracks.research._laboratory import MODEL, WORKSPACE, Laboratory
from worldboard.tracks.research._programs.snapshot import MOST_ENTRIES
from worldboard.tracks.research._rules import MARKS
from worldboard.workshop import Mount

_LATEST_KEPT = 3


@dataclass(frozen=True)
class Snapshot:
    folder: str
    percent: float
    """Of the budget, which was spent when it was taken."""


class Snapshots:
    """It keeps the latest few, and the last before each mark."""

    def __init__(self, laboratory: Laboratory, workspace: str) -> None:
        self._laboratory = laboratory
        self._workspace = workspace
        self._digest = "none"
        self._made = 0
        self._empty: str | None = None
        self.kept: list[Snapshot] = []
        self.trouble: str | None = None
        """Why the workspace's model was not copied the last time, if it has one."""

    def take(self, percent: float) -> str:
        """What the agent is told of its model."""
        laboratory, mib = self._laboratory, self._laboratory.rules.model_mib
        if self._empty is None:
            self._made += 1
            self._empty = f"{self._workspace}-model-{self._made}"
            # With room for the folders, which the copy's own count leaves out.
            laboratory.workshop.make(self._empty, mib + 8, {})
        ran = laboratory.run_ours(
            ("snapshot.py", WORKSPACE, MODEL, str(mib * MIB), self._digest),
            Mount(self._workspace, WORKSPACE),
            Mount(self._empty, MODEL, writable=True),
        )
        word, _, digest = ran.stdout.decode().strip().partition(" ")
        self.trouble = None
        if ran.code == 0 and word == "copied":
            self._keep(Snapshot(self._empty, percent))
            self._digest, self._empty = digest, None
            return "Saved."
        if word == "same":
            return "Unchanged since it was saved."
        if word == "large":
            self.trouble = f"model/ has over {mib} MiB or {MOST_ENTRIES} files. Make it smaller."
        elif word != "missing":
            self.trouble = "model/ could not be copied. Keep only ordinary, readable files in it."
            laboratory.workshop.remove(self._empty)
            self._empty = None
        standing = "The last one saved stands." if self.kept else "None is saved."
        return f"{self.trouble or 'There is no model/predict.py.'} {standing}"

    def until(self, percent: float) -> list[Snapshot]:
        """The latest first."""
        return [each for each in reversed(self.kept) if each.percent <= percent]

    def _keep(self, snapshot: Snapshot) -> None:
        self.kept.append(snapshot)
        needed = {*self.kept[-_LATEST_KEPT:], *(s for mark in MARKS for s in self.until(mark)[:1])}
        for each in [each for each in self.kept if each not in needed]:
            self._laboratory.workshop.remove(each.folder)
            self.kept.remove(each)
