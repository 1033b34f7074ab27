"""The web role's memory while a large image is uploaded, whole and in parts, and then scored.

The image is a shell, a small agent, and a layer of random bytes. Each way gets a new site, with
one worker. A peak is a process's VmHWM. The time is that of the upload, against `cp` and `sync`
of the same file. The S3 server, the data set and the shell are those of the tests.
"""

import argparse
import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests import servers
from tests.sandboxes import uploads as images
from tests.worldtest import sample
from worldboard import Client
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import SandboxSettings, open_backend

MOST_MIB = 300
AGENT = f"""
[ -s /weights ] || exit 1
while read -r line; do
  case $line in
    *'"instructions"'*) ;;
    *'"explore"'*) echo '{{"tool": "go_to_test"}}' ;;
    *'"options"'*) echo '{{"tool": "choose", "args": {{"option": {sample.RIGHT_OPTION}}}}}' ;;
    *) echo '{{"tool": "quit"}}' ;;
  esac
done
"""


def write_image(path: Path, mib: int) -> None:
    """In `docker save`'s classic layout."""
    weights, ballast = tarfile.TarInfo("weights"), path.with_name("layer.tar")
    weights.size = mib * MIB
    with ballast.open("w+b") as layer:
        layer.write(weights.tobuf())
        layer.writelines(os.urandom(MIB) for _ in range(mib))
        layer.write(bytes(2 * tarfile.BLOCKSIZE))
        layer.seek(0)
        digest = hashlib.file_digest(layer, "sha256").hexdigest()
    config = json.loads(images.ShellImage(AGENT).config)
    config["rootfs"]["diff_ids"].append(f"sha256:{digest}")
    manifest = [{"Config": "config.json", "Layers": ["shell.tar", "weights.tar"]}]
    with tarfile.open(path, "w") as archive:
        archive.add(ballast, "weights.tar")
        for name, data in {
            "shell.tar": images.shell_layer(),
            "config.json": json.dumps(config).encode(),
            "manifest.json": json.dumps(manifest).encode(),
        }.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    ballast.unlink()


@contextmanager
def running(*command: object, environment: dict[str, str], log: Path) -> Iterator[int]:
    with log.open("wb") as output:
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, env=environment, stdout=output, stderr=output)
    try:
        yield process.pid
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()


@contextmanager
def new_site(folder: Path, store: str, sandbox: str) -> Iterator[tuple[str, str, int]]:
    """Its address, a token, and the id of gunicorn's first process."""
    with ExitStack() as stack:
        on_s3 = stack.enter_context(servers.running_s3()) if store == "s3" else None
        settings = {
            "database_url": f"sqlite:///{folder}/site.db",
            "redis_url": f"unix://{folder}/redis.sock",
            "blob_url": on_s3.new_store() if on_s3 else folder / "blobs",
            "sandbox": sandbox,
            "shipped": "none",
        }

        def start(name: str, *command: object) -> int:
            own = servers.environment(**settings, blob_cache_dir=folder / name)
            log = folder / f"{name}.log"
            return stack.enter_context(running(*command, environment=own, log=log))

        def organise(*arguments: object) -> str:
            done = servers.worldboard(*arguments, **settings, blob_cache_dir=folder / "commands")
            assert done.returncode == 0, done.stderr
            return str(done.stdout).strip()

        start(
            "redis",
            "redis-server",
            "--port",
            0,
            "--save",
            "",
            "--unixsocket",
            folder / "redis.sock",
        )
        data = sample.write_dataset(folder / "dataset")
        organise("benchmark", "import", data, "--name", "sample", "--runs", 1)
        [port] = servers.free_ports(1)
        web = start("web", *servers.WORLDBOARD, "web", "--port", port)
        start("worker", *servers.WORLDBOARD, "worker")
        yield f"http://127.0.0.1:{port}", organise("admin", "token", "bench"), web


def is_up(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz").is_success
    return False


def post_whole(url: str, token: str, image: Path) -> str:
    with image.open("rb") as file:
        answer = httpx.post(
            f"{url}/api/v1/submissions",
            headers={"Authorization": f"Bearer {token}"},
            data={"benchmark": "sample"},
            files={"file": file},
            timeout=None,
        )
    return str(answer.raise_for_status().json()["id"])


def peaks_mib(first: int) -> list[int]:
    children = Path(f"/proc/{first}/task/{first}/children").read_text().split()
    statuses = (Path(f"/proc/{each}/status").read_text() for each in (first, *children))
    return [int(status.partition("VmHWM:")[2].split()[0]) // 1024 for status in statuses]


def copy_seconds(image: Path) -> float:
    copy, started = image.with_name("copy"), time.perf_counter()
    subprocess.run(["cp", "--reflink=never", image, copy], check=True)
    subprocess.run(["sync", copy], check=True)
    seconds = time.perf_counter() - started
    copy.unlink()
    return seconds


def discard_image(sandbox: str, digest: str, image: Path) -> None:
    with closing(open_backend("big-upload", SandboxSettings(sandbox=sandbox))) as backend:
        backend.discard(backend.agent_image(digest, lambda: image, Limits()))


def measure(image: Path, store: str, way: str, sandbox: str) -> int:
    """Prints a row, and gives the highest peak."""
    with (
        tempfile.TemporaryDirectory() as folder,
        new_site(Path(folder), store, sandbox) as (url, token, web),
        Client(url, token) as client,
    ):
        servers.eventually(lambda: is_up(url))
        baseline, started = copy_seconds(image), time.perf_counter()
        id = post_whole(url, token, image) if way == "whole" else client.submit("sample", image).id
        sent = time.perf_counter() - started
        submission = client.wait(id)
        scored, peaks = time.perf_counter() - started, peaks_mib(web)
    assert submission.result is not None, submission.error
    discard_image(sandbox, submission.sha256, image)
    assert submission.result.score > 0 and not submission.result.diagnostics.lost, submission
    with image.open("rb") as file:
        assert submission.sha256 == hashlib.file_digest(file, "sha256").hexdigest()
    print(
        f"| {store} | {way} | {', '.join(map(str, peaks))} | {sent:.1f} s | {sent / baseline:.1f} "
        f"| {scored:.1f} s |",
        flush=True,
    )
    return max(peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=5 * 1024, help="Of random bytes: over 8.")
    parser.add_argument("--stores", nargs="+", choices=["folder", "s3"], default=["folder", "s3"])
    parser.add_argument("--ways", nargs="+", choices=["whole", "parts"], default=["whole", "parts"])
    parser.add_argument("--sandbox", choices=["docker", "bubblewrap"], default="docker")
    options = parser.parse_args()

    print("| Blobs | Sent | Peak of each web process, MiB | Upload | To `cp` | Until scored |")
    print("|---|---|--:|--:|--:|--:|")
    peaks = []
    for store in options.stores:
        for way in options.ways:
            # A new image each time, so that no worker has it cached.
            with tempfile.TemporaryDirectory() as folder:
                write_image(image := Path(folder) / "agent.tar", options.mib)
                peaks.append(measure(image, store, way, options.sandbox))
    if max(peaks) >= MOST_MIB:
        sys.exit(f"A web process reached {max(peaks)} MiB, and must stay under {MOST_MIB}.")


if __name__ == "__main__":
    main()
