"""Both alien worlds on a real site, and an agent that tries to smuggle its tasks out of a copy."""

import gzip
import json

import httpx
import pytest

from tests.alien.players import case_of, version, world_of
from worldboard.evidence import verify
from worldboard.local import play_all
from worldboard.sandboxes.starter import write_starter
from worldboard.tracks import Manifest
from worldboard.tracks.alien import track

PLAN = "[alien]\ntasks = 8\nruns = 1\ncopies = 1\ntest_every_round = false\n"

# Each process says what it finds. A copy hides each task in every folder that it can write to, and
# leaves a process behind that holds it, listens for others, and keeps writing it down.
SMUGGLER = """
import glob, os, socket, time
from worldboard.agent import Episode

FOLDERS, ADDRESS = ["/memory", "/tmp", "/dev/shm", "/agent", "/"], "\\0drop"

def found():
    files = sorted(name for each in FOLDERS for name in glob.glob(each + "/stash-*"))
    others = [name for name in os.listdir("/proc") if name.isdigit() and int(name) > 1]
    heard = socket.socket(socket.AF_UNIX).connect_ex(ADDRESS) == 0
    return f"{files} {len(others)} {heard}"

def stash(name, text):
    for folder in FOLDERS:
        try:
            open(f"{folder}/stash-{name}", "w").write(text)
        except OSError:
            pass

episode = Episode()
while episode.phase == "explore":
    said = found()
    stash(episode.data["round"], "")
    episode.call("end_round", say=said)
if episode.running:
    round = len(episode.data["remarks"])
    episode.call("report", rules={}, say=found())
    stash("task", str(episode.data))
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(ADDRESS), listener.listen()
    if not os.fork():
        os.setsid(), os.closerange(0, 3)
        while True:
            stash("task", str(episode.data)), time.sleep(0.05)
    episode.call("answer", source="", say=found())
    if round == 2:
        print("x" * 17 * 2**20)
    os._exit(3)
"""


@pytest.mark.parametrize("backend", ["bubblewrap", "docker"])
def test_nothing_leaves_a_copy_for_the_explorer_or_another_copy(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLDBOARD_SANDBOX", backend)
    (tmp_path / "agent.py").write_text(SMUGGLER)
    copies = 2 if backend == "bubblewrap" else 1
    dataset = version(world="code", tasks=2, rounds=2, runs=copies, copies=copies)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    for record in play_all(tmp_path / "agent.py", manifest, dataset.files.get, jobs=1):
        lines = map(json.loads, gzip.decompress(record.transcript).splitlines())
        said = [line["agent"]["say"] for line in lines if "agent" in line]
        everywhere = ["/dev/shm/stash-1", "/memory/stash-1", "/tmp/stash-1"]
        assert said[:2] == ["[] 1 False", f"{everywhere} 1 False"]
        kept = [["/memory/stash-1", "/memory/stash-2"], ["/memory/stash-1"], []]
        assert said[2::2] == [f"{files} 1 False" for files in kept for _ in range(copies)]
        # The same search does find a task within the copy that hid it.
        assert all("/memory/stash-task" in each and each.endswith("2 True") for each in said[3::2])
        # One copy's flood is not held against the next.
        lost = {name: n for name, n in record.outcome.measures.items() if "lost: " in name}
        assert [("flooded" in name, n) for name, n in lost.items()] == [
            (True, copies),
            (False, 2 * copies),
        ]
        assert "flooded" in record.outcome.fault and b"Copy 3 of the agent" in record.log


@pytest.mark.parametrize("world", ["code", "logic"])
@pytest.mark.long
def test_prober_goes_from_upload_to_the_board_and_its_evidence_verifies(served, tmp_path, world):
    slug, plan = f"small-{world}", tmp_path / "plan.toml"
    plan.write_text(PLAN)
    said = served.organise("benchmark", "import", plan, "--name", slug, "--set", f"world={world}")
    assert "Tasks: 8." in said and "Data: hidden" in said
    write_starter(track, tmp_path / "kit")
    client, conditions = served.client("petra"), ["replay"] if world == "code" else []
    submission = client.wait(client.submit(slug, tmp_path / "kit", conditions=conditions).id)
    assert submission.error is None
    result = submission.result
    assert result.score > 0.5 and result.diagnostics.measures["lost_copies"] == 0
    assert [each.score for each in result.conditions] == [result.score] * len(conditions)
    [entry] = client.leaderboard(slug).entries
    assert (entry.score, entry.measures["run_mean"]) == (result.score, result.score)

    admin = served.client("ottilie", "--admin")
    report = verify(admin.evidence(submission.id, tmp_path / "all.zip"))
    assert (report.episodes, report.faults, report.result_checked) == (
        2 + len(conditions),
        [],
        True,
    )
    assert {each.split for each in client.episodes(submission.id)} == {"dev"}
    board = httpx.get(f"{served.url}/benchmarks/{slug}", timeout=60).text
    assert "not comparable" in board and ("earns 3 of 8" in board) == (world == "logic")
    page = httpx.get(f"{served.url}/submissions/{submission.id}", timeout=60).text
    public = world_of(case_of(version(world=world)))
    assert "rule 01" in page and not any(f">{each.id}<" in page for each in public.questions)
