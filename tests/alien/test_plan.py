"""An organiser's plan, and the version that it gives."""

import pytest

from worldboard.errors import DatasetError
from worldboard.tracks import ImportOptions, track_for_data
from worldboard.tracks.alien import track


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "plan.toml"
        path.write_text(f"[alien]\n{text}")
        assert track_for_data(path) is track
        return track.read(path, ImportOptions(**options))

    return read


def test_each_plan_has_a_hidden_world_of_its_own_and_the_same_public_one(read):
    plans = ("", "draw = 2", "rounds = 2")
    usual, drawn, other = (read(f'world = "logic"\n{each}', secret=b"s") for each in plans)
    assert usual == track.shipped[1].make(b"s")
    assert len({each.files["test/world.json"] for each in (usual, drawn, other)}) == 3
    assert len({each.files["dev/world.json"] for each in (usual, drawn, other)}) == 1
    assert "not comparable" in usual.description


def test_settings_go_before_the_file_and_fewer_tasks_keep_their_mix(read):
    chosen = {
        "settings": {"tasks": "10", "test_every_round": "false"},
        "runs": 2,
        "runs_given": True,
    }
    dataset = read('world = "logic"\ntasks = 30\nruns = 5', **chosen)
    ranked = [each for each in dataset.episodes if each.condition is None]
    assert [len(each.parts) for each in ranked] == [10, 10]
    assert (dataset.rules["unprovable"], dataset.rules["test_every_round"]) == (3, False)
    assert len({part.family for part in ranked[0].parts}) > 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('world = "chess"', "`world` is 'chess'.*code or logic"),
        ("round = 2", "Did you mean `rounds`"),
        ("tasks = 71", "`tasks` is '71'"),
        ("copies = true", "cannot be true or false"),
        ("rounds = 12\nprobes = 200", "Lower `rounds` or `probes`"),
        ("rounds = ", "no valid TOML"),
    ],
)
def test_bad_plan_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(DatasetError, match=cause):
        read(text)
