import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from worldboard import games, states

pytest.importorskip("torch", reason="`make test` installs PyTorch")

from worldboard.starters import loader, predict
from worldboard.starters.world_model import UsageError


def row(name="first", **tensors):
    """As the published files have it, written without our own writer."""
    columns = {"episode_id": name}
    for column, tensor in tensors.items():
        columns[column] = tensor.tobytes()
        columns[f"{column}_shape"] = json.dumps(tensor.shape)
        columns[f"{column}_dtype"] = tensor.dtype.name
    return columns


def write(path, *rows):
    names = {name for each in rows for name in each}
    pq.write_table(pa.table({name: [each.get(name) for each in rows] for name in names}), path)
    return path


def drifting(frames, entities):
    tensor = np.zeros((frames, entities, 23), np.float32)
    tensor[..., 0], tensor[..., 2], tensor[..., 7] = np.arange(frames)[:, None] / 100, 1, 3
    return tensor


def test_it_reads_what_the_library_reads(tmp_path):
    drawn = states.draw("asteroids", "train", 0)
    states.write(tmp_path / "train.parquet", [drawn])
    [episode] = loader.read(tmp_path / "train.parquet", 1)
    assert episode.channels == (0, 1, 2, *games.info("asteroids").gameplay_channels)
    batch = loader.stack([episode], episode.channels)
    assert np.array_equal(batch.frames[0], drawn.states[..., list(episode.channels)])
    assert np.array_equal(batch.actions[0], drawn.actions[:-1])
    assert np.array_equal(batch.terminals[0], drawn.terminals[1:])
    assert np.array_equal(batch.globals[0, :8], drawn.globals[:8])
    assert (batch.globals[0, 8:].numpy() == drawn.globals[7]).all()


@pytest.mark.parametrize("name", ["dreamer", "ar_transformer", "d3pm", "maskgit"])
def test_entities_may_vary_and_tensors_be_absent(name, tmp_path, untrained):
    few = row(states=drifting(30, 2).astype(np.float64), mutable_mask=np.array([1, 0], np.uint8))
    write(tmp_path / "train.parquet", few, row(states=drifting(4, 2)), row(states=drifting(40, 3)))
    write(tmp_path / "val.parquet", few, row(states=drifting(40, 5)))
    model, batch = untrained(name, tmp_path)
    assert model.scales.indices == [0, 1, 2, 7]
    assert batch.present.sum(1).tolist() == [2, 5]
    assert batch.mutable.sum(1).tolist() == [1, 5]
    assert model.loss(batch).isfinite()
    predicted = predict.roll_out(model, replace(batch, frames=batch.frames[:, :8]))["states"]
    assert predicted.shape == (2, 20, 5, 4)
    assert (predicted[0, :, 1:] == batch.frames[0, 7, 1:].numpy()).all()


def test_a_tensor_with_empty_cells_is_absent(tmp_path):
    empty = row(states=drifting(30, 2)) | {"globals": b"", "globals_shape": "", "globals_dtype": ""}
    [episode] = loader.read(write(tmp_path / "train.parquet", empty), 9)
    assert np.array_equal(episode.globals, np.zeros((30, 17)))


def test_the_pool_keeps_to_its_memory_and_still_meets_every_episode(tmp_path):
    lengths = range(300, 312)
    path = write(tmp_path / "train.parquet", *(row(states=drifting(n, 50)) for n in lengths))
    pool = loader.Pool(path, length=9, episodes=100, mib=1, rng=np.random.default_rng(0))
    met = set()
    for _ in range(20):
        met |= {len(episode) for episode in pool.episodes}
        assert sum(episode.nbytes for episode in pool.episodes) <= 1 << 20
        assert [len(window) for window in pool.draw(2)] == [9, 9]
        pool.turn_over(1)
    assert met == set(lengths)


GOOD = row("bad_one", states=drifting(30, 2), actions=np.zeros((30, 7), np.float32))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"states": b"1234"}, "bad_one, column states: 4 bytes do not fit"),
        ({"states_dtype": "object"}, "bad_one, column states: its dtype is object"),
        ({"states_dtype": None}, "bad_one, column states: it must be bytes"),
        ({"actions_shape": "30 x 7"}, "bad_one, column actions: it must be bytes"),
        (row("bad_one", actions=np.zeros((29, 7))), r"column actions: .* must be \[30, 7\]"),
        (row("bad_one", states=drifting(30, 2) * np.nan), "bad_one, column states: it holds a NaN"),
        ({"states": None}, "bad_one has no `states`"),
        (row(states=drifting(8, 2), actions=np.zeros((8, 7))), "no episode of 9 frames"),
    ],
)
def test_bad_data_is_refused_by_episode_and_column(change, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        list(loader.read(write(tmp_path / "train.parquet", GOOD | change), 9))


def test_a_missing_or_cut_file_is_named(pong, tmp_path):
    path = tmp_path / "train.parquet"
    with pytest.raises(UsageError, match=r"train\.parquet is missing.*worldboard generate"):
        list(loader.read(path, 9))
    path.write_bytes((pong / "train.parquet").read_bytes()[:-100])
    with pytest.raises(UsageError, match=r"train\.parquet cannot be read as parquet"):
        list(loader.read(path, 9))
