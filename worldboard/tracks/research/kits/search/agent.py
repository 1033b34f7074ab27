"""Successive halving over the starter's settings, then one long run of the best.

It needs no language model. Each round trains its candidates for a short while, and the better half
go on, with twice the time each. The round's best is saved, so there is always a model to score.
"""

import json
import shlex

from worldboard.agent import Episode

SEARCH_SHARE = 0.35
SHORTEST_TRIAL_SECONDS = 3.5
SPARE_SECONDS = 1.0

Settings = dict[str, float]

# Changes to the preset, the likeliest first. A small budget affords only the first few.
CANDIDATES: list[Settings] = [
    {},
    {"width": 32, "batch_size": 8},
    {"learning_rate": 0.008, "batch_size": 8},
    {"window": 20, "batch_size": 8},
    {"learning_rate": 0.001},
    {"width": 128, "learning_rate": 0.0015},
    {"window": 28},
    {"batch_size": 48},
]

TRIALS = '''\
"""Runs a starter once for each list of arguments. Importing PyTorch is paid for only once."""

import json
import multiprocessing
import runpy
import sys

import pyarrow.parquet
import torch
import torch._dynamo


def train(script, arguments):
    sys.argv = [script, *arguments]
    runpy.run_path(script, run_name="__main__")


for arguments in json.loads(sys.argv[2]):
    trial = multiprocessing.get_context("fork").Process(target=train, args=(sys.argv[1], arguments))
    trial.start()
    trial.join()
'''


class Search:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._script = f"{episode.data['starter']}.py"
        self._common = ["--data", "/data", "--preset", episode.data["preset"]]
        self._common += ["--seed", str(episode.seed)]

    def run(self) -> None:
        episode = self._episode
        searching = SEARCH_SHARE * episode.data["seconds_left"]
        count = len(CANDIDATES)
        while count > 1 and not self._affords(count, searching):
            count //= 2
        candidates = CANDIDATES[:count]
        rounds = count.bit_length() - 1
        if rounds:
            episode.call("write_file", path="trials.py", text=TRIALS)
        for number in range(rounds):
            ranked = self._round(number, candidates, searching / rounds)
            candidates = ranked[: len(candidates) // 2] or [{}]
        if episode.running:
            self._train_at_length(candidates[0])
        if episode.running:
            episode.call("finish")

    def _affords(self, count: int, seconds: float) -> bool:
        rounds = count.bit_length() - 1
        calls = 1 + 2 * rounds + 1
        each = seconds / rounds / count
        return each >= SHORTEST_TRIAL_SECONDS and calls <= self._episode.calls_left

    def _round(self, number: int, candidates: list[Settings], seconds: float) -> list[Settings]:
        """Those that trained, the best first."""
        named = {f"runs/{number}-{index}": each for index, each in enumerate(candidates)}
        quick = {"validations": 1, "validation_windows": 32}
        trials = [
            self._arguments(out, {**each, **quick}, seconds / len(named))
            for out, each in named.items()
        ]
        # Only a run's folder and scores are read back, as long output is cut.
        keys = ("out", "validation_composite", "copy_last_composite")
        brief = f"import json,sys\nfor r in map(json.loads,sys.stdin): print(*map(r.get,{keys}))"
        train = shlex.join(["python", "trials.py", self._script, json.dumps(trials)])
        printed = self._shell(
            f"{train} >&2; python -c {shlex.quote(brief)} < experiments.jsonl",
            say=f"Round {number + 1}: {len(named)} candidates, {seconds / len(named):.1f} s each.",
            seconds=2 * seconds,
        )
        # Runs may validate on different numbers of windows, so each is set against copy-last.
        leads = {
            out: float(composite) - float(copy_last)
            for out, composite, copy_last in map(str.split, printed.splitlines())
            if out in named
        }
        ranked = sorted(leads, key=leads.__getitem__, reverse=True)
        if ranked:
            say = f"{named[ranked[0]] or 'The preset'} leads copy-last by {leads[ranked[0]]:+.4f}."
            self._shell(f"rm -rf model && cp -r {ranked[0]} model", say=say)
        return [named[out] for out in ranked]

    def _train_at_length(self, settings: Settings) -> None:
        left = self._episode.data["seconds_left"]
        arguments = self._arguments("model", settings, max(left / 2, 0.99 * left - SPARE_SECONDS))
        say = f"The rest of the budget goes to {settings or 'the preset'}."
        self._shell(shlex.join(["python", self._script, *arguments]), say=say)

    def _arguments(self, out: str, settings: Settings, seconds: float) -> list[str]:
        changes = [word for name in settings for word in ("--set", f"{name}={settings[name]}")]
        return [*self._common, "--out", out, "--seconds", f"{seconds:.2f}", *changes]

    def _shell(self, command: str, say: str, seconds: float | None = None) -> str:
        if not self._episode.running:
            return ""
        print(say)
        self._episode.call("shell", say=say, command=command, seconds=seconds)
        return str(self._episode.data["result"]["stdout"]) if self._episode.running else ""


if __name__ == "__main__":
    Search(Episode()).run()
