"""Predictions as people save them, and those that are refused."""

import gzip
import io
import json
import pickle
import re
import tarfile
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.state.playing import (
    manifest_of,
    noisy,
    outcomes_of,
    outcomes_of_upload,
    trajectory,
    two_games,
    windows_of,
)
from worldboard import handout
from worldboard.errors import SubmissionError
from worldboard.results import summarise
from worldboard.tracks.state import track
from worldboard.tracks.state._publishing import Source, build


def coarse(windows):
    """What float16 holds exactly."""
    return tuple(each.astype("f2").astype("f4") for each in noisy(windows))


@pytest.fixture(scope="module")
def dataset():
    return two_games(12)


@pytest.fixture(scope="module")
def rows(dataset):
    """(id, states, terminals) in no order, each up to its last mutable entity."""
    found = []
    for episode in dataset.episodes:
        windows = windows_of(dataset, episode)
        for id, mask, states, ends in zip(
            windows.ids, windows.mutable_mask, *coarse(windows), strict=True
        ):
            found.append((id, states[:, : mask.sum()], ends))
    return [found[at] for at in np.random.default_rng(0).permutation(len(found))]


def columns(rows, dtype="f4", channels=3, order="C"):
    states = np.zeros((len(rows), 20, 12, channels), dtype, order)
    for row, (_, own, _) in zip(states, rows, strict=True):
        row[:, : own.shape[1], :3] = own
    ids, _, terminals = zip(*rows, strict=True)
    return {"ids": np.array(ids), "states": states, "terminals": np.array(terminals, dtype)}


def npz(arrays, save=np.savez):
    save(file := io.BytesIO(), **arrays)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def tensor(name, array):
    described = {f"{name}_shape": json.dumps(array.shape), f"{name}_dtype": array.dtype.name}
    return {name: array.tobytes(), **described}


def records(rows, dtype="f4"):
    return [
        {"episode_id": id, **tensor("states", states.astype(dtype)), **tensor("terminals", ends)}
        for id, states, ends in rows
    ]


def parquet(records, **how):
    table = records if isinstance(records, pa.Table) else pa.Table.from_pylist(records)
    pq.write_table(table, file := io.BytesIO(), **how)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def by_game(rows):
    return {game: [row for row in rows if row[0].startswith(game)] for game in ("drift", "swarm")}


def by_batch(rows):
    names = {row[0][:-4] for row in rows}
    return {
        name: sorted((row for row in rows if row[0][:-4] == name), key=lambda r: r[0])
        for name in names
    }


def as_tensors(rows):
    saved = columns(rows)
    return pa.table(
        {
            "id": pa.array(saved["ids"]).dictionary_encode(),
            "states": pa.FixedShapeTensorArray.from_numpy_ndarray(saved["states"]),
            "terminals": saved["terminals"].tolist(),
        }
    )


