"""What a model may print, and the scorer that agents and Harbor are given."""

import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest

from worldboard.states._scoring import constant_velocity, score
from worldboard.tracks.research import _data
from worldboard.tracks.research._programs.score import (
    SCORED_STEPS,
    Refusal,
    read_states,
    scores,
)

MUTABLE = np.array([[True, True, False]] * 2)
GOOD = np.random.default_rng(0).random((2, 20, 3, 5), np.float32)


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def zipped(data, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("states.npy", data)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def with_value(value, entity=0, dtype=np.float32):
    states = GOOD.astype(dtype)
    states[1, 4, entity, 0] = value
    return states


@pytest.mark.parametrize(
    "states",
    [GOOD, GOOD.astype(">f8"), np.asfortranarray(GOOD), GOOD[..., :3], with_value(np.nan, 2)],
)
def test_prediction_is_read_in_any_layout_and_fixed_entities_are_ignored(states):
    read = read_states(npz(states=states, terminals=np.zeros((2, 20), bool)), MUTABLE, 20)
    np.testing.assert_array_equal(read[:, :, :2], GOOD[:, :, :2, :3])
    assert not read[:, :, 2].any()


REFUSED = {
    "nothing": (b"", "format"),
    "a score": (b'{"composite": 1.0}', "format"),
    "a pickle": (pickle.dumps({"states": GOOD}), "format"),
    "another key": (npz(frames=GOOD), "format"),
    "cut short": (zipped(npy(GOOD)[:-4]), "format"),
    "bzip2": (zipped(npy(GOOD), zipfile.ZIP_BZIP2), "format"),
    "objects": (npz(states=GOOD.astype(object)), "dtype"),
    "text": (npz(states=GOOD.astype(str)), "dtype"),
    "a missing window": (npz(states=GOOD[:1]), "shape"),
    "no alive": (npz(states=GOOD[..., :2]), "shape"),
    "short terminals": (npz(states=GOOD, terminals=np.zeros(2)), "shape"),
    "NaN": (npz(states=with_value(np.nan)), "finite"),
    "too large for float32": (npz(states=with_value(1e300, dtype=float)), "finite"),
    "NaN terminals": (npz(states=GOOD, terminals=np.full((2, 20), np.nan)), "finite"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bad_prediction_is_refused_by_its_kind(name):
    data, kind = REFUSED[name]
    with pytest.raises(Refusal) as refused:
        read_states(data, MUTABLE, 20)
    assert refused.value.kind == kind


@pytest.mark.parametrize(
    "start", [npy(GOOD), npy(np.zeros(0)), b"\x93NUMPY\x02\x00" + (2**25).to_bytes(4, "little")]
)
def test_bomb_is_refused_without_being_unpacked(start):
    bomb = zipped(start + bytes(2**25))
    tracemalloc.start()
    try:
        with pytest.raises(Refusal):
            read_states(bomb, MUTABLE, 20)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("game", ["pong", "snake", "asteroids"])
def test_workspaces_scorer_agrees_with_the_judges(game):
    windows = _data.windows(game, "val", 24, None)
    prediction, arrays = constant_velocity(windows.inputs()), _data.arrays_of(windows)
    prediction["states"][::3, :, ::2, 2] = 0
    found = scores(prediction["states"][:, SCORED_STEPS], arrays["truth"], arrays["scored"])
    assert found["composite"] == pytest.approx(score(prediction, windows).composite, abs=1e-9)
    assert 0 < found["alive_f1_20"] < 1
