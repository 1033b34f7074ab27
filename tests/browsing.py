"""Chromium, for the tests of pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=installed)


@contextmanager
def watched_page(browser, url, **options):
    """A tab on the site at `url`. Fails on a console error or a request to another host."""
    complaints = []

    def on_request(request):
        if not request.url.startswith((f"{url}/", f"blob:{url}/", "data:")):
            complaints.append(f"It asked for {request.url}")

    with browser.new_context(base_url=url, **options) as context:
        context.on("request", on_request)
        context.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        context.on("weberror", lambda raised: complaints.append(raised.error.message))
        yield context.new_page()
    assert not complaints, complaints
