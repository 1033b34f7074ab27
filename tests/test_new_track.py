"""docs/new-track.md, followed to the letter: its files are written, and its commands run."""

import re
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.servers import announced_address, environment, eventually, started
from worldboard import Client

TUTORIAL = (Path(__file__).parents[1] / "docs/new-track.md").read_text()
FILES = re.findall(r"(?ms)^`([\w./-]+)`\n\n```\w+\n(.*?)^```", TUTORIAL)
LOCALLY, SERVE, REMOTELY = re.findall(r"(?ms)^```sh\n(.*?)^```", TUTORIAL)


def own_environment(folder):
    """It sees all that this one has, and installs only into itself. Gives its site-packages."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    ours = sysconfig.get_path("purelib")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})")
    command = folder / "bin/worldboard"
    command.write_text(f"#!{folder}/bin/python\nfrom worldboard.cli import main\nmain()\n")
    command.chmod(0o755)
    return packages


def test_the_tutorials_kit_reaches_its_board(tmp_path, monkeypatch):
    for name, text in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    packages = own_environment(tmp_path / "venv")
    monkeypatch.setenv("PATH", str(tmp_path / "venv/bin"), prepend=":")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    for name in ("UV_OFFLINE", "UV_NO_BUILD_ISOLATION", "UV_NO_CACHE"):
        monkeypatch.setenv(name, "1")

    def shell(script):
        line, variables = ["bash", "-ec", script], environment(sandbox="bubblewrap")
        done = subprocess.run(line, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    install, rest = LOCALLY.split("\n", 1)
    shell(install)
    # Only setuptools writes this list of packages, and the judge must do without.
    next(packages.glob("worldboard_dial-*/top_level.txt")).unlink()
    for stale in tmp_path.glob("dial/src/*.egg-info/top_level.txt"):
        stale.unlink()
    assert "1.000" in shell(rest)

    log = tmp_path / "serve.log"
    serve = "exec env " + SERVE.replace("--port 8000", "--port 0 --workers 1")
    with started("-ec", serve, program=["bash"], log=log, cwd=tmp_path, sandbox="bubblewrap") as it:
        url = announced_address(it, log)
        with Client(url, token="") as reader:
            assert "mine" in shell(REMOTELY.replace("http://127.0.0.1:8000", url))
            eventually(lambda: reader.leaderboard("dial-mini").total == 2)
            board = reader.leaderboard("dial-mini")
    assert board.hidden
    assert {(each.name, each.score) for each in board.entries} == {("ruler", 1), ("mine", 1)}
