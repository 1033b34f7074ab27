"""A benchmark.toml, as people write and save it, and the data that it names."""

import re
import shutil

import pytest

from tests.web.test_imports import files_in, zipped
from worldboard.errors import DatasetError
from worldboard.publishing import gather, parse_file, read_data, template_text
from worldboard.schemas import ImportOrder, Recipe
from worldboard.store.versions import drafting
from worldboard.tracks import all_tracks, get_track, unwatched

FILE = """\
name = "maze"
title = "Mazes à deux"
data = "tasks/new"
runs = 2
closes_at = 2099-06-30T18:00:00+02:00

[limits]
cpus = 2
"""


@pytest.fixture
def folder(tmp_path, sample_folder):
    shutil.copytree(sample_folder, tmp_path / "maze/tasks/new")
    return tmp_path / "maze"


def refusal(path, **how):
    with pytest.raises(DatasetError) as raised, gather(path, ImportOrder(), **how) as materials:
        drafting.from_materials(materials, unwatched)
    return str(raised.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("benchmark.toml", FILE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("Benchmark.TOML", FILE.encode("utf-16")),
        ("benchmark.toml.txt", FILE.encode("cp1252")),
        ("benchmark.toml", FILE.replace(" = ", "\u00a0=\u00a0").encode()),
        ("benchmark.toml", FILE.replace("tasks/new", r".\tasks\new" + "\\").encode()),
        ("benchmark.toml", FILE.replace("tasks/new", r"Tasks\\New").encode()),
        ("benchmark.toml", FILE.replace('"tasks/new"', r"'tasks\new'").encode()),
    ],
)
def test_it_means_the_same_however_it_was_saved(folder, name, content):
    (folder / name).write_bytes(content)
    packed = folder.with_suffix(".zip")
    packed.write_bytes(zipped(files_in(folder, "My maze/") | {f"__MACOSX/._{name}": b"\0"}))
    for path in (folder / name, folder, packed):
        track, dataset = read_data(path, Recipe(), unwatched)
        found = (track.name, dataset.title, len(dataset.episodes), dataset.limits.cpus)
        assert found == ("worldtest", "Mazes à deux", 6, 2)


def test_what_is_given_goes_before_the_file():
    file = parse_file(b'name="a"\nhidden=true\nruns=2\n[settings]\nhorizon=8\ngames=["x", "y"]')
    whole = file.under(ImportOrder(hidden=False, settings="horizon=4"))
    assert (whole.benchmark, whole.hidden, whole.runs) == ("a", False, 2)
    assert whole.track_settings() == {"horizon": "4", "games": "x,y"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("hiden = true", "line 2: there is no key 'hiden'. Did you mean `hidden`?"),
        ('deadline = "x"', "Did you mean `closes_at`?"),
        ('hidden = "yes"', "line 2: `hidden` is 'yes'. Write true or false"),
        ("hidden = True", "line 2, column 10). Write true or false, in lower case."),
        ("title = \u201cMazes\u201d", "line 2, column 9). It has curly quotes"),
        ("```", "Remove the lines of backticks"),
        ("title = Mazes", "put quotes around it"),
        ('name = "twice"', "Give each key and table once."),
        ("runs = 0", "line 2: `runs` is 0. It should be greater than or equal to 1."),
        ("runs = true", "Write a whole number"),
        ("cpus = 2", "Put it below a line [limits]."),
        ("[limits]\nmemory = 9", "line 3: there is no limit 'memory'. Did you mean `memory_mib`?"),
        ("[limits]\nmemory_mib = 1", "line 3: Correct 'memory_mib'"),
        ("[settings]\nhidden = true", "line 3: `hidden` has fallen into [settings]."),
        ('data = "tasks"\n[settings]\nx = 1', "line 4: The worldtest track has no setting 'x'."),
        ('closes_at = "30/06/2099"', "line 2: '30/06/2099' is no date and time."),
        ("closes_at = 2001-01-01", "line 2: 2001-01-01 00:00 UTC has passed."),
        ('description = "\\u0000"', "line 2: The text holds the control character"),
        ('data = "tasks/old"', "has no folder 'tasks/old'. It has: benchmark.toml, tasks."),
        ('track = "video"', "is no data for the video track"),
        ('data = "."\n[alien]', "line 3: [alien] stands for the data."),
        ("[video]", "Call this table [settings]."),
    ],
)
def test_a_slip_is_named_with_its_line_and_its_fix(folder, line, said):
    (folder / "benchmark.toml").write_text(f'name = "maze"\n{line}\n')
    message = refusal(folder)
    assert message.startswith(str(folder / "benchmark.toml")) and said in message


