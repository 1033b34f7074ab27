import socket

import pytest
from playwright.sync_api import expect

from tests.browsing import chromium
from tests.web import neighbours
from tests.web.visits import PASSWORD, browser_of, logged_in, reconfigure, send, words
from worldboard.app import create_app
from worldboard.schemas.accounts import AuditFilter, PersonChange, SiteInvitationOrder
from worldboard.store.identity import accounts, audit, invitations, people


@pytest.fixture(scope="module")
def provider():
    with neighbours.provider() as made:
        yield made


@pytest.fixture
def settings(provider):
    provider.behave()
    return provider.settings | {"rate_limits": False}


def log_in(client, provider, query=""):
    response = client.get(f"/login/oidc{query}")
    if response.status_code != 303:
        return response
    return client.get(provider.visit(response.location), follow_redirects=True)


def names(site):
    return [person.name for person in people.listed(site)]


def test_an_identity_is_its_issuer_and_subject_and_never_its_name(app, client, site, provider):
    accounts.ensure(site, "ada", admin=True)
    page = log_in(app.test_client(), provider, "?next=/account")
    assert words(page).startswith("Account ada 2 ")
    provider.behave(preferred_username="renamed")
    assert words(log_in(app.test_client(), provider, "?next=/account")).startswith("Account ada 2")
    provider.behave(sub="2", preferred_username="\0", email="bo@example.org")
    assert log_in(client, provider, "?next=//a.test").request.path == "/"
    assert names(site) == ["ada", "ada 2", "bo"]

    assert "Set a password first" in words(send(client, "/account/identity/remove"))
    send(client, "/account/password", new=PASSWORD)
    assert "link is removed" in words(send(client, "/account/identity/remove"))

    provider.behave()
    people.change(site, "ada 2", PersonChange(suspended=True))
    barred = app.test_client()
    assert "suspended" in words(log_in(barred, provider)) and not logged_in(barred)


def test_only_a_token_that_was_made_for_this_log_in_is_believed(app, client, site, provider):
    for fault in [
        {"signer": neighbours.new_key()},
        {"signer": "nobody"},
        {"iss": "https://other.example.org"},
        {"aud": "another client", "azp": neighbours.CLIENT_ID},
        {"nonce": "stale", "nonce_supported": False},
        {"exp": 1},
        {"sub": ""},
        {"sub": 7},
        {"answers": {"/token": {"access_token": "alone", "token_type": "Bearer"}}},
        {"answers": {"/token": ("<html>", 200)}},
        {"answers": {"/token": ("Down", 503)}},
        {"answers": {"/keys": []}},
        {"answers": {"/.well-known/openid-configuration": {"issuer": "https://example.org"}}},
    ]:
        provider.behave(**fault)
        page = log_in(client, provider)
        assert page.status_code == 502 and "The provider of Campus" in words(page), fault

    provider.behave()
    back = provider.visit(client.get("/login/oidc").location)
    assert "not started in this browser" in words(app.test_client().get(back))
    assert "not started in this browser" in words(client.get(f"{back}é"))
    assert "did not log you in (access_denied)" in words(client.get(f"{back}&error=access_denied"))
    assert "out of date" in words(client.get(back))

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        reconfigure(site, oidc_issuer=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "does not answer. Try again later" in words(client.get("/login/oidc"))
    assert len(audit.read(site, AuditFilter(action="session.login", refused=True))[0]) == 12
    assert names(site) == [] and not logged_in(client)


def test_newcomers_are_held_to_registration_and_to_the_allowed_domains(app, site, provider):
    def enters(query="", **claims):
        provider.behave(**claims)
        log_in(client := app.test_client(), provider, query)
        return logged_in(client)

    reconfigure(site, registration="oidc")
    assert enters()
    assert send(app.test_client(), "/signup", username="x", password=PASSWORD).status_code == 403
    reconfigure(site, registration="invitation")
    code = invitations.to_site(site, None, SiteInvitationOrder()).link.partition("=")[2]
    assert not enters(sub="2")
    assert enters(f"?invitation={code}", sub="2")
    assert not enters(f"?invitation={code}", sub="3")
    reconfigure(site, registration="closed")
    assert enters() and not enters(sub="3")

    reconfigure(site, oidc_domains="example.com, Example.org")
    verified = {"email": "Ada@EXAMPLE.org", "email_verified": True}
    assert enters(**verified) and enters(more=verified)
    assert not enters(more=verified | {"sub": "2"})
    assert not enters(email="ada@example.org", email_verified=False)
    assert not enters(email="example.org@notexample.org", email_verified=True)
    refused, _ = audit.read(site, AuditFilter(action="session.login", refused=True))
    assert "example.com or example.org" in refused[0].detail


def test_a_newcomer_counts_as_a_sign_up_and_one_who_returns_does_not(site, provider):
    reconfigure(site, rate_limits=True, rate_sign_ups="1/hour")
    app = create_app(site)
    assert [log_in(app.test_client(), provider).status_code for _ in "12"] == [200, 200]
    provider.behave(sub="2")
    refusal = log_in(app.test_client(), provider)
    assert refusal.status_code == 429 and "RATE_SIGN_UPS" in words(refusal)
    assert names(site) == ["ada"]


def test_an_account_is_linked_and_logged_in_to_in_a_browser(app, url, site, provider):
    accounts.sign_up(site, "grace", PASSWORD)
    with chromium() as browser:
        page = browser.new_page(base_url=url.replace("127.0.0.1", "localhost"))
        blocked = []
        page.on(
            "console", lambda said: "Security Policy" in said.text and blocked.append(said.text)
        )
        page.goto("/account")
        page.get_by_label("User name").fill("grace")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_label("Your password").fill(PASSWORD)
        page.get_by_role("button", name="Link", exact=True).click()
        expect(page.get_by_role("status")).to_contain_text("log in with Campus", timeout=30_000)
        page.get_by_role("button", name="Log out").click()
        page.goto("/account")
        page.get_by_role("link", name="Continue with Campus").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("grace", timeout=30_000)
        assert blocked == []

    eve = browser_of(app, accounts.ensure(site, "eve"))
    onward = send(eve, "/account/identity").text.partition("url=")[2].partition('"')[0]
    taken = eve.get(provider.visit(onward.replace("&amp;", "&")))
    assert taken.status_code == 409 and "belongs to another account" in words(taken)
    assert names(site) == ["eve", "grace"]
