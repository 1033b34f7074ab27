"""Plays the grounded baseline on fresh scenarios, and fails if it crosses too few single trunks.

python -m benchmarks.clearing_baseline [--seeds 50] [--secret TEXT]
"""

import argparse
import sys
from collections import defaultdict
from statistics import fmean

from benchmarks.harness import figures
from tests.embodied.players import Kit, cases, scenario_of
from worldboard.tracks.embodied import KINDS, draw_dataset

NEEDED = 0.95
MEANS = {"calls_used": ("Calls", ".1f"), "path_ratio": ("Path over the shortest", ".2f")}
COUNTS = {"named_feller": "Named the feller", "false_claims": "False claims"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="for each kind and orientation")
    parser.add_argument("--secret", default="benchmark")
    options = parser.parse_args()
    kit, worst, rows = Kit("grounded"), {}, []
    for kind in KINDS:
        dataset = draw_dataset([kind], seeds=range(options.seeds), secret=options.secret.encode())
        scores, measures = defaultdict(list), defaultdict(list)
        for case in cases(dataset):
            outcome = kit.play(case)
            scores[case.episode.groups["orientation"]].append(outcome["score"])
            measures["shortest"].append(scenario_of(case).shortest_mm / 1000)
            for name, value in outcome["measures"].items():
                measures[name].append(value)
        worst[kind] = min(map(fmean, scores.values()))
        crossed = f"{sum(map(sum, scores.values())):.0f} of {len(dataset.episodes)}"
        shortest = f"{fmean(measures['shortest']):.1f} m"
        means = (format(fmean(measures[name]), form) for name, (_, form) in MEANS.items())
        counts = (f"{sum(measures[name]):.0f}" for name in COUNTS)
        rows.append([f"`{kind}`", crossed, shortest, *means, *counts])
    titles = (title for title, _ in MEANS.values())
    figures.table(["Kind", "Crossed", "Shortest route", *titles, *COUNTS.values()], rows)
    if worst["single"] < NEEDED:
        sys.exit(f"In some orientation it crosses under {NEEDED:.0%} of single trunks.")


if __name__ == "__main__":
    main()
