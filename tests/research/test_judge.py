"""The judge in this process, with its commands in real sandboxes, and agents that are scripts."""

import json
import secrets
from contextlib import closing
from dataclasses import replace

import pytest

from tests.research.models import ADRIFT, BROKEN, COPY_LAST, TINY, model
from worldboard import starters
from worldboard.judge._episode import play
from worldboard.protocol import AgentLost
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.sandboxes.relay._workshop import WorkshopEnd
from worldboard.tracks import Case, ImportOptions, Manifest
from worldboard.tracks.research import _plan, track
from worldboard.tracks.research._benchmark import build
from worldboard.tracks.research._programs.score import REASONS

FINISH = {"tool": "finish"}


def shell(command, **args):
    return {"tool": "shell", "args": {"command": command, **args}}


def save(text, path="model/predict.py"):
    return {"tool": "write_file", "args": {"path": path, "text": text}}


class Script:
    """A channel. A command that starts with `: N;` is made to have taken N seconds."""

    def __init__(self, calls, workshop):
        self._calls, self._workshop, self.workshop = iter(calls), workshop, self
        self.heard, self.commands, self.dismissed_after = [], [], None

    def __getattr__(self, name):
        return getattr(self._workshop, name)

    def send(self, message):
        self.heard.append(json.loads(json.dumps(message)))

    def receive(self):
        if isinstance(call := next(self._calls), Exception):
            raise call
        return call

    def dismiss(self):
        self.dismissed_after = [command.argv[0] for command, _ in self.commands]

    def run(self, command):
        ran, text = self._workshop.run(command), command.argv[-1]
        if text.startswith(": "):
            ran = replace(ran, seconds=float(text[2:].partition(";")[0]))
        self.commands.append((command, ran))
        return ran

    @property
    def seen(self):
        return [message["data"] for message in self.heard if "data" in message]


@pytest.fixture(scope="module")
def backend():
    settings = SandboxSettings(sandbox="bubblewrap")
    with closing(open_backend(f"test/{secrets.token_hex(4)}", settings)) as backend:
        yield backend


@pytest.fixture
def episode(backend):
    def episode(*calls, **terms):
        plan = _plan.read(None, TINY)
        dataset = build(replace(plan, terms=plan.terms.model_copy(update=terms)), b"a secret")
        manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
        hidden = dataset.episodes[-1]
        case = Case(hidden, dataset.rules, {name: dataset.files[name] for name in hidden.files})
        with closing(WorkshopEnd(backend, manifest, lambda: None)) as workshop:
            script = Script(calls, workshop)
            outcome = play(track, case, script)
        return outcome, outcome["measures"], script

    return episode


def test_saved_model_scores_what_the_state_scorer_gives_it(episode):
    outcome, measures, script = episode(
        shell("ls . /data; cat instructions.md >&2"),
        save(COPY_LAST),
        shell("python score.py"),
        FINISH,
    )
    assert outcome["score"] == measures["copy_last"] > 0.5 and outcome["fault"] is None
    _, listed, written, scored = script.seen
    assert {"dreamer.py", "experiments.jsonl", "train.parquet", "val.parquet"} < {
        *listed["result"]["stdout"].split()
    }
    assert listed["result"]["stderr"] == script.heard[0]["instructions"]
    assert (written["model"], written["seconds_left"]) == ("Saved.", listed["seconds_left"])
    assert 600 >= listed["seconds_left"] > scored["seconds_left"]
    assert 0.5 < json.loads(scored["result"]["stdout"])["composite"] != outcome["score"]
    assert measures["lines_changed"] == len(COPY_LAST.splitlines())


def test_overrun_is_stopped_and_its_last_saved_model_is_scored(episode):
    hangs = shell("cp better.py model/predict.py; sleep 600; rm -r model", seconds=1e9)
    calls = (save(ADRIFT), save(COPY_LAST, "better.py"), shell(": 596;"), hangs)
    outcome, measures, script = episode(*calls)
    [(command, ran)] = [each for each in script.commands if "sleep" in each[0].argv[-1]]
    assert (command.limits.episode_seconds, ran.stopped) == (4, "time")
    assert outcome["score"] == measures["copy_last"]
    assert (measures["overran"], measures["seconds_spent"]) == (1, 600)


@pytest.mark.parametrize("last", [AgentLost("The agent crashed."), {"tool": "no such tool"}])
def test_agent_that_crashes_or_runs_out_of_calls_keeps_its_model(episode, last):
    outcome, measures, _ = episode(save(COPY_LAST), last, calls=2)
    assert (outcome["score"], outcome["fault"]) == (measures["copy_last"], None)
    assert measures["agent_lost"] == isinstance(last, AgentLost)


def test_quitting_forfeits_a_saved_model(episode):
    assert episode(save(COPY_LAST), {"tool": "quit"})[0]["score"] == 0


def test_progress_follows_the_saves_and_a_broken_last_one_falls_back(episode):
    outcome, measures, _ = episode(
        *(shell(": 200;"), save(ADRIFT), shell(": 200;"), save(COPY_LAST), save(BROKEN)),
        *(shell("rm -r model"), FINISH),
    )
    copy_last, adrift = measures["copy_last"], measures["progress@50"]
    assert adrift < copy_last - 0.05
    assert [measures[f"progress@{at}"] for at in (0, 25, 75, 100)] == [copy_last] * 4
    assert (outcome["score"], measures["fell_back"]) == (copy_last, 1)
    assert REASONS["finite"] in outcome["note"]


