"""Data folders of each schema version, as the code of its time wrote them.

`python -m tests.store.stored_folders` runs `worldboard serve`, scores two agents, queues a third,
and stores the data folder with what its API answered.

Those of 0001 to 0007 are from 05447aa, 3b7a991, 3c4c555, d72c4c6, d05e7e3, c1db2ce and 1107e9c.
The first two ran on the compiled core of 3b7a991, and the others on that of 1107e9c. 0008 and 0009
came together with 0010, and are its folder cut down with --also.
"""

import argparse
import io
import json
import os
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import httpx

from tests.servers import WORLDBOARD, eventually, serving, worldboard
from tests.worldtest import sample
from worldboard.store import _database, _schema

FOLDER = Path(__file__).with_name("schemas")
PASSWORD = "an old password"

_ROOT = Path(__file__).parents[2]
_SETTINGS = {"sandbox": "bubblewrap", "shipped": "none"}
_AGENTS = {
    "ada": sample.SOLVER + "print('solved', file=sys.stderr)\n",
    "bo": sample.solver(0, sample.PLAN, ["noop"]),
}


def unpack(revision, folder):
    """Makes `folder/data`, and gives what its site answered."""
    with tarfile.open(FOLDER / f"{revision}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "answers.json").read_text())


def store(commit, core, also):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = _program_at(commit, core, folder / "code") if commit else WORLDBOARD
        (folder / "answers.json").write_text(json.dumps(_use_site(folder, program), indent=1))
        database = folder / "data/worldboard.db"
        _pack(folder, database)
        for revision in also:
            _pack(folder, _cut_down(database, revision, folder / f"{revision}.db"))


def _pack(folder, database):
    with closing(sqlite3.connect(database)) as connection:
        (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        connection.execute("VACUUM")
    files = {"answers.json": folder / "answers.json", "data/worldboard.db": database}
    blobs = sorted(each for each in (folder / "data/blobs").rglob("*") if each.is_file())
    files |= {str(each.relative_to(folder)): each for each in blobs}
    with tarfile.open(FOLDER / f"{revision}.tar.xz", "w:xz") as archive:
        for name, path in files.items():
            member = tarfile.TarInfo(name)
            member.size = path.stat().st_size
            archive.addfile(member, io.BytesIO(path.read_bytes()))
    print(f"Stored {os.path.relpath(archive.name)}")


def _cut_down(source, revision, target):
    """Every row, as far as that schema has columns for it."""
    engine = _database.connect(f"sqlite:///{target}")
    with engine.begin() as connection:
        _schema.upgrade(connection, revision)
        tables = _schema.tables_of(connection, revision)
    engine.dispose()
    with closing(sqlite3.connect(target, isolation_level=None)) as connection:
        connection.execute("ATTACH ? AS later", [str(source)])
        for table in tables:
            names = ", ".join(f'"{column.name}"' for column in table.c)
            connection.execute(
                f'INSERT INTO main."{table}" ({names}) SELECT {names} FROM later."{table}"'
            )
    return target


def _program_at(commit, core, folder):
    code = subprocess.run(["git", "archive", commit], cwd=_ROOT, check=True, capture_output=True)
    with tarfile.open(fileobj=io.BytesIO(code.stdout)) as archive:
        archive.extractall(folder, filter="data")
    shutil.copy(core, folder / "worldboard/_core.abi3.so")
    return ("env", f"PYTHONPATH={folder}", *WORLDBOARD)


def _use_site(folder, program):
    def organise(*arguments, **how):
        arguments = (*arguments, "--data", folder / "data")
        done = worldboard(*arguments, program=program, cwd=folder, **how, **_SETTINGS)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    organise("benchmark", "import", sample.write_dataset(folder / "sample"), "--name", "tiny")
    tokens = {user: organise("admin", "token", user) for user in _AGENTS}
    tokens["root"] = organise("admin", "token", "root", "--admin")
    organise("admin", "password", "ada", input=PASSWORD)

    def ask(user, path, **form):
        headers = {"Authorization": f"Bearer {tokens[user]}"}
        url = f"{served.url}/api/v1/{path}"
        reply = httpx.request("POST" if form else "GET", url, headers=headers, timeout=60, **form)
        assert reply.is_success, reply.text
        return reply.json()

    def submit(user, source):
        form = {"benchmark": "tiny", "name": f"agent of {user} é"}
        return ask(user, "submissions", data=form, files={"file": ("agent.py", source)})["id"]

    def ended(submission):
        def answer():
            found = ask("root", f"submissions/{submission}")
            return found["status"] not in ("queued", "running") and found

        return eventually(answer, 90, every=0.5)

    with serving(folder, "--workers", 1, program=program, **_SETTINGS) as served:
        scored = [ended(submit(user, source)) for user, source in _AGENTS.items()]
        assert [each["status"] for each in scored] == ["succeeded"] * 2, scored
        board = ask("root", "benchmarks/tiny/leaderboard")
    with serving(folder, "--workers", 0, program=program, **_SETTINGS) as served:
        queued = submit("bo", sample.SOLVER)
    return {"tokens": tokens, "scored": scored, "queued": queued, "board": board}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", help="Run its code, and not this tree's.")
    parser.add_argument("--core", default=_ROOT / "worldboard/_core.abi3.so", help="For --commit.")
    parser.add_argument("--also", nargs="+", default=[], help="Revisions that no code ever wrote.")
    store(**vars(parser.parse_args()))
