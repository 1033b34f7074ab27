"""`worldboard generate`, and the seeds behind it."""

import json
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from tests.states.files import load, row, save
from worldboard import games, states
from worldboard.cli._generate import _sizes
from worldboard.errors import ConflictError, InputError

COMMAND = [sys.executable, "-m", "worldboard", "generate"]
SPLITS = ("train", "val", "test", "scenario")
FEW = dict.fromkeys(SPLITS, 3)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_writes_every_game_in_the_published_format(tmp_path):
    done = subprocess.run(
        [*COMMAND, "all", tmp_path, "--episodes", "2,scenario=12"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(games.NAMES)
    for game in games.NAMES:
        meta = json.loads((tmp_path / game / "meta.json").read_text())
        for split in SPLITS:
            rows = load(tmp_path / game / f"{split}.parquet")
            assert len(rows) == meta[f"num_{split}"] == (12 if split == "scenario" else 2)
            for each in rows:
                frames, entities = each["num_frames"], each["num_entities"]
                assert (each["game_id"], entities <= meta["max_entities"]) == (game, True)
                assert each["states"].shape == (frames, entities, 23)
                assert each["registry"].shape == (entities, 34)
                assert (each["actions"].shape, each["globals"].shape) == ((frames, 7), (frames, 17))
                assert each["gameplay_mask"].shape == (entities, 14)
        named = {re.fullmatch(r"scenario_(.+?)_case_\d+", each["episode_id"])[1] for each in rows}
        assert named == meta["scenarios"].keys()


def test_a_file_holds_the_draws_in_order_and_the_same_bytes_each_time(tmp_path):
    told = []
    for name in "ab":
        states.generate(
            "pong", tmp_path / name, episodes={"val": 70}, progress=lambda *at: told.append(at)
        )
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a").keys() == {"val.parquet", "meta.json"}
    assert told == [(done, 70) for done in range(1, 71)] * 2
    for index, trajectory in enumerate(states.read(tmp_path / "a" / "val.parquet")):
        np.testing.assert_array_equal(trajectory.states, states.draw("pong", "val", index).states)


def test_no_two_places_or_secrets_share_an_episode():
    drawn = [
        states.draw("pong", split, index, secret).states.tobytes()
        for split in SPLITS
        for index in range(5)
        for secret in (None, b"", b"ours")
    ]
    assert len(set(drawn)) == len(drawn)


def test_a_folder_gains_splits_and_the_same_command_may_be_repeated(tmp_path):
    for episodes in ({"train": 4}, {"val": 2}, {"train": 4}):
        states.generate("pong", tmp_path, episodes=episodes)
    meta = json.loads((tmp_path / "meta.json").read_text())
    assert (meta["num_train"], meta["num_val"], "num_test" in meta) == (4, 2, False)


@pytest.mark.parametrize(
    "other",
    [
        lambda folder: states.generate("snake", folder, episodes=FEW),
        lambda folder: states.generate("pong", folder, episodes=FEW, secret=b"7"),
        lambda folder: states.generate("pong", folder, episodes={"test": 9}),
        lambda folder: save(folder / "scenario.parquet", [row(game="pong")]),
        lambda folder: (folder / "val.parquet").write_text("mine"),
        lambda folder: (folder / "meta.json").write_text('{"game_id": "pong"}'),
    ],
)
def test_other_data_is_replaced_only_when_asked(tmp_path, other):
    other(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ConflictError, match="--overwrite"):
        states.generate("pong", tmp_path, episodes=FEW)
    assert contents(tmp_path) == before
    states.generate("pong", tmp_path, episodes=FEW, overwrite=True)
    states.generate("pong", tmp_path / "fresh", episodes=FEW)
    for name, data in contents(tmp_path / "fresh").items():
        assert (tmp_path / name).read_bytes() == data


def test_a_stopped_command_leaves_no_file(tmp_path):
    with subprocess.Popen([*COMMAND, "pong", tmp_path, "--episodes", "1,000,000"]) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ([], {"train": 10_000, "val": 3_000, "test": 3_000, "scenario": 3_000}),
        (["Train = 10,000, val=5"], {"train": 10_000, "val": 5}),
        (["train=9", "3"], FEW | {"train": 9}),
    ],
)
def test_counts_are_taken_as_people_type_them(given, sizes):
    assert _sizes(given) == sizes


@pytest.mark.parametrize(
    ("game", "episodes", "cause"),
    [
        ("pang", "1", "Choose one of: .*pong"),
        ("pong", "dev=1", "no split"),
        ("pong", "-1", "whole"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(tmp_path, game, episodes, cause):
    with pytest.raises(InputError, match=cause):
        states.generate(game, tmp_path / "new", episodes=_sizes([episodes]))
    assert not any(tmp_path.iterdir())
