import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.language_model.scripted import scripted
from worldboard.errors import InputError
from worldboard.evidence import verify
from worldboard.experiments.memory import CONDITIONS, Design, as_markdown, run
from worldboard.experiments.memory._grounded import Memory
from worldboard.experiments.memory._report import Played, Trial, report
from worldboard.gateway import Config
from worldboard.schemas import Outcome
from worldboard.tracks import unwatched


def walks_north(request):
    """Gives up on a step that it has seen refused twice, which takes a memory of some kind."""
    seen = json.dumps(request["messages"][1:])
    if "refused 2x" in seen or seen.count("blocker") >= 2:
        return [("finish", {"success": False})], ""
    return [("step", {"east_mm": 0, "north_mm": 2000})], ""


def test_only_memory_differs_and_it_outlives_a_real_restart(tmp_path):
    with scripted(walks_north) as (url, requests):
        upstream = {"api": "openai", "url": url, "needs_key": False, "models": {"m": {}}}
        gateway = Config.model_validate({"upstreams": {"here": upstream}})
        design = Design("m", {}, gateway, seeds=1, calls=12, orientations=["north"])
        shown = run(design, tmp_path, 1, lambda _: unwatched)
        asked = len(requests)
        assert run(design, tmp_path, 1, lambda _: unwatched) == shown and len(requests) == asked
        with pytest.raises(InputError, match="not from this experiment"):
            run(replace(design, calls=13), tmp_path, 1, lambda _: unwatched)
    repeats = [row.means["repeated_refusals"].value for row in shown.conditions]
    assert repeats[0] > 5 and repeats[1:] == [1, 1, 1]
    assert [row.restarted for row in shown.conditions] == [0, 0, 0, 1]
    assert verify(tmp_path / "grounded-restart.zip").faults == []


def test_pairing_finds_a_steady_gap_under_scenarios_that_differ_widely():
    def played(extra):
        measures = ({"calls_used": 5 * n + extra * (n % 3)} for n in range(12))
        outcomes = (Outcome(score=0, note="", measures=each) for each in measures)
        return Played(setup="", trials=[Trial(outcome=each, cost={}) for each in outcomes])

    extras = zip(CONDITIONS, (3, 0, 0, 0), strict=True)
    shown = report("m", {}, 60, {condition.name: played(extra) for condition, extra in extras})
    verdicts = [each.verdict for each in shown.differences if each.measure == "calls_used"]
    assert verdicts == ["fewer", "fewer", "cannot tell", "cannot tell"]
    assert as_markdown(shown).count("**-3.00") == 2


def test_gap_that_never_varies_has_an_interval_and_a_spent_budget_is_told():
    def played(repeats):
        outcome = Outcome(score=0, note="", measures={"repeated_refusals": repeats})
        return Played(
            setup="", trials=[Trial(outcome=outcome, cost={}, out_of_budget=not repeats)] * 24
        )

    counts = zip(CONDITIONS, (55, 0, 1, 1), strict=True)
    shown = report("m", {}, 60, {condition.name: played(count) for condition, count in counts})
    verdicts = [each.verdict for each in shown.differences if each.measure == "repeated_refusals"]
    assert verdicts == ["fewer", "fewer", "more", "cannot tell"]
    assert "cut 24 of transcript's short" in as_markdown(shown)


@pytest.mark.parametrize("setting", [{"memory": "stateless"}, {"calls_per_phase": 5}])
def test_setting_that_the_experiment_controls_is_refused(tmp_path, setting):
    with pytest.raises(InputError, match="itself"):
        run(Design("m", setting, Config()), tmp_path, 1, lambda _: unwatched)


def test_grounded_memory_moves_with_the_body_and_ignores_a_repeated_reply():
    def end(east, is_end):
        return {"east_mm": east, "north_mm": 3000, "is_end": is_end}

    trunk = {"tree": "t", "kind": "fallen_trunk", "radius_mm": 200}
    step = {"tool": "step", "east_mm": 2000, "north_mm": 0, "accepted": True}
    memory = Memory()
    for data, error in [
        (
            {
                "tool": "look",
                "things": [trunk | {"from": end(-1000, True), "to": end(5000, False)}],
            },
            0,
        ),
        (step, None),
        (step, "A bad call."),
        ({"tool": "look", "things": [trunk | {"from": end(0, False), "to": end(4000, True)}]}, 0),
    ]:
        memory.observe(SimpleNamespace(data=data, error=error))
    assert "at (2000, 0)" in memory.recall()
    assert "(-3000, 3000) to (4000, 3000) from you [reply 3]" in memory.recall()
