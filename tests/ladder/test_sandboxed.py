"""An inheritance reaches the judge's sandbox, on a worker and in a local run."""

import json
import secrets
import shutil
from contextlib import closing

import pytest

from tests.ladder import track
from tests.ladder.climbing import Climbing
from tests.servers import worldboard
from worldboard.evidence import verify
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.store.scheduling import leases
from worldboard.store.submitting import status
from worldboard.tracks import _registry
from worldboard.worker._performer import Performer

AGENT = """
import json, sys
for line in sys.stdin:
    if data := json.loads(line).get("data"):
        rungs = int(data["heard"]) - 1 if data["heard"] else (4, 16, 10)[data["run"]]
        print(json.dumps({"tool": "climb", "args": {"rungs": rungs}}), flush=True)
"""


def install(folder):
    (folder / "ladder_track").mkdir()
    shutil.copy(track.__file__, folder / "ladder_track" / "__init__.py")
    record = folder / "ladder_track-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: ladder-track\nVersion: 1\n")
    (record / "RECORD").write_text("ladder_track/__init__.py,,\n")
    (record / "entry_points.txt").write_text("[worldboard.tracks]\nladder = ladder_track:track\n")


@pytest.mark.long
def test_worker_and_local_run_give_the_same_result(site, tmp_path, monkeypatch):
    install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("WORLDBOARD_SANDBOX", "bubblewrap")
    monkeypatch.setattr(_registry, "all_tracks", _registry.all_tracks.__wrapped__)
    id = Climbing(site).submit("agent", "echo", content=AGENT)
    with closing(open_backend(f"test/{secrets.token_hex(4)}", SandboxSettings())) as backend:
        while jobs := leases.claimable(site):
            Performer(site, backend, "worker").perform(jobs[0].id)
    result = status.get(site, id).result
    assert [(each.name, each.runs) for each in result.conditions] == [("echo", [0.75, 0.75])]

    agent, bundle = tmp_path / "agent.py", tmp_path / "evidence.zip"
    agent.write_text(AGENT)
    ran = worldboard("run", "ladder", agent, "--condition", "echo", "--json", "--evidence", bundle)
    assert json.loads(ran.stdout) == result.model_dump(mode="json"), ran.stderr
    report = verify(bundle)
    assert (report.faults, report.episodes, report.result_checked) == ([], 5, True)
