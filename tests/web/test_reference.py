"""The API's reference page: its examples run, and it works by keyboard."""

import html
import os
import re
import subprocess

from playwright.sync_api import expect

from tests.browsing import watched_page
from worldboard.store.submitting import status


def test_the_examples_run(client, stage, url, tmp_path, monkeypatch):
    page = client.get("/docs/api", base_url=url).text
    monkeypatch.setenv("WORLDBOARD_TOKEN", stage.bearer()["Authorization"].split()[1])
    monkeypatch.chdir(tmp_path)

    def blocks(part):
        return map(html.unescape, re.findall(r"<pre><code>(.*?)</code>", part, re.DOTALL))

    def run(operation):
        curl, python = blocks(page.partition(f'id="{operation}"')[2].partition("</details>")[0])
        (tmp_path / "FILE").write_text("print('curl')")
        said = subprocess.run(["sh", "-c", curl], env=os.environ, capture_output=True).stdout
        (tmp_path / "FILE").write_text("print('python')")
        exec(python, names := {})
        return said, names["answer"]

    said, answer = run("get_agreement")
    assert b'"benchmark":"maze"' in said and answer["other"]["benchmark"] == "maze"
    _, answer = run("export_leaderboard_parquet")
    assert answer == (tmp_path / "maze-v1.parquet").read_bytes()
    run("submit")
    assert len(status.recent(stage.site)) == 2
    said, answer = run("begin_upload")
    assert b'"missing":[0]' in said and answer["size"] == 1
    for code in blocks(page):
        if not code.startswith("curl"):
            compile(code, "example", "exec")


def test_a_reader_finds_a_route_tries_it_and_follows_its_shape(browser, stage, url):
    stage.scored("<img src=x>")
    with watched_page(browser, url) as page:
        page.goto("/docs/api")
        page.get_by_label("Filter").fill("READ leaderboard")
        routes = page.locator("summary:visible")
        expect(routes).to_have_count(1)
        routes.press("Enter")
        page.get_by_label("family").fill("planning")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="/maze/leaderboard?family=planning")).to_be_visible()
        expect(page.get_by_label("The answer")).to_contain_text('"name": "<img src=x>"')

        page.get_by_role("link", name="Leaderboard", exact=True).press("Enter")
        expect(page.locator("#shape-Leaderboard")).to_be_in_viewport()
        expect(page.locator("summary:focus")).to_have_text("Leaderboard")