CLUTTER = {
    "losses.npy": npy(np.zeros(3)),
    "metrics.parquet": parquet([{"loss": 1}]),
    "model.pt": b"",
    "__MACOSX/._a.npz": b"x",
    "notes.txt": b"x",
    "log.txt.gz": gzip.compress(b"x"),
}
SAVED = {
    "one npz": lambda rows: npz(columns(rows)),
    "float64, compressed, all channels": lambda rows: npz(
        columns(rows, "f8", 23), np.savez_compressed
    ),
    "float16": lambda rows: npz(columns(rows, "f2")),
    "big-endian, Fortran": lambda rows: npz(columns(rows, ">f4", order="F")),
    "ids as bytes": lambda rows: npz(columns(rows) | {"ids": columns(rows)["ids"].astype("S")}),
    "other names": lambda rows: npz(
        dict(zip(("id", "predicted_states", "terminal"), columns(rows).values(), strict=True))
    ),
    "beside other states": lambda rows: npz(
        {"context_states": np.zeros((len(rows), 8, 12, 23))} | columns(rows)
    ),
    "keys by game": lambda rows: npz(
        {
            f"{game}_{key}": array
            for game, own in by_game(rows).items()
            for key, array in columns(own).items()
        }
    ),
    "keys by id": lambda rows: npz(
        {
            key: array
            for id, states, ends in rows
            for key, array in ((id, states), (f"{id}_terminals", ends))
        }
    ),
    "npz for each game, zipped": lambda rows: zipped(
        {f"out/{game}.npz": npz(columns(own)) for game, own in by_game(rows).items()} | CLUTTER
    ),
    "named as the inputs, with no ids": lambda rows: tarred(
        {
            f"{name}.npz": npz({key: columns(own)[key] for key in ("states", "terminals")})
            for name, own in by_batch(rows).items()
        }
    ),
    "folder of npy": lambda rows: tarred({f"{k}.npy": npy(v) for k, v in columns(rows).items()}),
    "parquet": lambda rows: parquet(records(rows)),
    "parquet that numbers its rows": lambda rows: parquet(
        [{"id": at, "rollout": at} | each for at, each in enumerate(records(rows))]
    ),
    "parquet, gzipped": lambda rows: gzip.compress(parquet(records(rows, "f8"), row_group_size=5)),
    "parquet for each game, tarred": lambda rows: tarred(
        {
            f"{g}/test.parquet": parquet(records(own), compression="zstd")
            for g, own in by_game(rows).items()
        }
    ),
    "parquet of lists": lambda rows: parquet(
        [
            {"id": id, "prediction": states.tolist(), "terminals": ends.tolist()}
            for id, states, ends in rows
        ]
    ),
    "parquet of flat lists": lambda rows: parquet(
        [
            {"id": id, "states": states.ravel(), "states_shape": states.shape, "terminals": ends}
            for id, states, ends in rows
        ]
    ),
    "parquet of tensors": lambda rows: parquet(as_tensors(rows)),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_upload_scores_as_the_program_that_says_the_same(dataset, rows, save):
    assert outcomes_of_upload(dataset, save(rows)) == outcomes_of(dataset, coarse)


def third(rows, **changes):
    saved = records(rows)
    saved[2] |= changes
    return parquet(saved)


def with_nan(rows, column):
    saved = columns(rows)
    saved[column][2, 4] = np.nan
    return npz(saved)


def cut_short(rows):
    saved = columns(rows)
    return zipped({"ids.npy": npy(saved["ids"]), "states.npy": npy(saved["states"])[:-8]})


REFUSED = {
    "THIRD.*column states: it holds 5 bytes, but the shape": lambda rows: third(
        rows, states=b"12345"
    ),
    "THIRD.*column states_dtype: 'object'": lambda rows: third(rows, states_dtype="object"),
    "THIRD.*column states_shape: it is missing": lambda rows: third(rows, states_shape=None),
    "THIRD.*column states: it is null": lambda rows: third(rows, states=None),
    "THIRD.*column states: it holds NaN at .4, 0, 0.": lambda rows: with_nan(rows, "states"),
    "THIRD.*column terminals: it holds NaN": lambda rows: with_nan(rows, "terminals"),
    "THIRD.*too large a number": lambda rows: third(
        rows, **tensor("states", np.full((20, 9, 3), 1e99))
    ),
    "THIRD.*Leave out the context": lambda rows: third(
        rows, **tensor("states", np.zeros((28, 9, 3)))
    ),
    r"THIRD.*\[20, 1, 3\]. Give \[20, ": lambda rows: third(
        rows, **tensor("states", np.zeros((20, 1, 3)))
    ),
    "THIRD.*column terminals: its shape": lambda rows: third(
        rows, **tensor("terminals", np.zeros(3))
    ),
    "THIRD, column states: this window is missing.*1 of 36": lambda rows: npz(
        columns(rows[:2] + rows[3:])
    ),
    "THIRD.*column ids.*already": lambda rows: npz(columns([*rows, rows[2]])),
    r"episode <b>\? in.*no such window": lambda rows: third(rows, episode_id="<b>\n"),
    "episode .*column states: .*pickled": lambda rows: npz(columns(rows, object)),
    "column ids: .*pickled.*dtype=str": lambda rows: npz(
        columns(rows) | {"ids": np.array(["a"], object)}
    ),
    "episode .*column states: .*declares float32": cut_short,
    "column states: .*there are 3 ids": lambda rows: npz(
        columns(rows) | {"ids": np.array(list("abc"))}
    ),
    "no column ids": lambda rows: npz({"states": columns(rows)["states"]}),
    "no column ids for my_states": lambda rows: npz(
        {"ids": columns(rows)["ids"], "my_states": columns(rows)["states"]}
    ),
    "no column states, but arr_0": lambda rows: npz({"arr_0": np.zeros(3)}),
    "no column id, but a": lambda rows: parquet([{"a": 1}]),
    "lists differ in length": lambda rows: parquet([{"id": "a", "states": [[[1.0], [1.0, 2.0]]]}]),
    "all.npz was not opened: .*limit of 4 deep": lambda rows: zipped(
        {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"all.npz": npz(columns(rows))})})})}
    ),
    "is a pickle": lambda rows: pickle.dumps(rows),
    "the upload is cut short": lambda rows: parquet(records(rows))[:-100],
    "archive is cut short": lambda rows: npz(columns(rows))[:-100],
}


