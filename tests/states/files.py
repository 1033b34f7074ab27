"""Rows as another program would write them, from the format's description alone."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def tensors(frames=40, entities=4, seed=0):
    """Entities that drift. The first never moves, and is not mutable."""
    rng = np.random.default_rng(seed)
    mutable = np.arange(entities) > 0
    velocity = rng.uniform(-0.004, 0.004, (entities, 2)) * mutable[:, None]
    states = np.zeros((frames, entities, 23), np.float32)
    states[..., :2] = rng.uniform(0.3, 0.7, (entities, 2))
    states[..., :2] += np.arange(frames)[:, None, None] * velocity
    states[..., 2] = 1
    states[..., 3:5] = velocity
    return {
        "registry": rng.random((entities, 34), np.float32),
        "states": states,
        "actions": rng.integers(0, 2, (frames, 7)).astype(np.float32),
        "globals": rng.random((frames, 17), np.float32),
        "terminals": np.arange(frames) == frames - 1,
        "mutable_mask": mutable,
        "gameplay_mask": rng.random((entities, 14)) > 0.5,
    }


def cells(name, array, dtype=None):
    return {
        name: array.tobytes(),
        f"{name}_shape": json.dumps(list(array.shape)),
        f"{name}_dtype": dtype or str(array.dtype),
    }


def row(episode_id="ep_0", game="drift", frames=40, entities=4, seed=0, **changed):
    """A changed array replaces a tensor's three cells, and any other value one cell."""
    made = {"game_id": game, "episode_id": episode_id}
    made |= {"num_frames": frames, "num_entities": entities}
    for name, value in [*tensors(frames, entities, seed).items(), *changed.items()]:
        made |= cells(name, value) if isinstance(value, np.ndarray) else {name: value}
    return made


def table(rows):
    names = dict.fromkeys(name for each in rows for name in each)
    return pa.table({name: [each.get(name) for each in rows] for name in names})


def save(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table(rows), path, **options)
    return path


def load(path):
    """Each row, with its tensors decoded by the column rules."""
    rows = pq.read_table(path).to_pylist()
    for each in rows:
        for name in [name for name, cell in each.items() if isinstance(cell, bytes)]:
            flat = np.frombuffer(each[name], np.dtype(each[f"{name}_dtype"]))
            each[name] = flat.reshape(json.loads(each[f"{name}_shape"]))
    return rows
