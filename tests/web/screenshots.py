"""Photographs every page, wide and narrow, light and dark, and says what is wrong with each.

    python -m tests.web.screenshots OUT [--only REGEX] [--url RUNNING_SITE]

OUT gets a picture for each, and sheet-NN.png with several pages side by side.
It exits with 1 on an axe violation, a console error, a hidden focus or sideways overflow.
"""

import argparse
import re
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
from flask import abort
from PIL import Image, ImageDraw

from tests.browsing import chromium
from tests.listening import at_url
from tests.web import inspection, neighbours
from tests.web.access import CALLS, OK
from tests.web.inspection import NARROW, NARROWEST, WIDE
from tests.web.test_access import addresses
from tests.web.town import CALLERS, GATEWAY, Town
from tests.worldtest.sample import write_dataset
from worldboard import errors
from worldboard.app import create_app
from worldboard.store import Settings, Site

LOOKS = ((WIDE, "light"), (NARROW, "dark"), (WIDE, "dark"), (NARROW, "light"))
"""axe takes the first two, which have each width and each scheme."""
FAILURES = {
    403: errors.ForbiddenError("Only its team may withdraw a submission."),
    409: errors.ConflictError("maze v1 has closed, and takes no more submissions."),
    413: errors.TooLargeError.past(2),
    429: errors.QuotaError("Your team has used today's quota."),
    500: RuntimeError(),
    503: errors.PlatformError(),
}
PAGES_ON_A_SHEET, TALLEST, SHRINK = 3, 1300, 2


class Visit(NamedTuple):
    name: str
    url: str
    cookie: object = None


def of_town(town, url):
    """Each page of the access tables, as the humblest caller who may see it."""
    seen = set()
    for call in (each for each in CALLS if each.method == "GET" and OK in each.expected):
        client = town.caller(CALLERS[call.expected.index(OK)])[0]
        address = next(addresses(town, call))
        is_new = not address.startswith("/api/") and address not in seen and not call.writes
        # A draft's views are the board's own again.
        if is_new and not (call.endpoint.startswith("board_views") and "version" in call.parts):
            seen.add(address)
            answer = client.get(address)
            if answer.mimetype == "text/html" and not answer.location:
                cookie = client.get_cookie(town.app.config["SESSION_COOKIE_NAME"])
                yield Visit(f"{call.endpoint}-{len(seen)}", url + address, cookie)
    for name in ("queued", "failed", "film"):
        yield Visit(f"submission-{name}", f"{url}/submissions/{town.names[name]}")
    yield Visit("board-empty", f"{url}/benchmarks/unplayed")


@contextmanager
def fixture_visits(folder):
    (folder / "gateway.toml").write_text(GATEWAY)
    with ExitStack() as stack:
        provider = stack.enter_context(neighbours.provider())
        mailbox = stack.enter_context(neighbours.mailbox())
        given = provider.settings | mailbox.settings | {"rate_limits": False, "shipped": "none"}
        site = stack.enter_context(Site(Settings(**dict(Settings.embedded(folder)) | given)))
        town = Town(site, write_dataset(folder / "sample"), provider, mailbox)
        stack.callback(town.close)
        visits = list(of_town(town, stack.enter_context(at_url(town.app))))

        (folder / "new").mkdir()
        new = create_app(stack.enter_context(Site(Settings.embedded(folder / "new"))))
        new.add_url_rule("/error/<int:status>", view_func=fail)
        url = stack.enter_context(at_url(new))
        visits += [Visit("home-new", f"{url}/")]
        yield visits + [Visit(f"error-{it}", f"{url}/error/{it}") for it in (404, *FAILURES)]


def fail(status):
    raise FAILURES.get(status) or abort(status)


