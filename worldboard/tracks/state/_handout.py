"""The download that a researcher predicts from."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.tracks import Episode
from worldboard.tracks._outputs import as_npy
from worldboard.tracks.state._storage import Label, folder_name, load

_README = """\
# Windows to predict

Each file `windows/GAME/*.npz` holds B windows of one game, which has N slots for entities.
`windows.json` lists the files and their ids. Those that are not `ranked` are public samples, which
a submission's page animates.

| Key | Shape | Holds |
|---|---|---|
| `ids` | [B] | Each window's name |
| `states` | [B, 8, N, 23] | The frames so far: x, y, alive, the velocity, then gameplay fields |
| `globals` | [B, 8, 17] | The game's own state in those frames |
| `past_actions` | [B, 7, 7] | The actions between them |
| `actions` | [B, 20, 7] | The next actions. The first leads from the last frame to step 1 |
| `registry` | [B, N, 34] | What never changes about each entity |
| `mutable_mask` | [B, N] | The entities to predict |
| `gameplay_mask` | [B, N, 14] | The gameplay fields that each one has |
{answers}
For every id, predict `states` [20, N, >=3]: x, y and alive at each step. `terminals` [20], the
chance that the game ends at each step, is optional. Steps 1, 10 and 20 are scored, with the
weights 0.1, 0.2 and 0.7, by 0.9 * (1 - position L1) + 0.1 * alive F1. A game may end within a
window: the actions go on all the same, and later steps are not scored.

Run in this folder, these lines write a valid upload:

```python
from pathlib import Path

import numpy as np

Path("predictions").mkdir(exist_ok=True)
for path in Path("windows").glob("*/*.npz"):
    inputs = np.load(path)
    states = np.repeat(inputs["states"][:, -1:, :, :3], 20, axis=1)  # Your model goes here.
    np.savez_compressed(Path("predictions", path.name), ids=inputs["ids"], states=states)
```

Then `worldboard submit BENCHMARK predictions --wait`, or zip that folder and upload it. The windows
may be in any order and in any number of files. In one file for all games, pad N with zeros.

These lines put the same into one parquet file, with a row for each window:

```python
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

rows = [
    {{
        "id": str(id),
        "states": states.tobytes(),
        "states_shape": json.dumps(states.shape),
        "states_dtype": states.dtype.name,
    }}
    for saved in map(np.load, Path("predictions").glob("*.npz"))
    for id, states in zip(saved["ids"], saved["states"])
]
pq.write_table(pa.Table.from_pylist(rows), "predictions.parquet")
```
"""
_ANSWERS = """
The file of the same name under `answers/` has what followed: `states` [B, 20, N, 3], `terminals`
[B, 20], `reached` [B, 20] (the steps before the game's end), `scored` [B, N] and `scenarios` [B].
`sources` [B] and `first_frames` [B] name each window's episode, and where its context starts.
"""


def handout(
    episodes: Sequence[Episode], read_file: Callable[[str], bytes], *, with_answers: bool
) -> Iterator[tuple[str, bytes]]:
    filled = {_path(episode): episode for episode in episodes if episode.files}
    yield "README.md", _README.format(answers=_ANSWERS * with_answers).encode()
    is_all_public = all(episode.split == "dev" for episode in episodes)
    files = [
        {
            "file": f"windows/{path}",
            "game": episode.family,
            "ranked": is_all_public or episode.split != "dev",
            "ids": Label.of(episode).ids,
        }
        for path, episode in filled.items()
    ]
    yield "windows.json", json.dumps({"files": files}, indent=1).encode()
    for path, episode in filled.items():
        windows = load(read_file(episode.files[0]))
        ids = {"ids": np.array(windows.ids)}
        yield f"windows/{path}", _npz(ids | windows.inputs())
        if with_answers:
            origins = {
                "scenarios": np.array([name or "" for name in windows.scenarios]),
                "sources": np.array([source for source, _ in windows.sources]),
                "first_frames": np.array([frame for _, frame in windows.sources]),
            }
            yield f"answers/{path}", _npz(ids | vars(windows.truth) | origins)


def _path(episode: Episode) -> str:
    return f"{folder_name(episode.family)}/{Label.of(episode).name}.npz"


def _npz(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """The same windows give the same bytes, with no time of day in them."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), as_npy(array), zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()
