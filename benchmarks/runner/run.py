"""One benchmark, from its script to its block."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.harness.figures import COPY_TO
from benchmarks.runner import machine
from benchmarks.runner.catalogue import TIMED, Benchmark
from benchmarks.runner.pages import Pages

ROOT = Path(__file__).parents[2]
SECONDS_TO_CALM_DOWN = 8


class BenchmarkError(Exception):
    pass


def run(benchmark: Benchmark, pages: Pages, peers: Mapping[str, str], *, smoke: bool) -> Path:
    """Gives the page that it wrote to. On any error the old block stays."""
    pages.block(benchmark.name)
    hardware, arguments = machine.hardware(), benchmark.arguments(smoke=smoke)
    if benchmark in TIMED and not smoke and not machine.is_quiet(SECONDS_TO_CALM_DOWN):
        print("The machine is busy. These figures will say so.", flush=True)
        hardware += ", busy with other work"
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "figures.md")
        if status := _exit_status(arguments, {**os.environ, **peers, COPY_TO: str(copy)}):
            raise BenchmarkError(f"It ended with status {status}. Its output is above.")
        if not copy.exists():
            raise BenchmarkError("It gave no figures.")
        figures = copy.read_text(encoding="utf-8")
    return pages.write_figures(benchmark.name, figures, hardware, f"python {' '.join(arguments)}")


def _exit_status(arguments: list[str], environment: Mapping[str, str]) -> int:
    with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, env=environment) as script:
        try:
            return script.wait()
        except SystemExit:
            # SIGTERM came to us alone. Ctrl-C's signal lets the script stop its servers.
            script.send_signal(signal.SIGINT)
            raise
        finally:
            script.wait()
