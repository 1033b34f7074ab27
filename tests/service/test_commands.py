"""The commands that need no server."""

import json
import os
import shutil
import socket
from unittest.mock import patch

import pytest

from tests.servers import worldboard
from worldboard.cli import main
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.versions import benchmarks


@pytest.mark.parametrize("flags", [(), ("--dockerfile", "--kit", "random")])
def test_starter_kit_runs_as_it_is(tmp_path, sample_folder, flags):
    assert worldboard("init", "worldtest", tmp_path / "my agent", *flags).returncode == 0
    done = worldboard("run", sample_folder, tmp_path / "my agent", "--runs", 1, "--json")
    diagnostics = json.loads(done.stdout)["diagnostics"]
    assert (diagnostics["episodes"], diagnostics["lost"]) == (3, [])


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "agent.py").write_text("my work")
    done = worldboard("init", "worldtest", tmp_path)
    assert done.returncode == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my work"]


def test_run_shows_why_an_agent_lost_without_obeying_its_escapes(tmp_path, sample_folder):
    (tmp_path / "mine.py").write_text("import sys\n\nsys.exit('\\x1b[2Jno torch here')\n")
    done = worldboard("run", sample_folder, tmp_path / "mine.py", "--runs", 1, sandbox="bubblewrap")
    assert "Lost 3 of 3 episodes. The agent crashed" in done.stdout
    assert done.stderr.count("no torch here") == 1
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("init", "chess", "new"), "video, worldtest"),
        (("run", "worldtest-maxi", "."), "worldtest-mini, worldtest) nor a path"),
        (("run", "DATA", "missing.py"), "missing.py"),
        (("run", "DATA", ".", "--memory-mib", 1), "--memory-mib"),
        (("benchmark", "import", ".", "--name", "x"), "no format that Worldboard reads"),
        (("benchmark", "import", "DATA", "--name", "My Data"), "cannot name a benchmark"),
        (("run", "DATA", ".", "--only", "ice"), "like walker/"),
        (("benchmark", "publish", "worldtest-maxi"), "worldtest-mini, worldtest"),
        (("submit", "worldtest-mini", "."), "WORLDBOARD_TOKEN"),
        (("verify", "DATA/color_dict.yaml"), "no evidence bundle"),
        (("admin", "token", "ada", "--data", "DATA/color_dict.yaml"), "cannot be the data folder"),
    ],
)
def test_bad_input_exits_with_its_cause(
    tmp_path, sample_folder, arguments, cause, monkeypatch, capsys
):
    arguments = [str(each).replace("DATA", str(sample_folder)) for each in arguments]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["worldboard", *arguments])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with patch.dict(os.environ), pytest.raises(SystemExit) as ended:
        main()
    assert cause in ended.value.code and capsys.readouterr().out == ""
    assert list(tmp_path.iterdir()) == []


def test_server_that_is_down_is_named():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        done = worldboard("leaderboard", "worldtest-mini", url=url)
    assert done.returncode == 1
    assert f"{url} cannot be reached" in done.stderr


def test_broken_world_gives_line_and_column_and_publishes_nothing(tmp_path, sample_folder):
    program = shutil.copytree(sample_folder, tmp_path / "dataset") / "programs" / "walker.sexp"
    program.write_text(program.read_text().replace("moveUpNoCollision", "moveSkywards"))
    done = worldboard(
        "benchmark", "import", tmp_path / "dataset", "--name", "x", "--data", tmp_path / "data"
    )
    assert done.returncode == 1
    assert all(part in done.stderr for part in ("walker.sexp", "line 11", "column"))
    with Site(Settings.embedded(tmp_path / "data")) as site:
        assert benchmarks.latest(site) == []


def test_admin_commands_print_a_token_alone_and_set_a_password(tmp_path):
    done = worldboard("admin", "token", "ada", "--admin", "--data", tmp_path)
    worldboard("admin", "password", "ada", "--data", tmp_path, input="a new password\n")
    assert done.stderr == ""
    with Site(Settings.embedded(tmp_path)) as site:
        assert accounts.by_token(site, done.stdout.removesuffix("\n")).is_admin
        assert accounts.log_in(site, "ada", "a new password")


def test_hidden_import_gains_public_samples_that_share_no_file_with_it(tmp_path, sample_folder):
    worldboard("benchmark", "import", sample_folder, "--name", "x", "--hidden", "--data", tmp_path)
    with Site(Settings.embedded(tmp_path)) as site, site.reading() as session:
        manifest = benchmarks.manifest_of(site, benchmarks.find(session, "x"))
    played = [manifest.episodes[position] for position in manifest.schedule()]
    assert [episode.split for episode in played] == ["dev"] * 3 + ["test"] * 9
    assert all(("walker" in episode.task) == (episode.split == "test") for episode in played)


def test_only_narrows_a_run_to_some_tasks(solver, sample_folder):
    flags = ("--runs", 1, "--only", "plan*", "--json")
    done = worldboard("run", sample_folder, solver, *flags, sandbox="bubblewrap")
    assert [task["task"] for task in json.loads(done.stdout)["tasks"]] == ["walker/planning"]
