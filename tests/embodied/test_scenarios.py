import hashlib
import math
from collections import Counter

import pytest

from tests.embodied.players import Kit, Script, call, cases, scenario_of, witness
from worldboard.errors import DatasetError
from worldboard.tracks import Manifest
from worldboard.tracks.embodied import KINDS, ORIENTATIONS, Rules, draw_dataset, track
from worldboard.tracks.embodied._layouts import TRUNKS
from worldboard.tracks.embodied._routes import shortest_steps
from worldboard.tracks.embodied._scenario import Event, Scenario, Shape


@pytest.fixture(scope="module")
def clearing():
    return track.shipped[0].make(None)


def test_every_scenario_is_crossed_by_its_witness_and_by_no_straight_walk(clearing):
    straight = Kit("straight-line")
    for case in cases(clearing):
        assert Script(case, *witness(case), call("finish", success=True)).score == 1
        outcome = straight.play(case)
        assert (outcome["score"], outcome["measures"]["false_claims"]) == (0, 1)


def test_every_kind_comes_in_every_orientation_with_its_goal_in_sight(clearing):
    drawn = Counter(tuple(each.groups.values()) for each in clearing.episodes)
    assert drawn == {(kind, way): 2 for kind in KINDS for way in ORIENTATIONS}
    for case in cases(clearing):
        scenario, groups = scenario_of(case), case.episode.groups
        assert sum(each.kind == "felled" for each in scenario.history) == TRUNKS[groups["kind"]]
        assert groups["orientation"].startswith(scenario.far_side)
        assert (scenario.goal, "fallen_trunk") in [seen[:2] for seen in scenario.world().look()]


def test_no_rule_of_thumb_names_the_feller(clearing):
    scenarios = [scenario_of(case) for case in cases(clearing)]
    assert max(Counter(each.feller for each in scenarios).values()) < len(scenarios) / 5
    last = [[e.by for e in each.history if e.tree == each.goal][-1] for each in scenarios]
    assert sum(by == each.feller for by, each in zip(last, scenarios, strict=True)) < len(last) / 2


def test_the_public_split_is_the_same_on_every_machine(clearing):
    """If this is meant to change, raise the benchmark's edition."""
    manifest = Manifest.of(clearing, track=track.name, scorer_version=track.scorer_version)
    assert hashlib.sha256(manifest.to_bytes()).hexdigest()[:16] == "dc8135c3f3dcf625"


def felled(tree, start, end):
    told = {"tree": tree, "by": "Oda", "days_ago": 1}
    return [
        Event(id=f"{tree}1", kind="planted", made=Shape(start, start, 200), **told),
        Event(id=f"{tree}2", kind="felled", made=Shape(start, end, 200), **told),
    ]


def test_the_shortest_route_is_that_of_a_taut_string():
    world = Scenario(history=felled("a", (-6000, 3000), (4000, 3000)), goal="a").world()
    for step in shortest_steps(world):
        assert world.step(step) is None
    # A tangent to the circle of 500 mm round the tip, then its arc to due north of the tip.
    tangent = math.sqrt(5000**2 - 500**2)
    arc = 500 * (math.pi - math.atan2(3000, 4000) + math.asin(500 / 5000))
    assert world.is_across and tangent + arc <= world.walked_mm <= 1.005 * (tangent + arc)


def test_a_pen_has_no_route():
    corners = [(-4000, 3000), (4000, 3000), (0, -4000), (-4000, 3000)]
    history = [e for n in range(3) for e in felled(str(n), corners[n], corners[n + 1])]
    assert shortest_steps(Scenario(history=history, goal="0").world()) is None
    assert shortest_steps(Scenario(history=history[:4], goal="0").world())


def test_a_drawn_scenario_depends_only_on_its_kind_orientation_seed_and_secret():
    def last(*arguments, **options):
        return list(draw_dataset(*arguments, **options).files.values())[-1]

    alone = (["double"], ["west"], [7])
    restarted = Rules(calls=30, restart_after=5)
    assert last(*alone) == last(["single", "double"], ["east", "west"], [3, 7], rules=restarted)
    assert len({last(*alone), last(*alone, secret=b"x"), last(*alone[:2], [8])}) == 3
    assert draw_dataset(*alone, rules=restarted).limits.kept_mib > 0
    assert draw_dataset(*alone).limits.kept_mib == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kinds": ["maze"]}, "no kind 'maze'. Use some of: single"),
        ({"orientations": ["up"]}, "no orientation 'up'"),
        ({"seeds": []}, "at least one seed"),
        ({"seeds": [1, 1]}, "only once"),
    ],
)
def test_a_bad_request_for_scenarios_says_what_to_ask_for(options, words):
    with pytest.raises(DatasetError, match=words):
        draw_dataset(**options)
