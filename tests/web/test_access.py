"""Crosses every route and method with every kind of caller, against the tables in `access`."""

import io
from dataclasses import replace
from functools import partial

import pytest
from werkzeug.security import generate_password_hash

from tests.web import neighbours
from tests.web.access import CALLS, LOG_IN, OK, USUAL_PARTS
from tests.web.town import CALLERS, GATEWAY, Town
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts

BY_TOKEN = ("/api/", "/metrics")
UNLOGGED = {"plays.begin", "plays.add_calls", "uploads_api.put_part", "submissions.put_part"}
AUDIT_LOG = "audit_event"


@pytest.fixture(scope="module")
def town(tmp_path_factory, sample_folder):
    folder = tmp_path_factory.mktemp("town")
    (folder / "gateway.toml").write_text(GATEWAY)
    with (
        neighbours.provider() as provider,
        neighbours.mailbox() as mailbox,
        pytest.MonkeyPatch.context() as patch,
    ):
        quickly = partial(generate_password_hash, method="pbkdf2:sha256:1")
        patch.setattr(accounts, "generate_password_hash", quickly)
        given = provider.settings | mailbox.settings | {"rate_limits": False, "lease_seconds": 600}
        with Site(Settings(**dict(Settings.embedded(folder)) | given)) as site:
            made = Town(site, sample_folder, provider, mailbox)
            yield made
            made.close()


def addresses(town, call):
    """One for each rule of the call's endpoint."""
    given = named(town, call.parts)
    for rule in town.app.url_map.iter_rules(call.endpoint):
        if call.method in rule.methods:
            usual = {part: USUAL_PARTS[part] for part in rule.arguments - given.keys()}
            yield rule.build(named(town, usual) | given)[1]


def named(town, values):
    return {
        key: value.format(**town.names) if isinstance(value, str) else value
        for key, value in values.items()
    }


def make(town, call, address, caller, *, token=None, by_cookie=None):
    """What the caller is told, and the tables that change. The API gets a token, pages a cookie."""
    client, csrf, own_token = town.caller(caller)
    in_api = address.startswith(BY_TOKEN)
    headers = {"X-CSRFToken": csrf}
    if in_api and not by_cookie:
        client, token = town.app.test_client(), token or own_token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
    if call.kind == "from the provider":
        address += "?" + town.provider.visit(client.get("/login/oidc").location).partition("?")[2]
    sent = body(town, call, call.kind or ("json" if in_api else "form"))
    answer = client.open(address, method=call.method, headers=headers, buffered=True, **sent)
    if answer.status_code == 401 or (answer.location or "").partition("?")[0] == "/login":
        return LOG_IN, town.undo()
    return OK if answer.status_code < 400 else answer.status_code, town.undo()


def body(town, call, kind):
    if not call.body:
        return {}
    if kind == "bytes":
        return {"data": call.body}
    fields = named(town, call.body)
    if kind == "multipart":
        fields["file"] = io.BytesIO(fields["file"]), "agent.py"
    return {"json" if kind == "json" else "data": fields}


def crossed(town, calls):
    return [(call, address) for call in calls for address in addresses(town, call)]


def test_the_table_has_every_route_and_one_caller_who_may_use_it(town):
    routes = {
        (method, rule.endpoint)
        for rule in town.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert {(call.method, call.endpoint) for call in CALLS if OK in call.expected} == routes


def test_each_caller_gets_what_the_table_says_and_a_refusal_changes_nothing(town):
    faults = []
    # Reading comes first, as a cache does not know that the site is put back.
    for call, address in crossed(town, sorted(CALLS, key=lambda call: call.method != "GET")):
        for caller, expected in zip(CALLERS, call.expected, strict=True):
            outcome, changed = make(town, call, address, caller)
            writes = call.writes and expected == OK
            is_logged = AUDIT_LOG in changed
            must_log = (writes and call.endpoint not in UNLOGGED) or (
                expected == 403 and call.method != "GET"
            )
            if (
                outcome != expected
                or bool(changed - {AUDIT_LOG}) != writes
                or (must_log and not is_logged)
                or (call.endpoint in UNLOGGED and is_logged)
            ):
                faults.append(f"{call.method} {address} by {caller}: {outcome}, changed {changed}")
    assert not faults, "\n".join(faults)


def test_head_is_refused_as_get_is_and_options_does_nothing(town):
    for call, address in crossed(town, CALLS):
        assert make(town, replace(call, method="OPTIONS"), address, "anonymous")[1] == set(), (
            address
        )
        refused = [pair for pair in zip(CALLERS, call.expected, strict=True) if pair[1] != OK]
        for caller, expected in refused[-1:] if call.method == "GET" else ():
            head = replace(call, method="HEAD")
            assert make(town, head, address, caller) == (expected, set()), address


def test_an_admins_cookie_or_reading_token_has_no_power_in_the_api(town):
    for call, address in crossed(town, CALLS):
        if not address.startswith(BY_TOKEN) or set(call.expected) == {OK}:
            continue
        outcome, changed = make(town, call, address, "admin", token=town.read_only)
        as_a_member = call.expected[CALLERS.index("another team")]
        assert outcome == (as_a_member if call.method == "GET" else 403), address
        assert changed <= {AUDIT_LOG}, address
        if call.expected[0] == LOG_IN:
            assert make(town, call, address, "admin", by_cookie=True) == (LOG_IN, set()), address
