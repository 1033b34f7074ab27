"""Real servers for tests: PostgreSQL, S3, and Worldboard's own roles."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psycopg
from sqlalchemy import make_url

from worldboard import Client
from worldboard.errors import PlatformError
from worldboard.store import Settings, Site
from worldboard.store._settings import StorageSettings
from worldboard.store.blobs import open_blobs
from worldboard.store.identity import accounts

WORLDBOARD = (sys.executable, "-m", "worldboard")
_NOT_UTC = "-c timezone=Asia/Kolkata"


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
        """As `admin token` makes it, without the second that the command takes to start."""
        with Site(Settings.embedded(self.data)) as site:
            account = accounts.ensure(site, user, admin="--admin" in flags)
            return accounts.create_token(site, account, "tests")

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

    def new_database(self, copy_of=None):
        """Its address. Nothing may be connected to the one that is copied."""
        name = f"site_{secrets.token_hex(4)}"
        template = make_url(copy_of).database if copy_of else "template1"
        with psycopg.connect(host=self._folder, user="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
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
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -h '' -F {_NOT_UTC}")
        try:
            yield Postgres(folder)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def free_ports(count):
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


class S3:
    """A SeaweedFS on loopback. `guest` has the same secret, and may not make buckets."""

    KEY, SECRET, BUCKET = "tests-key", "a/secret+of=tests", "blobs"

    def __init__(self, process, port, folder):
        self.process, self.endpoint = process, f"http://127.0.0.1:{port}"
        self._folder, self._is_up = Path(folder), False

    def new_store(self, bucket=BUCKET, key=KEY, secret=SECRET):
        """A WORLDBOARD_BLOB_URL with nothing under it."""
        if not self._is_up:
            self._is_up = True
            self._wait()
        place = f"{bucket}/all/{secrets.token_hex(4)}"
        return f"s3://{key}:{quote(secret, safe='')}@{place}?endpoint={self.endpoint}"

    def _wait(self):
        blobs = open_blobs(self.new_store(), StorageSettings(blob_cache_dir=self._folder / "cache"))

        def takes_blobs():
            assert self.process.poll() is None, (self._folder / "log").read_text()
            with suppress(PlatformError):
                # In its first 15 s it takes one write, and holds up the next.
                return blobs.put(b"one") and blobs.put(b"two")

        eventually(takes_blobs)


@contextmanager
def running_s3():
    """Does not wait for it, which `new_store` does."""
    weed = shutil.which("weed") or Path(__file__).parents[1] / ".tools/bin/weed"
    parts = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": S3.SECRET}], "actions": may}
        for key, may in ((S3.KEY, ["Admin"]), ("guest", ["Read", "Write", "List"]))
    ]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": identities}))
        # By default it grows seven volumes for each bucket.
        Path(folder, "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")
        flags = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": f"{folder}/filer.sock",
            "s3": "true",
            "s3.config": f"{folder}/s3.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": f"{folder}/s3.sock",
        }
        command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
        with Path(folder, "log").open("wb") as output:
            process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        try:
            yield S3(process, ports["s3.port"], folder)
        finally:
            process.kill()
            process.wait()
            for part, port in ports.items():
                Path(f"/tmp/seaweedfs-{part.partition('.')[0]}-grpc-{port}.sock").unlink(True)
