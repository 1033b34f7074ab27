from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import inspect, text
from sqlmodel import select

from tests.store.desk import TRACK, dataset
from tests.web.playing import call, publish, solution
from worldboard.errors import NotFoundError
from worldboard.store import Site, _database, _schema
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import boards
from worldboard.store.playing import plays
from worldboard.store.playing.plays import Player
from worldboard.store.tables import Play
from worldboard.store.versions import benchmarks


@pytest.fixture
def tiny(site, sample_folder):
    return publish(site, sample_folder)


def member(site, name):
    return Player(f"{name}'s browser", accounts.ensure(site, name))


def finish(site, player, *, wins=True):
    play = plays.get(site, player, plays.begin(site, player, "tiny", 1))
    plays.add_calls(site, player, play.id, 0, solution(play.family) if wins else [call("quit")])
    return plays.get(site, player, play.id)


def test_only_a_logged_in_players_first_attempt_counts(site, tiny):
    ada = member(site, "ada")
    seen_as_guest = finish(site, Player(ada.browser, None))
    played = [finish(site, ada, wins=wins) for wins in (True, False, True, True)]
    assert [play.counts for play in played] == [True, True, False, False]
    assert seen_as_guest.family not in (played[0].family, played[1].family)
    row = boards.read(site, "tiny").humans
    assert (row.score, row.players, row.episodes, row.tasks) == (0.5, 1, 2, 2)


def test_tasks_are_covered_evenly_and_the_interval_waits_for_two_of_each(site, tiny):
    rows = []
    for number in range(7):
        finish(site, member(site, f"player {number}"), wins=number != 6)
        rows.append(boards.read(site, "tiny").humans)
    assert [row.tasks for row in rows] == [1, 2, 3, 3, 3, 3, 3]
    assert [row.ci is not None for row in rows] == [False] * 5 + [True] * 2
    # The task that was played three times weighs no more than the others.
    assert rows[-1].score == pytest.approx((1 + 1 + 2 / 3) / 3)
    assert 0 <= rows[-1].ci[0] < rows[-1].score < rows[-1].ci[1] <= 1


def test_requests_that_race_make_one_play_and_apply_each_call_once(site, tiny):
    ada, calls = member(site, "ada"), [call("right"), call("quit")]
    with ThreadPoolExecutor(4) as pool:
        [id] = set(pool.map(lambda _: plays.begin(site, ada, "tiny", 1), range(4)))
        answers = set(pool.map(lambda _: plays.add_calls(site, ada, id, 0, calls), range(4)))
    with site.reading() as session:
        assert session.get_one(Play, id).calls == calls
    assert (len(answers), boards.read(site, "tiny").humans.episodes) == (1, 1)


def test_the_oldest_practice_is_forgotten_and_what_counts_is_kept(site, tiny, monkeypatch):
    monkeypatch.setattr(plays, "PRACTICE_KEPT_FOR_A_VERSION", 3)
    monkeypatch.setattr(plays, "PRACTICE_KEPT_FOR_A_PLAYER", 2)
    counted, keen = finish(site, member(site, "ada")), Player("keen", None)
    own = [finish(site, keen).id for _ in range(3)]
    with pytest.raises(NotFoundError, match="no longer kept"):
        plays.get(site, keen, own[0])
    others = [plays.begin(site, Player(name, None), "tiny", 1) for name in ("one", "two")]
    with site.reading() as session:
        assert set(session.exec(select(Play.id))) == {counted.id, own[2], *others}


def test_hidden_data_with_borrowed_samples_cannot_be_played(site):
    own = dataset(("test",))
    sample = own.episodes[0].model_copy(update={"split": "dev", "task": "another world"})
    hidden, _ = benchmarks.publish(
        site, "hidden", TRACK, replace(own, episodes=[sample, *own.episodes])
    )
    drawn, _ = benchmarks.publish(site, "drawn", TRACK, dataset(("dev", "test")))
    assert (plays.playable(site, hidden), plays.playable(site, drawn)) == (False, True)


def test_a_database_of_the_first_schema_keeps_its_rows_and_takes_plays(settings, sample_folder):
    engine = _database.connect(settings.database_url)
    with engine.begin() as connection:
        _schema.upgrade(connection, "0001")
        connection.execute(text("INSERT INTO installation VALUES (1, 'old', 'abcd', 'key')"))
        assert "play" not in inspect(connection).get_table_names()
    engine.dispose()
    with Site(settings) as site:
        assert (site.id, site.secret.hex()) == ("old", "abcd")
        publish(site, sample_folder)
        finish(site, member(site, "ada"))
        assert boards.read(site, "tiny").humans.score == 1
