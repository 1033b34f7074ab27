"""Submissions that are predicted states."""

import io
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import numpy as np

from worldboard.protocol import Channel
from worldboard.states._windows import SCORED_CHANNELS, STEPS
from worldboard.tracks import Episode, FileSubmissions
from worldboard.tracks._outputs import StandIn, as_npy
from worldboard.tracks._spool import Spool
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
        taken = Spool()
        for row in read_predictions(upload, expected):
            taken[row.id] = expected.take(row).tobytes()
        expected.check_whole()
        for position, label in labels.items():
            rows = np.frombuffer(b"".join(taken[id] for id in label.ids), np.float32)
            yield position, as_npy(rows.reshape(-1, STEPS, label.entities * SCORED_CHANNELS + 1))

    def stand_in(self, piece: bytes) -> Channel:
        rows = np.load(io.BytesIO(piece))
        return StandIn(calls_for(rows[..., :-1], rows[..., -1]), "windows")
