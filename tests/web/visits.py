"""What a person does with a browser that runs no scripts, and what they read."""

import html
import re

PASSWORD = "correct horse"


def words(response):
    """The text of the page's main part, without its tooltips."""
    main = re.search(r"<main.*</main>", response.text, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<title>[^<]*|<[^>]*>", "", main)).split())


def csrf_token(client):
    return re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]


def send(client, address, *, follow=True, **fields):
    fields["csrf_token"] = csrf_token(client)
    return client.post(address, data=fields, follow_redirects=follow)


def sign_up(client, name="ada", **fields):
    response = send(client, "/signup", username=name, password=PASSWORD, **fields)
    assert response.status_code == 200, words(response)
    return client


def logged_in(client):
    return client.get("/account").status_code == 200


def problem(response, status):
    """The `detail` of an RFC 9457 answer."""
    assert (response.status_code, response.mimetype) == (status, "application/problem+json")
    assert response.json["status"] == status
    assert response.json["title"]
    return response.json["detail"]


def browser_of(app, account):
    """Logged in without a password, whose hash is slow on purpose."""
    client = app.test_client()
    with client.session_transaction() as session:
        session["_user_id"] = account.login_id
    return client


def new_link(response):
    """The path and query of the link that a page has just made."""
    return html.unescape(re.search(r'id="new-link">https?://[^/]+([^<]+)', response.text)[1])


def reconfigure(site, **changes):
    site.settings = site.settings.model_copy(update=changes)
