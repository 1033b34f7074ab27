"""The research track from an organiser's plan to the board and the evidence, with real training."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsing import chromium
from tests.service.conftest import serving_sample
from worldboard.evidence import verify

PLAN = """\
[research]
tasks = "pong/dreamer"
runs = 1
budget_seconds = 200
train_episodes = 16
val_episodes = 8
windows = 8
control = false
"""

# Steps and not seconds end its training, so a busy machine gives the same model.
AGENT = """\
from worldboard.agent import Episode

episode = Episode()
episode.call("write_file", path="notes.md", text="<img src=x> needs few steps")
episode.call("shell", command=episode.data["starter_command"] + " --set steps=4 validations=1")
print(episode.data["result"])
raise SystemExit("It crashes with a model saved.")
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory, sample_folder):
    with serving_sample(tmp_path_factory.mktemp("served"), sample_folder, "docker") as served:
        yield served


@pytest.mark.long
def test_agent_trains_a_starter_and_is_ranked_replayed_and_verified(served, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "plan.toml").write_text(PLAN)
    (tmp_path / "agent.py").write_text(AGENT)
    said = served.organise("benchmark", "import", tmp_path / "plan.toml", "--name", "lab")
    assert "Tasks: 1." in said and "Data: hidden" in said

    client = served.client("rosa")
    submission = client.wait(client.submit("lab", tmp_path / "agent.py").id)
    assert submission.error is None
    result = submission.result
    assert (result.diagnostics.lost, result.diagnostics.measures["agent_lost"]) == ([], 1)
    assert 0.3 < result.score != result.diagnostics.measures["copy_last"]
    [entry] = client.leaderboard("lab").entries
    assert (entry.score, entry.rank) == (result.score, 1) and "copy_last" in entry.measures

    admin = served.client("ottilie", "--admin")
    report = verify(admin.evidence(submission.id, tmp_path / "evidence.zip"))
    assert (report.episodes, report.faults, report.result_checked) == (2, [], True)

    address = f"{served.url}/submissions/{submission.id}"
    assert "Progress over the budget" in httpx.get(address, timeout=60).text
    assert httpx.get(f"{address}/episodes/1/footage", timeout=60).status_code == 404
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{address}/episodes/0")
        expect(page.locator(".diff")).to_contain_text("+<img src=x> needs few", timeout=60_000)
        page.get_by_label("Next call").click()
        expect(page.locator(".terminal")).to_contain_text("validation composite")
        assert page.locator("main img").count() == 0
