"""Keys and the ledger in a site's database, on SQLite and PostgreSQL."""

from contextlib import closing
from functools import partial

import pytest
from sqlmodel import select, update

from tests.gateway.clients import API_ERRORS, Plugged
from tests.gateway.conftest import KEY
from tests.gateway.upstream import Answer
from tests.store.desk import Desk
from worldboard.errors import PlatformError, SubmissionError, UnprovidedError
from worldboard.gateway import Balance, Source, Spend
from worldboard.schemas import KeyOrder
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.models import model_keys, model_spending
from worldboard.store.scheduling import leases
from worldboard.store.tables import ModelKey
from worldboard.worker._models import BatchGateway

SHARED = "sk-organisers-own-key"


@pytest.fixture(params=["sqlite", "postgresql"])
def desk(request, tmp_path, upstream):
    database = f"sqlite:///{tmp_path}/site.db"
    if request.param == "postgresql":
        database = request.getfixturevalue("postgres").new_database()
    (tmp_path / "gateway.toml").write_text(
        upstream.toml(settings="share_key = true") + "[budget.submission]\ntokens = 250\n"
    )
    settings = Settings(
        database_url=database, blob_url=str(tmp_path), config_dir=tmp_path, lease_seconds=600
    )
    with Site(settings) as site:
        yield Desk(site)


def put(desk, user, key, **whose):
    account = accounts.ensure(desk.site, user, admin="organiser" in whose)
    model_keys.put(desk.site, account, "openai", KeyOrder(key=key, **whose))


def test_a_key_serves_only_its_owner_at_its_host(desk, tmp_path):
    site = desk.site
    teams = {}
    for user in ("ada", "bob"):
        desk.submit(user)
        teams[user] = desk.claim().submission.team_id
    listed = model_keys.config_of(site).upstreams["openai"]

    def key_of(user, **changes):
        return model_keys.key_for(site, teams[user], "openai", listed.model_copy(update=changes))

    with pytest.raises(SubmissionError, match="worldboard keys set openai"):
        key_of("ada")
    with pytest.raises(UnprovidedError, match="The organiser must set one"):
        key_of("ada", team_keys=False)
    put(desk, "root", SHARED, organiser=True)
    put(desk, "ada", KEY)
    assert (key_of("ada").text, key_of("bob").text) == (KEY, SHARED)
    assert key_of("ada", team_keys=False).text == SHARED
    assert KEY not in repr(key_of("ada"))
    with pytest.raises(SubmissionError, match="needs a key"):
        key_of("bob", share_key=False)
    with pytest.raises(SubmissionError, match="set before its host"):
        key_of("ada", url="http://127.0.0.2/v1")

    with site.writing() as session:
        assert not any(KEY.encode() in row.sealed for row in session.exec(select(ModelKey)))
        moved = update(ModelKey).where(ModelKey.owner == f"team:{teams['ada']}")
        session.exec(moved.values(owner=f"team:{teams['bob']}"))
    with pytest.raises(SubmissionError, match="not used"):
        key_of("bob")

    assert (tmp_path / "vault.key").stat().st_mode & 0o777 == 0o600
    (tmp_path / "vault.key").unlink()
    with pytest.raises(UnprovidedError):
        key_of("ada")


def test_a_site_without_a_vault_key_says_what_to_set(desk, tmp_path):
    apart = {"config_dir": None, "gateway": tmp_path / "gateway.toml"}
    desk.site.settings = desk.site.settings.model_copy(update=apart)
    with pytest.raises(PlatformError, match="WORLDBOARD_VAULT_KEY"):
        put(desk, "ada", KEY)
    desk.site.settings = desk.site.settings.model_copy(update={"vault_key": "v" * 32})
    put(desk, "ada", KEY)
    assert not (tmp_path / "vault.key").exists()


def test_workers_share_a_budget_and_the_organiser_sees_what_was_lost(desk, upstream):
    put(desk, "ada", KEY)
    desk.submit()
    one, other = BatchGateway(desk.site, desk.first_batch()), BatchGateway(desk.site, desk.claim())
    other.position = 3

    def ask(gateway, way="chat whole"):
        with closing(Plugged(gateway.open(False))) as agent:
            agent.ask(way)

    upstream.script.append(Answer(breaks_after=3))
    with pytest.raises(API_ERRORS, match="connection broke"):
        ask(one, "chat stream")
    ask(one)
    ask(other)
    other.position = 4
    with pytest.raises(API_ERRORS, match="submission's budget of 250 tokens"):
        ask(other)
    (row,) = model_spending.summary(desk.site).items
    assert (row.team, row.upstream, row.payer, row.requests) == ("ada", "openai", "team", 3)
    assert row.tokens - 240 == row.lost_tokens > 0
    assert row.usd - row.lost_usd == pytest.approx(2 * 400e-6)


def test_what_a_dead_worker_held_is_freed_and_only_outages_count_as_replays(desk):
    desk.submit()
    source, amount = Source("openai", "team"), Spend(1, 100, 0.5)
    first, second = desk.first_batch(), desk.claim()
    dying = model_spending.EpisodeTab(desk.site, first, 0)
    dying.hold(source, lambda _: amount)
    seen = []
    model_spending.EpisodeTab(desk.site, second, 3).hold(source, seen.append)
    desk.let_time_pass()
    with pytest.raises(PlatformError, match="another worker"):
        dying.hold(source, lambda _: amount)
    leases.release_expired(desk.site)
    tab = partial(model_spending.EpisodeTab, desk.site, desk.claim())
    tab(1).hold(source, seen.append)
    assert seen == [Balance(held=amount), Balance()]

    again = tab(0)
    again.hold(source, lambda _: None)
    assert again.replays() == 0
    again.void()
    assert (tab(0).replays(), tab(1).replays()) == (1, 0)
    assert model_spending.summary(desk.site).items[0].lost_usd == 0.5
