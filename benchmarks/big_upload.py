"""The web role's memory while a large image is uploaded, whole and in parts.

The image is a shell, a small agent, and a layer of random bytes. Each way gets a new site. A peak
is a process's VmHWM. The time is that of the upload, against `cp` and `sync` of the same file. With
`--score` a worker then plays it. The S3 server, the data set and the shell are those of the tests.
"""

import argparse
import hashlib
import io
import itertools
import json
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness import figures
from benchmarks.harness.serving import running
from benchmarks.harness.timing import copy_seconds
from tests import servers
from tests.sandboxes import uploads as images
from tests.worldtest import sample
from worldboard import Client
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import SandboxSettings, open_backend

MOST_MIB = 300
STORES = {"folder": "A folder", "s3": "S3"}
WAYS = {"whole": "Whole", "parts": "In parts"}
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
    # Several times as fast as the kernel's.
    random = np.random.default_rng().bit_generator
    with ballast.open("w+b") as layer:
        layer.write(weights.tobuf())
        layer.writelines(random.random_raw(MIB // 8).data for _ in range(mib))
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
def new_site(folder: Path, store: str, sandbox: str | None) -> Iterator[tuple[str, str, int]]:
    """Its address, a token, and the id of gunicorn's first process. A sandbox brings a worker."""
    with ExitStack() as stack:
        on_s3 = stack.enter_context(servers.running_s3()) if store == "s3" else None
        redis = folder / "redis.sock"
        settings = {
            "database_url": f"sqlite:///{folder}/site.db",
            "redis_url": f"unix://{redis}",
            "blob_url": on_s3.new_store() if on_s3 else folder / "blobs",
            "sandbox": sandbox or "docker",
            "shipped": "none",
        }

        def start(name: str, *command: object) -> int:
            own = servers.environment(**settings, blob_cache_dir=folder / name)
            log = folder / f"{name}.log"
            return stack.enter_context(running(*command, environment=own, log=log)).pid

        def organise(*arguments: object) -> str:
            done = servers.worldboard(*arguments, **settings, blob_cache_dir=folder / "commands")
            assert done.returncode == 0, done.stderr
            return str(done.stdout).strip()

        start("redis", "redis-server", "--port", 0, "--save", "", "--unixsocket", redis)
        data = sample.write_dataset(folder / "dataset")
        organise("benchmark", "import", data, "--name", "sample", "--runs", 1)
        [port] = servers.free_ports(1)
        web = start("web", *servers.WORLDBOARD, "web", "--port", port)
        if sandbox:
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


def discard_image(sandbox: str, digest: str, image: Path) -> None:
    with closing(open_backend("big-upload", SandboxSettings(sandbox=sandbox))) as backend:
        backend.discard(backend.agent_image(digest, lambda: image, Limits()))


def measure(
    image: Path, digest: str, store: str, way: str, sandbox: str | None
) -> tuple[int, float]:
    """The highest peak, and the upload's seconds. Given a sandbox, it waits for the score."""
    with (
        tempfile.TemporaryDirectory() as folder,
        new_site(Path(folder), store, sandbox) as (url, token, web),
        Client(url, token) as client,
    ):
        servers.eventually(lambda: is_up(url))
        started = time.perf_counter()
        id = post_whole(url, token, image) if way == "whole" else client.submit("sample", image).id
        sent = time.perf_counter() - started
        submission = client.wait(id) if sandbox else client.submission(id)
        peak = max(peaks_mib(web))
    assert submission.sha256 == digest and submission.error is None, submission
    if sandbox:
        discard_image(sandbox, digest, image)
        assert submission.result is not None, submission
        assert submission.result.score > 0 and not submission.result.diagnostics.lost, submission
    return peak, sent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=5 * 1024, help="Of random bytes: over 8.")
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--score", action="store_true", help="Wait for it, and give no times.")
    parser.add_argument("--sandbox", choices=["docker", "bubblewrap"], default="docker")
    options = parser.parse_args()

    rows, peaks = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_image(image := Path(folder) / "agent.tar", options.mib)
        with image.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        sandbox, baseline = (
            (options.sandbox, None) if options.score else (None, copy_seconds(image))
        )
        for store, way in itertools.product(options.stores, options.ways):
            peak, sent = measure(image, digest, store, way, sandbox)
            times = [f"{sent:.0f} s", f"{sent / baseline:.1f}"] if baseline else []
            rows.append([STORES[store], WAYS[way], f"{peak} MiB", *times])
            peaks.append(peak)
            print(*rows[-1], sep=", ", flush=True)
    headings = ["Peak until it is scored"] if options.score else ["Peak", "Upload", "To `cp`"]
    figures.table(["Blobs", "Sent", *headings], rows, labels=2)
    if max(peaks) >= MOST_MIB:
        sys.exit(f"A web process reached {max(peaks)} MiB, and must stay under {MOST_MIB}.")


if __name__ == "__main__":
    main()
