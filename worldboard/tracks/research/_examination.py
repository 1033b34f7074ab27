"""Runs saved models on an episode's hidden contexts, and scores what comes back."""

from collections.abc import Iterable

import numpy as np

from worldboard.states._scoring import Score, copy_last, score
from worldboard.states._windows import Windows
from worldboard.tracks.research._data import packed
from worldboard.tracks.research._laboratory import MODEL, Laboratory
from worldboard.tracks.research._programs.score import REASONS, SCORED_STEPS, Refusal, read_states
from worldboard.tracks.research._snapshots import Snapshot
from worldboard.workshop import Mount, Ran

_SPARE_SECONDS = 20
"""For the program around the model, which stops the model itself."""


class Examination:
    """A model's sandbox has its own files and the contexts. The truth never leaves the judge."""

    def __init__(self, laboratory: Laboratory, windows: Windows) -> None:
        self._laboratory = laboratory
        self._windows = windows
        self._inputs = packed(windows.inputs(), compressed=False)
        self._found: dict[Snapshot, Score | str] = {}
        self.copy_last = score(copy_last(windows.inputs()), windows)

    def of(self, snapshot: Snapshot) -> Score | str:
        """Its score, or why it has none, in words that hold nothing of its output."""
        if snapshot not in self._found:
            try:
                self._found[snapshot] = self._score(self._run(snapshot))
            except Refusal as refusal:
                self._found[snapshot] = str(refusal)
        return self._found[snapshot]

    def first_sound(self, snapshots: Iterable[Snapshot]) -> Score | None:
        return next((found for found in map(self.of, snapshots) if isinstance(found, Score)), None)

    def _run(self, snapshot: Snapshot) -> Ran:
        rules = self._laboratory.rules
        limits = rules.limits(rules.predict_seconds + _SPARE_SECONDS)
        return self._laboratory.run_ours(
            ("score.py", "--relay", "--model", MODEL, "--seconds", str(rules.predict_seconds)),
            Mount(snapshot.folder, MODEL),
            stdin=self._inputs,
            limits=limits.model_copy(update={"output_mib": 4}),
            packages=rules.packages,
        )

    def _score(self, ran: Ran) -> Score:
        """The model shared a sandbox with what made `ran`, so all of that is checked again."""
        if ran.stopped:
            raise Refusal("time" if ran.stopped == "time" else "limit")
        if ran.code != 0:
            raise Refusal("crashed")
        if (kind := ran.stdout[:20].decode(errors="replace")) in REASONS:
            raise Refusal(kind)
        states = np.zeros_like(self._windows.truth.states)
        mutable = self._windows.mutable_mask
        states[:, SCORED_STEPS] = read_states(ran.stdout, mutable, len(SCORED_STEPS))
        return score({"states": states}, self._windows)
