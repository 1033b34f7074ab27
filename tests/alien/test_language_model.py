"""The language-model kit as processes, between the real judge and a scripted model."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.alien.players import case_of, version, world_of
from tests.language_model.scripted import scripted
from tests.language_model.test_kit import Piped
from worldboard import language_model
from worldboard.judge._episode import play
from worldboard.tracks.alien import track

SMALL = {"world": "logic", "tasks": 5, "rounds": 2, "copies": 1, "test_every_round": False}


class Processes(Piped):
    def __init__(self, start):
        super().__init__(start())
        self._start = start

    def snapshot(self):
        pass

    def copy(self, _snapshot):
        self.process = self._start()


@pytest.fixture
def played(tmp_path):
    def played(answer, **settings):
        for name, content in language_model.kit_files("m", settings).items():
            (tmp_path / name).write_bytes(content)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with scripted(answer) as (url, requests), ExitStack() as running:
            addresses = {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
            command = [sys.executable, tmp_path / "agent.py"]
            agent = Processes(
                lambda: running.enter_context(
                    subprocess.Popen(command, env=addresses, text=True, **pipes)
                )
            )
            return play(track, case_of(version(**SMALL)), agent), agent.calls, requests

    return played


def tools_of(request):
    return [each.get("function", each)["name"] for each in request["tools"]]


def observations(value):
    """In either API's messages, in order."""
    if isinstance(value, str):
        return [json.loads(value)] if value.startswith('{"phase"') else []
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [each for part in parts for each in observations(part)]


def knowing(request):
    """It makes one call too many for each task, which must not answer the next."""
    world = world_of(case_of(version(**SMALL)))
    if "probe" in tools_of(request):
        return [("probe", {"source": world.examples[0].source}), ("end_round", {})], "A thought."
    if "report" in tools_of(request):
        return [("report", {"rules": {}})], ""
    question = observations(request["messages"])[-1]["data"]["task"]
    [witness] = (task.witness for task in world.tasks if task.question == question)
    right = ("unprovable", {}) if witness is None else ("answer", {"source": witness})
    return [right, ("answer", {"source": "?"})], ""


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_each_task_is_asked_with_the_manual_and_transcript_and_no_earlier_task(played, api):
    outcome, _, requests = played(knowing, api=api)
    assert outcome["score"] == 1
    assert len(observations(requests[1]["messages"])) == 3
    asked = [observations(each["messages"]) for each in requests if "answer" in tools_of(each)]
    assert len(asked) == 5
    for opening, task in asked:
        assert opening["data"]["manual"] == world_of(case_of(version(**SMALL))).manual
        assert [each["say"] for each in opening["data"]["transcript"]] == ["A thought."] * 2
        assert task["phase"] == "answer"


def test_model_that_is_silent_on_one_task_loses_only_that(played):
    silences = iter([([], "Hm.")] * 5)

    def answer(request):
        return ("answer" in tools_of(request) and next(silences, None)) or knowing(request)

    assert played(answer)[0]["score"] == pytest.approx(4 / 5)


def test_explorer_that_runs_out_of_budget_or_calls_leaves_its_copies_to_answer(played):
    def answer(request):
        return (402, "No room.") if "end_round" in tools_of(request) else knowing(request)

    outcome, calls, _ = played(answer)
    assert outcome["score"] == 1 and [each["tool"] for each in calls[:2]] == ["end_round"] * 2
    ending = played(
        lambda it: ([("end_round", {})], "") if "end_round" in tools_of(it) else knowing(it),
        calls_per_phase=1,
    )
    assert ending[0]["score"] == 1
