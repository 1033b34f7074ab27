"""The state metrics against their definitions, written again in plain numpy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from worldboard import metrics
from worldboard.metrics import MetricsInputError, StateCounts


def plain_f1(predicted, real):
    hits = np.sum(predicted & real)
    if not predicted.any() and not real.any():
        return 1.0
    if hits == 0:
        return 0.0
    precision, recall = hits / predicted.sum(), hits / real.sum()
    return 2 * precision * recall / (precision + recall)


def plain_scores(prediction, truth, mask):
    predicted, real = (np.asarray(each, np.float64)[mask] for each in (prediction, truth))
    position_l1 = np.abs(predicted[:, :2] - real[:, :2]).sum(1).mean() if mask.any() else 0.0
    alive_f1 = plain_f1(predicted[:, 2] > 0.5, real[:, 2] > 0.5)
    composite = 0.9 * max(0, 1 - position_l1) + 0.1 * alive_f1
    return {"position_l1": position_l1, "alive_f1": alive_f1, "composite": composite}


def batch(windows=7, entities=5, channels=(3, 23), dtype=np.float32):
    rng = np.random.default_rng(windows)
    states = [rng.random((windows, entities, each)).astype(dtype) for each in channels]
    return *states, rng.random((windows, entities)) < 0.7


@st.composite
def batches(draw):
    sides = draw(st.tuples(st.integers(0, 9), st.integers(0, 40)))
    values = st.sampled_from([0, 0.5, 1, 0.5 + 2**-24]) | st.floats(-3, 3, width=32)
    dtypes = st.sampled_from([np.float32, np.float64])
    states = [
        draw(arrays(draw(dtypes), (*sides, draw(st.integers(3, 6))), elements=values))
        for _ in range(2)
    ]
    return *states, draw(arrays(bool, sides))


@settings(max_examples=100, deadline=None)
@given(batches())
def test_scores_equal_the_definitions(arrays):
    assert metrics.state_scores(*arrays) == pytest.approx(plain_scores(*arrays), abs=1e-9)


@pytest.mark.parametrize(
    ("predicted", "real", "counts", "expected"),
    [
        pytest.param([0.1, 0.2, 1], [0.3, 0.5, 1], True, (0.5, 1, 0.55), id="axes add"),
        pytest.param([0.1, 0.2, 0], [0.3, 0.5, 0], True, (0.5, 1, 0.55), id="the dead count"),
        pytest.param([0, 0, 0.5], [0, 0, 1], True, (0, 0, 0.9), id="a half is dead"),
        pytest.param([0, 0, 0], [0, 0, 0.5], True, (0, 1, 1), id="a true half is dead"),
        pytest.param([0, 0, 0.5 + 1e-12], [0, 0, 1], True, (0, 1, 1), id="just over a half"),
        pytest.param([0, 0, 1], [0, 0, 0], True, (0, 0, 0.9), id="a false positive"),
        pytest.param([0, 0, 1], [1, 1, 1], True, (2, 1, 0.1), id="an error over one"),
        pytest.param([0, 0, 0], [1, 1, 1], False, (0, 1, 1), id="an empty mask"),
        pytest.param([np.nan] * 3, [np.inf] * 3, False, (0, 1, 1), id="junk outside the mask"),
    ],
)
def test_edge_cases(predicted, real, counts, expected):
    scores = metrics.state_scores([[predicted]], [[real]], [[counts]])
    assert list(scores) == ["position_l1", "alive_f1", "composite"]
    assert list(scores.values()) == pytest.approx(expected)


@pytest.mark.parametrize("sides", [(0, 5), (5, 0)])
def test_no_entities_score_as_an_empty_mask(sides):
    assert metrics.state_counts(*batch(*sides)) == StateCounts()


def test_a_large_batch_loses_no_precision():
    arrays = batch(20_001, 53, (3, 4))
    assert metrics.state_scores(*arrays) == pytest.approx(plain_scores(*arrays), abs=1e-12)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "stored",
    [
        np.asfortranarray,
        unaligned,
        lambda array: np.stack([array * 0, array], 1)[:, 1].astype(array.dtype, copy=False),
        lambda array: np.repeat(array, 2, 1)[:, ::2],
        lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
        lambda array: array[..., :3] if array.ndim == 3 else array,
        lambda array: array.astype(">f8"),
        lambda array: array.astype(np.longdouble),
        np.ndarray.tolist,
    ],
)
def test_storage_changes_no_bit(stored):
    arrays = batch(41, 13)
    assert metrics.state_counts(*map(stored, arrays)) == metrics.state_counts(*arrays)


def test_any_byte_but_zero_is_true_in_a_mask():
    *states, mask = batch(41, 13)
    as_pil_gives_it = (mask * np.uint8(254)).view(bool)
    assert metrics.state_counts(*states, as_pil_gives_it) == metrics.state_counts(*states, mask)


def test_a_field_of_records_is_read_by_its_own_strides():
    prediction, truth, mask = batch(channels=(3, 3), dtype=np.float64)
    records = np.zeros(prediction.shape, [("value", np.float64), ("other", np.float32)])
    records["value"] = prediction
    expected = metrics.state_counts(prediction, truth, mask)
    assert metrics.state_counts(records["value"], truth, mask) == expected


@pytest.mark.parametrize("dtype", [np.float16, np.int64, np.uint8, bool])
def test_other_dtypes_are_scored_by_value(dtype):
    prediction, truth, mask = batch()
    arrays = (prediction * 2).astype(dtype), (truth * 2).astype(dtype), mask
    assert metrics.state_scores(*arrays) == pytest.approx(plain_scores(*arrays))


def test_counts_of_parts_add_to_those_of_the_whole():
    arrays = batch(30)
    predicted, real = np.random.default_rng(0).choice([0, 0.5, 0.8], (2, 30))
    parts = [
        metrics.state_counts(*(each[rows] for each in arrays), (predicted[rows], real[rows]))
        for rows in (slice(1), slice(1, 9), slice(9, None))
    ]
    whole = sum(parts, StateCounts())
    for name, value in plain_scores(*arrays).items():
        assert getattr(whole, name) == pytest.approx(value)
    assert 0 < whole.terminal_f1 == pytest.approx(plain_f1(predicted > 0.5, real > 0.5))


def test_terminal_f1_is_one_when_nothing_ends_and_none_is_foreseen():
    assert metrics.state_counts(*batch(2), ([0.5, 0], [False, False])).terminal_f1 == 1
    assert metrics.state_counts(*batch(2), ([0.5, 0], [True, False])).terminal_f1 == 0


@pytest.mark.parametrize("side", ["prediction", "truth"])
@pytest.mark.parametrize(("at", "channel"), [(0, "x"), (1, "y"), (2, "alive")])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_refused_by_its_place(side, at, channel, value):
    prediction, truth, mask = batch(60)
    mask[44, 3] = True
    (prediction if side == "prediction" else truth)[44, 3, at] = value
    with pytest.raises(MetricsInputError, match=f"{side} .* {channel} of window 44, entity 3"):
        metrics.state_scores(prediction, truth, mask)


@pytest.mark.parametrize(
    ("at", "bad", "cause"),
    [
        (0, np.zeros((5, 3)), "add the first axis"),
        (0, np.zeros((7, 20, 5, 3)), "one step at a time"),
        (0, np.zeros((7, 5, 2)), "x, y and alive"),
        (0, np.zeros((7, 4, 3)), r"\[7, 4\], but truth's .* \[7, 5\]"),
        (1, np.zeros((7, 5, 3), object), "truth holds object"),
        (1, [[[0, 0, 0]], [[0]]], "ragged"),
        (2, np.ones((5, 7), bool), r"mask has the shape \[5, 7\]"),
        (2, np.ones(5, bool), r"as \[B, N\]"),
        (2, np.full((7, 5), 0.3), "mask holds 0.3"),
        (3, np.zeros(7), "no pair"),
        (3, (np.zeros(6), np.zeros(7)), "one for each window"),
        (3, (np.full(7, np.nan), np.zeros(7)), "nan for window 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(at, bad, cause):
    arguments = [*batch(), None]
    arguments[at] = bad
    with pytest.raises(MetricsInputError, match=cause):
        metrics.state_counts(*arguments)
