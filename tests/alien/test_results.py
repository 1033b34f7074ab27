"""From trajectories to a result, its columns and its charts."""

import json
from dataclasses import asdict

import pytest

from tests.alien.players import Sitting, call, oracle, result_of, version, world_of
from worldboard.cli._output import show_result
from worldboard.protocol import AgentLost
from worldboard.tracks import Cell, Row
from worldboard.tracks.alien import track
from worldboard.tracks.alien._conditions import CONDITIONS
from worldboard.tracks.alien._examination import is_same


def test_always_unprovable_earns_what_the_board_says():
    dataset = version(world="logic", rounds=1, copies=1, runs=2)

    def refuser(case):
        return Sitting(case, oracle(world_of(case), answer=lambda _: call("unprovable"))).outcome

    result = result_of(dataset, refuser)
    [reference] = track.references(dataset.rules)
    assert result.score == reference.score == pytest.approx(23 / 70)
    assert "23 of 70" in reference.meaning
    shown = {
        it.heading: result.diagnostics.measures[it.measure]
        for it in track.columns_for(dataset.rules)
    }
    assert shown == pytest.approx({"Mean": 23 / 70, "Spread": 0, "Precision": 23 / 70, "Recall": 1})
    code = version(world="code").rules
    assert (len(track.columns_for(code)), track.references(code)) == (2, [])
    assert track.siblings(code) == ["alien-logic"]


def test_steps_regressions_and_spread_are_those_of_the_trajectories():
    dataset = version(world="code", tasks=10, rounds=3, copies=1)
    solved_by_round = [[1, 7, 5, 9], [2, 2, 2, 2], None]

    def outcome_of(case):
        world, counts = world_of(case), solved_by_round[case.episode.run]
        questions = [
            it.question for it in world.tasks if it.id in {p.task for p in case.episode.parts}
        ]

        def answer(process):
            known = questions[: counts[len(process.opening["transcript"])]]
            return None if process.tasks[-1] in known else call("answer", source="")

        def report(process):
            return call("report", rules={}) if len(process.opening["transcript"]) % 2 == 0 else None

        instead = (
            {"answer": answer, "report": report}
            if counts
            else {"explore": lambda _: AgentLost("Gone.")}
        )
        return Sitting(case, oracle(world, **instead)).outcome

    result = result_of(dataset, outcome_of)
    diagnostics = result.diagnostics
    assert [result.score, *result.runs] == pytest.approx([0.9, 0.9, 0.2, 0])
    means = [point.value for point in diagnostics.curves["accuracy"]]
    assert means == pytest.approx([3 / 30, 9 / 30, 7 / 30, 11 / 30])
    assert diagnostics.measures["run_mean"] == pytest.approx(means[-1])
    first, flat, _ = (each.measures for each in diagnostics.groups["trajectory"].values())
    assert (first["largest_step_share"], first["largest_step_round"]) == (6 / 8, 1)
    assert (first["regressions"], first["tasks_regressed"], first["rules_abandoned"]) == (1, 2, 31)
    assert flat["regressions"] == 0 and "largest_step_share" not in flat
    assert diagnostics.measures["solved_when_informed"] == pytest.approx((7 + 9 + 2 + 2) / 40)
    assert [loss.reason for loss in diagnostics.lost] == ["Gone."]
    assert diagnostics.summary[0].endswith("rounds 0 to 3: 0.100, 0.300, 0.233, 0.367")


def test_terminal_and_page_count_the_lost_copies_of_all_trajectories(capsys):
    dataset = version(world="logic", tasks=2, rounds=1, copies=2)

    def outcome_of(case):
        endings = iter([AgentLost("It crashed.")] * case.episode.run)
        return Sitting(case, oracle(world_of(case), answer=lambda _: next(endings, None))).outcome

    result = result_of(dataset, outcome_of)
    show_result(result, "trajectory")
    assert "Copies that did not finish: 3. It crashed." in capsys.readouterr().out
    [row] = track.charts(result, dataset.rules)[0].rows
    assert row == Row(Cell("It crashed."), [Cell("3")])


def test_public_result_of_a_hidden_world_names_none_of_its_rules():
    dataset = version(b"a site", world="logic", tasks=4, rounds=1, copies=1, runs=1)
    worlds = []

    def outcome_of(case):
        worlds.append(world_of(case))
        return Sitting(case, oracle(worlds[0])).outcome

    result = result_of(dataset, outcome_of, [each.name for each in CONDITIONS])
    charts = {chart.title: chart for chart in track.charts(result, dataset.rules)}
    labels = [row.label for row in charts["Rules discovered by round"].rows]
    assert labels == [f"rule {number + 1:02}" for number in range(len(worlds[0].rules))]
    public = json.dumps([result.model_dump(), list(map(asdict, charts.values()))])
    assert not [
        rule.id for rule in worlds[0].rules if f"{rule.id}@" in public or f'{rule.id}"' in public
    ]
    assert result.conditions[-1].measures["retention"] == 1
    assert {
        "Refusals",
        "Consolidation: what notes keep",
        "Consolidation: when rules change",
    } < charts.keys()
    assert result_of(dataset, outcome_of).diagnostics == result.diagnostics


def test_true_is_not_one_in_a_report():
    assert is_same({"by": [1.0, "a"]}, {"by": [1, "a"]})
    assert not is_same({"by": [True]}, {"by": [1]}) and not is_same([1], [1, 1])


def test_tokens_are_charted_only_where_there_are_some():
    cost = {"tokens": 1000, "tokens_before_copies": 100, "input_tokens": 750, "output_tokens": 250}
    [chart] = track.cost_charts(cost)
    assert [dot.value for dot in chart.dots] == [0.1, 0.9, 0.75, 0.25]
    assert track.cost_charts({"seconds": 3}) == []
