"""Submissions as anyone reads them, and what their episodes left."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from worldboard.client._connection import route
from worldboard.client._reading import Reader
from worldboard.schemas import EpisodeList, PlayedEpisode, Submission, SubmissionPage


class ResultCalls(Reader):
    def submissions(
        self, benchmark: str | None = None, *, page_size: int = 100
    ) -> Iterator[Submission]:
        """Newest first, each once, whatever arrives meanwhile. Pages are fetched as needed."""
        path, query = route("submissions"), {"benchmark": benchmark, "limit": page_size}
        return self._walk(SubmissionPage, lambda each: each.id, path, **query)

    def episodes(self, submission_id: str) -> list[PlayedEpisode]:
        """Those played so far that the caller may see."""
        return self._get(EpisodeList, route("submissions", submission_id, "episodes")).items

    def log(self, submission_id: str, position: int) -> str:
        return self._read(_of_episode(submission_id, position, "log")).decode(errors="replace")

    def transcript(self, submission_id: str, position: int) -> list[dict[str, Any]]:
        """Each line has one key: `world`, `agent`, `lost` or `cut`."""
        lines = self._read(_of_episode(submission_id, position, "transcript")).splitlines()
        return [json.loads(line) for line in lines]

    def evidence(self, submission_id: str, destination: str | os.PathLike[str]) -> Path:
        """Save the bundle that `worldboard verify` replays, whole or not at all."""
        return self._save(route("submissions", submission_id, "evidence"), destination)


def _of_episode(submission_id: str, position: int, what: str) -> str:
    return route("submissions", submission_id, "episodes", str(position), what)
