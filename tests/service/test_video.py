"""The video track from import to evidence: a site on bubblewrap, and `run` on Docker."""

import json
from pathlib import Path

import httpx
import pytest

from tests.footage import copy_last_frame, save_rollouts, write_videos
from tests.reference import REFERENCE
from tests.servers import worldboard
from worldboard.client import ApiError
from worldboard.evidence import verify

DROID = REFERENCE / "video/real/droid-lerobot-v3"
SMALL = ("--set", "size=32", "--set", "horizon=12", "--set", "per_recording=3")


@pytest.fixture(scope="module")
def imported(served, tmp_path_factory):
    """What `benchmark import` said of one episode: the real one, where it is at hand."""
    data = DROID if DROID.is_dir() else write_videos(tmp_path_factory.mktemp("one") / "data", 1)
    done = worldboard("benchmark", "import", data, "--name", "droid", *SMALL, "--data", served.data)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.long
def test_one_episode_is_imported_ranked_with_a_warning_and_verified(served, imported, tmp_path):
    client = served.client("vera")
    cautions = client.benchmark("droid").cautions
    assert "Recordings of each: 1." in imported.stdout
    assert any("too few" in each and each in imported.stderr for each in cautions)
    served.organise("benchmark", "quota", "droid", 1, "--total", 2)

    predictions = copy_last_frame(client.inputs("droid", tmp_path / "inputs.zip").read_bytes())
    last = list(predictions)[-1]
    short = save_rollouts(predictions | {last: predictions[last][:5]}, tmp_path / "short")
    (tmp_path / "junk").write_bytes(b"PK\3\4 cut short")
    refused = [client.submit("droid", each).id for each in (short, tmp_path / "junk")]
    errors = [client.wait(id).error for id in refused]
    assert last in errors[0] and "12" in errors[0]
    assert "does not look like rollouts" in errors[1]

    folder = save_rollouts(predictions, tmp_path / "rollouts")
    assert worldboard("init", "video", tmp_path / "model", "--kit", "copy-last-frame").stdout
    sent = [client.submit("droid", each).id for each in (folder, tmp_path / "model")]
    with pytest.raises(ApiError, match="all 2 submissions"):
        client.submit("droid", short)
    rollouts, model = map(client.wait, sent)
    assert (rollouts.error, model.error) == (None, None)
    assert (rollouts.is_outputs, rollouts.cost, model.is_outputs) == (True, {}, False)
    assert model.cost["calls"] == 12 * len(predictions)
    assert rollouts.result == model.result
    assert rollouts.result.score > 0 and rollouts.result.ci is None

    board = client.leaderboard("droid")
    assert [(entry.ci, entry.rank_ci) for entry in board.entries] == [(None, (1, 2))] * 2
    assert not board.verdict.separates
    for address in ("benchmarks/droid", f"submissions/{rollouts.id}"):
        page = httpx.get(f"{served.url}/{address}", timeout=60).text
        assert page.count("note caution") >= len(cautions) and "too few" in page
    for each in sent:
        report = verify(client.evidence(each, tmp_path / "evidence.zip"))
        assert (report.faults, report.result_checked) == ([], True)

    assert worldboard("download", "droid", "--dev", cwd=tmp_path, url=served.url).returncode == 0
    local = worldboard("run", "droid-dev", folder, "--json", cwd=tmp_path, sandbox="docker")
    assert json.loads(local.stdout) == rollouts.result.model_dump(mode="json"), local.stderr


@pytest.mark.long
def test_download_overwrites_nothing_and_leaves_nothing_when_it_fails(served, tmp_path):
    done = worldboard("download", "sample", cwd=tmp_path, url=served.url)
    assert done.returncode == 1 and "takes only programs" in done.stderr
    assert list(tmp_path.iterdir()) == []
    done = worldboard("download", "droid", Path(__file__).parent, url=served.url)
    assert done.returncode == 1 and "exists already" in done.stderr
