"""The starters as users get them: flat files, the command, and the folder that it leaves."""

import ast
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from worldboard import starters, states
from worldboard.cli import _train
from worldboard.errors import WorldboardError


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def refusal(*arguments):
    error = CliRunner().invoke(_train.commands, list(map(str, arguments))).exception
    assert isinstance(error, WorldboardError)
    return str(error)


@pytest.mark.parametrize("name", starters.NAMES)
def test_a_starter_s_files_need_only_each_other_and_four_packages(name):
    files, imported = starters.files(name), set()
    for node in (node for source in files.values() for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    own = {file.removesuffix(".py") for file in files}
    assert name in own
    assert not own & sys.stdlib_module_names
    assert imported - own - sys.stdlib_module_names == {"torch", "numpy", "pyarrow", "safetensors"}


def test_listing_the_files_needs_no_pytorch():
    python(
        "-c",
        "import sys; sys.modules['torch'] = None; import worldboard.starters as s; s.files('d3pm')",
    )


def test_the_command_names_what_is_wrong(tmp_path, monkeypatch):
    assert "Choose from dreamer, ar_transformer" in refusal("rssm", tmp_path)
    assert "Choose small or full" in refusal("dreamer", tmp_path, "--preset", "large")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install 'worldboard[learned]'" in refusal("dreamer", tmp_path)


def test_the_command_replaces_nothing_unasked(tmp_path):
    pytest.importorskip("torch", reason="`make test` installs PyTorch")
    (tmp_path / "predict.py").write_text("mine")
    assert "--overwrite" in refusal("dreamer", tmp_path, "--out", tmp_path)


@pytest.mark.long
def test_the_shortest_run_leaves_a_model_that_runs_anywhere(pong, tmp_path):
    pytest.importorskip("torch", reason="`make test` installs PyTorch")
    command = ("train", "AR-Transformer", pong, "--out", "made", "--seconds", 0.1)
    python("-m", "worldboard", *command, cwd=tmp_path)
    model = shutil.move(tmp_path / "made", tmp_path / "moved model")
    line = json.loads((model / "experiments.jsonl").read_text())
    assert (line["steps"], line["config"]["width"]) == (1, 48)
    assert not any(b"from worldboard" in path.read_bytes() for path in model.glob("*.py"))

    windows = states.cut(states.draw("pong", "test", index) for index in range(3))
    inputs = io.BytesIO()
    np.savez(inputs, ids=windows.ids, **windows.inputs())
    prediction = np.load(io.BytesIO(python(model / "predict.py", input=inputs.getvalue(), cwd="/")))
    assert tuple(prediction["ids"]) == windows.ids
    assert 0.5 < states.score(prediction, windows).composite < 1


def test_predictions_for_a_folder_keep_its_names_and_spare_it(untrained, pong, tmp_path):
    from worldboard.starters import predict

    model, _ = untrained("maskgit", pong)
    windows = states.cut([states.draw("pong", "test", 0)])
    np.savez(tmp_path / "000.npz", ids=windows.ids, **windows.inputs())
    predict.answer_files(model, tmp_path, tmp_path / "out")
    assert set(np.load(tmp_path / "out" / "000.npz")) == {"ids", "states", "terminals"}
    with pytest.raises(predict.UsageError, match="would replace the inputs"):
        predict.answer_files(model, tmp_path, tmp_path)
    (tmp_path / "001.npz").write_text("not a zip")
    with pytest.raises(predict.UsageError, match=r"001\.npz is not an \.npz"):
        predict.answer_files(model, tmp_path, tmp_path / "out")
