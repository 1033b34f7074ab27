"""The organiser's job: from a benchmark.toml and their data to a board that has closed."""

import secrets
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browsing import watched_page
from tests.web.test_imports import files_in, zipped
from tests.web.visits import PASSWORD
from tests.worldtest.sample import PLAN, RIGHT_OPTION, SHOWS_CHANGE, solver
from worldboard import Client
from worldboard.client import ApiError
from worldboard.errors import DatasetError
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.schemas.accounts import AuditFilter
from worldboard.store.identity import accounts, audit
from worldboard.store.scheduling import leases
from worldboard.store.submitting import status
from worldboard.store.versions import history, imports
from worldboard.tracks import Kit, get_track
from worldboard.worker._performer import Performer

DROP_TOML = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "Benchmark.TOML"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""
FILE = """\
name = "walks"
title = "Walks <on> grids"
description = "A walker & some stones."
source = "Our own."
data = "tasks"
runs = 2
daily_quota = 7
"""


@pytest.fixture
def work(site):
    """Does the first job that waits, as a worker would."""
    settings = SandboxSettings(sandbox="bubblewrap")
    with closing(open_backend(f"test/{secrets.token_hex(4)}", settings)) as backend:
        performer = Performer(site, backend, "worker")
        yield lambda: performer.perform(leases.claimable(site)[0].id)


@pytest.fixture
def quick_kits(tmp_path, monkeypatch):
    """The track's own take seconds for each episode."""
    two_of_three = solver(RIGHT_OPTION - 1, PLAN, SHOWS_CHANGE)
    for name, text in {"solver": two_of_three, "quitter": 'print(\'{"tool": "quit"}\')'}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "agent.py").write_text(text)
    kits = [Kit(name, "A test's.", tmp_path / name) for name in ("quitter", "solver")]
    monkeypatch.setattr(get_track("worldtest"), "kits", kits)


def attached(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_an_organiser_tries_publishes_and_closes_a_benchmark(
    browser, url, site, stage, work, quick_kits, sample_folder, monkeypatch
):
    def note_and_look(site, lease, progress, note=imports.note_progress):
        note(site, lease, progress)
        if (progress.step, progress.done) == ("playing", 7):
            page.reload()
            shown.append(page.locator("#progress").inner_text().strip())

    shown = []
    monkeypatch.setattr(imports, "note_progress", note_and_look)
    monkeypatch.setattr("worldboard.worker._importing._SECONDS_BETWEEN_NOTES", 0)
    accounts.sign_up(site, "olga", PASSWORD)
    accounts.ensure(site, "olga", admin=True)
    with watched_page(browser, url) as page:
        page.goto("/organise/new")
        page.get_by_label("User name").fill("olga")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()

        data = zipped(files_in(sample_folder, "walks/tasks/"))
        page.get_by_label("Zip or tar archive").set_input_files(attached("walks.zip", data))
        toml = FILE.replace("\n", "\r\n").encode("utf-8-sig")
        page.evaluate(DROP_TOML, list(toml))
        page.get_by_role("button", name="Upload").click()
        expect(page.get_by_role("heading", name="It waits for a worker")).to_be_visible()
        work()
        expect(page.get_by_role("heading", name="Can it rank? Yes")).to_be_visible()
        expect(page.get_by_text("solver (0.667) leads quitter (0.000)")).to_be_visible()
        assert shown == ["The baselines' episodes: 7 of 12"]
        expect(page.get_by_role("progressbar")).to_have_count(0)
        assert [each.slug for each in history.everything(site)] == ["maze"]

        page.get_by_role("button", name="Make the draft").click()
        page.wait_for_url("/organise")
        work()
        # The dry run has played them in sandboxes already.
        for baseline in status.recent(site, accounts.ensure(site, "olga"), benchmark="walks"):
            stage.finish(baseline.id, {"quitter": 0, "solver": 2 / 3}[baseline.name])
        page.goto("/organise/walks/v1")
        expect(page.get_by_role("heading", name="Can it rank? Yes")).to_be_visible()
        expect(page.get_by_label("Daily quota")).to_have_value("7")
        page.get_by_role("link", name="Publish…").click()
        page.get_by_role("button", name="Yes, publish it").click()

        page.get_by_role("link", name="Board", exact=True).click()
        expect(page.get_by_role("main")).to_contain_text("Walks <on> grids")
        expect(page.get_by_role("link", name="solver").first).to_be_visible()

        page.goto("/organise/walks/v1")
        page.get_by_role("link", name="Close now…").click()
        page.get_by_role("button", name="Yes, close it").click()
        expect(page.get_by_text("walks v1 is closed.")).to_be_visible()
    events, _ = audit.read(site, AuditFilter(action="version"))
    steps = [(each.actor, each.action.removeprefix("version.")) for each in reversed(events)]
    assert steps == [("olga", step) for step in ("dry_run", "import", "publish", "close")]


def test_the_same_job_is_done_through_the_client(
    url, stage, work, tmp_path, sample_folder, monkeypatch
):
    monkeypatch.setattr("worldboard.client._organising.time", Waiting(work))
    file = tmp_path / "walks.toml"
    file.write_text(FILE.replace('"tasks"', f"'{sample_folder}'"))
    token = stage.bearer("olga", admin=True)["Authorization"].split()[1]
    with Client(url, token) as client:
        assert client.dry_run(file, runs=1, play=0).can_rank == "no"
        with pytest.raises(DatasetError, match="cannot be drawn afresh"):
            client.import_benchmark(file, seal=True)
        with pytest.raises(ApiError, match="no dry run"):
            client.draft_from_dry_run(client.imports()[0].id)
        draft = client.import_benchmark(file)
        assert (draft.slug, draft.state, draft.runs, draft.quota.daily) == ("walks", "draft", 2, 7)
        assert draft.description.startswith("A walker & some stones.\n\n")
        assert draft.description.endswith("\n\nSource: Our own.")
        assert client.assessment("walks", 1).can_rank == "cannot_tell"
        assert client.set_terms("walks", 1, total_quota=9).quota.total == 9
        assert client.publish_version("walks", 1).state == "published"

        client.import_benchmark(sample_folder, benchmark="walks")
        assert [each.name for each in client.changes("walks", 1, 2).settings] == ["runs"]
        assert client.rerun("walks", 2).source == 1
        client.discard_version("walks", 2)
        taken = client.take_snapshot("walks", 1, "paper")
        assert client.snapshot(taken.id) == taken
        assert client.close_version("walks", 1).state == "closed"
        assert client.retirement("walks", 1).released == 0
        client.retire_version("walks", 1, confirm=True)
        assert [each.state for each in client.versions("walks")] == ["retired"]


class Waiting:
    """In place of the client's `time`: while it would sleep, a worker works."""

    def __init__(self, work):
        self.sleep = lambda _seconds: work()
