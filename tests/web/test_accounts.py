import re

import pytest

from tests.web.visits import PASSWORD, csrf_token, logged_in, problem, send, sign_up, words
from worldboard.app import create_app
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts


def new_token(client, label="laptop"):
    page = send(client, "/account/tokens", label=label)
    assert page.headers["Cache-Control"] == "no-store"
    return re.search(r"wb_\w+", page.text)[0]


def me(client, token):
    return client.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def test_a_user_signs_up_logs_out_and_logs_in(client):
    assert logged_in(sign_up(client, "Ada"))
    send(client, "/logout")
    assert not logged_in(client)
    refused = send(client, "/login", username="Ada", password="not the one")
    assert "is wrong" in words(refused) and 'value="Ada"' in refused.text
    assert not logged_in(client)
    send(client, "/login", username=" ada ", password=PASSWORD)
    assert logged_in(client)


def test_a_refused_sign_up_says_why_and_keeps_all_but_the_password(app, client):
    sign_up(app.test_client(), "ada", team="Lab")
    for name, password, team, cause in [
        ("ADA", PASSWORD, "Ours", "user name 'ADA' is taken"),
        ("bob", PASSWORD, "lab", "team name 'lab' is taken"),
        ("bob", "tiny", "Ours", "too short"),
    ]:
        page = send(client, "/signup", username=name, password=password, team=team)
        assert cause in words(page)
        assert f'value="{name}"' in page.text and f'value="{team}"' in page.text
        assert password not in page.text
    assert not logged_in(client)


def test_logging_in_leads_back_to_the_page_that_asked(client):
    login = client.get("/benchmarks/maze/submit", follow_redirects=True)
    signup = re.search(r'href="([^"]+)">Make an account', login.text)[1]
    page = send(client, signup, username="ada", password=PASSWORD)
    assert page.request.path == "/benchmarks/maze/submit"


def test_next_never_leads_off_the_site(client):
    sign_up(client)
    for target in ("https://a.test", "//a.test", "/%5Ca.test", "/%09/a.test", "a.test", "/%0A"):
        address = f"/login?next={target}"
        response = send(client, address, follow=False, username="ada", password=PASSWORD)
        assert response.location == "/"


def test_no_form_is_taken_without_its_csrf_token(app, client, site):
    sign_up(client)
    accounts.ensure(site, "ada", admin=True)
    foreign = csrf_token(app.test_client())
    rules = [rule.rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    pages = [re.sub(r"<any\((\w+).*?>", r"\1", rule) for rule in rules if "/api/" not in rule]
    forms = [re.sub(r"<.*?>", "1", rule) for rule in pages]
    assert {"/login", "/logout", "/account/tokens", "/benchmarks/1/submit"} <= set(forms)
    for address in forms:
        for token in ("", foreign):
            response = client.post(
                address, data={"csrf_token": token}, content_type="multipart/form-data"
            )
            assert response.status_code == 400 and "reload the page" in words(response)


def test_account_forms_are_for_members(client):
    assert send(client, "/account/tokens", label="x").request.path == "/login"


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(app, client, tmp_path):
    token = new_token(sign_up(client))
    assert me(client, token).json["name"] == "ada"
    page = client.get("/account")
    assert "laptop" in words(page) and token not in page.text
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("site.db*"))
    assert b"laptop" in stored
    assert token[3:].encode() not in stored and PASSWORD.encode() not in stored

    revoke = re.search(r"/account/tokens/\d+/revoke", page.text)[0]
    assert send(sign_up(app.test_client(), "eve"), revoke).status_code == 404
    assert me(client, token).status_code == 200
    assert "revoked" in words(send(client, revoke))
    problem(me(client, token), 401)


def test_teams_are_joined_by_code_and_share_submissions(app, client, stage):
    page = send(sign_up(client), "/account/teams", new_team="Lab")
    code = re.search(r"code (\w{24})", words(page))[1]
    stage.submit("ours")

    bob = sign_up(app.test_client(), "bob")
    assert "No team has this code" in words(send(bob, "/account/teams/join", code="0" * 24))
    assert send(bob, "/account/teams/default", team="Lab").status_code == 403
    assert "ours Lab" in words(send(bob, "/account/teams/join", code=f" {code.upper()} "))
    token = new_token(bob)
    assert me(bob, token).json["teams"] == ["Lab", "bob"]
    send(bob, "/account/teams/default", team="bob")
    assert me(bob, token).json["teams"] == ["bob", "Lab"]


def test_a_new_password_needs_the_old_and_logs_other_browsers_out(app, client, site):
    sign_up(client)
    other = app.test_client()
    send(other, "/login", username="ada", password=PASSWORD)
    refused = send(client, "/account/password", current="a guess", new="battery staple")
    assert "current password is wrong" in words(refused) and logged_in(other)

    send(client, "/account/password", current=PASSWORD, new="battery staple")
    assert logged_in(client) and not logged_in(other)
    assert accounts.log_in(site, "ada", "battery staple")
    assert not accounts.log_in(site, "ada", PASSWORD)


def test_cookies_are_guarded_and_each_site_has_its_own(client, tmp_path):
    cookie = client.get("/login").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    with Site(Settings.embedded(tmp_path / "other")) as other:
        theirs = create_app(other).test_client().get("/login").headers["Set-Cookie"]
    assert cookie.partition("=")[0] != theirs.partition("=")[0]


@pytest.mark.parametrize("settings", [{"proxies": 0}, {"proxies": 1}])
def test_forwarded_headers_are_believed_only_behind_a_proxy(client, settings):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "board.test"}
    believed = bool(settings["proxies"])
    assert ("Secure" in client.get("/login", headers=headers).headers["Set-Cookie"]) == believed
    assert ("https://board.test" in client.get("/", headers=headers).text) == believed
