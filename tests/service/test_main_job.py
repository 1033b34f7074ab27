"""From `worldboard serve` to a ranked entry, on Docker and with nothing replaced."""

import json

import pytest
from playwright.sync_api import expect

from tests.archives import docker_save_archive
from tests.browsing import watched_page
from tests.reference import REFERENCE, needs_reference
from tests.servers import eventually, worldboard
from tests.service.conftest import serving_sample
from tests.worldtest.sample import ICE_SOLVER, RIGHT_OPTION, SHOWS_CHANGE
from tests.worldtest.sample import solver as solver_source
from worldboard import Client
from worldboard.client import ApiError

pytestmark = pytest.mark.timeout(600)

QUITTER = 'print(\'{"tool": "quit"}\')\n'


@pytest.fixture(scope="module")
def served(tmp_path_factory, sample_folder):
    with serving_sample(tmp_path_factory.mktemp("served"), sample_folder, "docker") as served:
        yield served


def test_researcher_signs_up_uploads_an_image_and_sees_where_it_fails(served, browser, tmp_path):
    cannot_plan = solver_source(RIGHT_OPTION, ["noop"], SHOWS_CHANGE)
    archive = docker_save_archive(cannot_plan, tmp_path / "agent.tar")
    with watched_page(browser, served.url) as page:
        page.goto("/")
        page.get_by_role("link", name="Sign up").first.click()
        page.get_by_label("User name").fill("newcomer")
        page.get_by_label("Password").fill("a long password")
        page.get_by_role("button", name="Sign up").click()

        page.goto("/account")
        page.get_by_role("button", name="Create token").click()
        token = page.locator("#new-token").inner_text()
        assert Client(served.url, token).me().name == "newcomer"

        page.goto("/benchmarks/sample/submit")
        page.get_by_label("Name", exact=True).fill("first image")
        page.get_by_label("File").set_input_files(archive)
        page.get_by_role("button", name="Submit").click()
        page.wait_for_url("**/submissions/*", timeout=120_000)
        expect(page.get_by_role("progressbar", name="Episodes played")).to_be_visible()

        # With no reload: the page follows the submission by itself.
        expect(page.locator("#outcome")).to_contain_text("Rank", timeout=400_000)
        for family, score in (("masked_frame", "1.00"), ("planning", "0.00")):
            row = page.locator("#tasks").get_by_role("row").filter(has_text=f"walker/{family}")
            expect(row).to_contain_text(score)

        failure = page.locator("#episodes li").filter(has_text="walker/planning").first
        failure.get_by_role("link", name="Replay").click()
        expect(page.locator("#call")).to_have_text("go_to_test")
        page.get_by_label("Next call").click()
        expect(page.locator("#call")).to_have_text("noop")
        expect(page.locator(".view canvas").first).to_be_visible()

        page.go_back()
        page.get_by_role("link", name="See the leaderboard").click()
        row = page.get_by_role("row").filter(has_text="first image").first
        expect(row).to_contain_text("newcomer")
        expect(row).to_contain_text("0.667")


def test_server_and_local_run_give_the_same_result(served, solver, local_run, tmp_path):
    done = worldboard(
        *("submit", "sample", solver.parent, "--name", "[bold]=1+1", "--wait", "--json"),
        url=served.url,
        token=served.token("ada"),
    )
    assert done.returncode == 0, done.stderr
    submission = json.loads(done.stdout)
    assert submission["result"] == local_run[0]
    assert submission["result"]["score"] == 1

    assert "[bold]=1+1" in worldboard("leaderboard", "sample", url=served.url).stdout
    board = json.loads(worldboard("leaderboard", "sample", "--json", url=served.url).stdout)
    assert submission["id"] in [entry["submission"] for entry in board["entries"]]
    bundle = Client(served.url).evidence(submission["id"], tmp_path / "evidence.zip")
    assert "overall score follows" in worldboard("verify", bundle).stdout


@needs_reference
@pytest.mark.parametrize(
    ("source", "score"), [(ICE_SOLVER, 1), (QUITTER, 0)], ids=["solves", "quits"]
)
@pytest.mark.long
def test_container_is_scored_on_autumnbench(served, tmp_path, source, score):
    dataset = REFERENCE / "autumnbench" / "dataset"
    served.organise("benchmark", "import", dataset, "--name", "autumnbench", "--runs", 1)
    archive = docker_save_archive(source, tmp_path / "agent.tar")
    client = served.client("ice")
    result = client.wait(client.submit("autumnbench", archive, f"scores {score}").id).result
    assert [task.score for task in result.tasks] == [score] * 3
    assert (result.ci, result.diagnostics.lost) == (None, [])
    local = worldboard("run", dataset, archive, "--runs", 1, "--json", sandbox="bubblewrap")
    assert json.loads(local.stdout) == result.model_dump(mode="json")


def test_file_that_is_no_submission_fails_with_its_cause(served, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.7\n\0\xff\xfe")
    done = worldboard(
        *("submit", "sample", tmp_path / "paper.pdf", "--no-check", "--wait", "--json"),
        url=served.url,
        token=served.token("ada"),
    )
    submission = json.loads(done.stdout)
    assert (done.returncode, submission["status"]) == (1, "failed")
    assert "agent.py" in submission["error"]
    assert submission["error"] in done.stderr


def test_client_is_told_what_is_wrong_before_it_uploads(served, solver, tmp_path):
    with pytest.raises(ApiError) as refused:
        Client(served.url, "wb_wrong").submit("sample", solver)
    assert refused.value.status == 401
    with pytest.raises(ApiError, match=r"Use one of: .*sample"):
        served.client("ada").submit("simple", solver)
    with (tmp_path / "huge.tar").open("wb") as huge:
        huge.truncate(1025 * 2**20)
    done = worldboard("submit", "sample", huge.name, url=served.url, token=served.token("ada"))
    assert done.returncode == 1
    assert "limit of 1024 MiB" in done.stderr


def test_second_server_is_refused_the_folder_and_the_port(served, tmp_path):
    same_folder = worldboard("serve", "--data", served.data, "--port", 0)
    assert "Another `worldboard serve` is using" in same_folder.stderr
    port = served.url.rpartition(":")[2]
    same_port = worldboard("serve", "--data", tmp_path, "--port", port)
    assert f"Port {port} is in use" in same_port.stderr
    assert same_folder.returncode == same_port.returncode == 1


def test_private_submission_is_published_and_withdrawn_from_the_command_line(served, tmp_path):
    def as_cy(*arguments):
        done = worldboard(*arguments, url=served.url, token=served.token("cy"))
        assert done.returncode == 0, done.stderr
        return done

    def on_board():
        return [
            each for each in served.client("cy").leaderboard("sample").entries if each.team == "cy"
        ]

    agent = tmp_path / "agent.py"
    agent.write_text("from worldboard.agent import Episode\nEpisode().call('quit')\n")
    first = json.loads(as_cy("submit", "sample", agent, "--private", "--wait", "--json").stdout)
    assert (first["private"], first["cost"]["calls"], on_board()) == (True, 1, [])
    assert 0 < first["cost"]["seconds"] < 60
    again = as_cy("submit", "sample", agent, "--json")
    assert json.loads(again.stdout) | {"progress": None} == first | {
        "duplicate": True,
        "progress": None,
    }
    assert "sent this very file before" in again.stderr
    as_cy("publish", first["id"])
    eventually(on_board)
    as_cy("withdraw", first["id"])
    assert on_board() == []
