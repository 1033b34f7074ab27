"""Processes and sites of a benchmark's own, for as long as it measures."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.harness import WORLDBOARD
from tests import servers


@contextmanager
def running(
    *command: object, environment: Mapping[str, str], log: Path
) -> Iterator[subprocess.Popen[bytes]]:
    """Its log is shown only if the benchmark fails."""
    with log.open("wb") as output:
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, env=environment, stdout=output, stderr=output)
    try:
        yield process
    except Exception:
        print(log.read_text(errors="replace")[-4000:], file=sys.stderr)
        raise
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()


@contextmanager
def serve(data: Path, *, workers: int, **settings: str) -> Iterator[str]:
    """`worldboard serve`, with no shipped benchmark. Gives its address."""
    command = (*WORLDBOARD, "serve", "--data", data, "--port", 0, "--workers", workers)
    environment = servers.environment(shipped="none", **settings)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "serve.log")
        with running(*command, environment=environment, log=log) as server:
            yield servers.announced_address(server, log)
