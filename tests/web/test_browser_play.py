from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.web.playing import TRACK, call, publish, solution, submit_calls
from tests.web.visits import PASSWORD
from tests.worldtest import sample
from worldboard.store.identity import accounts
from worldboard.store.versions import benchmarks
from worldboard.tracks.worldtest._variation import COLOURS

SENT = """async () => {
    const text = await (await fetch(`${location.pathname}/transcript`)).text();
    return text.trim().split("\\n").flatMap((line) => JSON.parse(line).agent?.tool ?? []);
}"""

# Each colour's cell with the shade taken out: where it differs from its own corner.
MARKS = """async (names) => {
    const { paint } = await import("/showcase/worldtest/paint.js");
    const canvas = document.body.appendChild(document.createElement("canvas"));
    canvas.style.width = "24px";
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    return names.map((name) => {
        paint(canvas, [[name]]);
        const pixels = new Uint32Array(pen.getImageData(0, 0, 23, 23).data.buffer);
        return [...pixels].map((pixel) => Number(pixel !== pixels[0])).join("");
    });
}"""

CAPTION = """async (mask) => {
    const { Goal } = await import("/showcase/worldtest/questions.js");
    const [goal, grid] = [new Goal(), [["red", "red"], ["red", "red"]]];
    goal.show({ overlay() {} }, { grid, goal: grid, mask });
    return goal.element.textContent;
}"""

PICTURES = "all => all.map((canvas) => canvas.toDataURL()).join()"


@pytest.fixture
def tiny(site, sample_folder):
    return publish(site, sample_folder)


@pytest.fixture
def page(browser, url, tiny):
    """A tab whose scripts must raise nothing, break no policy and ask no other host."""
    complaints = []
    with browser.new_context(base_url=url, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: "net::" in said.text or complaints.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(url) or complaints.append(sent.url))
        yield page
    assert complaints == []


def world(page):
    return page.get_by_role("application", name="The world")


