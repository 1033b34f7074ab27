"""Every chart's tooltips, table and SVG file."""

import base64
import html
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browsing import watched_page
from tests.web.visits import words
from worldboard.app import standalone
from worldboard.app._lettering import width
from worldboard.schemas import SnapshotOrder
from worldboard.store.versions import snapshots
from worldboard.tracks import CurveChart, GridChart, GridRow, Point, Series

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = "<b>&]]>\uffff" + "W" * 80
SCORES = {"best": 0.9, AWKWARD: 0.5, "random": 0.2}
DOWNLOAD = re.compile('class="download" href="(.*?)"')


@pytest.fixture
def best(stage):
    stage.baseline("random", SCORES["random"])
    stage.scored(AWKWARD, SCORES[AWKWARD], seconds=2)
    return stage.scored("best", SCORES["best"], seconds=4)


def opened(data):
    """A file's words and marks, once it is known to stand alone and to hold all its text."""
    root = ElementTree.fromstring(data)
    tags = {each.tag.removeprefix(SVG) for each in root.iter()}
    assert tags <= {"svg", "title", "g", "rect", "line", "path", "text"}
    values = " ".join(f"{k}={v}" for each in root.iter() for k, v in each.attrib.items())
    assert not re.search(r"style|class|href|var\(|url\(|currentColor|%|nan|inf", values)
    for text in root.findall(f"{SVG}text"):
        length, before = width(text.text, float(text.get("font-size"))), text.get("text-anchor")
        left = float(text.get("x")) - length * {None: 0, "middle": 0.5, "end": 1}[before]
        assert 0 <= left <= float(root.get("width")) - length
        assert float(text.get("y")) < float(root.get("height"))
    marks = {
        mark.findtext(f"{SVG}title"): [*map(float, re.findall(r"[\d.]+", mark.get("transform")))]
        for mark in root.findall(f".//{SVG}path[{SVG}title]")
    }
    texts = [each.text for each in root.iter(f"{SVG}text")]
    return SimpleNamespace(root=root, words=" ".join(texts), texts=texts, marks=marks)


def test_every_chart_of_every_page_has_tooltips_and_a_file_that_stands_alone(stage, client, best):
    snapshot = snapshots.take(stage.site, "maze", 1, SnapshotOrder(label="Then")).id
    views = ("", "/compare", "/cost", "/progress", "/graph", "/agreement?other=maze")
    for address in (
        *(f"/benchmarks/maze{view}" for view in (*views, "/changes?old=1&new=1")),
        *(f"/submissions/{best}", f"/snapshots/{snapshot}", "/methods/profile?team=ada&name=best"),
    ):
        page = client.get(address).text
        links = DOWNLOAD.findall(page)
        assert len(links) >= page.count("data-chart=") > 0, address
        assert "<table" in page and re.search(r"data-tip>\s*<title>", page)
        for link in links:
            file = client.get(html.unescape(link))
            assert file.mimetype == "image/svg+xml"
            figure = opened(file.data)
            assert "maze" in figure.words and "best" in figure.words and figure.marks


def test_ranking_puts_each_score_and_interval_where_its_axis_says(client, best):
    file = client.get("/benchmarks/maze/ranking.svg")
    assert file.headers["Content-Disposition"] == "inline; filename=maze-v1-ranking.svg"
    figure = opened(file.data)
    ticks = {each.text: float(each.get("x")) for each in figure.root.iter(f"{SVG}text")}
    bars = figure.root.findall(f"{SVG}line[@stroke-width='5']")
    entries = client.get("/api/v1/benchmarks/maze/leaderboard").json["entries"]
    assert len(figure.marks) == len(entries) == 3
    for entry, (tip, (x, _)), bar in zip(entries, figure.marks.items(), bars, strict=False):
        places = (x, float(bar.get("x1")), float(bar.get("x2")))
        read = [(place - ticks["0"]) / (ticks["1"] - ticks["0"]) for place in places]
        assert read == pytest.approx([entry["score"], *entry["ci"]], abs=1e-3)
        assert tip.startswith(entry["name"][:5]) and f"{entry['score']:.3f}" in figure.texts
    assert AWKWARD.replace("\uffff", "\ufffd") in "".join(figure.texts)
    assert "The top 1 of 3" in opened(client.get("/benchmarks/maze/ranking.svg?top=1").data).words


