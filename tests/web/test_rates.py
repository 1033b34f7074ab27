import socket
from fnmatch import fnmatchcase

import pytest
from limits import parse

from tests.servers import eventually
from tests.web.visits import PASSWORD, browser_of, problem, send, words
from worldboard.app import create_app
from worldboard.app._rates import _counters, _rules
from worldboard.errors import InputError
from worldboard.hosting._redis import find_server, private_redis
from worldboard.schemas.accounts import AuditFilter
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts, audit, teams
from worldboard.store.scheduling.queue import connect

LIST = "/api/v1/submissions"


def at(app, address):
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = address
    return client


@pytest.mark.parametrize(
    "settings",
    [{"rate_requests": "2/hour", "rate_costly_reads": "1/hour", "rate_plays": "off", "proxies": 1}],
)
def test_each_caller_has_an_allowance_and_is_told_its_name(app, client, stage):
    def statuses(*addresses, **headers):
        return [
            client.get(LIST, headers={"X-Forwarded-For": each, **headers}).status_code
            for each in addresses
        ]

    # Only the last hop is believed, and an IPv6 network counts as one.
    for same in (
        ("192.0.2.1", "198.51.100.1, 192.0.2.1:4000", "::ffff:192.0.2.1"),
        ("2001:db8::1", "[2001:db8::2]:4000", "2001:db8::ffff:3"),
    ):
        assert statuses(*same) == [200, 200, 429]
    assert statuses("192.0.2.2", "2001:db8:0:1::1", "nonsense") == [200] * 3
    assert statuses("192.0.2.1", "192.0.2.3", "192.0.2.4", **stage.bearer()) == [200, 200, 429]

    spent = {"X-Forwarded-For": "192.0.2.1"}
    refusal = client.get(LIST, headers=spent)
    assert "2 in one hour" in problem(refusal, 429)
    assert "WORLDBOARD_RATE_REQUESTS" in refusal.json["detail"]
    assert 3000 < int(refusal.headers["Retry-After"]) <= 3600
    page = client.get("/login", headers=spent)
    assert page.status_code == 429 and page.retry_after and "Too many requests" in words(page)

    board = ("/", "/benchmarks/maze", "/api/v1/benchmarks/maze/leaderboard")
    for free in (*board, "/healthz", "/static/base.css"):
        assert {client.get(f"{free}?{n}", headers=spent).status_code for n in range(3)} == {200}
    assert {client.get("/plays/x/transcript", headers=spent).status_code for _ in "123"} == {404}
    costly = [client.get("/api/v1/benchmarks/maze/cost", headers=spent) for _ in range(2)]
    assert costly[0].status_code == 200 and "RATE_COSTLY_READS" in problem(costly[1], 429)
    exports = [f"{board[2]}.{suffix}" for suffix in ("tex", "csv", "json")]
    assert {client.get(each, headers=spent).status_code for each in exports} == {200}
    for each in (
        *(f"{export}?top=5000" for export in exports),
        *("/api/v1/benchmarks/maze/scores", "/api/v1/snapshots/x.csv", "/api/v1/snapshots/x.tex"),
        *("/api/v1/methods", "/methods/profile", "/submissions/x/score.svg"),
    ):
        assert "WORLDBOARD_RATE_COSTLY_READS" in client.get(each, headers=spent).text


@pytest.mark.parametrize(
    "settings",
    [
        {
            "rate_failed_logins": "2/hour",
            "rate_failed_logins_by_name": "3/hour",
            "rate_failed_logins_by_address": "4/hour",
            "rate_wrong_codes": "1/hour",
            "rate_sign_ups": "1/hour",
            "rate_password_resets": "1/hour",
        }
    ],
)
def test_guessing_is_stopped_and_the_owner_is_not(app, site, monkeypatch):
    monkeypatch.setattr("werkzeug.security._hash_internal", lambda m, s, p: (p + s, m))
    ada = accounts.sign_up(site, "ada", PASSWORD)

    def log_in(address, password="wrong", name="ada"):
        answer = send(at(app, address), "/login", follow=False, username=name, password=password)
        return answer.status_code

    home = "192.0.2.1"
    assert [log_in(home, each) for each in ("x", PASSWORD, PASSWORD, "x")] == [422, 303, 303, 422]
    assert [log_in("192.0.2.2", name=name) for name in ("ada", " ADA", "ada")] == [422, 422, 429]
    assert log_in("192.0.2.2", PASSWORD) == log_in("192.0.2.3", PASSWORD) == 429
    assert log_in(home, PASSWORD) == 303
    assert [log_in("192.0.2.2", name=name) for name in ("b\0", "c", "d")] == [422, 422, 429]

    bob = at(app, home)
    answers = [send(bob, "/signup", username=name, password=PASSWORD) for name in ("bob", "cy")]
    assert answers[0].status_code == 200 and "RATE_SIGN_UPS" in words(answers[1])
    assert [send(bob, "/password/forgot", who="ada").status_code for _ in "12"] == [200, 429]
    code = teams.of_user(site, ada.id)[0].join_code
    joins = [send(bob, "/account/teams/join", code=each) for each in (code, "guess", "guess")]
    assert [each.status_code for each in joins] == [200, 404, 429]
    mails = [words(send(bob, "/account/email")) for _ in "12"]
    assert "RATE_WRONG_CODES" in mails[0] and "RATE_PASSWORD_RESETS" in mails[1]


