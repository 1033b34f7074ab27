"""Submissions that are predicted states."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import numpy as np

from worldboard.protocol import AgentLost, Channel, Json
from worldboard.states._windows import SCORED_CHANNELS, STEPS
from worldboard.tracks import Episode, FileSubmissions
from worldboard.tracks.state._handout import handout
from worldboard.tracks.state._protocol import calls_for
from worldboard.tracks.state._storage import Label


class PredictionUploads(FileSubmissions):
    noun = "rollouts"
    formats = (
        "Give `ids` and `states` [windows, 20, entities, >=3] for every window of the download, "
        "in npz or parquet: one file, or a folder, zip or tar of them."
    )

    def handout(
        self,
        rules: Mapping[str, Any],
        episodes: Mapping[int, Episode],
        read_file: Callable[[str], bytes],
        *,
        with_answers: bool,
    ) -> Iterator[tuple[str, bytes]]:
        in_order = [episodes[position] for position in sorted(episodes)]
        return handout(in_order, read_file, with_answers=with_answers)

    def recognises(self, upload: IO[bytes]) -> bool:
        from worldboard.tracks.state._reading import looks_like_predictions

        return looks_like_predictions(upload)

    def split(
        self, upload: IO[bytes], rules: Mapping[str, Any], episodes: Mapping[int, Episode]
    ) -> Iterator[tuple[int, bytes]]:
        """A piece is float32 [windows, 20, entities * 3 + 1] as npy. Terminals come last."""
        from worldboard.tracks.state._reading import Expected, read_predictions

        labels = {position: Label.of(episode) for position, episode in episodes.items()}
        expected = Expected(labels.values())
        with tempfile.TemporaryFile() as scratch:
            places: dict[str, tuple[int, int]] = {}
            for row in read_predictions(upload, expected):
                data = expected.take(row).tobytes()
                places[row.id] = len(data), scratch.tell()
                scratch.write(data)
            expected.check_whole()
            scratch.flush()
            for position, label in labels.items():
                rows = b"".join(os.pread(scratch.fileno(), *places[id]) for id in label.ids)
                width, piece = label.entities * SCORED_CHANNELS + 1, io.BytesIO()
                np.save(piece, np.frombuffer(rows, np.float32).reshape(-1, STEPS, width))
                yield position, piece.getvalue()

    def stand_in(self, piece: bytes) -> Channel:
        return _StandIn(piece)


class _StandIn:
    """The judge asks in the order of the piece, so it has no need to listen."""

    def __init__(self, piece: bytes) -> None:
        rows = np.load(io.BytesIO(piece))
        self._calls = calls_for(rows[..., :-1], rows[..., -1])

    def send(self, message: Json) -> None:
        pass

    def receive(self) -> Json:
        if (call := next(self._calls, None)) is None:
            raise AgentLost("The upload has too few windows for this episode. Upload it again.")
        return call
