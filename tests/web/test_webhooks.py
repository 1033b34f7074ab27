import re

import pytest

from tests.web.visits import browser_of, problem, reconfigure, send, words
from worldboard.schemas.accounts import AuditFilter
from worldboard.store.identity import accounts, audit
from worldboard.store.submitting import submissions

# No worker runs here, so nothing is sent.
HOST = "https://hooks.example.org"
API, PAGE = "/api/v1/webhooks", "/account/webhooks"


@pytest.fixture
def settings():
    return {"webhook_hosts": "hooks.example.org"}


def test_the_api_gives_the_secret_once_and_logs_no_path(client, stage):
    ada = stage.bearer()

    def add(path, query=""):
        return client.post(API + query, json={"url": f"{HOST}/{path}"}, headers=ada)

    made = add("hush").json
    own = f"{API}/{made['id']}"
    listed = client.get(API, headers=ada).json
    assert made.pop("secret").startswith("whsec_")
    assert listed == {"items": [made], "hosts": [HOST]}
    assert client.get(API, headers=stage.bearer("eve")).json["items"] == []
    token = accounts.create_token(stage.site, accounts.ensure(stage.site, "ada"), "x", scope="read")
    [seen] = client.get(API, headers={"Authorization": f"Bearer {token}"}).json["items"]
    assert seen == made | {"url": HOST}
    first, again = (client.post(f"{own}/test", headers=ada).json for _ in range(2))
    assert first == again and first["state"] == "pending"

    assert "remove it first" in problem(add("hush"), 409)
    assert "no query" in problem(add("other", "?team=ada"), 422)
    assert [add(number).status_code for number in range(4)] == [201] * 4
    assert "limit of 5 webhooks" in problem(add("sixth"), 409)
    assert len(client.delete(own, headers=ada).json["items"]) == 4
    for address in (own, f"{API}/%00"):
        assert "no webhook with this id" in problem(client.delete(address, headers=ada), 404)
    events, _ = audit.read(stage.site, AuditFilter(text=made["id"]))
    assert {(each.action, each.actor, each.detail) for each in events} == {
        (f"webhook.{act}", "ada", f"of ada, to {HOST}") for act in ("add", "test", "remove")
    }


def test_the_page_adds_tests_and_removes_one(app, stage):
    ada = accounts.ensure(stage.site, "ada")
    client = browser_of(app, ada)
    refused = send(client, PAGE, url="https://example.net/<b>")
    assert refused.status_code == 422 and f"Use {HOST}" in words(refused)
    assert 'value="https://example.net/&lt;b&gt;"' in refused.text
    assert "whsec_" in words(send(client, PAGE, url=f"{HOST}/ada", team="ada"))
    for _ in range(21):
        submissions.cancel(stage.site, ada, stage.submit())
    test, remove = re.findall(rf'action="({PAGE}/[^"]+)"', client.get(PAGE).text)
    page = words(send(client, test))
    assert (page.count("webhook.test"), page.count("submission.cancelled")) == (1, 19)
    assert "whsec_" not in page

    reconfigure(stage.site, webhook_hosts="")
    page = words(client.get(PAGE))
    assert "sends no webhooks" in page and f"{HOST}/ada" in page and "Add a webhook" not in page
    assert f"{HOST}/ada" not in words(send(client, remove))
