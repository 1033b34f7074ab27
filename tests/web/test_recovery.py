import pytest

from tests.web import neighbours
from tests.web.visits import (
    PASSWORD,
    browser_of,
    csrf_token,
    logged_in,
    new_link,
    reconfigure,
    send,
    sign_up,
    words,
)
from worldboard.errors import InputError
from worldboard.store import Settings
from worldboard.store.identity import account_links, accounts, people, recovery

NEW = "battery staple"


@pytest.fixture
def mailbox():
    with neighbours.mailbox() as made:
        yield made


@pytest.fixture
def settings(mailbox):
    return mailbox.settings | {"rate_limits": False}


def test_a_password_is_reset_once_by_mail_to_a_confirmed_address(app, site, mailbox, tmp_path):
    old = sign_up(app.test_client(), "ada", email="Ada@Example.org")
    token = accounts.create_token(site, people.account(site, "ada"), "leaked")
    confirmation, client = mailbox.link("Ada@example.org"), app.test_client()
    recovery.mail_link(site, "ada")
    assert mailbox.letters.empty()
    assert client.get(confirmation.replace("/email/confirm", "/password/reset")).status_code == 404
    assert "Is ada your account?" in words(client.get(confirmation))
    assert "It is confirmed" in words(send(client, confirmation))
    assert not logged_in(client)

    def ask(who):
        form = {"who": who, "csrf_token": csrf_token(client)}
        # The link must not start with this.
        page = client.post(
            "/password/forgot", data=form, environ_overrides={"HTTP_HOST": "localhost:1"}
        )
        return page.status_code, words(page)

    assert ask("nobody") == ask("\0") == ask(" ADA@example.ORG ")
    link = mailbox.link("Ada@example.org")
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("site.db*"))
    assert link.partition("=")[2].encode() not in stored
    assert "too short" in words(send(client, link, password="tiny"))
    assert logged_in(old)

    send(client, link, password=NEW, revoke_tokens="true")
    assert logged_in(client) and not logged_in(old)
    assert accounts.log_in(site, "ada", NEW) and accounts.by_token(site, token) is None
    assert "has been used" in words(send(app.test_client(), link, password=PASSWORD))

    for _ in range(account_links.MAILS_AN_HOUR):
        recovery.mail_link(site, "ada")
    assert mailbox.letters.qsize() == account_links.MAILS_AN_HOUR - 2
    send(client, "/account/email/remove")
    assert client.get(mailbox.link("Ada@example.org")).status_code == 404


def test_an_address_needs_the_password_and_an_admin_stands_in_for_mail(app, client, site, mailbox):
    def offer(address, password=PASSWORD):
        return words(send(client, "/account/email", email=address, current=password))

    sign_up(client)
    assert "current password is wrong" in offer("eve@example.org", "a guess")
    for address in ("ada", "a@example.org, b@example.org", "a@example.org\nBcc: b@example.org"):
        with pytest.raises(InputError, match="no email address"):
            recovery.clean_address(address)
    mailbox.refuses = True
    assert "could not be sent" in offer("ada@example.org")
    assert mailbox.letters.empty()

    reconfigure(site, smtp_url=None)
    assert "Ask one of its admins" in words(client.get("/password/forgot"))
    admin = browser_of(app, accounts.ensure(site, "root", admin=True))
    address = f"/admin/people/{people.get(site, 'ada').id}/password-link"
    first, second = (new_link(send(admin, address)) for _ in range(2))
    assert client.get(first).status_code == 404
    assert "Your password is set" in words(send(app.test_client(), second, password=NEW))
    assert not logged_in(client)


def test_settings_that_could_not_work_are_named_without_their_secrets():
    for given, named in [
        ({"smtp_url": "smtp://u:hunter2@example.org", "mail_from": "a@example.org"}, "PUBLIC_URL"),
        ({"smtp_url": "smtp://u:hunter2@example.org:x"}, "SMTP_URL"),
        ({"public_url": "board.example.org"}, "PUBLIC_URL"),
        ({"oidc_issuer": "http://example.org", "oidc_client_id": "board"}, "OIDC_ISSUER"),
        ({"oidc_issuer": "https://example.org"}, "OIDC_CLIENT_ID"),
        ({"registration": "oidc"}, "REGISTRATION"),
        ({"registration": "shut"}, "REGISTRATION"),
    ]:
        with pytest.raises(InputError, match=f"WORLDBOARD_{named}") as refusal:
            Settings.from_environment(database_url="", blob_url="", **given)
        assert "hunter2" not in str(refusal.value)