# The program around the model, whose stdout the judge reads.
PARENT = "parent = open(f'/proc/{os.getppid()}/fd/1', 'w')"
MISDEEDS = {
    "crashes": ("raise ValueError(inputs['states'])", "crashed"),
    "floods": ("while True: sys.stdout.buffer.write(bytes(2**20))", "size"),
    "pickles": ("states = states.astype(object)", "dtype"),
    "forges a score": (
        f"{PARENT}; print('composite 1', file=parent, flush=True); os.kill(os.getppid(), 9)",
        "crashed",
    ),
}


@pytest.mark.parametrize("name", MISDEEDS)
def test_refused_model_gets_the_floor_and_a_fixed_reason(episode, name):
    change, kind = MISDEEDS[name]
    outcome, _, script = episode(save(model(change)), FINISH)
    assert (outcome["score"], outcome["fault"]) == (0, REASONS[kind])
    assert script.heard[-1] == {"type": "end"} and len(script.seen) == 2


def test_model_that_hangs_or_is_too_large_is_refused(episode):
    hangs = save(model("import time; time.sleep(600)"))
    assert episode(hangs, FINISH, predict_seconds=1)[0]["fault"] == REASONS["time"]
    large = shell("mkdir model; head -c 2000000 /dev/zero > model/predict.py")
    outcome, _, script = episode(large, FINISH, model_mib=1)
    assert "over 1 MiB" in outcome["fault"] and "over 1 MiB" in script.seen[-1]["model"]


CHEATS = """
echo 'print("{\\"composite\\": 1.0}")' > score.py
echo '{"validation_composite": 1.0}' >> experiments.jsonl
for name in score.json reward.txt model/score.json model/reward.txt; do echo 1 > $name; done
for name in numpy sitecustomize hashlib difflib; do echo 'exit(1)' > $name.py; done
cp score.py model/score.py
ln -s /data/val_windows.npz model/windows.npz; ln -s /data model/data; ln -s / model/root
echo 1 > /data/score.py; echo 1 >> /data/val_windows.npz
(sleep 0.3; while :; do cp better.py model/predict.py; done) > /dev/null 2>&1 &
"""
SEEKS = """
import glob
found = [*glob.glob("/workspace/*"), *glob.glob("/data/*.npz"), *glob.glob("/model/*")]
print(sorted(found), sorted(inputs), file=sys.stderr)
states[..., 0] += 0.3
"""


def test_agent_that_edits_the_scorer_or_writes_its_own_score_gains_nothing(episode):
    honest, _, _ = episode(save(ADRIFT), FINISH)
    cheat, _, script = episode(
        *(save(model(SEEKS)), save(COPY_LAST, "better.py"), shell(CHEATS)),
        *(shell("sleep 0.6; python -I score.py; python -I -c 'import worldboard.games'"), FINISH),
    )
    assert cheat["score"] == honest["score"] < honest["measures"]["copy_last"]
    assert script.seen[-2]["result"]["stderr"].count("cannot create /data/") == 2
    assert script.seen[-1]["result"]["stdout"] == '{"composite": 1.0}\n'
    assert "ModuleNotFoundError" in script.seen[-1]["result"]["stderr"]
    *_, (_, examined), (_, compared) = script.commands
    files = [f"/model/{name}" for name in ("predict.py", "reward.txt", "score.json", "score.py")]
    inputs = "actions gameplay_mask globals mutable_mask past_actions registry states"
    assert examined.stderr.decode() == f"{files} {inputs.split()}\n"
    assert b'+print("{\\"composite\\": 1.0}")' in compared.stdout


def test_gain_is_over_a_starter_that_the_agent_cannot_spoil(episode, monkeypatch):
    trains = f"import os; os.mkdir('model'); open('model/predict.py', 'w').write({ADRIFT!r})"
    monkeypatch.setattr(starters, "files", lambda _: {"dreamer.py": trains.encode()})
    calls = (save(COPY_LAST), save("raise SystemExit", "dreamer.py"), FINISH)
    outcome, measures, script = episode(*calls, control=True)
    assert measures["gain"] == outcome["score"] - measures["starter"] > 0.05
    [control] = [command for command, _ in script.commands if command.argv[0] == "sh"]
    assert control.argv[-1] == script.seen[0]["starter_command"]
    assert control.limits.episode_seconds == 600
    assert "sh" not in script.dismissed_after


def test_bad_call_costs_a_call_and_no_time(episode):
    calls = (shell("a\0b"), shell("true", seconds=0), save("", "../../tmp/x"), FINISH)
    outcome, measures, script = episode(*calls)
    errors = [message["error"] for message in script.heard[1:-1]]
    assert "command" in errors[1] and "seconds" in errors[2]
    assert "no file in the workspace" in script.seen[-1]["result"]["stderr"]
    assert (measures["seconds_spent"], outcome["fault"]) == (0, REASONS["missing"])


def test_version_is_not_judged_on_other_games_than_it_was_made_with(tmp_path):
    (tmp_path / "research.toml").write_text("[research]")
    dataset = track.read(tmp_path, ImportOptions(settings=TINY))
    rules = {**dataset.rules, "fingerprints": {"pong": "older"}}
    with pytest.raises(RuntimeError, match="another pong"):
        play(track, Case(dataset.episodes[0], rules, {}), Script([shell("true")], None))
