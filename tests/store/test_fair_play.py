from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from sqlmodel import update

from tests.store.desk import TRACK, dataset
from worldboard.errors import ConflictError, ForbiddenError, NotFoundError, QuotaError
from worldboard.schemas import View
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import boards, rankings
from worldboard.store.submitting import episodes, status, submissions
from worldboard.store.tables import Submission, Version, now
from worldboard.store.versions import benchmarks

SEALED = View(sealed=True)


def set_version(site, slug, number=1, **values):
    with site.writing() as session:
        session.exec(update(Version).filter_by(slug=slug, number=number).values(**values))


def split_scores(test, private):
    return lambda episode: private if episode.split == "private" else test


@pytest.fixture
def contest(site, desk):
    benchmarks.publish(site, "contest", TRACK, dataset(("dev", "test", "private")))
    return "contest"


def test_total_quota_holds_under_uploads_at_the_same_moment_and_outlasts_the_day(site, desk):
    def passes(_):
        try:
            return bool(desk.submit())
        except QuotaError as error:
            assert "all 3 submissions that bench v1 allows" in str(error)
            return False

    set_version(site, "bench", total_quota=3)
    desk.account("ada")
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(passes, range(8))) == 3
    with site.writing() as session:
        session.exec(update(Submission).values(submitted_at=now() - timedelta(days=9)))
    assert passes(None) is False


def test_the_same_file_is_one_submission_for_a_team_and_a_version(site, desk):
    desk.account("ada")
    with ThreadPoolExecutor(6) as pool:
        [first] = set(pool.map(lambda _: desk.submit(content=b"same"), range(6)))
    assert desk.submit(user="bo", content=b"same") != first
    submissions.cancel(site, desk.account("ada"), first)
    second = desk.submit(content=b"same")
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"changed"))
    assert len({first, second, desk.submit(content=b"same")}) == 3
    assert desk.submit(content=b"same", number=1) == second


def test_attempts_count_under_any_spelling_and_in_private(site, desk):
    best = desk.scored(0.5, name="My Agent")
    desk.scored(0.25, name="my  agent")
    desk.scored(1.0, name="MY AGENT", private=True)
    desk.scored(0.0, name="another")
    entry = desk.board()[0]
    assert (entry.submission, entry.attempts, entry.team_attempts) == (best, 3, 4)


def test_private_submission_is_its_teams_until_published(site, desk):
    ada, bo = desk.account("ada"), desk.account("bo")
    id = desk.scored(1.0, private=True)
    assert desk.board() == []
    for stranger in (None, bo):
        assert status.recent(site, stranger) == []
        with pytest.raises(NotFoundError):
            status.get(site, id, stranger)
    with pytest.raises(NotFoundError):
        submissions.publish(site, bo, id)
    assert status.get(site, id, ada).result.score == 1.0
    for change, expected in [
        (submissions.publish, [id]),
        (submissions.withdraw, []),
        (submissions.publish, [id]),
    ]:
        change(site, ada, id)
        desk.work()
        assert [entry.submission for entry in desk.board()] == expected


def test_publishing_before_the_score_puts_it_on_the_board(site, desk):
    id = desk.submit(private=True)
    desk.work(1.0, kinds=("prepare", "play"))
    ranking = desk.claim()
    submissions.publish(site, desk.account("ada"), id)
    desk.finish(ranking, None)
    assert [entry.submission for entry in desk.board()] == [id]


def test_withdrawing_while_a_worker_writes_the_board_is_no_deadlock(site, desk, monkeypatch):
    leaving, ada = desk.scored(1.0), desk.account("ada")
    staying, keep, withdrawals = desk.submit(user="bo"), rankings.keep, []

    def keep_while_ada_withdraws(*arguments):
        if not withdrawals:
            withdrawals.append(pool.submit(submissions.withdraw, site, ada, leaving))
            wait(withdrawals, timeout=0.3)
        keep(*arguments)

    monkeypatch.setattr(rankings, "keep", keep_while_ada_withdraws)
    with ThreadPoolExecutor(1) as pool:
        desk.work(0.5)
    withdrawals[0].result()
    assert [entry.submission for entry in desk.board()] == [staying]


def test_sealed_scores_show_when_the_date_passes_with_no_worker(site, desk, contest):
    tuned = desk.scored(split_scores(1.0, 0.25), slug=contest)
    honest = desk.scored(split_scores(0.5, 0.5), slug=contest, user="bo")
    admin = accounts.ensure(site, "root", admin=True)
    set_version(site, contest, closes_at=now() + timedelta(hours=1))
    assert status.get(site, tuned, admin).sealed_result is None
    with pytest.raises(ForbiddenError, match="until it closes"):
        boards.read(site, contest, 1, SEALED, reader=admin)

    set_version(site, contest, closes_at=now())
    final = boards.read(site, contest, 1, SEALED).entries
    assert [(each.submission, each.score, each.board_rank) for each in final] == [
        (honest, 0.5, 2),
        (tuned, 0.25, 1),
    ]
    assert [entry.submission for entry in desk.board(contest)] == [tuned, honest]
    assert status.get(site, tuned).sealed_result.score == 0.25


def test_after_closing_no_team_can_choose_by_its_sealed_scores(site, desk, contest):
    ada = desk.account("ada")
    entry = desk.scored(split_scores(1.0, 0.0), slug=contest)
    desk.scored(split_scores(0.5, 1.0), slug=contest)
    kept_back = desk.scored(split_scores(0.0, 1.0), slug=contest, name="other", private=True)
    in_time = desk.submit(slug=contest, user="bo")
    set_version(site, contest, closes_at=now())
    with pytest.raises(ConflictError, match="closed on"):
        desk.submit(slug=contest)
    with pytest.raises(ConflictError, match="closed on"):
        submissions.publish(site, ada, kept_back)
    with pytest.raises(ConflictError, match="only an organiser"):
        submissions.cancel(site, desk.account("bo"), in_time)
    submissions.withdraw(site, ada, entry)
    desk.work(0.5)
    assert [each.submission for each in boards.read(site, contest, 1, SEALED).entries] == [in_time]


def test_retiring_shows_episodes_but_not_those_that_a_live_version_shares(site, desk, contest):
    def splits(reader=None):
        return {each.split for each in episodes.visible(site, reader, id)}

    id, admin = desk.scored(1.0, slug=contest), accounts.ensure(site, "root", admin=True)
    assert (splits(), splits(admin)) == ({"dev"}, {"dev", "test"})
    set_version(site, contest, closes_at=now())
    assert (splits(), splits(admin)) == ({"dev"}, {"dev", "test", "private"})
    set_version(site, contest, retired=True)
    assert splits() == {"dev", "test", "private"}
    benchmarks.publish(site, "successor", TRACK, dataset(("dev", "test")), draft=True)
    assert "test" not in splits()
