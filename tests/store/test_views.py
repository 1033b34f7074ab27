import pytest

from worldboard import stats
from worldboard.schemas import View
from worldboard.store.leaderboards import boards, lead_graphs
from worldboard.store.scheduling import leases, ranking_jobs
from worldboard.store.submitting import submissions

BY_MEDIAN = View(aggregate="median")


def luck(*by_run):
    return lambda episode: by_run[episode.run]


def test_another_aggregate_may_give_another_order(site, desk):
    steady, lucky = desk.scored(0.3), desk.scored(luck(0.0, 0.0, 1.0), user="bo")
    assert [entry.submission for entry in desk.board()] == [lucky, steady]
    view = boards.read(site, "bench", view=View(aggregate="iqm"))
    assert [(each.submission, each.rank, each.board_rank) for each in view.entries] == [
        (steady, 1, 2),
        (lucky, 2, 1),
    ]
    expected = stats.estimate([[0, 0], [0, 0], [1, 1]], "iqm", bounds=(0, 1))
    assert (view.entries[1].score, view.entries[1].ci) == (0.25, (expected.low, expected.high))
    assert not view.stale


def test_a_large_boards_views_follow_behind_and_say_so(site, desk, monkeypatch):
    monkeypatch.setattr(ranking_jobs, "MOST_ENTRIES_RANKED_AT_ONCE", 1)
    first = desk.scored(0.25)
    second, third = desk.submit(user="bo"), desk.submit(user="cy")
    desk.work(1.0, kinds=("prepare", "play", "rank"))
    assert [job.kind for job in leases.claimable(site)] == ["views"]
    assert len(desk.board()) == 3
    behind = boards.read(site, "bench", view=BY_MEDIAN)
    assert (behind.stale, [entry.submission for entry in behind.entries]) == (True, [first])

    submissions.withdraw(site, desk.account("ada"), first)
    assert boards.read(site, "bench", view=BY_MEDIAN).entries == []
    desk.work()
    caught_up = boards.read(site, "bench", view=BY_MEDIAN)
    assert not caught_up.stale
    assert [entry.submission for entry in caught_up.entries] == [second, third]


def test_a_board_that_changes_while_its_views_are_ranked_is_ranked_again(site, desk, monkeypatch):
    monkeypatch.setattr(ranking_jobs, "MOST_ENTRIES_RANKED_AT_ONCE", 0)
    desk.submit()
    desk.work(0.5, kinds=("prepare", "play", "rank"))
    lease, waiting = desk.claim(), ["bo"]

    def meanwhile():
        if waiting:
            desk.scored(1.0, user=waiting.pop())

    ranking_jobs.rank_views(site, lease, meanwhile)
    for aggregate in stats.AGGREGATES:
        view = boards.read(site, "bench", view=View(aggregate=aggregate))
        assert (view.stale, view.total) == (False, 2)
    assert leases.claimable(site) == []


def leads(site, view):
    with boards.opened(site, "bench", None, view, None) as board:
        return lead_graphs.of_top(board, 20).leads


def test_a_board_of_noise_says_so(site, desk):
    desk.scored(luck(1.0, 0.0, 1.0))
    desk.scored(luck(0.0, 1.0, 0.0), user="bo")
    board = boards.read(site, "bench")
    assert not board.verdict.separates
    assert board.verdict.runs_needed > board.runs
    assert [(entry.tier, entry.rank_ci) for entry in board.entries] == [(1, (1, 2))] * 2
    assert leads(site, View()) == []


@pytest.mark.parametrize("aggregate", stats.AGGREGATES)
def test_a_clear_lead_is_shown_under_every_aggregate(site, desk, aggregate):
    worse, better = desk.scored(0.0), desk.scored(1.0, user="bo")
    assert leads(site, View(aggregate=aggregate)) == [(better, worse)]
