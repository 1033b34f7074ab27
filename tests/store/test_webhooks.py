import io
import socket
import ssl
import subprocess
import threading
from datetime import timedelta

import pytest
from sqlalchemy import text
from sqlmodel import select, update
from standardwebhooks import WebhookVerificationError

from tests.receiver import WORDS, courier_of, deliver, make_due, receiving
from tests.servers import eventually
from tests.store.desk import TRACK, Desk, dataset
from tests.web.visits import reconfigure
from worldboard.errors import ConflictError, InputError
from worldboard.hosting.doctor import CHECKS, examine
from worldboard.schemas import RerunOrder
from worldboard.schemas.webhooks import WebhookOrder
from worldboard.store import Settings, Site, backups, webhooks
from worldboard.store.identity import accounts, memberships, teams
from worldboard.store.operating import retries
from worldboard.store.scheduling import pipeline
from worldboard.store.submitting import status, submissions
from worldboard.store.tables import Delivery, Webhook, now
from worldboard.store.versions import benchmarks, reruns
from worldboard.store.webhooks import _addresses, _outbox
from worldboard.worker import _webhooks

on_sqlite = pytest.mark.parametrize("kind", ["sqlite"])


@pytest.fixture
def receiver(site):
    with receiving() as receiver:
        reconfigure(site, webhook_hosts=receiver.url)
        yield receiver


def add(desk, url, user="ada", **order):
    return webhooks.add(desk.site, desk.account(user), WebhookOrder(url=url, **order))


def deliveries(desk, user="ada", nth=0):
    return webhooks.of_user(desk.site, desk.account(user)).items[nth].deliveries


def cancelled(desk, user="ada"):
    submissions.cancel(desk.site, desk.account(user), desk.submit(user))


def test_every_ending_is_told_to_its_team_alone_and_nothing_sealed_is(site, desk, receiver):
    reconfigure(site, public_url="https://board.example.org")
    secret = add(desk, f"{receiver.url}/hook?from=board").secret
    root = accounts.ensure(site, "root", admin=True)
    desk.scored(1.0, user="bo")
    cancelled(desk)
    retried = desk.submit(name="Zoë 🌍")
    pipeline.refuse(site, desk.claim(), "No GPU.", charged=False, ours=True)
    retries.retry(site, root, retried)
    desk.work(0.5)
    benchmarks.publish(site, "bench", TRACK, dataset(("dev", "test", "private")))
    reruns.queue(site, "bench", 2, RerunOrder())
    desk.work(lambda episode: 0.8765 if episode.split == "private" else 0.25)
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"unreleased"), draft=True)
    reruns.queue(site, "bench", 3, RerunOrder())
    desk.work()

    deliver(site)
    events = receiver.events(secret)
    told = [
        (each["type"], *map(each["data"].get, ("version", "score", "error"))) for each in events
    ]
    assert told == [
        ("submission.cancelled", 1, None, None),
        ("submission.failed", 1, None, "No GPU."),
        ("submission.succeeded", 1, 0.5, None),
        ("submission.succeeded", 2, 0.25, None),
    ]
    shown = status.get(site, events[3]["data"]["id"], desk.account("ada")).model_dump(mode="json")
    shown |= shown["result"] | {"url": f"https://board.example.org/submissions/{shown['id']}"}
    assert events[3]["data"].items() <= shown.items()
    assert (events[3]["timestamp"], shown["rerun_of"]) == (shown["ended_at"], retried)
    paths, headers, bodies = zip(*receiver.requests, strict=True)
    assert set(paths) == {"/hook?from=board"} and b"0.87" not in b"".join(bodies)
    sent = deliveries(desk)
    assert [each.id for each in reversed(sent)] == [each["webhook-id"] for each in headers]
    assert {(each.state, each.outcome) for each in sent} == {("delivered", "It answered 200 OK.")}
    with pytest.raises(WebhookVerificationError):
        receiver.events(add(desk, receiver.url, "bo").secret)

    with site.writing() as session:
        session.exec(update(Delivery).values(created_at=now() - timedelta(days=31)))
        session.exec(update(Delivery).filter_by(id=sent[0].id).values(state="pending"))
        session.exec(update(Delivery).filter_by(id=sent[1].id).values(created_at=now()))
    webhooks.collect(site)
    assert {each.id for each in deliveries(desk)} == {sent[0].id, sent[1].id}


def test_a_delivery_stands_or_falls_with_its_ending_and_outlives_its_worker(site, desk, receiver):
    made, id = add(desk, receiver.url), desk.submit()
    with pytest.raises(ZeroDivisionError), site.writing() as session:
        submissions.end(site, session, submissions.lock(session, id), "cancelled")
        assert session.exec(select(Delivery)).one()
        raise ZeroDivisionError
    assert deliveries(desk) == []

    cancelled(desk)
    of_the_dead = webhooks.claim(site, made.id)
    assert webhooks.claim(site, made.id) is None
    make_due(site)
    deliver(site)
    webhooks.settle(site, of_the_dead.delivery, "Too late.", delivered=False)
    [sent], [(_, headers, _)] = deliveries(desk), receiver.requests
    assert (sent.state, sent.attempts, sent.due_at) == ("delivered", 2, None)
    assert headers["webhook-id"] == of_the_dead.headers["webhook-id"]
    webhooks.remove(site, desk.account("ada"), made.id)
    with site.reading() as session:
        assert session.exec(select(Delivery)).all() == []