def test_no_path_leaves_an_upload(tmp_path, sample_folder):
    upload = tmp_path / "upload"
    for key in ("data", "sealed_from"):
        for path in (sample_folder, f"../../../{sample_folder}", "~/data", r"C:\data"):
            toml = f"name = 'maze'\n{key} = '{path}'".encode()
            upload.write_bytes(zipped({"benchmark.toml": toml, "x": b""}))
            message = refusal(upload, uploaded_as="a.zip")
            assert re.match("a.zip/benchmark.toml, line 2: .* leaves the archive", message)


def test_a_file_that_is_empty_or_lies_too_deep_is_not_passed_over(folder):
    (folder / "empty").mkdir()
    (folder / "empty/benchmark.toml").touch()
    assert "is empty" in refusal(folder / "empty")
    (folder / "config").mkdir()
    (folder / "config/benchmark.toml").write_text("hidden = true")
    assert "config/benchmark.toml lies too deep" in refusal(folder)


def test_held_out_data_inside_the_data_is_kept_apart_and_nothing_is_moved(folder):
    (folder / "tasks/held").mkdir()
    (folder / "tasks/held/answer").touch()
    (folder / "benchmark.toml").write_text('sealed_from = "tasks/held"')
    before = files_in(folder)
    with gather(folder, ImportOrder()) as materials:
        assert materials.held_out == folder / "tasks/held"
        assert [each.name for each in (materials.data / "tasks").iterdir()] == ["new"]
    assert files_in(folder) == before


def test_a_plan_can_stand_in_the_file_or_beside_it(tmp_path):
    plan = "[alien]\ntasks = 7\n"
    (tmp_path / "alien.toml").write_text(plan)
    (tmp_path / "within.toml").write_text(f'name = "a"\nruns = 2\n{plan}')
    (tmp_path / "benchmark.toml").write_text("runs = 2")
    alone = read_data(tmp_path / "alien.toml", Recipe(runs=2), unwatched)
    assert (alone[0], alone[1].rules["tasks"]) == (get_track("alien"), 7)
    for path in (tmp_path / "within.toml", tmp_path):
        assert read_data(path, Recipe(), unwatched) == alone


@pytest.mark.parametrize("track", [None, *all_tracks()], ids=lambda it: it and it.name)
def test_each_line_of_a_template_works_with_its_hash_taken_off(track):
    text = template_text("maze", track)
    filled = re.sub(r"(?m)^# (\w+ = [^ ])", r"\1", text)
    assert parse_file(text.encode()).order.benchmark == "maze"
    order = parse_file(filled.encode()).order
    assert (order.hidden, order.total_quota, order.memory_mib) == (True, 50, 4096)


def test_a_lone_folder_with_a_file_of_its_own_does_not_replace_the_data_beside_it(folder):
    (folder / "benchmark.toml").write_text(FILE)
    (folder.parent / "README.txt").touch()
    with gather(folder.parent, ImportOrder()) as materials:
        assert materials.order.benchmark == "maze"
    (folder.parent / "walker.sexp").touch()
    assert "lies too deep" in refusal(folder.parent)
