import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tests.servers import environment
from worldboard.cli import _app

HEAVY = {"flask", "numpy", "pydantic", "rich", "sqlalchemy", "torch"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "worldboard", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"(?m)\| +(\w+)[\w.]*$", done.stderr))
    assert "typer" in imported and "submit" in done.stdout
    assert imported & HEAVY == set()


def test_help_of_every_command_shows_its_options_and_no_python_types():
    def check(command, parent):
        context = command.context_class(command, parent, command.name)
        shown = command.get_help(context)
        assert not re.search(r"<(bool|str|int|float|path|list)|\{[A-Z]", shown), shown
        for option in command.params:
            if option.param_type_name == "option":
                assert option.opts[0] in shown or option.hidden, shown
        for each in getattr(command, "commands", {}).values():
            check(each, context)

    check(typer.main.get_command(_app), None)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("log", ["login", "logout"]),
        ("init w", ["worldtest"]),
        ("init worldtest mine --kit ''", ["learner", "random"]),
        ("run alien", ["alien-code", "alien-logic"]),
        ("submit worldtest-", ["worldtest-mini"]),
        ("submit worldtest-mini ''", []),
    ],
)
def test_completion_offers_commands_tracks_kits_and_benchmarks(line, offered, monkeypatch, capsys):
    monkeypatch.setenv("_WORLDBOARD_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"worldboard {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(shlex.split(line))))
    with pytest.raises(SystemExit):
        _app([], prog_name="worldboard")
    assert capsys.readouterr().out.split() == offered


def test_bash_loads_the_completion_script():
    script = """
        eval "$(worldboard --show-completion; true)"
        COMP_WORDS=(worldboard subm) COMP_CWORD=1
        _worldboard_completion worldboard
        echo "${COMPREPLY[@]}"
    """
    env = environment()
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == "submit\n"
