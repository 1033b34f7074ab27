"""A reader's job, by keyboard, on a board whose episodes the real judge has scored."""

import pytest
from playwright.sync_api import expect

from tests.browsing import watched_page
from tests.listening import at_url
from tests.web import inspection, playing
from tests.web.stage import Stage
from worldboard import judge
from worldboard.app import create_app
from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store import Settings, Site
from worldboard.store.scheduling import pipeline, ranking_jobs
from worldboard.tracks import Case

PLACES = "films => films.map((film) => getComputedStyle(film).objectPosition)"


def score(stage, dataset, name, calls_for):
    id = stage.submit(name, slug="tiny")
    stage.step(id)
    while (lease := stage.claim(id)).job.kind == "play":
        for position in lease.job.positions:
            case = Case(dataset.episodes[position], dataset.rules, dataset.files)
            judged = judge.resume(playing.TRACK, case, calls_for(case.episode.family))
            record = Record(position, Outcome(**judged.outcome), judged.transcript, b"Played.")
            pipeline.record_episode(stage.site, lease, record)
        pipeline.end_batch(stage.site, lease)
    ranking_jobs.rank_board(stage.site, lease)
    return id


@pytest.fixture(scope="module")
def board(tmp_path_factory, sample_folder):
    """The site's address, and the id of its leader."""
    settings = dict(Settings.embedded(tmp_path_factory.mktemp("site"))) | {"shipped": "none"}
    with Site(Settings(**settings)) as site:
        stage, dataset = Stage(site), playing.publish(site, sample_folder, runs=4)
        score(stage, dataset, "quitter", lambda _: [playing.call("quit")])
        leader = score(stage, dataset, "solver", playing.solution)
        with at_url(create_app(site)) as url:
            yield url, leader


def press(page, role, name):
    """Tab to it, and press Enter."""
    wanted = page.get_by_role(role, name=name, exact=True).first.element_handle()
    for _ in range(100):
        page.keyboard.press("Tab")
        if wanted.evaluate("wanted => wanted === document.activeElement"):
            return page.keyboard.press("Enter")
    pytest.fail(f"Tab does not reach {name!r}.")


def follow(page, name):
    with page.expect_navigation():
        press(page, "link", name)


def test_a_reader_finds_the_leader_reads_the_card_watches_cites_and_queries(browser, board):
    url, leader = board
    clipboard = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, url, permissions=clipboard) as page:
        page.goto("/")
        expect(page.get_by_text("solver leads.")).to_be_visible()
        follow(page, "tiny")
        expect(page.get_by_text("solver leads. The lead is larger than the noise")).to_be_visible()
        expect(page.get_by_role("row", name="quitter")).to_contain_text("0.000")

        follow(page, "Benchmark card")
        expect(page.get_by_text("Scores here are not comparable")).to_be_visible()
        expect(page.get_by_text(f"worldboard login {url}")).to_be_visible()
        follow(page, "Ranking")
        follow(page, "solver")

        follow(page, "Replay")
        expect(page.locator("#call")).to_have_text("go_to_test")
        expect(page.get_by_text("Loading")).to_be_hidden()
        press(page, "button", "Play")
        expect(page.get_by_text("The episode ended here.")).to_be_visible()
        page.go_back()

        press(page, "button", "Copy the BibTeX")
        expect(page.get_by_text("Copied")).to_be_visible()
        cited = page.evaluate("navigator.clipboard.readText()")
        assert cited.startswith("@") and "solver" in cited and url in cited

        page.goto("/benchmarks/tiny")
        address = page.get_by_role("link", name="JSON").get_attribute("href")
        first = page.request.get(address).json()["entries"][0]
        assert (first["submission"], first["score"], first["rank_ci"]) == (leader, 1, [1, 1])
        follow(page, "API")
        expect(page.get_by_text("/benchmarks/{slug}/leaderboard").last).to_be_attached()


def test_the_main_pages_pass_axe_fit_a_phone_and_show_their_focus(browser, board):
    url, leader = board
    addresses = ["/", "/benchmarks/tiny", "/benchmarks/tiny/card", f"/submissions/{leader}"]
    addresses += [f"/submissions/{leader}/episodes/0"]
    faults = {}
    with watched_page(browser, url, reduced_motion="reduce") as page:
        for address in addresses:
            page.goto(address)
            expect(page.get_by_text("Loading")).to_be_hidden()
            found = inspection.tabbing(page)
            for width, scheme in ((inspection.WIDE, "light"), (inspection.NARROWEST, "dark")):
                inspection.show(page, width, scheme)
                found += inspection.violations(page) + inspection.overflow(page)
            faults[address] = found
    assert faults == {address: [] for address in addresses}


def test_home_s_worlds_move_unless_paused_or_asked_not_to(browser, board):
    with watched_page(browser, board[0], reduced_motion="reduce") as page:
        page.clock.install()
        page.goto("/")
        films = page.locator(".glimpses img")
        expect(films).to_have_count(6)

        def moved():
            before = films.evaluate_all(PLACES)
            page.clock.run_for(1000)
            return {a != b for a, b in zip(before, films.evaluate_all(PLACES), strict=True)}

        assert moved() == {False}
        press(page, "button", "Animate")
        assert moved() == {True}
        page.keyboard.press("Enter")
        assert moved() == {False}


def test_a_replay_whose_script_does_not_load_says_so(browser, board):
    url, leader = board
    with browser.new_context() as context:
        context.route("**/showcase.js", lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{url}/submissions/{leader}/episodes/0")
        expect(page.get_by_role("alert")).to_contain_text("did not load")
        expect(page.get_by_text("Loading")).to_be_hidden()


def test_the_inspection_finds_each_kind_of_fault(browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(
            '<img width="5000" height="9"><input style="outline: none">'
            '<a href="#" onkeydown="return false">Trap</a>'
        )
        assert any(fault.startswith("image-alt") for fault in inspection.violations(page))
        assert inspection.overflow(page)
        hidden, trapped = inspection.tabbing(page)
        assert "does not show on <input" in hidden and "trapped at <a" in trapped
