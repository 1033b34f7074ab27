import stat

import pytest

from tests.listening import listening
from worldboard import Client


@pytest.fixture
def stored(tmp_path):
    return tmp_path / "config" / "worldboard" / "credentials.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_login_is_remembered_until_logout(command, hosted, stored, encoding):
    token = hosted.token("ada")
    said = command("login", f"{hosted.url.upper()}/", input=f"{token}\r\n".encode(encoding))
    assert f"{hosted.url} as ada" in said and token not in said
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert list(stored.parent.iterdir()) == [stored]
    assert f"ada at {hosted.url}" in command("whoami")
    assert Client().me().name == "ada"

    command("logout")
    assert token not in stored.read_text()
    assert f"`worldboard login {hosted.url}`" in command("whoami")


def test_wrong_token_leaves_the_stored_one(command, hosted, stored):
    command("login", hosted.url, input=hosted.token("ada"))
    before = stored.read_bytes()
    for wrong in ("wb_wrong", ""):
        said = command("login", input=wrong)
        assert said.startswith("Error") and f"{hosted.url}/account" in said
    assert stored.read_bytes() == before


def test_environment_goes_first(command, hosted):
    other = hosted.token("bo")
    assert "WORLDBOARD_TOKEN goes first" in command(
        "login", hosted.url, input=hosted.token("ada"), token=other
    )
    assert command("whoami", token=other).startswith("bo at")


def test_stored_token_goes_only_to_its_own_site(command, hosted):
    token = hosted.token("ada")
    command("login", hosted.url, input=token)
    Client().benchmarks()
    assert hosted.requests[-1] == ("GET", f"Bearer {token}")
    Client(hosted.url.replace("127.0.0.1", "localhost")).benchmarks()
    assert hosted.requests[-1] == ("GET", None)


def test_login_gives_no_token_to_a_stranger(command, hosted):
    sent = []

    def moved(environ, start_response):
        sent.append(environ.get("HTTP_AUTHORIZATION"))
        start_response("301 Moved Permanently", [("Location", hosted.url)])
        return []

    with listening(moved) as host:
        assert f"to {hosted.url}" in command("login", host, input="wb_secret")
        assert sent == [None]
        hosted.requests.clear()
        said = command("login", hosted.url, input="", url=host, token="wb_secret")
    assert "No token was given" in said and hosted.requests == [("GET", None)]
    assert "as ada" in command("login", hosted.url, input="", token=hosted.token("ada"))


def test_a_home_that_cannot_be_looked_into_holds_no_login(command, hosted, stored):
    # A loop of links stops root too, as a folder's mode does not.
    stored.parents[1].symlink_to(stored.parents[1])
    assert Client(hosted.url).benchmark("maze").version == 1


@pytest.mark.parametrize("text", ['{"tokens": {"x": "wb_secret"', '{"tokens": ["wb_secret"]}'])
def test_broken_file_is_named_and_kept_and_not_quoted(command, hosted, stored, text):
    stored.parent.mkdir(parents=True)
    stored.write_text(text)
    said = command("login", hosted.url, input=hosted.token("ada"))
    assert str(stored) in said and "delete it" in said and "wb_secret" not in said
    assert stored.read_text() == text
    assert "ada at" in command("whoami", url=hosted.url, token=hosted.token("ada"))


def test_a_mistyped_host_or_proxy_is_named(command, hosted, monkeypatch):
    assert "is no address" in command("login", "example..invalid")
    monkeypatch.setenv("ALL_PROXY", "socks://ada:secret@127.0.0.1:1")
    said = command("leaderboard", "maze", url=hosted.url)
    assert "ALL_PROXY" in said and "secret" not in said
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert "Error" not in command("leaderboard", "maze", url=hosted.url)
