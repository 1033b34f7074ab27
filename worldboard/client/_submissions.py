"""Handing in a submission, following it, and fetching what it left."""

import io
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from worldboard.client._connection import ApiError, Connection, route
from worldboard.errors import InputError, PlatformError, TooLargeError
from worldboard.limits import MIB
from worldboard.sandboxes import pack_submission
from worldboard.schemas import Benchmark, EpisodeList, PlayedEpisode, Receipt, Submission
from worldboard.tracks import chosen_among

_OUTAGE_SECONDS = 120


class _UploadTerms(BaseModel):
    max_upload_bytes: int


class SubmissionCalls(Connection):
    def submit(
        self,
        benchmark: str,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        team: str | None = None,
        version: int | None = None,
        private: bool = False,
        conditions: Iterable[str] = (),
        on_progress: Callable[[int, int], None] = lambda _sent, _size: None,
    ) -> Receipt:
        """Upload a file or a folder: a program, or a model's outputs.

        `on_progress` is given the bytes sent, and their total.
        A `private` submission stays with its team, and off the board, until it is published.
        It also plays `conditions`: names from the benchmark's, or "all".
        """
        source = Path(path)
        name = _default_name(source) if name is None else name
        fields = self._fields(benchmark, name, team, version, private, conditions)
        with _packed(source) as upload:
            # Asked first, so that a slip does not cost a long upload.
            limit = self._get(_UploadTerms, "/api/v1/me").max_upload_bytes
            target = self._get(Benchmark, route("benchmarks", benchmark), version=version)
            chosen_among([each.name for each in target.conditions], [fields.get("condition", "")])
            if upload.stat().st_size > limit:
                raise TooLargeError.past(limit // MIB)
            with _ReportingFile(upload, on_progress) as file:
                files = {"file": ("submission", file, "application/octet-stream")}
                return self._call(Receipt, "POST", route("submissions"), data=fields, files=files)

    def submit_model(
        self,
        benchmark: str,
        model: str,
        settings: Mapping[str, Any] | None = None,
        name: str | None = None,
        *,
        team: str | None = None,
        version: int | None = None,
        private: bool = False,
        conditions: Iterable[str] = (),
    ) -> Receipt:
        """Have the starter kit play with a language model that the site lists."""
        lines = (f"{key}={json.dumps(value)}" for key, value in (settings or {}).items())
        fields = self._fields(benchmark, name or "", team, version, private, conditions)
        fields["settings"] = "\n".join(lines)
        # As a part with no file name, since httpx sends a form without any as another type.
        files = {"model": (None, model.encode(errors="replace"))}
        return self._call(Receipt, "POST", route("submissions"), data=fields, files=files)

    def _fields(
        self,
        benchmark: str,
        name: str,
        team: str | None,
        version: int | None,
        private: bool,
        conditions: Iterable[str],
    ) -> dict[str, str]:
        if not self._token:
            raise InputError(
                f"Submitting needs a token. Make one at {self.url}/account, and put it in "
                "WORLDBOARD_TOKEN."
            )
        given = {
            "team": team,
            "version": version,
            "private": "true" if private else None,
            "condition": ",".join(_listed(conditions)) or None,
        }
        chosen = {field: str(value) for field, value in given.items() if value is not None}
        return {"benchmark": benchmark, "name": name, **chosen}

    def submission(self, submission_id: str) -> Submission:
        return self._get(Submission, route("submissions", submission_id))

    def wait(
        self,
        submission_id: str,
        *,
        timeout: float | None = None,
        on_update: Callable[[Submission], None] = lambda _: None,
    ) -> Submission:
        """The submission once it and its conditions have ended, however. Outlasts a restart.

        Raises TimeoutError after `timeout` seconds.
        """
        started = heard = time.monotonic()
        while True:
            try:
                submission = self.submission(submission_id)
            except (ApiError, PlatformError) as error:
                refused = isinstance(error, ApiError) and error.status < 500
                if refused or time.monotonic() - heard > _OUTAGE_SECONDS:
                    raise
            else:
                heard = time.monotonic()
                on_update(submission)
                if submission.settled:
                    return submission
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(f"Submission {submission_id} has not ended in {timeout:g} s.")
            time.sleep(min(0.25 + waited / 100, 3))

    def add_conditions(self, submission_id: str, conditions: Iterable[str]) -> Submission:
        """Have it play these too. Its score stays."""
        path = route("submissions", submission_id, "conditions")
        return self._call(Submission, "POST", path, json={"conditions": _listed(conditions)})

    def cancel(self, submission_id: str) -> Submission:
        return self._call(Submission, "POST", route("submissions", submission_id, "cancel"))

    def publish(self, submission_id: str) -> Submission:
        """Put a private or withdrawn submission on its board."""
        return self._call(Submission, "POST", route("submissions", submission_id, "publish"))

    def withdraw(self, submission_id: str) -> Submission:
        """Take a scored submission off its board."""
        return self._call(Submission, "POST", route("submissions", submission_id, "withdraw"))

    def episodes(self, submission_id: str) -> list[PlayedEpisode]:
        """Those played so far that the caller may see."""
        return self._get(EpisodeList, route("submissions", submission_id, "episodes")).items

    def log(self, submission_id: str, position: int) -> str:
        path = route("submissions", submission_id, "episodes", str(position), "log")
        with self._request("GET", path) as response:
            return response.read().decode(errors="replace")

    def evidence(self, submission_id: str, destination: str | os.PathLike[str]) -> Path:
        """Save the bundle that `worldboard verify` replays."""
        with (
            self._request("GET", route("submissions", submission_id, "evidence")) as response,
            Path(destination).open("wb") as file,
        ):
            file.writelines(response.iter_bytes())
        return Path(destination)


class _ReportingFile(io.FileIO):
    def __init__(self, path: Path, report: Callable[[int, int], None]) -> None:
        super().__init__(path)
        self._report = report
        self._size = path.stat().st_size

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._report(self.tell(), self._size)
        return data


@contextmanager
def _packed(source: Path) -> Iterator[Path]:
    if source.is_file():
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="worldboard-") as folder:
        pack_submission(source, Path(folder) / "upload")
        yield Path(folder) / "upload"


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _default_name(source: Path) -> str:
    source = source.resolve()
    # Entries of one name share a row of the board, and every such file is called agent.py.
    name = source.parent.name if source.name == "agent.py" else source.name
    return (name or "agent").encode(errors="replace").decode()[:100]
