"""compose.yaml, running as a project of its own."""

import json
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.servers import eventually

ROOT = Path(__file__).parents[2]
IMAGE = "worldboard:faults"


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))[:200]}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def docker(*arguments, **options):
    return run("docker", *arguments, **options)


def _compose_program():
    has_plugin = subprocess.run(["docker", "compose", "version"], capture_output=True)
    return ("docker", "compose") if has_plugin.returncode == 0 else ("docker-compose",)


class Stack:
    def __init__(self, folder, images, workers, settings):
        self.project = f"worldboard-faults-{secrets.token_hex(3)}"
        self.network = f"{self.project}_default"
        with socket.create_server(("127.0.0.1", 0)) as free:
            listen = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{listen}"
        self._folder = folder
        self._program = _compose_program()
        # A copy, as compose reads the .env beside it, and the checkout's may be a real site's.
        text = (ROOT / "compose.yaml").read_text()
        context = f"context: {json.dumps(str(ROOT))}"
        (folder / "compose.yaml").write_text(text.replace("context: .", context))
        shutil.copy(Path(__file__).with_name("override.yaml"), folder)
        run(ROOT / "tools/make-env", folder / ".env")
        variables = {"IMAGE": IMAGE, "LISTEN": listen, "WORKERS": workers, "STORAGE_VOLUME_MIB": 32}
        variables |= {f"WORLDBOARD_{name.upper()}": value for name, value in settings.items()}
        with (folder / ".env").open("a") as file:
            print(
                images,
                *(f"{name}={value}" for name, value in variables.items()),
                sep="\n",
                file=file,
            )

    def compose(self, *arguments):
        files = ("-f", "compose.yaml", "-f", "override.yaml")
        return run(*self._program, "-p", self.project, *files, *arguments, cwd=self._folder)

    def containers(self, service):
        labels = {"project": self.project, "service": service}
        filters = [f"--filter=label=com.docker.compose.{key}={it}" for key, it in labels.items()]
        return sorted(docker("ps", "--all", "--quiet", *filters).split())

    def one(self, service):
        (container,) = self.containers(service)
        return container

    def worldboard(self, *arguments):
        return docker("exec", self.one("web"), "worldboard", *arguments)

    def sql(self, script):
        psql = ("psql", "-U", "worldboard", "-qAt", "-v", "ON_ERROR_STOP=1")
        return docker("exec", "-i", self.one("postgres"), *psql, input=script)

    def rows(self, query):
        return json.loads(self.sql(f"SELECT coalesce(json_agg(it), '[]') FROM ({query}) it"))

    def sandboxes(self):
        """The ids of the containers that this site's workers made."""
        (site,) = self.rows("SELECT site_id FROM installation")
        listing = docker("ps", "--all", "--format", '{{.ID}} {{.Label "worldboard.owner"}}')
        return [line.split()[0] for line in listing.splitlines() if f" {site['site_id']}/" in line]

    def await_workers(self, count):
        def live():
            try:
                answer = httpx.get(f"{self.url}/healthz", trust_env=False)
            except httpx.TransportError:
                return 0
            return answer.json().get("live_workers")

        eventually(lambda: live() == count, seconds=600, every=1)


@contextmanager
def running_stack(folder, *, images, workers, logs, build, **settings):
    stack = Stack(folder, images, workers, settings)
    if build:
        started = time.monotonic()
        stack.compose("build", "web")
        print(f"Built the image in {time.monotonic() - started:.0f} s.", flush=True)
    try:
        stack.compose("up", "--detach")
        stack.await_workers(workers)
        yield stack
    finally:
        logs.write_text(stack.compose("logs", "--no-color", "--timestamps"))
        stack.compose("down", "--volumes")
