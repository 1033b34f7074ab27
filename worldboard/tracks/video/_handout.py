"""The download that a researcher predicts from."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.tracks import Episode
from worldboard.tracks._outputs import as_npy
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import load_recording, rollout_ids

_README = """\
# Rollouts to predict

`rollouts.json` lists their ids. Each has a folder under `rollouts/`:

- `context.npy`: the frames so far, uint8 [frames, {frame}].
- `actions.npy`: float32, a row for each frame to predict. Action t leads to frame t.
{answers}
For every id, predict uint8 [{horizon}, {frame}]: steps, height, width and channels. For several
samples, up to {most_samples}, put their axis first; their scores are averaged. The score is the
SSIM where the scene moves, over steps {first} to {last}, the first predicted frame being step 1.

Run in this folder, these lines write a valid upload:

```python
import json
from pathlib import Path

import numpy as np

Path("predictions").mkdir(exist_ok=True)
for id in json.loads(Path("rollouts.json").read_text())["ids"]:
    context = np.load(f"rollouts/{{id}}/context.npy")
    actions = np.load(f"rollouts/{{id}}/actions.npy")
    frames = np.repeat(context[-1:], len(actions), axis=0)  # Your model goes here.
    np.save(f"predictions/{{id}}.npy", frames)
```

Then `worldboard submit BENCHMARK predictions --wait`, or zip that folder and upload it. Folders
of PNG files and mp4 files, named by id, are read too.
"""
_ANSWERS = """\
- `truth.npy`: what really followed.
- `success.npy`: only where the truth is a failure, the success that might have been.
- `context_id.npy`: only where rollouts share a context, a name that they have in common.
"""


def handout(
    rules: Rules,
    episodes: Sequence[Episode],
    read_file: Callable[[str], bytes],
    *,
    with_answers: bool,
) -> Iterator[tuple[str, bytes]]:
    yield "README.md", _readme(rules, with_answers).encode()
    index = {
        "shape": astuple(rules.shape),
        "most_samples": rules.most_samples,
        "ranked_steps": rules.ranked_steps,
        "fps": rules.fps,
        "ids": [id for episode in episodes for id in rollout_ids(episode)],
    }
    yield "rollouts.json", json.dumps(index, indent=1).encode()
    for episode in episodes:
        for rollout in load_recording(read_file(episode.files[0])).rollouts:
            arrays: dict[str, NDArray[Any] | None]
            arrays = {"context": rollout.context, "actions": rollout.actions}
            if with_answers:
                arrays |= {"truth": rollout.truth, "success": rollout.success}
                if rollout.twin_of:
                    arrays["context_id"] = np.array(min(rollout.id, rollout.twin_of))
            for name, array in arrays.items():
                if array is not None:
                    yield f"rollouts/{rollout.id}/{name}.npy", as_npy(array)


def _readme(rules: Rules, with_answers: bool) -> str:
    (horizon, *frame), (first, last) = astuple(rules.shape), rules.ranked_steps
    return _README.format(
        horizon=horizon,
        frame=", ".join(map(str, frame)),
        most_samples=rules.most_samples,
        first=first,
        last=last,
        answers=_ANSWERS if with_answers else "",
    )