@pytest.mark.parametrize("kind", ["postgresql"])
def test_a_webhook_that_is_removed_meanwhile_does_not_undo_the_ending(site, desk, receiver):
    made, id, ada = add(desk, receiver.url), desk.submit(), desk.account("ada")
    ending = threading.Thread(target=submissions.cancel, args=(site, ada, id))

    def is_blocked():
        here = "datname = current_database() AND wait_event_type = 'Lock'"
        with site.engine.connect() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM pg_stat_activity WHERE {here}"))

    with site.writing() as session:
        session.delete(session.get_one(Webhook, made.id))
        session.flush()
        ending.start()
        eventually(is_blocked, 20, every=0.02)
    ending.join()
    assert status.get(site, id).status == "cancelled"


@on_sqlite
def test_a_failing_receiver_is_tried_less_and_less_and_then_no_more(site, desk, receiver):
    secret, receiver.status, pauses = add(desk, receiver.url).secret, 503, []
    cancelled(desk)
    for _ in range(_outbox.MOST_ATTEMPTS + 1):
        make_due(site)
        before = now()
        deliver(site)
        [sent] = deliveries(desk)
        pauses += [sent.due_at - before] if sent.due_at else []
    assert (sent.state, sent.attempts, len(receiver.events(secret))) == ("failed", 10, 10)
    assert sent.outcome == "It answered 503 Service Unavailable."
    assert pauses[1:] == sorted(pauses[1:]) and pauses[0] >= timedelta(seconds=5)
    assert 22 < sum(pauses, timedelta()) / timedelta(hours=1) < 26
    assert len({(headers["webhook-id"], body) for _, headers, body in receiver.requests}) == 1


@on_sqlite
@pytest.mark.parametrize(
    ("path", "answer", "state", "said"),
    [
        ("/", 307, "pending", "No redirect is followed"),
        ("/", 410, "failed", "410 Gone"),
        ("/garbled", 200, "pending", "did not answer in HTTP"),
        ("/drips", 200, "pending", "no answer within 0.3 seconds"),
    ],
)
def test_a_wrong_answer_is_named_in_our_own_words(
    site, desk, receiver, monkeypatch, path, answer, state, said
):
    if path == "/drips":
        monkeypatch.setattr(_webhooks, "_ANSWER_SECONDS", 0.3)
    receiver.status = answer
    add(desk, receiver.url + path)
    cancelled(desk)
    deliver(site)
    [sent] = deliveries(desk)
    assert sent.state == state and said in sent.outcome and WORDS not in sent.outcome
    assert {path for path, *_ in receiver.requests} <= {path}


@on_sqlite
def test_a_slow_receiver_gets_one_thread_and_holds_up_nobody(site, desk, receiver, monkeypatch):
    monkeypatch.setattr(_webhooks, "_ANSWER_SECONDS", 200)
    slow = add(desk, f"{receiver.url}/drips")
    add(desk, f"{receiver.url}/quick", "bo")
    for _ in range(3):
        cancelled(desk)
    courier, threads = courier_of(site)
    courier.look()
    eventually(lambda: receiver.requests, 20, every=0.02)
    desk.scored(1.0, user="bo")
    webhooks.remove(site, desk.account("ada"), slow.id)
    courier.look()
    threads[1].join()
    assert [each.state for each in deliveries(desk, "bo")] == ["delivered"]
    assert threads[0].is_alive() and len(threads) == len(receiver.requests) == 2
    receiver.closing.set()
    threads[0].join()