def test_cost_plot_and_its_table_have_every_entry_and_better_is_up(client, best):
    for view in ("", "?aggregate=optimality_gap"):
        cheap, middling, dear = opened(
            client.get(f"/benchmarks/maze/cost.svg{view}").data
        ).marks.values()
        assert dear[0] - middling[0] == pytest.approx(2 * (middling[0] - cheap[0]), abs=0.05)
        assert (cheap[1] - middling[1]) / 0.3 == pytest.approx((middling[1] - dear[1]) / 0.4, abs=1)
        assert dear[1] < cheap[1]
    table = words(client.get("/benchmarks/maze/cost")).partition("As a table")[2]
    assert re.search(r"random .* 0.200 .* 1 yes .* 0.500 .* 2 yes best ada 0.900 .* 4 yes", table)


def test_with_nothing_to_draw_a_file_says_why(stage, client):
    for view in ("ranking", "graph", "cost", "progress", "agreement", "changes"):
        refusal = client.get(f"/benchmarks/maze/{view}.svg?other=maze&old=1&new=1")
        assert refusal.status_code == 409 and "to draw" in words(refusal)
    assert "has no score" in words(client.get(f"/submissions/{stage.submit()}/tasks.svg"))
    assert "has no chart 99" in words(client.get(f"/submissions/{stage.scored()}/charts/99.svg"))


def test_tooltips_answer_to_mouse_finger_and_keys_and_the_file_downloads(browser, url, best):
    with watched_page(
        browser, url, has_touch=True, viewport={"width": 390, "height": 1400}
    ) as page:
        page.goto("/benchmarks/maze/cost")
        chart, tip = page.get_by_role("group", name="Chart: Score"), page.get_by_role("tooltip")
        chart.locator(".point").last.hover()
        expect(tip).to_contain_text("best (ada)")
        page.keyboard.press("Escape")
        expect(tip).to_have_count(0)

        near = chart.locator(".point").first.bounding_box()
        page.touchscreen.tap(near["x"] + 18, near["y"])
        expect(tip).to_contain_text("random")
        page.get_by_role("heading", level=1).tap()
        expect(tip).to_have_count(0)

        chart.focus()
        for key, said in [("End", "0.900"), ("ArrowLeft", AWKWARD), ("Home", "0.200")]:
            page.keyboard.press(key)
            expect(tip).to_contain_text(said)
        page.keyboard.press("Tab")
        expect(tip).to_have_count(0)
        with page.expect_download() as saved:
            page.keyboard.press("Enter")
        assert saved.value.suggested_filename == "maze-v1-cost.svg"
        assert len(opened(Path(saved.value.path()).read_bytes()).marks) == 3


def test_a_page_that_is_one_file_has_its_tooltips_and_files_inside(browser, tmp_path):
    rows = [GridRow("ice", [0.0, None]), GridRow("moss", [0.25, 1.0])]
    curve = Series("Model", [Point(1, 0.5, (0.25, 0.75)), Point(2, 0.125)])
    charts = [
        GridChart(title="Rules", columns=["1", "2"], rows=rows, x_label="Round"),
        CurveChart(title="Error", series=[curve], x_label="Step"),
    ]
    (tmp_path / "player.js").write_text("const project = () => {};")
    (tmp_path / "showcase.css").write_text("")
    text = standalone.render("Mine", "", charts, SimpleNamespace(static=tmp_path), {})
    grid, plot = (opened(base64.b64decode(it.partition(",")[2])) for it in DOWNLOAD.findall(text))
    assert "Rules Mine Round 1 2 ice 0% \N{EN DASH} moss 25% 100%" in grid.words
    assert "Step Model 95% interval" in plot.words

    with watched_page(browser, "about:blank") as page:
        page.set_content(text)
        for keys, said in [
            (["Tab", "ArrowDown"], "moss Round 1: 25.0%"),
            (["ArrowUp", "ArrowRight"], "ice Round 2: not measured"),
            (["Tab", "Tab"], "Step: 1 Model: 0.500, 95% interval 0.250 to 0.750"),
        ]:
            for key in keys:
                page.keyboard.press(key)
            expect(page.get_by_role("tooltip")).to_have_text(said)
        with page.expect_download() as saved:
            page.get_by_role("link", name="Download SVG: Error").click()
        assert saved.value.suggested_filename == "mine-error.svg"
