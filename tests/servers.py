"""Real servers for tests: PostgreSQL, Redis, and Worldboard's own roles."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from worldboard import Client

WORLDBOARD = (sys.executable, "-m", "worldboard")


def eventually(condition, seconds=120, every=0.1):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(every)
    return value


def environment(**settings):
    inherited = {key: value for key, value in os.environ.items() if "WORLDBOARD_" not in key}
    # The full benchmarks take minutes to make, and their baselines longer.
    settings = {"shipped": "worldtest-mini", **settings}
    return inherited | {f"WORLDBOARD_{key.upper()}": str(value) for key, value in settings.items()}


def worldboard(*arguments, program=WORLDBOARD, cwd=None, input="", **settings):
    """Run a command to its end. No command may ever show a traceback."""
    done = subprocess.run(
        [*program, *map(str, arguments)],
        env=environment(**settings),
        cwd=cwd,
        input=input,
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in re.sub(r"(?m)^    .*", "", done.stderr), done.stderr
    return done


@contextmanager
def started(*arguments, log, program=WORLDBOARD, cwd=None, **settings):
    with log.open("ab") as output:
        process = subprocess.Popen(
            [*program, *map(str, arguments)],
            env=environment(**settings),
            cwd=cwd,
            stdout=output,
            stderr=output,
        )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
            print(log.read_text())


def announced_address(process, log):
    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"Worldboard is at (http\S+)\n", log.read_text())

    return eventually(address, 240)[1]


class Served:
    """A running `worldboard serve`."""

    def __init__(self, process, data, log, program):
        self.process, self.data, self.log, self.program = process, data, log, program
        self.url = announced_address(process, log)

    def organise(self, *arguments):
        done = worldboard(*arguments, "--data", self.data, program=self.program, cwd=self.data)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def token(self, user, *flags):
        return self.organise("admin", "token", user, *flags).strip()

    def client(self, user, *flags):
        return Client(self.url, self.token(user, *flags))


@contextmanager
def serving(folder, *flags, program=WORLDBOARD, **settings):
    data, log = folder / "data", folder / f"serve-{secrets.token_hex(3)}.log"
    command = ("serve", "--data", data, "--port", 0, *flags)
    with started(*command, log=log, program=program, cwd=folder, **settings) as process:
        yield Served(process, data, log, program)


class Postgres:
    def __init__(self, folder):
        self._folder = folder

    def new_database(self):
        name = f"site_{secrets.token_hex(4)}"
        with psycopg.connect(host=self._folder, user="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://postgres@/{name}?host={self._folder}"


@contextmanager
def running_postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    # PostgreSQL refuses to be root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -h '' -F")
        try:
            yield Postgres(folder)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
