"""An organiser's choice of tasks and terms, and the version that it makes."""

import pytest

from worldboard import games, starters
from worldboard.errors import DatasetError
from worldboard.tracks import ImportOptions, import_options, track_for_data, unwatched
from worldboard.tracks.research import track

PLAN = """\
# Für unser Labor
[research]
tasks = ["pong", "snake/dreamer"]
runs = 4
budget_seconds = 30
gpus = 1
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path / "plan.toml"


def tasks_of(dataset):
    return list(dict.fromkeys(episode.task for episode in dataset.episodes))


def test_shipped_benchmark_has_every_game_with_every_starter():
    tasks = tasks_of(track.shipped[0].make(None))
    assert len(tasks) == 32
    assert set(tasks) == {f"{game}/{name}" for game in games.NAMES for name in starters.NAMES}


def test_plan_chooses_tasks_runs_and_terms(path):
    assert track_for_data(path) is track
    dataset = track.read(path, ImportOptions())
    assert tasks_of(dataset) == [*(f"pong/{name}" for name in starters.NAMES), "snake/dreamer"]
    assert len(dataset.episodes) == 5 * 4
    assert (dataset.rules["budget_seconds"], dataset.rules["gpus"]) == (30, 1)
    assert dataset.limits.gpus == 0, "GPUs go to commands, and not to the agent itself."
    assert "GPUs: 1" in dataset.description


def test_command_line_goes_ahead_of_the_file(path):
    settings = {"tasks": "Pong_D3PM, pong/ar-*", "budget_seconds": "7.5", "control": "false"}
    dataset = track.read(path, import_options(track, 3, settings, unwatched))
    assert tasks_of(dataset) == ["pong/ar_transformer", "pong/d3pm"]
    assert len(dataset.episodes) == 2 * 3
    assert (dataset.rules["budget_seconds"], dataset.rules["control"]) == (7.5, False)


@pytest.mark.parametrize(
    "data",
    [PLAN.encode(each) for each in ("utf-8-sig", "utf-16", "cp1252")]
    + [PLAN.replace("\n", end).encode() for end in ("\r\n", "\r")],
)
def test_plan_is_read_however_it_was_saved_and_named(path, tmp_path, data):
    (tmp_path / "plan.txt").write_bytes(data)
    assert track.recognises(tmp_path / "plan.txt")
    assert track.read(tmp_path / "plan.txt", ImportOptions()) == track.read(path, ImportOptions())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "a TOML file with a \\[research\\] table"),
        ("[research\n", "no valid TOML.*line 1"),
        ("runs = 2\n[research]", "'runs' outside"),
        ("[research]\nbudget_second = 5", "Did you mean `budget_seconds`"),
        ("[research]\nbudget_seconds = -5", "`budget_seconds` is '-5'.*greater than"),
        ("[research]\nbudget_seconds = inf", "`budget_seconds`.*finite"),
        ("[research]\ngpus = true", "`gpus` cannot be true"),
        ("[research]\npreset = 'huge'", "'small' or 'full'"),
        ("[research]\ntasks = ['pnog']", "Did you mean `pong`"),
        ("[research]\ntasks = []", "`tasks` is empty"),
        ("[research]\npackages = ['a; b']", "`packages`"),
        ("[research]\npackages = ['scipy']", "torch, which `packages` leaves out"),
    ],
)
def test_bad_plan_is_refused_with_its_cause(path, text, said):
    path.write_text(text)
    with pytest.raises(DatasetError, match=said):
        track_for_data(path).read(path, ImportOptions())


def test_runs_and_sites_have_their_own_contexts_and_a_games_starters_share_them(path):
    here, there = (track.read(path, ImportOptions(secret=each)) for each in (b"here", b"there"))
    keys = [
        dataset.files[episode.files[0]]
        for dataset in (here, there)
        for episode in dataset.episodes
        if episode.split == "test"
    ]
    assert len(keys) == 2 * 5 * 4 and len(set(keys)) == 2 * 2 * 4
    assert not set(keys) & set(track.read(path, ImportOptions()).files.values())
