"""Files that others wrote are read, ours are read by the column rules, and bad ones are refused."""

import gzip
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.states.files import cells, load, row, save, table, tensors
from worldboard import states
from worldboard.errors import DatasetError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.parquet"


def holds(trajectory, expected):
    for name, array in expected.items():
        np.testing.assert_array_equal(getattr(trajectory, name), array, strict=True)


def test_episodes_of_any_size_are_read_in_order(path):
    sizes = [(40, 4), (1, 9), (0, 2), (12, 0)]
    save(
        path, [row(f"ep_{at}", "tetris", *size) for at, size in enumerate(sizes)], row_group_size=3
    )
    read = list(states.read(path))
    assert [(each.game, each.episode_id) for each in read] == [
        ("tetris", f"ep_{at}") for at in range(4)
    ]
    for trajectory, size in zip(read, sizes, strict=True):
        holds(trajectory, tensors(*size))
    assert states.census(path) == {"tetris": states.Census(4, 9)}


@pytest.mark.parametrize("dtype", ["float16", "float64", ">f4", "<f8", "int64", "uint8", "bool"])
def test_any_plain_dtype_is_read_by_value(path, dtype):
    expected = tensors()
    expected["states"] = expected["states"].round()
    changed = ("states", "actions", "terminals", "mutable_mask")
    save(path, [row(**{name: expected[name].astype(dtype) for name in changed})])
    holds(next(states.read(path)), expected)


@pytest.mark.parametrize(
    "retyped",
    [
        {pa.binary(): pa.large_binary(), pa.string(): pa.large_string(), pa.int64(): pa.uint16()},
        {pa.binary(): pa.binary_view(), pa.string(): pa.string_view()},
        {each: pa.dictionary(pa.int32(), each) for each in (pa.binary(), pa.string())},
        {pa.string(): pa.binary(), pa.int64(): pa.float64()},
    ],
)
def test_any_arrow_type_that_holds_the_cells_is_read(path, retyped):
    rows = table([row(), row("ep_1", entities=6)])
    schema = pa.schema([(each.name, retyped.get(each.type, each.type)) for each in rows.schema])
    pq.write_table(rows.cast(schema), path, compression="gzip")
    last = list(states.read(path))[1]
    assert (last.game, last.episode_id) == ("drift", "ep_1")
    holds(last, tensors(entities=6))


def test_unknown_columns_are_ignored_and_extra_tensors_are_kept(path):
    rewards = np.arange(40.0)
    save(path, [row(7, policy="noisy", notes={"a": [1]}, rewards=rewards)])
    trajectory = next(states.read(path))
    holds(trajectory, {"rewards": rewards})
    assert (trajectory.episode_id, trajectory.type_ids) == ("7", None)


def test_absent_and_null_tensors_are_zeros(path):
    rows = table([row(), row("ep_1", terminals=None, globals=None)])
    pq.write_table(rows.drop_columns(["gameplay_mask", "gameplay_mask_dtype"]), path)
    whole, sparse = states.read(path)
    assert whole.terminals.any()
    zeros = {name: np.zeros_like(array) for name, array in tensors().items()}
    holds(sparse, {name: zeros[name] for name in ("terminals", "globals", "gameplay_mask")})


@pytest.mark.parametrize(
    ("episode_id", "scenario"),
    [
        ("scenario_wall_bounce_case_012", "wall_bounce"),
        ("scenario_hit_2_data_ep_00a_3", "hit_2"),
        ("scenario_level_2_17", "level_2"),
        ("pong_test_00017", None),
    ],
)
def test_a_scenario_is_named_by_the_id(path, episode_id, scenario):
    assert next(states.read(save(path, [row(episode_id)]))).scenario == scenario


def test_what_is_written_loads_by_the_column_rules_and_comes_back(path):
    arrays = tensors() | {"slot_ids": np.arange(4)}
    stored = {
        "states": np.asfortranarray(arrays["states"]),
        "actions": arrays["actions"].astype(">f4"),
    }
    trajectory = states.Trajectory(
        game="drift", episode_id="é", scenario="dash", key_frame=9, **arrays | stored
    )
    states.write(path, [trajectory])
    (loaded,), (back,) = load(path), states.read(path)
    assert (loaded["game_id"], loaded["num_frames"], loaded["num_entities"]) == ("drift", 40, 4)
    assert loaded["rewards"] is None
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
    holds(back, arrays)
    assert (back.episode_id, back.scenario, back.key_frame) == ("é", "dash", 9)


