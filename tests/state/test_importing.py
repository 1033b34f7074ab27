"""Data in the published format, in the layouts that people have it in."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.states.files import row, save
from tests.video.test_importing_hub import hub  # noqa: F401
from worldboard import states
from worldboard.errors import DatasetError
from worldboard.tracks import ImportOptions, Manifest, fetch_data, get_track, track_for_data
from worldboard.tracks.state._storage import load

SCENARIOS = ("dash", "halt")


def game_folder(folder, game="drift", names=("test.parquet", "scenario.parquet", "meta.json")):
    """Twelve test episodes of three or four entities, and six that are staged."""
    test, scenario, meta = (folder / name for name in names)
    save(test, [row(f"ep_{at}", game, 30 + at, 3 + at % 2, seed=at) for at in range(12)])
    staged = [f"scenario_{SCENARIOS[at % 2]}_case_{at}" for at in range(6)]
    save(scenario, [row(name, game, 28, seed=20 + at) for at, name in enumerate(staged)])
    meta.write_text(json.dumps({"max_entities": 6}))
    return folder


def imported(path, secret=None, **settings):
    track = track_for_data(path)
    assert track.name == "state"
    return track.read(path, ImportOptions(secret=secret, settings=settings))


def batches(dataset):
    return [load(dataset.files[name]) for each in dataset.episodes for name in each.files]


def windows(dataset):
    return sum(map(len, batches(dataset)))


def frozen(dataset):
    return Manifest.of(dataset, track="state", scorer_version=1).to_bytes()


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return imported(game_folder(tmp_path_factory.mktemp("drift")))


def test_public_data_is_used_whole(usual):
    assert {each.split for each in usual.episodes} == {"dev"}
    assert {each.entities for each in batches(usual)} == {6}
    named = [name for each in batches(usual) for name in each.scenarios]
    assert sorted(name or "" for name in named) == [""] * 12 + ["dash"] * 3 + ["halt"] * 3


def test_hidden_data_is_ranked_as_test(tmp_path):
    assert "test" in {each.split for each in imported(game_folder(tmp_path), b"secret").episodes}


@pytest.mark.parametrize(
    ("inside", "names"),
    [
        ("download/data/Drift é [1]", ("test.parquet", "scenario.parquet", "meta.json")),
        ("", ("Test.PARQUET", "Scenario.parquet", "META.JSON")),
        ("", ("test-00000-of-00001.parquet", "drift_scenarios.parquet", "meta.json")),
    ],
)
def test_wrapping_folders_and_spelling_change_nothing(tmp_path, usual, inside, names):
    game_folder(tmp_path / inside, names=names)
    assert frozen(imported(tmp_path)) == frozen(usual)


def test_what_is_not_scored_is_not_read(tmp_path, usual):
    (game_folder(tmp_path) / "__MACOSX").mkdir()
    for name in ("train.parquet", "__MACOSX/test.parquet", "._test.parquet", "mine_test.parquet"):
        (tmp_path / name).write_text("junk")
    assert frozen(imported(tmp_path)) == frozen(usual)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_meta_may_be_saved_by_windows(tmp_path, usual, encoding):
    (game_folder(tmp_path) / "meta.json").write_text('{"max_entities": 6}\r\n', encoding)
    assert frozen(imported(tmp_path)) == frozen(usual)


def test_without_meta_the_largest_episode_gives_the_slots(tmp_path):
    (game_folder(tmp_path) / "meta.json").unlink()
    assert {each.entities for each in batches(imported(tmp_path))} == {4}


def test_a_file_imports_by_itself_under_any_name(tmp_path):
    file = game_folder(tmp_path) / "test.parquet"
    assert windows(imported(file)) == windows(imported(file.rename(tmp_path / "upload"))) == 12


def test_games_are_known_by_their_rows_and_can_be_chosen(tmp_path):
    game_folder(tmp_path / "a", "tetris")
    save(tmp_path / "b" / "test.parquet", [row(f"e{at}", f"../G{at % 2}") for at in range(8)])
    assert windows(imported(tmp_path)) == 26
    assert windows(imported(tmp_path, games="Tetris, ../g1")) == 22


def test_a_share_of_each_split_can_be_taken_and_the_version_says_so(tmp_path):
    dataset = imported(game_folder(tmp_path), episodes="7")
    assert windows(dataset) == 7 + 6
    assert "7 of its 12 test episodes" in dataset.description


@pytest.mark.parametrize(
    ("id", "name"),
    [
        ("wall_bounce_007", "wall_bounce"),
        ("drift-scenario-crash-ep3", "crash"),
        *((id, "unnamed") for id in ("odd", "ep_7", "scenario_7", "fade0123", "a3f9_c_11")),
    ],
)
def test_a_staged_episode_is_named_by_the_words_in_its_id(tmp_path, id, name):
    dataset = imported(save(tmp_path / "scenario.parquet", [row(id)]))
    assert batches(dataset)[0].scenarios == (name,)


def test_a_version_says_when_its_positions_are_in_other_units(tmp_path, usual):
    pixels = np.full((40, 4, 23), [320, 240, 1] + [0] * 20, np.float32)
    file = save(tmp_path / "test.parquet", [row(f"e{at}", states=pixels + at) for at in range(3)])
    assert "far outside 0..1 in drift" in imported(file).description
    assert "outside" not in usual.description


@pytest.mark.parametrize("shape", [None, "", "[]", "[0]"])
def test_a_tensor_with_empty_cells_is_absent(tmp_path, shape):
    empty = {"globals": b"", "globals_shape": shape, "globals_dtype": ""}
    dataset = imported(save(tmp_path / "test.parquet", [row() | empty]))
    assert not batches(dataset)[0].globals.any()


def test_generated_data_imports(tmp_path):
    states.generate("pong", tmp_path, episodes=dict.fromkeys(states.USUAL, 4))
    assert windows(imported(tmp_path)) == 8


def written(name, content):
    return lambda folder: (folder / name).write_text(content)


def saved(name, *rows):
    return lambda folder: save(folder / name, rows)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            saved("test.parquet", row("ep_3", actions=np.full((40, 7), np.nan))),
            r"test.parquet, episode ep_3, column actions: it holds NaN",
        ),
        (saved("test.parquet", row(), row()), "episode ep_0, column episode_id: an earlier row"),
        (saved("copy/test.parquet", row()), "test.parquet has the same id"),
        (saved("other/train.parquet", row()), "other has train.parquet, but no test.parquet"),
        (written("test.parquet", "version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
        (written("meta.json", "{"), "meta.json is no JSON .* remove it"),
        (written("meta.json", '{"max_entities": "many"}'), "max_entities as 'many'"),
        (written("meta.json", '{"max_entities": 3}'), "whose num_entities is 4"),
        (written("meta.json", '{"max_entities": 900000000}'), "900,000,000 entities"),
        (
            lambda folder: [each.unlink() for each in folder.glob("*.parquet")],
            "has no test.parquet",
        ),
        (
            lambda folder: [states.write(each, []) for each in folder.glob("*.parquet")],
            "has no episodes",
        ),
    ],
)
def test_bad_data_is_refused_with_its_place(tmp_path, spoil, cause):
    spoil(game_folder(tmp_path))
    with pytest.raises(DatasetError, match=cause):
        imported(tmp_path)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"games": "pong"}, "some of: drift"), ({"games": ","}, "empty"), ({"episodes": "0"}, "1 or")],
)
def test_a_bad_setting_is_refused(tmp_path, settings, cause):
    with pytest.raises(DatasetError, match=cause):
        imported(game_folder(tmp_path), **settings)


def test_other_parquet_data_is_left_to_other_tracks(tmp_path):
    file = save(tmp_path / "test.parquet", [{"episode_id": "a", "video": "a.mp4"}])
    assert not get_track("state").recognises(tmp_path)
    assert not get_track("state").recognises(file)


def test_a_hub_id_downloads_only_what_is_scored(hub, tmp_path, usual):  # noqa: F811
    files = {
        f"data/drift/{each.name}": each.read_bytes()
        for each in game_folder(tmp_path / "made").iterdir()
    }
    hub.repositories["lab/games"] = {**files, "data/drift/train.parquet": b"", "demo.mp4": b""}
    dataset = imported(fetch_data("lab/games"))
    assert hub.fetched == files.keys()
    assert (dataset.title, frozen(dataset)) == ("lab/games", frozen(usual))


def test_run_scores_a_folder_as_the_library_does(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLDBOARD_SANDBOX", "bubblewrap")
    kit = next(each for each in get_track("state").kits if each.name == "copy-last")
    command = ["run", game_folder(tmp_path), kit.folder, "--json", "--set", "episodes=1"]
    done = subprocess.run([sys.executable, "-m", "worldboard", *command], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    expected = [
        states.score(states.copy_last(each.inputs()), each).composite
        for each in batches(imported(tmp_path, episodes="1"))
    ]
    assert [task["score"] for task in json.loads(done.stdout)["tasks"]] == pytest.approx(expected)