def public_visits(url):
    """Of a site with real entries: each board, its card, its leader and a replay."""
    api = httpx.Client(base_url=f"{url}/api/v1", timeout=60)
    yield Visit("home", f"{url}/")
    for slug in ("alien-code", "alien-logic"):
        yield Visit(f"{slug}-playground", f"{url}/worlds/alien/{slug}")
    for slug in (each["slug"] for each in api.get("/benchmarks").json()["items"]):
        yield Visit(f"{slug}-board", f"{url}/benchmarks/{slug}")
        yield Visit(f"{slug}-card", f"{url}/benchmarks/{slug}/card")
        for entry in api.get(f"/benchmarks/{slug}/leaderboard").json()["entries"][:1]:
            path = f"/submissions/{entry['submission']}"
            yield Visit(f"{slug}-leader", url + path)
            for episode in api.get(f"{path}/episodes").json()["items"][:1]:
                yield Visit(f"{slug}-replay", f"{url}{path}/episodes/{episode['position']}")


def photograph(browser, visit, out):
    """Gives the page's faults."""
    faults = []

    def on_console(said):
        # An error page's own status is logged too.
        if said.type == "error" and said.location["url"] != visit.url:
            faults.append(f"console: {said.text}")

    with browser.new_context(reduced_motion="reduce") as context:
        if visit.cookie:
            root = "/".join(visit.url.split("/")[:3])
            context.add_cookies(
                [{"name": visit.cookie.key, "value": visit.cookie.value, "url": root}]
            )
        context.set_default_timeout(120_000)
        context.on("console", on_console)
        context.on("weberror", lambda raised: faults.append(f"script: {raised.error.message}"))
        page = context.new_page()
        answer = page.goto(visit.url, wait_until="networkidle")
        if not (answer.ok or visit.name == f"error-{answer.status}"):
            faults.append(f"It answers {answer.status}.")
        for turn, (width, scheme) in enumerate(LOOKS):
            inspection.show(page, width, scheme)
            page.screenshot(path=out / f"{visit.name}-{width}-{scheme}.png", full_page=True)
            if turn < 2:
                faults += inspection.violations(page) + inspection.overflow(page)
        inspection.show(page, NARROWEST, "light")
        faults += inspection.overflow(page) + inspection.tabbing(page, most=60)
    return list(dict.fromkeys(faults))


def contact_sheet(visits, out):
    """A row for each page, with the top of its four pictures."""
    gap, width = 30, sum(each + 30 for each, _ in LOOKS)
    sheet, top = Image.new("RGB", (width, len(visits) * (TALLEST + 2 * gap)), "#777"), 0
    for visit in visits:
        ImageDraw.Draw(sheet).text((0, top + gap / 2), visit.name, "white", font_size=36)
        pictures = [Image.open(out / f"{visit.name}-{w}-{scheme}.png") for w, scheme in LOOKS]
        left = 0
        for picture in pictures:
            cut = picture.crop((0, 0, picture.width, min(picture.height, TALLEST)))
            sheet.paste(cut, (left, top + 2 * gap))
            left += picture.width + gap
        top += min(TALLEST, max(each.height for each in pictures)) + 2 * gap
    return sheet.crop((0, 0, width, top)).reduce(SHRINK)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the pages' names")
    parser.add_argument("--url", help="a running site, whose public pages are taken instead")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if given.url:
            visits = public_visits(given.url.rstrip("/"))
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            visits = stack.enter_context(fixture_visits(folder))
        visits = [each for each in visits if re.search(given.only, each.name)]
        browser, faulty = stack.enter_context(chromium()), 0
        for number, first in enumerate(range(0, len(visits), PAGES_ON_A_SHEET)):
            together = visits[first:][:PAGES_ON_A_SHEET]
            for visit in together:
                faults = photograph(browser, visit, given.out)
                faulty += bool(faults)
                print(f"sheet {number:02}: {visit.name}", *faults, sep="\n    ", flush=True)
            contact_sheet(together, given.out).save(given.out / f"sheet-{number:02}.png")
    print(f"{len(visits)} pages, {faulty} with faults.")
    return 1 if faulty or not visits else 0


if __name__ == "__main__":
    sys.exit(main())