def test_processes_share_counts_and_go_on_without_redis(site, monkeypatch):
    monkeypatch.setattr(_counters, "_AWAY_SECONDS", 1)
    # So that a busy machine is not taken for an outage.
    monkeypatch.setattr(_counters, "_PATIENCE_SECONDS", 30)
    with private_redis(find_server()) as (_, url):
        shared = site.settings.model_copy(update={"redis_url": url, "rate_requests": "2/hour"})
        with Site(shared) as opened, connect(url, timeout=30) as redis:
            one, two = (create_app(opened).test_client() for _ in range(2))
            assert [each.get(LIST).status_code for each in (one, two, one)] == [200, 200, 429]
            redis.config_set("maxmemory", 1)
            redis.flushall()
            assert [one.get(LIST).status_code for _ in range(3)] == [200, 200, 429]
            redis.config_set("maxmemory", 0)
            eventually(lambda: one.get(LIST).status_code == 200)


def test_a_silent_redis_keeps_only_one_request_waiting(monkeypatch):
    monkeypatch.setattr(_counters, "_AWAY_SECONDS", 3600)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        counters = _counters.Counters(f"redis://127.0.0.1:{silent.getsockname()[1]}", "site")
        assert [counters.hit(parse("9/hour"), "ada") for _ in range(10)] == [True] * 9 + [False]
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize("settings", [{"rate_limits": False, "rate_requests": "1/hour"}])
def test_rates_can_be_switched_off_and_each_rule_names_a_route(app, client):
    assert {client.get(LIST).status_code for _ in range(3)} == {200}
    routes = [
        f"{verb} {rule.endpoint}" for rule in app.url_map.iter_rules() for verb in rule.methods
    ]
    for pattern in (each for patterns in _rules.ROUTES.values() for each in patterns):
        assert any(fnmatchcase(route, pattern) for route in routes), pattern


@pytest.mark.parametrize("rate", ["often", "0/minute", "10", "-1/hour"])
def test_a_wrong_rate_is_refused_at_the_start(rate):
    with pytest.raises(InputError, match=r"WORLDBOARD_RATE_PLAYS.*10/minute"):
        Settings.from_environment(database_url="x", blob_url="x", rate_plays=rate)


@pytest.mark.parametrize("settings", [{"rate_requests": "4/hour"}])
def test_what_is_refused_at_the_door_is_counted_too(client, stage):
    wrong = {"Authorization": "Bearer wb_wrong"}
    knocks = [
        lambda: client.get("/api/v1/benchmarks", headers=wrong),
        lambda: client.post("/login"),
        lambda: client.get("/account"),
        lambda: client.get("/nothing"),
    ]
    assert [knock().status_code for knock in knocks * 2] == [401, 400, 303, 404] + [429] * 4
    assert client.get(LIST, headers=stage.bearer()).status_code == 200

    token = accounts.create_token(stage.site, accounts.ensure(stage.site, "bo"), "r", scope="read")
    reads = {"Authorization": f"Bearer {token}"}
    assert [client.post(LIST, headers=reads).status_code for _ in range(5)] == [403] * 4 + [429]
    assert len(audit.read(stage.site, AuditFilter(refused=True))[0]) == 4
    ada = browser_of(client.application, accounts.ensure(stage.site, "ada"))
    assert ada.post("/account//tokens").status_code == 308
    assert audit.read(stage.site, AuditFilter(limit=1))[0][0].action
