"""The baselines, which see only the protocol."""

import json

import pytest

from tests.alien.players import Sitting, case_of, kit, version

worlds = pytest.mark.parametrize("world", ["code", "logic"])


def played(name, world, condition=None):
    dataset = version(b"a site", world=world, copies=1, tasks=20)
    return Sitting(case_of(dataset, condition, split="test"), kit(name))


@worlds
def test_prober_gains_with_feedback_and_nothing_without(world):
    measures = played("prober", world).measures
    assert measures["accuracy@4"] >= measures["accuracy@0"] + 0.4
    assert measures["rules@0"] < measures["rules@2"] < measures["rules@4"]
    unaided = played("prober", world, "no-tool").measures
    assert unaided["probes_used"] > 0
    assert (unaided["accuracy@4"], unaided["rules@4"]) == (
        measures["accuracy@0"],
        measures["rules@0"],
    )


@worlds
def test_prober_answers_from_an_open_book_and_from_its_notes(world):
    assert played("prober", world, "open-book-before").score >= 0.9
    sitting = played("prober", world, "consolidation")
    assert json.loads(sitting.processes[2].opening["notes"])
    assert sitting.score >= 0.8 * sitting.measures["accuracy_from_transcript"] > 0


def test_agent_that_trusts_the_manual_really_answers_and_fails():
    sitting = played("trusting", "code", "open-book-after")
    assert sitting.score < 0.1 and sitting.measures["probes_used"] == 0
