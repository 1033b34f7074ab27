"""Episodes that score many tasks, and boards by the best run."""

import csv
import io
from dataclasses import replace

import pytest

from tests.ladder.climbing import Climber
from tests.ladder.track import make, track
from tests.store.desk import dataset
from tests.web.visits import words
from worldboard import stats
from worldboard.judge._episode import play
from worldboard.schemas import Outcome, View
from worldboard.store.leaderboards import boards
from worldboard.store.submitting import status
from worldboard.store.versions import lifecycle
from worldboard.tracks import Case, Manifest, Verdict


def test_what_has_neither_parts_nor_conditions_is_spelled_as_it_always_was():
    spelled = Manifest.of(dataset(), track="worldtest", scorer_version=1).model_dump()
    assert list(spelled) == [
        "format",
        "track",
        "scorer_version",
        "rules",
        "limits",
        "episodes",
        "files",
    ]
    assert set(spelled["episodes"][0]) == {
        "split",
        "task",
        "family",
        "run",
        "agent_seed",
        "files",
        "groups",
    }
    assert set(Outcome(score=1, note="").model_dump()) == {"score", "note", "fault", "measures"}


@pytest.mark.parametrize(
    ("parts", "complaint"), [([1.0], "scored 1 parts"), ([1.0] * 20, "mean of its parts is 1.0")]
)
def test_verdict_that_does_not_fit_its_parts_is_our_fault(monkeypatch, parts, complaint):
    monkeypatch.setattr(track, "judge", lambda *_: Verdict(0.5, "", parts=parts))
    with pytest.raises(ValueError, match=complaint):
        play(track, Case(make(None).episodes[0], {}, {}), Climber([]))


def test_episodes_of_an_unlisted_condition_make_no_version():
    with pytest.raises(ValueError, match="List it too"):
        Manifest.of(replace(make(None), conditions=()), track="ladder", scorer_version=1)


def test_three_episodes_give_every_task_a_score_and_a_lost_one_floors_all(ladder):
    result = status.get(ladder.site, ladder.scored("agent", (4, 16, None))).result
    assert (result.score, result.runs, result.diagnostics.episodes) == (0.8, [0.2, 0.8, 0.0], 3)
    assert [round(3 * task.score) for task in result.tasks] == [2] * 4 + [1] * 12 + [0] * 4
    assert result.diagnostics.lost[0].episodes == 1
    table = [[float(n < height) for n in range(20)] for height in (4, 16, 0)]
    low = result.diagnostics.groups["family"]["low"]
    assert low.ci == stats.estimate([run[:10] for run in table], "mean", over="runs").ci
    assert (low.episodes, low.measures["run_spread"]) == (3, 1.0)


def test_board_goes_by_the_best_run_and_can_go_by_the_mean(ladder, app):
    for name, heights in {"lucky": (1, 19, 1), "steady": (15,) * 3, "low": (2,) * 3}.items():
        ladder.scored(name, heights)
    client, address = app.test_client(), "/api/v1/benchmarks/ladder"

    def ranks(query=""):
        entries = client.get(f"{address}/leaderboard{query}").json["entries"]
        return [(each["name"], round(each["score"], 3), each["rank_ci"]) for each in entries]

    assert ranks() == [("lucky", 0.95, [1, 3]), ("steady", 0.75, [1, 2]), ("low", 0.1, [2, 3])]
    assert [name for name, *_ in ranks("?aggregate=mean")] == ["steady", "lucky", "low"]
    assert [score for _, score, _ in ranks("?family=high")] == [0.9, 0.5, 0.0]
    board = client.get(f"{address}/leaderboard").json
    assert (board["tasks"], board["runs"], board["references"][0]["score"]) == (20, 3, 0.05)
    assert client.get(f"{address}/leaderboard?family=high").json["references"] == []
    exported = client.get(f"{address}/leaderboard.csv").data.decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(exported)))
    assert float(first["measure_run_mean"]) == pytest.approx(0.35)
    assert float(first["measure_run_spread"]) == pytest.approx(0.9)

    compared = client.get(f"{address}/compare").json
    assert [task["family"] for task in compared["by_task"]] == ["low"] * 10 + ["high"] * 10
    # Task by task, the steady entry would seem surely better.
    assert compared["difference"]["ci"][0] < 0 < compared["difference"]["ci"][1]
    page = words(client.get("/benchmarks/ladder"))
    assert "One step: 0.050. Anyone takes the first." in page
    assert "the best of 3 tries" in page
    assert "Best@3" in page
    for view in ("compare", "graph", "cost", "progress", "agreement"):
        assert client.get(f"/benchmarks/ladder/{view}").status_code == 200


def test_sealed_split_has_its_own_table_and_no_conditions(ladder):
    sealed = track.with_sealed(make(b"one"), make(b"two"))
    assert [each.condition for each in sealed.episodes if each.split == "private"] == [None] * 3
    assert ladder.publish("sealed", sealed).sealed_tasks == 20
    ladder.scored("agent", (4, 16, 10), "all", slug="sealed")
    lifecycle.close(ladder.site, "sealed", 1)
    [entry] = boards.read(ladder.site, "sealed", view=View(sealed=True)).entries
    assert entry.score == 0.8


def test_board_says_whether_its_sibling_agrees(ladder, app):
    client = app.test_client()

    def siblings():
        return client.get("/api/v1/benchmarks/ladder/leaderboard").json["siblings"]

    assert siblings() == []
    ladder.publish("stairs")
    for height in range(1, 6):
        ladder.scored(f"agent {height}", [height] * 3)
        # The same upload counts under another name.
        name = f"agent {height}" if height > 1 else "renamed"
        ladder.scored(name, [2 * height] * 3, slug="stairs", content=f"agent {height}")
        if height == 3:
            [few] = siblings()
            assert (few["shared"], few["ci"], few["verdict"]) == (3, None, "cannot tell")
    ladder.scored("agent 5", [0] * 3, slug="stairs", user="another team")
    [found] = siblings()
    assert (found["benchmark"], found["shared"], found["spearman"]) == ("stairs", 5, 1.0)
    assert found["ci"] == list(stats.rank_agreement(range(5), range(5)).ci)
    assert "Agreement with stairs" in words(client.get("/benchmarks/ladder"))
