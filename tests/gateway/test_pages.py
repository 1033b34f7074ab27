"""Keys on the account's page, through the API, and by command."""

import pytest
from typer.testing import CliRunner

from tests.gateway.conftest import KEY
from tests.listening import at_url
from tests.web.visits import problem, send, words
from tests.web.walk import visitor
from worldboard.app import create_app
from worldboard.cli._gateway import commands
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts, teams

KEYS, KEY_OF_OPENAI = "/account/keys", "/api/v1/upstreams/openai/key"


@pytest.fixture
def site(tmp_path, upstream):
    (tmp_path / "gateway.toml").write_text(upstream.toml(settings="share_key = true"))
    with Site(Settings.embedded(tmp_path)) as site:
        yield site


def owners(client):
    return [key["team"] for key in client.get("/api/v1/upstreams").json["items"][0]["keys"]]


def test_a_key_is_set_and_deleted_on_the_page_and_never_shown(site):
    ada = visitor(create_app(site), site, "ada")
    teams.create(site, accounts.ensure(site, "ada").id, "<b>organiser:")
    assert KEYS in ada.get("/account").text
    assert "Each team needs a key of its own" in words(ada.get(KEYS))
    refused = send(ada, f"{KEYS}/openai", key=f"{KEY} and more", owner="team:ada")
    assert (refused.status_code, "That is no key" in words(refused)) == (422, True)
    saved = send(ada, f"{KEYS}/openai", key=f" {KEY}\n", owner="team:<b>organiser:")
    assert "<b>organiser: set by ada" in words(saved)
    assert "<b>" not in saved.text
    assert KEY[-8:] not in refused.text + saved.text + ada.get("/api/v1/upstreams").text
    assert send(ada, f"{KEYS}/openai", key=KEY, owner="organiser").status_code == 403
    assert "is deleted" in words(send(ada, f"{KEYS}/openai/remove", owner="team:<b>organiser:"))
    assert owners(ada) == []


def test_only_members_manage_a_teams_key_and_only_admins_the_organisers(site):
    app = create_app(site)
    ada, root = visitor(app, site, "ada"), visitor(app, site, "root", admin=True)
    assert ada.put(KEY_OF_OPENAI, json={"key": KEY}).status_code == 200
    assert root.put(KEY_OF_OPENAI, json={"key": KEY, "organiser": True}).status_code == 200
    assert (owners(ada), owners(root)) == (["ada"], [None])
    assert ada.get("/api/v1/upstreams").json["items"][0]["organiser_pays"]

    problem(app.test_client().put(KEY_OF_OPENAI, json={"key": KEY}), 401)
    problem(root.put(KEY_OF_OPENAI, json={"key": KEY, "team": "ada"}), 403)
    problem(root.delete(KEY_OF_OPENAI, json={"team": "ada"}), 403)
    problem(ada.delete(KEY_OF_OPENAI, json={"organiser": True}), 403)
    problem(ada.delete(f"{KEY_OF_OPENAI}?team=other"), 422)
    problem(ada.get("/api/v1/spending"), 403)
    assert "anthropic" in problem(ada.put("/api/v1/upstreams/x/key", json={"key": KEY}), 404)
    assert KEY not in problem(ada.put(KEY_OF_OPENAI, json={"key": [KEY]}), 422)
    assert ada.delete(KEY_OF_OPENAI).status_code == 200
    problem(ada.delete(KEY_OF_OPENAI), 404)
    assert (owners(ada), owners(root)) == ([], [None])


def test_the_commands_take_a_key_only_from_stdin(site):
    token = accounts.create_token(site, accounts.ensure(site, "root", admin=True), "test")
    runner = CliRunner(env={"WORLDBOARD_TOKEN": token})

    def keys(*arguments, stdin=""):
        done = runner.invoke(commands, ["keys", *arguments], input=stdin)
        told = f"{done.output}{done.exception or ''}"
        assert KEY not in told
        return told

    with at_url(create_app(site)) as url:
        runner.env["WORLDBOARD_URL"] = url
        assert "never an argument" in keys("set", "openai", KEY)
        assert "This site has: openai, anthropic" in keys("set", KEY)
        assert "is stored" in keys("set", "openai", "--organiser", stdin=KEY.encode("utf-16"))
        assert "Key of the organiser, set by root" in keys("list")
        assert "is deleted" in keys("remove", "openai", "--organiser")
        assert "Key of" not in keys("list")
        assert "Nothing has been spent" in keys("spending")
