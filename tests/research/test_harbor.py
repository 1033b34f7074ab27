"""The export in Harbor's layout."""

import json
import subprocess
import sys
import tomllib

import numpy as np
import pytest

from tests.research.models import COPY_LAST, TINY
from tests.servers import worldboard
from worldboard import starters, states
from worldboard.states._scoring import copy_last, score
from worldboard.tracks import PUBLIC_SECRET
from worldboard.tracks.research import _data, _harbor, _plan
from worldboard.tracks.research._benchmark import key_of

SETTINGS = [f"--set={name}={value}" for name, value in {**TINY, "tasks": "pong"}.items()]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbor") / "tasks"
    done = worldboard("harbor", folder, *SETTINGS, "--set", "gpus=1", "--public")
    assert done.returncode == 0, done.stderr
    return folder


def test_each_task_has_harbors_files_and_its_own_starter(exported):
    assert {each.name for each in exported.iterdir()} == {f"pong_{s}" for s in starters.NAMES}
    for starter in starters.NAMES:
        task = exported / f"pong_{starter}"
        configuration = tomllib.loads((task / "task.toml").read_text())
        assert configuration["agent"]["timeout_sec"] == 600
        assert configuration["environment"]["gpus"] == 1
        assert configuration["verifier"]["environment_mode"] == "separate"
        assert f"python {starter}.py --data /data" in (task / "instruction.md").read_text()
        assert (task / f"environment/workspace/{starter}.py").is_file()
        assert (task / "environment/Dockerfile").read_text().startswith("FROM python")
        assert (task / "tests/test.sh").stat().st_mode & 0o100


def test_no_scored_context_is_in_the_agents_environment(exported):
    task = exported / "pong_dreamer"
    given = {
        each.states[start : start + 8].tobytes()
        for path in (task / "environment").rglob("*.parquet")
        for each in states.read(path)
        for start in range(each.num_frames)
    }
    validation, hidden = (
        {context.tobytes() for context in np.load(task / name)["states"]}
        for name in ("environment/data/val_windows.npz", "tests/windows.npz")
    )
    assert validation <= given and not hidden & given


def test_verifier_rewards_a_model_as_the_judge_scores_it(exported, tmp_path):
    (tmp_path / "predict.py").write_text(COPY_LAST)
    tests, reward = exported / "pong_dreamer/tests", tmp_path / "reward.txt"
    options = ("--model", tmp_path, "--windows", tests / "windows.npz", "--reward", reward)
    printed = subprocess.check_output([sys.executable, "-I", tests / "score.py", *options])
    windows = _data.windows("pong", "test", 8, key_of(PUBLIC_SECRET, "pong", 0))
    expected = score(copy_last(windows.inputs()), windows).composite
    assert float(reward.read_text()) == json.loads(printed)["composite"] == pytest.approx(expected)


def test_export_overwrites_nothing_and_leaves_nothing_when_stopped(exported, tmp_path):
    done = worldboard("harbor", exported, *SETTINGS)
    assert done.returncode == 1 and "exists already" in done.stderr

    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        _harbor.export(_plan.read(None, {**TINY, "tasks": "pong"}), tmp_path, b"", None, interrupt)
    assert list(tmp_path.iterdir()) == []
