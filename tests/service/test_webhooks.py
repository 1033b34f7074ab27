"""Webhooks from the command line, on a site with a real worker."""

import json

import pytest
from typer.testing import CliRunner

from tests.receiver import receiving
from tests.servers import eventually, serving
from tests.store.desk import Desk
from worldboard.cli._webhooks import commands
from worldboard.errors import PlatformError
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts


def test_a_team_adds_a_webhook_and_hears_of_a_refused_upload(tmp_path):
    settings = {"sandbox": "bubblewrap", "shipped": "none", "lease_seconds": 5}
    with (
        receiving() as receiver,
        Site(Settings.embedded(tmp_path / "data")) as site,
        serving(tmp_path, "--workers", 1, webhook_hosts=receiver.url, **settings) as served,
    ):
        desk = Desk(site)
        token = accounts.create_token(site, desk.account("ada"), "tests")
        runner = CliRunner(env={"WORLDBOARD_URL": served.url, "WORLDBOARD_TOKEN": token})

        def run(*arguments):
            return runner.invoke(commands, arguments, catch_exceptions=False).stdout.strip()

        secret = run("add", receiver.url)
        [webhook] = json.loads(run("list", "--json"))["items"]
        assert run("test", webhook["id"]) == "The test was delivered."
        submission = desk.submit(content=b"\0 no agent")
        eventually(lambda: "submission.failed" in run("deliveries", webhook["id"]))
        eventually(lambda: "200 OK" in run("list"))
        told = [(each["type"], each["data"]["id"]) for each in receiver.events(secret)]
        assert told == [("webhook.test", webhook["id"]), ("submission.failed", submission)]

        receiver.status = 500
        with pytest.raises(PlatformError, match=r"not delivered.*500"):
            run("test", webhook["id"])
        run("remove", webhook["id"])
        assert run("list") == ""
