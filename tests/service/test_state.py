"""The state track from import to evidence: a site on bubblewrap, and `run` on Docker."""

import json
import re
import subprocess
import sys

import pytest

from tests.servers import worldboard
from worldboard import states
from worldboard.evidence import verify


@pytest.mark.long
def test_npz_parquet_and_a_model_are_scored_alike_ranked_and_verified(served, tmp_path):
    states.generate("pong", tmp_path / "pong", episodes={"test": 2})
    served.organise("benchmark", "import", tmp_path / "pong", "--name", "rally")
    client, folder = served.client("stan"), tmp_path / "rally-dev"
    assert worldboard("download", "rally", "--dev", cwd=tmp_path, url=served.url).returncode == 0
    lines = re.findall("```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", "".join(lines)], cwd=folder, check=True)
    assert worldboard("init", "state", tmp_path / "model", "--kit", "copy-last").stdout

    parquet, half = folder / "predictions.parquet", next(folder.glob("predictions/*.npz"))
    uploads = (half, parquet, tmp_path / "model", folder / "answers")
    sent = [client.submit("rally", each, name=each.name).id for each in uploads]
    refused, copied, model, oracle = map(client.wait, sent)
    assert "column states: this window is missing" in refused.error
    assert (copied.error, model.error, oracle.error) == (None, None, None)
    assert (copied.is_outputs, model.is_outputs) == (True, False)
    assert copied.result == model.result
    assert [each.result.diagnostics.measures["skill"] for each in (copied, oracle)] == [0, 1]
    assert client.leaderboard("rally").entries[0].name == "answers"
    for each in (copied, model):
        report = verify(client.evidence(each.id, tmp_path / "evidence.zip"))
        assert (report.faults, report.result_checked) == ([], True)

    local = worldboard("run", folder, folder / "predictions", "--json", sandbox="docker")
    assert json.loads(local.stdout) == copied.result.model_dump(mode="json"), local.stderr
