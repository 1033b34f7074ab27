"""Score tables of a track whose runs are the independent unit."""

import pytest

from tests.listening import listening
from worldboard import Client, stats
from worldboard.schemas import View


def test_hidden_runs_stay_whole_as_their_means(ladder, app, monkeypatch):
    monkeypatch.setattr(stats, "AGGREGATES", ("mean", "iqm"))
    ladder.scored("climber", (4, 16, 10))
    with listening(app) as host, Client(host, "") as client:
        for view, means in [(View(), [0.2, 0.5, 0.8]), (View.of(family="high"), [0, 0, 0.6])]:
            table = client.score_tables("ladder", view=view)["climber"]
            assert table.shape == (3, 1) and sorted(table[:, 0]) == means
            assert table.max() == client.leaderboard("ladder", view=view).entries[0].score
        with pytest.warns(UserWarning, match="too narrow"):
            assert client.score_tables("ladder", view=View(aggregate="iqm"))["climber"].shape == (
                3,
                20,
            )
        assert list(client.task_frame("ladder")["score"][3:5]) == [1, 2 / 3]
