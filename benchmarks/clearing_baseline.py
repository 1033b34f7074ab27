"""Plays the grounded baseline on fresh scenarios, and fails if it crosses too few single trunks.

python benchmarks/clearing_baseline.py [--seeds 50] [--secret TEXT]
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.embodied.players import Kit, cases, scenario_of
from worldboard.tracks.embodied import KINDS, draw_dataset

NEEDED = 0.95
MEASURES = ("false_claims", "refusals", "calls_used", "path_ratio", "named_feller")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="for each kind and orientation")
    parser.add_argument("--secret", default="benchmark")
    options = parser.parse_args()
    kit, worst = Kit("grounded"), {}
    print("kind", "crossed", "worst orientation", "shortest m", *MEASURES, sep=" | ")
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
        means = (f"{fmean(measures[name]):.2f}" for name in ("shortest", *MEASURES))
        print(kind, crossed, f"{worst[kind]:.0%}", *means, sep=" | ", flush=True)
    if worst["single"] < NEEDED:
        sys.exit(f"In some orientation it crosses under {NEEDED:.0%} of single trunks.")


if __name__ == "__main__":
    main()
