from tests.store.desk import TRACK, dataset
from worldboard.schemas import View
from worldboard.store.leaderboards import (
    agreements,
    boards,
    comparisons,
    lead_graphs,
    standings,
    timelines,
)
from worldboard.store.versions import benchmarks


def test_the_views_read_alike_on_every_database(site, desk):
    worse, better = desk.scored(0.0, name="worse"), desk.scored(1.0, name="better")
    benchmarks.publish(site, "other", TRACK, dataset())
    with boards.opened(site, "bench", None, View(), None) as board:
        assert comparisons.compare(board).better == better
        assert lead_graphs.of_top(board, 5).layers == [[better], [worse]]
        first, second = timelines.progress(board).submissions
        assert (first.score, first.baseline, second.record, second.ci[1]) == (0, False, True, 1)
        assert first.submitted_at == board.entries(board.places)[1].submitted_at
        assert agreements.counterparts(board) == [("other", 1)]
    assert standings.of(site, worse).rank_ci == (2, 2)
