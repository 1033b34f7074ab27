"""Plays every research task once at a tiny budget, in real sandboxes, and replays its evidence.

    python -m benchmarks.research_smoke [--kit search] [--jobs 1] [NAME=VALUE ...]

Its own agent trains each starter for a few steps, so a busy machine passes too. A task passes if
that model is scored above the floor, and the transcript replays to the same outcome. With `--kit`,
a kit plays under the usual terms instead. Settings are those of a plan, as in `tasks=pong`.
"""

import argparse
import gzip
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import figures
from worldboard import local
from worldboard.evidence import Record
from worldboard.judge import replay
from worldboard.results import summarise
from worldboard.tracks import Case, Manifest
from worldboard.tracks.research import _plan, track
from worldboard.tracks.research._benchmark import build

TINY = {
    "runs": "1",
    "budget_seconds": "600",
    "train_episodes": "32",
    "val_episodes": "8",
    "windows": "8",
    "predict_seconds": "600",
    "control": "false",
}
FEW_STEPS = """\
from worldboard.agent import Episode

episode = Episode()
episode.call("shell", command=episode.data["starter_command"] + " --set steps=8 validations=1")
episode.call("finish" if episode.data["result"]["exit_code"] == 0 else "quit")
"""
SHOWN = ("copy_last", "starter", "gain", "seconds_spent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kit", choices=[kit.name for kit in track.kits])
    parser.add_argument("--secret", type=str.encode, default="benchmark")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    given = parser.parse_args()
    settings = ({} if given.kit else TINY) | dict(each.split("=", 1) for each in given.settings)
    dataset = build(_plan.read(None, settings), given.secret)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    passed = []

    def check(record: Record) -> None:
        episode, outcome = manifest.episodes[record.position], record.outcome
        case = Case(episode, manifest.rules, {name: dataset.files[name] for name in episode.files})
        holds = replay(track, case, gzip.decompress(record.transcript)) == outcome.model_dump()
        passed.append(holds and outcome.score > 0 and not outcome.measures["fell_back"])
        shown = (
            f"{name} {outcome.measures[name]:.4f}" for name in SHOWN if name in outcome.measures
        )
        verdict = "ok" if passed[-1] else f"FAILED: {outcome.note if holds else 'no replay'}"
        print(f"{episode.task:26} {outcome.score:.4f}", *shown, verdict, sep="  ", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.py").write_text(FEW_STEPS)
        agent = track.kit(given.kit).folder if given.kit else Path(folder)
        records = local.play_all(
            agent, manifest, dataset.files.__getitem__, jobs=given.jobs, on_record=check
        )
    result = summarise(manifest, {each.position: each.outcome for each in records}).result
    gain = {
        name: round(value, 4)
        for name, value in result.diagnostics.measures.items()
        if "gain" in name
    }
    print(f"Composite {result.score:.4f}.", gain or "")
    figures.say(f"{sum(passed)} of {len(passed)} pass.")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