@pytest.mark.parametrize("words", REFUSED)
def test_unsound_upload_is_refused_by_episode_and_column(dataset, rows, words):
    with pytest.raises(SubmissionError, match=words.replace("THIRD", f"episode {rows[2][0]}")):
        outcomes_of_upload(dataset, REFUSED[words](rows))


def test_empty_batch_needs_no_prediction(monkeypatch):
    monkeypatch.setattr("worldboard.tracks.state._publishing._MOST_WINDOWS", 1)
    sources = [Source("many", map(trajectory, range(2))), Source("one", [trajectory(2)])]
    dataset = build("Uneven", sources, hidden=False)
    files = handout.dev_split("", manifest_of(dataset), dataset.files.__getitem__)
    outcomes = outcomes_of_upload(dataset, zipped(dict(files)))
    assert summarise(manifest_of(dataset), outcomes).result.score == pytest.approx(1)
    assert "empty batch" in outcomes[3].note


def test_answers_say_where_each_window_was_cut():
    played = {each.episode_id: each for each in map(trajectory, range(8))}
    dataset = build("Traced", [Source("drift", played.values())], hidden=False)
    traced = []
    for name, data in handout.dev_split("", manifest_of(dataset), dataset.files.__getitem__):
        if name.startswith("answers/"):
            saved = np.load(io.BytesIO(data))
            traced += zip(saved["sources"], saved["first_frames"], saved["states"], strict=True)
    assert sorted(source for source, _, _ in traced) == sorted(played)
    for source, first, states in traced:
        assert np.array_equal(states, played[source].states[first + 8 : first + 28, :, :3])


def test_agent_that_carries_arrays_is_no_upload_of_predictions(rows):
    files = {"agent.py": b"", "weights.npz": npz(columns(rows)), "a.parquet": parquet([{"a": 1}])}
    assert not track.file_submissions().recognises(io.BytesIO(tarred(files)))


def test_lines_of_the_readme_make_uploads_and_the_inputs_hold_no_answer(tmp_path, monkeypatch):
    dataset = two_games(12, hidden=True)
    manifest = manifest_of(dataset)
    files = dict(handout.inputs(manifest, dataset.files.__getitem__))
    keys = {
        key for name in files if name.endswith(".npz") for key in np.load(io.BytesIO(files[name]))
    }
    assert keys == {"ids", *windows_of(dataset, dataset.episodes[0]).inputs()}
    assert not re.search(
        b"scenario|bounce|secret", " ".join(files).encode() + files["windows.json"]
    )
    ranked = [each["ranked"] for each in json.loads(files["windows.json"])["files"]]
    assert ranked == [each.split == "test" for each in dataset.episodes]

    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    for lines in re.findall("```python\n(.*?)```", files["README.md"].decode(), re.DOTALL):
        exec(lines, {})
    saved = {
        f"predictions/{path.name}": path.read_bytes() for path in tmp_path.glob("predictions/*")
    }
    copied = outcomes_of(
        dataset, lambda each: (each.states[:, [-1] * 20, :, :3], np.zeros((len(each), 20), "f4"))
    )
    for upload in (zipped(saved | files), (tmp_path / "predictions.parquet").read_bytes()):
        assert outcomes_of_upload(dataset, upload) == copied
    with pytest.raises(SubmissionError, match="holds no prediction"):
        outcomes_of_upload(dataset, zipped(files))
