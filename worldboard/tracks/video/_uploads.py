"""Submissions that are predicted rollouts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, Any

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.protocol import Channel
from worldboard.tracks import Episode, FileSubmissions
from worldboard.tracks._outputs import StandIn
from worldboard.tracks._packing import pack, unpack
from worldboard.tracks.video._handout import handout
from worldboard.tracks.video._protocol import LONGEST_LATENT, calls_for
from worldboard.tracks.video._rollouts import Prediction
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import rollout_ids


class RolloutUploads(FileSubmissions):
    noun = "rollouts"
    formats = (
        "Give a prediction for each id in the download's rollouts.json, named by that id: an npy "
        "or npz file, a folder of PNG files, an mp4 file, or a folder as worldproof writes it."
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
        return handout(Rules.model_validate(rules), in_order, read_file, with_answers=with_answers)

    def recognises(self, upload: IO[bytes]) -> bool:
        from worldboard.tracks.video._reading import looks_like_rollouts

        return looks_like_rollouts(upload)

    def split(
        self, upload: IO[bytes], rules: Mapping[str, Any], episodes: Mapping[int, Episode]
    ) -> Iterator[tuple[int, bytes]]:
        from worldboard.tracks.video._reading import read_predictions

        frozen = Rules.model_validate(rules)
        ids = {position: rollout_ids(episodes[position]) for position in sorted(episodes)}
        read = read_predictions(upload, [id for each in ids.values() for id in each], frozen.shape)
        checked = (_checked(id, prediction, frozen) for id, prediction in read)
        for position, own in ids.items():
            yield position, _piece(list(islice(checked, len(own))))
        # The reader may have more to check, or to close, after its last rollout.
        next(checked, None)

    def stand_in(self, piece: bytes) -> Channel:
        header, arrays = unpack(piece)
        predictions = (
            Prediction(frames, latents if latents.size else None, lossy=lossy)
            for lossy, frames, latents in zip(header["lossy"], arrays, arrays, strict=True)
        )
        return StandIn((call for each in predictions for call in calls_for(each)), "frames")


def _checked(id: str, prediction: Prediction, rules: Rules) -> Prediction:
    """So that the judge refuses none of the stand-in's calls."""
    if len(prediction.frames) > rules.most_samples:
        raise SubmissionError(
            f"rollout {id}: {len(prediction.frames)} samples, but this benchmark takes at most "
            f"{rules.most_samples}. Keep the first {rules.most_samples}."
        )
    if prediction.latents is not None and prediction.latents.shape[1] > LONGEST_LATENT:
        raise SubmissionError(
            f"rollout {id}: latents of {prediction.latents.shape[1]:,} numbers a step, but this "
            f"benchmark takes at most {LONGEST_LATENT:,}. Pool them, or leave them out: they never "
            "rank."
        )
    return prediction


def _piece(predictions: Sequence[Prediction]) -> bytes:
    none = np.zeros((0, 0), np.float32)
    arrays: list[Any] = []
    for each in predictions:
        arrays += [each.frames, none if each.latents is None else each.latents]
    return pack({"lossy": [each.lossy for each in predictions]}, arrays)