def test_reading_and_writing_hold_only_a_part_of_the_file(path):
    large = states.Trajectory(game="drift", episode_id="ep", **tensors(100, 50))
    before, held = pa.total_allocated_bytes(), []

    def watched(trajectories):
        for each in trajectories:
            held.append(pa.total_allocated_bytes() - before)
            yield each

    states.write(path, watched([large] * 250))
    assert sum(1 for _ in watched(states.read(path))) == 250
    assert max(held) < 250 * large.states.nbytes / 3
    assert pq.read_metadata(path).num_row_groups > 5


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path):
    before = save(path, [row()]).read_bytes()
    good = next(states.read(path))
    with pytest.raises(DatasetError, match="episode ep_0, column rewards: it holds object"):
        states.write(path, [good, replace(good, rewards=np.array([None]))])
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def spoiled(name, value, dtype=np.float32):
    array = tensors()[name].astype(dtype)
    array[(3,) * array.ndim] = value
    return cells(name, array)


@pytest.mark.parametrize(
    ("changed", "refusal"),
    [
        ({"states": b"\0" * 100}, r"states: it holds 100 bytes, .* needs 14,720"),
        ({"states_dtype": "float64"}, r"states: it holds 14,720 bytes, .* needs 29,440"),
        ({"states_shape": "[999999, 999999, 23]"}, "states: it holds 14,720 bytes"),
        ({"states_shape": "[-1, 4, 23]"}, "states_shape: .* is no shape"),
        ({"states_shape": "(40, 4, 23)"}, "states_shape: .* is no shape"),
        ({"states_shape": "[" * 100_000}, "states_shape: .* is no shape"),
        ({"states": b"", "states_shape": f"[0, {2**70}]"}, "states_shape: .* is no shape"),
        ({"states_shape": None}, "states_shape: it is missing"),
        ({"states_shape": "[4, 40, 23]"}, r"states: its shape is \[4, 40, 23\]"),
        *(
            ({"actions_dtype": dtype}, "actions_dtype: .* is no dtype of plain numbers")
            for dtype in ("object", "O", "U1", "complex64", "f4,O", "datetime64[s]", "floaty", "")
        ),
        ({"actions_dtype": None}, "actions_dtype: it is missing"),
        (spoiled("states", np.nan), r"states: it holds NaN at \[3, 3, 3\]"),
        (spoiled("globals", -np.inf), "globals: it holds an infinity"),
        (spoiled("terminals", np.nan), "terminals: it holds NaN"),
        (spoiled("registry", 1e300, np.float64), "registry: .* too large for float32"),
        ({"rewards": np.full(40, np.nan)}, "rewards: it holds NaN"),
        ({"num_frames": 41}, r"states: .* \[num_frames, num_entities, 23\] is \[41, 4, 23\]"),
        ({"num_entities": 2_000_000_000}, "registry: its shape"),
        ({"num_frames": None}, "num_frames: it holds None"),
        ({"key_frame": 40}, "key_frame: frame 40 is past"),
        ({"game_id": None}, "game_id: it holds None"),
        ({"states": None}, "states: it is missing or null"),
        ({"mutable_mask": None}, "mutable_mask: it is missing or null"),
    ],
)
def test_a_bad_cell_is_refused_by_file_episode_and_column(path, changed, refusal):
    save(path, [row(), row("ep_17", **changed)])
    with pytest.raises(DatasetError, match=f"test.parquet, episode ep_17, column {refusal}"):
        list(states.read(path))


def test_an_episode_without_an_id_is_refused_by_its_row(path):
    with pytest.raises(DatasetError, match="row 1, column episode_id"):
        list(states.read(save(path, [row(), row(None)])))


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (lambda data: data[:-100], "cut short or damaged"),
        (lambda data: data[:3000] + bytes([data[3000] ^ 1]) + data[3001:], "cut short or damaged"),
        (lambda _: b"", "is empty"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (gzip.compress, "no parquet file"),
    ],
)
def test_a_damaged_file_is_refused_with_the_fix(path, damaged, cause):
    states.write(path, states.read(save(path, [row()])))
    path.write_bytes(damaged(path.read_bytes()))
    with pytest.raises(DatasetError, match=f"test.parquet .*{cause}"):
        list(states.read(path))


def test_another_table_or_a_missing_file_is_refused(path):
    with pytest.raises(DatasetError, match="cannot be read"):
        list(states.read(path))
    with pytest.raises(DatasetError, match="no column game_id, num_frames"):
        list(states.read(save(path, [{"episode_id": "a"}])))


def test_importing_the_package_needs_no_pyarrow():
    code = "import sys, worldboard.states; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