@on_sqlite
def test_https_needs_a_trusted_certificate_and_a_listener(site, desk, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=receiver -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1", *files], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with receiving(tls) as receiver, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"https://127.0.0.1:{deaf.getsockname()[1]}"
        reconfigure(site, webhook_hosts=f"{receiver.url},{dead}".replace("https://", ""))
        secret = add(desk, receiver.url).secret
        add(desk, dead)
        cancelled(desk)
        deliver(site)
        assert "certificate" in deliveries(desk)[0].outcome and not receiver.requests
        assert "No connection" in deliveries(desk, nth=1)[0].outcome
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        make_due(site)
        deliver(site)
        assert len(receiver.events(secret)) == 1


@on_sqlite
def test_what_held_when_it_was_added_is_checked_again_before_each_attempt(site, desk, receiver):
    [team], bo = teams.of_user(site, desk.account("ada").id), desk.account("bo")
    teams.join(site, bo.id, team.join_code)
    reconfigure(site, vault_key="a" * 32)
    secret, usual = add(desk, receiver.url, "bo").secret, site.settings
    cancelled(desk)

    def obstacle():
        make_due(site)
        deliver(site)
        [webhook] = webhooks.of_user(site, desk.account("ada")).items
        assert webhook.deliveries[0].outcome == f"Not sent. {webhook.obstacle}"
        assert not receiver.requests
        site.settings = usual
        return webhook.obstacle

    reconfigure(site, webhook_hosts="hooks.example.org")
    assert f"no webhooks to {receiver.url}" in obstacle()
    reconfigure(site, vault_key="b" * 32)
    assert "another vault key" in obstacle()
    memberships.remove(site, desk.account("ada"), team.id, bo.id)
    assert "has left the team" in obstacle()
    teams.join(site, bo.id, teams.own(site, desk.account("ada").id, team.id).join_code)
    make_due(site)
    deliver(site)
    assert len(receiver.events(secret)) == 1


@on_sqlite
def test_a_vault_key_that_comes_later_loses_no_secret_and_the_doctor_knows(
    site, desk, receiver, tmp_path, monkeypatch
):
    def doctor():
        for name in ("database_url", "blob_url", "webhook_hosts", "vault_key"):
            monkeypatch.setenv(f"WORLDBOARD_{name.upper()}", getattr(site.settings, name) or "")
        [found] = [
            it
            for name, it in examine(None, CHECKS.keys() - {"database", "vault"})
            if name == "vault"
        ]
        return found

    secret = add(desk, receiver.url).secret
    assert doctor().status == "warning"
    for later in ({"config_dir": tmp_path}, {"vault_key": "a" * 32}):
        reconfigure(site, **later)
        cancelled(desk)
        deliver(site)
    assert len(receiver.events(secret)) == 2
    add(desk, receiver.url, "bo")
    assert doctor().status == "ok"
    reconfigure(site, vault_key="b" * 32)
    assert "1 of 2 stored webhook secrets cannot be decrypted" in str(doctor())


@pytest.mark.parametrize("source", ["sqlite", "postgresql"])
def test_a_secret_is_not_stored_in_the_clear_and_signs_after_a_restore(
    new_settings, source, tmp_path
):
    """From a data folder with its vault.key, and from roles that have no vault key."""
    old = new_settings(source)
    if source == "sqlite":
        old = old.model_copy(update={"config_dir": tmp_path})
    with receiving() as receiver, Site(old) as site:
        reconfigure(site, webhook_hosts=receiver.url)
        desk, backup = Desk(site), io.BytesIO()
        secret = add(desk, receiver.url).secret
        cancelled(desk)
        with site.reading() as session:
            assert secret[6:].encode() not in session.exec(select(Webhook.encrypted_secret)).one()
        backups.take(old, backup)
        new = Settings.embedded(tmp_path / "new").model_copy(update={"webhook_hosts": receiver.url})
        assert backups.restore(new, io.BytesIO(backup.getvalue())).warnings == []
        with Site(new) as restored:
            deliver(restored)
        assert len(receiver.events(secret)) == 1


def listing(hosts):
    return Settings.from_environment(database_url="", blob_url="", webhook_hosts=hosts)


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        (" HTTPS://Hooks.Example.org:443/A?b=c#d\r\n", "https://hooks.example.org/A?b=c"),
        ("https://hooks.example.org/é", "https://hooks.example.org/%C3%A9"),
        ("http://lab.example.org:8080", "http://lab.example.org:8080"),
    ],
)
def test_a_listed_address_is_taken_however_it_is_typed(address, kept):
    settings = listing("HOOKS.example.org, http://lab.example.org:8080/")
    assert str(_addresses.allowed(settings, address)) == kept


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("http://hooks.example.org/hush", "Use https://hooks.example.org"),
        ("https://hooks.example.org:8443/hush", "no webhooks to"),
        ("https://hooks.example.org.example.net/hush", "no webhooks to"),
        ("https://sub.hooks.example.org/hush", "no webhooks to"),
        ("https://example.net#@hooks.example.org/hush", "no webhooks to https://example.net"),
        ("https://hooks.example.org\\@example.net/hush", "user name or password"),
        ("https://ada:hush@hooks.example.org/", "user name or password"),
        ("hooks.example.org/hush", "no web address"),
        ("ftp://hooks.example.org/hush", "no web address"),
        ("https://hooks.example.org/a\r\nhush: 1", "no web address"),
        ("https://hooks.example.org:hush/", "no web address"),
        ("https://xn--/hush", "no web address"),
        ("https://hooks.example.org/\udc80", "no web address"),
        ("https://hooks.example.org/" + "é" * 400, "longer than 2,000"),
    ],
)
def test_any_other_address_is_refused_and_its_path_not_quoted(address, said):
    with pytest.raises(InputError, match=said) as refusal:
        _addresses.allowed(listing("hooks.example.org"), address)
    assert "hush" not in str(refusal.value)


def test_webhooks_are_off_until_hosts_are_listed_and_a_wrong_list_is_named():
    for hosts in ("", "none"):
        with pytest.raises(ConflictError, match="WORLDBOARD_WEBHOOK_HOSTS"):
            _addresses.allowed(listing(hosts), "https://hooks.example.org")
    for hosts in ("*", "hooks.example.org/path", "ada@hooks.example.org", "999.1.1.1"):
        with pytest.raises(InputError, match=r"WORLDBOARD_WEBHOOK_HOSTS.*give each as"):
            listing(hosts)