def press(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fits_a_phone(page):
    usual = page.viewport_size
    page.set_viewport_size({"width": 320, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(usual)
    return width <= 320


def plan_by_keyboard(page):
    page.keyboard.press("ArrowDown")
    page.keyboard.press("r")
    press(page, "Go to the test").press("Enter")
    expect(page.get_by_text("Goal: 10 of 12 cells match")).to_be_visible()
    assert fits_a_phone(page)
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "Space", *["Shift+ArrowDown"] * 3):
        page.keyboard.press(key)
    page.keyboard.press("Enter")


def choose_by_mouse(page):
    press(page, "right").click()
    press(page, "Go to the test").click()
    press(page, "Next frame").click()
    expect(page.get_by_text("Frame 1 of 3, after right")).to_be_visible()
    expect(page.get_by_role("radio")).to_have_count(6)
    assert fits_a_phone(page)
    page.get_by_text(f"Option {sample.RIGHT_OPTION}").click()
    press(page, f"Answer with option {sample.RIGHT_OPTION}").click()


def report_by_touch(page):
    press(page, "Go to the test").tap()
    expect(press(page, "Report step 0")).to_be_visible()
    assert fits_a_phone(page)
    for step in map(call, [*sample.SHOWS_CHANGE, "noop", "noop", "noop"]):
        if cell := step["args"]:
            side = world(page).bounding_box()["width"] / 4
            world(page).tap(position={axis: (cell[axis] + 0.5) * side for axis in "xy"})
        else:
            press(page, "wait").tap()
    expect(press(page, "Report step 7")).to_be_visible()
    page.reload()
    for _ in range(3):
        press(page, "Previous frame").tap()
    press(page, "Report step 4").tap()


def test_a_person_wins_a_task_of_each_family_and_the_human_row_appears(page, site):
    ways = {
        "Planning": plan_by_keyboard,
        "Masked frame": choose_by_mouse,
        "Change detection": report_by_touch,
    }
    accounts.sign_up(site, "ada", PASSWORD)
    page.goto("/benchmarks/tiny")
    expect(page.get_by_role("row", name="People")).to_have_count(0)
    page.get_by_role("link", name="Play it yourself").click()
    page.get_by_role("main").get_by_role("link", name="Log in").click()
    page.get_by_label("User name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in").click()
    for onward in ("Start", "Next task", "Next task"):
        press(page, onward).click()
        expect(world(page)).to_be_focused()
        ways.pop(page.locator("h1").inner_text())(page)
        expect(page.locator("h1")).to_have_text("You scored 1")
        expect(page.get_by_text("Call 1 of")).to_be_visible()

    page.get_by_role("link", name="the board's human row").click()
    row = page.get_by_role("row", name="People")
    expect(row).to_contain_text("1 player · 3 episodes · 3 tasks")
    expect(row.locator(".figure b")).to_have_text("1.000")
    assert fits_a_phone(page)


def test_fast_keys_arrive_once_and_in_order_though_answers_are_lost(page):
    page.goto("/benchmarks/tiny/play")
    press(page, "Start").click()
    expect(world(page)).to_be_focused()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/transcript", lose_the_answer, times=2)
    moves = ["right", "right", "down", "left", "up", "down", "down"] * 6
    for move in moves:
        page.keyboard.press(f"Arrow{move.title()}")
    expect(page.get_by_text(f"Step {len(moves)} ·")).to_be_visible()
    assert page.evaluate(SENT) == moves
    page.reload()
    expect(page.get_by_text(f"Step {len(moves)} ·")).to_be_visible()
    page.get_by_text("Give up", exact=True).click()
    press(page, "Give up this task").click()
    expect(page.locator("h1")).to_have_text("You scored 0")


def test_a_slip_of_the_hand_does_not_lose_a_change_detection_task(page, site, tiny):
    episodes = [each for each in tiny.episodes if each.family == "change_detection"]
    rules = tiny.rules | {"change_detection_calls": 4}
    benchmarks.publish(site, "short", TRACK, replace(tiny, episodes=episodes, rules=rules))
    page.goto("/benchmarks/short/play")
    press(page, "Start").click()
    press(page, "Go to the test").click()
    expect(page.get_by_text("a reset starts that wait again")).to_be_visible()
    press(page, "Report step 0").dispatch_event("click", {"detail": 2})
    for _ in range(6):
        page.keyboard.press("Space")
    press(page, "Report step 3").click()
    expect(page.get_by_text("Reported step 3")).to_be_visible()


def test_a_replay_is_scrubbed_and_shows_an_agents_words_as_text(page, stage, tiny):
    said = "<img src=x> & <b>so</b>"
    explored = [call("click 2 1") | {"say": said}, call("reset"), call("click 9 9"), [None]]
    id = submit_calls(stage, tiny, lambda family: [*explored, *solution(family)])
    page.goto(f"/submissions/{id}")
    page.get_by_role("link", name="Replay").first.click()
    scrubber, drawn = page.get_by_label("Call", exact=True), page.locator(".view canvas")

    expect(page.locator("#say")).to_have_text(said)
    expect(page.locator("#call")).to_have_text("click x=2 y=1")
    expect(page.locator(".clicked")).to_be_visible()
    at_start = drawn.evaluate_all(PICTURES)
    for kind, count in (("reset", 1), ("error", 2), ("boundary", 1)):
        expect(page.locator(f"#marks .{kind}")).to_have_count(count)
    scrubber.press("ArrowRight")
    expect(page.locator("#call")).to_have_text("reset")
    assert drawn.evaluate_all(PICTURES) != at_start
    scrubber.fill("2")
    expect(page.locator("#refused")).to_contain_text("outside the grid")
    assert drawn.evaluate_all(PICTURES) == at_start
    press(page, "Play").click()
    expect(page.get_by_text("The episode ended here.")).to_be_visible()
    assert fits_a_phone(page)


def test_the_gallery_moves_unless_asked_not_to_and_a_world_can_be_taken_over(page):
    page.emulate_media(reduced_motion="reduce")
    page.clock.install()
    page.goto("/worlds")
    first_row = page.locator(".tiles li:nth-child(-n + 4) canvas")
    expect(first_row).to_have_count(4)
    still = first_row.evaluate_all(PICTURES)
    page.clock.run_for(2000)
    assert first_row.evaluate_all(PICTURES) == still
    press(page, "Animate").click()
    page.clock.run_for(2000)
    assert first_row.evaluate_all(PICTURES) != still
    expect(page.locator(".tiles li").last.locator("canvas")).to_have_count(0)
    assert fits_a_phone(page)

    page.locator(".tiles a").first.click()
    expect(world(page)).to_be_focused()
    for key in ("ArrowLeft", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".count")).to_have_text("Step 3")
    press(page, "Draw a variant").click()
    expect(page.locator(".count")).to_have_text("Step 0")
    assert fits_a_phone(page)

    names = ["black", *COLOURS, "mask", "skyblue", "sandybrown", "salmon", "no such colour"]
    assert len(set(page.evaluate(MARKS, names))) == len(names)
    assert page.evaluate(CAPTION, [[1, 1], [0, 0]]) == "Goal: 2 of 2 cells match"
    assert page.evaluate(CAPTION, [[1, 0], [0, 1]]).endswith("Hatched ones do not count.")
