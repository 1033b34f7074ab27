"""Runs the benchmarks one after another, and writes each one's figures into the docs."""

import argparse
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness.peers import PEERS
from benchmarks.runner.catalogue import BENCHMARKS, TIMED, UNTIMED, Benchmark
from benchmarks.runner.pages import MarkerError, Pages
from benchmarks.runner.run import ROOT, BenchmarkError, run

GROUPS = {"timed": TIMED, "untimed": UNTIMED}


def main() -> int:
    # A shell starts a background job deaf to SIGINT, and the scripts would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped. --resume goes on from here."))
    try:
        return execute(sys.argv[1:], Pages(ROOT), BENCHMARKS)
    except KeyboardInterrupt:
        sys.exit("Stopped. --resume goes on from here.")
    except MarkerError as error:
        sys.exit(str(error))


def execute(arguments: Sequence[str], pages: Pages, catalogue: Sequence[Benchmark]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    known = GROUPS | {each.name: (each,) for each in catalogue}
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"There is no benchmark {', '.join(unknown)}. --list names them all.")
    chosen = list(dict.fromkeys(each for name in options.names for each in known[name]))
    if options.list:
        _list(chosen or catalogue, options)
        return 0
    pages, order = pages.scratch_copy() if options.smoke else pages, [b.name for b in catalogue]
    pages.write_headlines(order)
    return 0 if options.headlines else _run_all(chosen or catalogue, pages, order, options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help="benchmarks, `timed` or `untimed` (default: all)")
    for flag, meaning in {
        "--list": "only say what would run, for how long, and what it lacks",
        "--resume": "leave out those that were written since they were last asked for",
        "--smoke": "run at tiny sizes, and write to a scratch copy of the docs",
        "--headlines": "only make the README's table again, from the docs",
    }.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    for peer in PEERS:
        peer.add_option(parser)
    return parser


def _lacks(benchmark: Benchmark, options: argparse.Namespace) -> str:
    return " ".join(filter(None, (need.lack(options) for need in benchmark.needs)))


def _list(chosen: Sequence[Benchmark], options: argparse.Namespace) -> None:
    for each in chosen:
        machine = "quiet machine" if each in TIMED else "any load"
        line = f"{each.name:24}{each.seconds / 60:5.1f} min  {machine:15}{_lacks(each, options)}"
        print(line.rstrip())
    timed = sum(each.seconds for each in chosen if each in TIMED) / 60
    total = sum(each.seconds for each in chosen) / 60
    print(f"\nAbout {total:.0f} minutes on two cores, of which {timed:.0f} need a quiet machine.")


def _run_all(
    chosen: Sequence[Benchmark], pages: Pages, order: list[str], options: argparse.Namespace
) -> int:
    def mark_of(benchmark: Benchmark) -> Path:
        return pages.cache / f"{benchmark.name}.written"

    peers = {peer.variable: str(path) for peer in PEERS if (path := peer.path(options))}
    if not options.resume:
        for each in chosen:
            mark_of(each).unlink(missing_ok=True)
    outcomes: dict[str, str] = {}
    for number, each in enumerate(chosen, 1):
        print(f"\n== {each.name} ({number} of {len(chosen)})\n", flush=True)
        began = time.monotonic()
        if mark_of(each).exists():
            outcome = "written earlier"
        elif lacks := _lacks(each, options):
            outcome = f"SKIPPED. {lacks}"
        else:
            try:
                page = run(each, pages, peers, smoke=options.smoke)
                mark_of(each).touch()
                pages.write_headlines(order)
            except (BenchmarkError, MarkerError) as error:
                outcome = f"FAILED. {error}"
            else:
                outcome = f"written to {page} in {time.monotonic() - began:.0f} s"
        print(f"== {each.name}: {outcome}", flush=True)
        outcomes[each.name] = outcome
    print("", *(f"{name:24}{outcome}" for name, outcome in outcomes.items()), sep="\n")
    if any(not outcome.startswith("written") for outcome in outcomes.values()):
        print("\nThose that failed or were skipped keep their old figures. --resume tries them.")
    return any(outcome.startswith("FAILED") for outcome in outcomes.values())
