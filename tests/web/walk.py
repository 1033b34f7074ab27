"""Asks a site for every address that it has, and follows every link that it gives."""

import html
import io
import re
import zipfile
from itertools import product

from tests.web.visits import PASSWORD, send
from worldboard.store.identity import accounts

LINK = re.compile(r'(?:href|src|data-[a-z-]+)="(/[^"#]*)')
# What differs between two visits to an unchanged site.
PASSING = re.compile(rb'(?:csrf_token" value|data-csrf[a-z-]*)="[^"]+|\d+ \w+ ago')


def addresses(app, values, queries):
    """Every GET route with each of the `values` of its parts, and the `queries` for it or them."""
    build = app.url_map.bind("localhost").build
    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods:
            parts = sorted(rule.arguments)
            keys = [rule.endpoint, *parts]
            asked = ["", *(query for key in keys for query in queries.get(key, ()))]
            for chosen in product(*(values[part] for part in parts)):
                path = build(rule.endpoint, dict(zip(parts, chosen, strict=True)), "GET")
                yield from ((rule.endpoint, f"{path}?{query}".rstrip("?")) for query in asked)


def visitor(app, site, name=None, *, admin=False):
    client = app.test_client()
    if name is not None:
        account = accounts.set_password(site, accounts.ensure(site, name, admin=admin), PASSWORD)
        send(client, "/login", username=name, password=PASSWORD)
        token = accounts.create_token(site, account, "walk")
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def walk(client, starts):
    """Each address's response."""
    return {address: client.get(address, buffered=True) for address in dict.fromkeys(starts)}


def links(responses):
    pages = (each.text for each in responses.values() if each.mimetype == "text/html")
    return {html.unescape(link) for page in pages for link in LINK.findall(page)}


def content(response):
    """All that a response tells, unpacked."""
    body = response.data
    if response.mimetype == "application/zip":
        with zipfile.ZipFile(io.BytesIO(body)) as bundle:
            body = b"\n".join(name.encode() + bundle.read(name) for name in bundle.namelist())
    headers = (response.status, response.location, response.headers.get("Content-Disposition"))
    return repr(headers).encode() + PASSING.sub(b"", body)
