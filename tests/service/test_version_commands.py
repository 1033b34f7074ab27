"""The organiser's commands for versions, run in this process for speed."""

import json

import pytest
from typer.testing import CliRunner

from worldboard.cli import _app
from worldboard.errors import WorldboardError


@pytest.fixture(autouse=True)
def _no_signal_handlers(monkeypatch):
    """A command would leave its handler of SIGTERM in the process that runs the tests."""
    monkeypatch.setattr("signal.signal", lambda *_: None)


@pytest.fixture
def run(tmp_path):
    def command(*arguments):
        line = ["benchmark", *map(str, arguments), "--data", str(tmp_path)]
        done = CliRunner().invoke(_app, line)
        if isinstance(done.exception, WorldboardError):
            return f"{done.output}Error: {done.exception}"
        assert done.exit_code == 0, done.output
        return done.output

    return command


def test_a_version_lives_its_life_on_the_command_line(run, sample_folder):
    data = ("import", sample_folder, "--name", "x")
    assert "cannot be drawn afresh" in run(*data, "--seal")
    assert run(*data, "--draft").startswith("Made the draft x v1.")
    assert run(*data, "--draft").startswith("Nothing has changed since the draft x v1.")
    assert run(*data).startswith("Published x v1.")
    assert "'x' has no new draft" in run("publish", "x")

    run(*data, "--draft", "--runs", 2)
    assert "add --yes" in run("discard", "x", 2)
    assert "Discarded" in run("discard", "x", 2, "--yes")
    run(*data, "--draft", "--cpus", 2)
    assert "limits.cpus: 1.0 -> 2.0" in run("changes", "x", "v2")
    assert "Queued: 0" in run("rerun", "x", 2, "--all")
    assert "3 a day, 9 in all" in run("quota", "x", 2, "--daily", 3, "--total", 9)
    assert "100 a day, 9 in all" in run("quota", "x", 2, "--daily", "site")
    assert "2999-01-01 at 12:00 UTC" in run("close", "x", 2, "--at", "2999-01-01 AoE")
    assert "no closing date" in run("close", "x", 2, "--at", "never")
    assert run("publish", "x").startswith("Published x v2.")

    address = run("snapshot", "x", 1, "--label", "paper").strip()
    assert "x v1 is closed" in run("close", "x", 1, "--yes")
    assert "no hidden episodes" in run("retire", "x", 1)
    assert "x v1 is retired" in run("retire", "x", 1, "--yes")
    assert address in run("list")
    listed = json.loads(run("list", "x", "--json"))["items"]
    assert [each["state"] for each in listed] == ["published", "retired"]


def test_a_dry_run_leaves_nothing_and_its_exit_status_is_the_verdict(tmp_path, sample_folder):
    file, site = tmp_path / "walks.toml", tmp_path / "site"
    file.write_text(f"name = 'walks'\ndata = '{sample_folder}'\ndaily_quota = 7")

    def imported(*flags):
        line = ["benchmark", "import", str(file), "--data", str(site), "--json", *flags]
        done = CliRunner().invoke(_app, line, catch_exceptions=False)
        return done.exit_code, json.loads(done.stdout)

    dry = ("--dry-run", "--play", "0")
    status, report = imported(*dry, "--runs", "1")
    assert (status, report["can_rank"], site.exists()) == (3, "no", False)
    assert imported()[1]["quota"]["daily"] == 7
    blobs = sorted(site.glob("blobs/**/*"))
    status, report = imported(*dry, "--runs", "4")
    assert (status, report["can_rank"], report["version"]) == (4, "cannot_tell", 2)
    assert imported(*dry)[1]["unchanged"] and sorted(site.glob("blobs/**/*")) == blobs

    file.write_text(file.read_text().replace("= 7", "= 8"))
    same = imported()[1]
    assert (same["latest_version"], same["quota"]["daily"]) == (1, 8)
