import pytest
from playwright.sync_api import expect

from tests.web.visits import PASSWORD
from worldboard.limits import MIB
from worldboard.store.identity import accounts, teams
from worldboard.store.submitting import status

DROP = """([size, names]) => {
    const dataTransfer = new DataTransfer();
    for (const name of names) dataTransfer.items.add(new File([new Uint8Array(size)], name));
    const event = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
    document.getElementById("drop").dispatchEvent(event);
}"""


@pytest.fixture
def page(browser, url, site):
    """A tab in which ada is logged in."""
    accounts.sign_up(site, "ada", PASSWORD)
    with browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.goto("/login")
        page.get_by_label("User name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url("/")
        yield page


def test_a_dropped_file_is_uploaded_and_refusals_keep_the_form(page, site):
    page.goto("/benchmarks/maze/submit")
    page.get_by_label("Name").fill("dropped")
    submit, alert = page.get_by_role("button", name="Submit"), page.get_by_role("alert")

    page.evaluate(DROP, [1, ["one.py", "two.py"]])
    expect(alert).to_contain_text("more than one file")
    page.evaluate(DROP, [2 * MIB + 1, ["big.tar"]])
    expect(alert).to_contain_text("limit of 2 MiB")
    page.evaluate(DROP, [0, ["empty.py"]])
    submit.click()
    expect(alert).to_contain_text("The file is empty")

    page.evaluate(DROP, [2 * MIB, ["agent.tar"]])
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": MIB}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    submit.click()
    page.wait_for_function("() => document.querySelector('progress').value > 0")
    page.wait_for_url("/submissions/*")
    [submission] = status.recent(site)
    assert (submission.name, submission.size) == ("dropped", 2 * MIB)


def test_pages_follow_a_submission_to_the_board_without_reloading(page, stage):
    id = stage.submit("watched")
    board = page.context.new_page()
    board.goto("/benchmarks/maze")
    page.goto(f"/submissions/{id}")
    page.evaluate("window.neverReloaded = true")
    cancel = page.get_by_role("button", name="Cancel")
    cancel.focus()

    page.context.set_offline(True)
    expect(page.get_by_text("The site does not answer")).to_be_visible()
    page.context.set_offline(False)
    stage.step(id)
    stage.step(id)
    expect(page.get_by_text("6 of 12 episodes")).to_be_visible()
    expect(cancel).to_be_focused()

    stage.finish(id)
    expect(page.get_by_role("status")).to_contain_text("succeeded")
    expect(page.get_by_role("link", name="See the leaderboard")).to_be_visible()
    expect(cancel).to_be_hidden()
    assert page.evaluate("window.neverReloaded")
    expect(board.get_by_role("row", name="watched")).to_contain_text("0.500")


def test_every_page_fits_a_phone_and_loads_cleanly_from_this_host_alone(page, stage, url):
    long = "W" * 100
    stage.publish("w" * 64, worlds=(long,), title=long, about=long)
    stage.scored(long, user=long)
    teams.create(stage.site, accounts.ensure(stage.site, "ada").id, "M" * 100)
    accounts.create_token(stage.site, accounts.ensure(stage.site, "ada"), long)
    scored = stage.scored(long, 0.0, slug="w" * 64, fault=long, log=long * 9)
    addresses = ["/", "/account", "/signup", "/login", "/docs/api", "/benchmarks/maze"]
    addresses += [f"/benchmarks/{'w' * 64}", f"/benchmarks/{'w' * 64}/submit"]
    addresses += [f"/submissions/{scored}", f"/submissions/{stage.submit(long)}"]

    complaints, requested = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requested.append(request.url))
    for address in addresses:
        assert page.goto(address).ok
        for width in (320, 380, 900, 1400):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        controls = page.locator("input:visible, select:visible")
        assert all(controls.evaluate_all("all => all.map(control => control.labels.length)"))
    assert complaints == []
    assert all(address.startswith(url) for address in requested)
