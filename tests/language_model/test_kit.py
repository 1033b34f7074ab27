"""The kit as a process, between each track's real judge and a scripted model."""

import json
import re
import subprocess
import sys
from functools import cache

import pytest

from tests.language_model.scripted import scripted
from worldboard import language_model
from worldboard.errors import InputError
from worldboard.judge._episode import play
from worldboard.protocol import AgentLost
from worldboard.tracks import Case, find_shipped


class Piped:
    def __init__(self, process):
        self.process, self.calls = process, []

    def send(self, message):
        if self.process.poll() is None:
            print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        if not (line := self.process.stdout.readline()):
            self.process.wait()
            raise AgentLost(self.process.stderr.read())
        self.calls.append(json.loads(line))
        return self.calls[-1]


@cache
def case_of(slug, family=None):
    track, shipped = find_shipped(slug)
    dataset = shipped.make(None)
    episode = next(each for each in dataset.episodes if family in (None, each.family))
    return track, Case(episode, dataset.rules, {it: dataset.files[it] for it in episode.files})


@pytest.fixture
def played(tmp_path):
    def played(where, answer, **settings):
        for name, content in language_model.kit_files("m", settings).items():
            (tmp_path / name).write_bytes(content)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with scripted(answer) as (url, requests):
            addresses = {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
            command = [sys.executable, tmp_path / "agent.py"]
            with subprocess.Popen(command, env=addresses, text=True, **pipes) as process:
                agent = Piped(process)
                return play(*case_of(*where), agent), agent.calls, requests

    return played


def in_turn(*answers):
    remaining = iter(answers)
    return lambda _: next(remaining, answers[-1])


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_calls_are_made_in_order_until_one_fails_and_each_gets_its_result(played, api):
    far = {"east_mm": 9000, "north_mm": 0}
    first = [("look", {}), ("step", far), ("look", {})], "<think>In private.</think> Looking."
    answer = in_turn(first, ([("finish", {"success": True})], ""))
    outcome, calls, requests = played(["clearing"], answer, api=api, temperature=0)
    assert [call["tool"] for call in calls] == ["look", "step", "finish"]
    assert (calls[0]["say"], outcome["measures"]["false_claims"]) == ("Looking.", 1)
    assert requests[0]["temperature"] == 0 and "api" not in requests[0]
    again = json.dumps(requests[1]["messages"])
    assert all(f'_id": "c{n}"' in again for n in range(3)) and "Not carried out" in again
    assert ("signed" in again) == (api == "anthropic")


def test_stateless_model_sees_only_the_latest_reply(played):
    for memory, sizes in (("stateless", [2, 2, 2, 2]), ("transcript", [2, 4, 6, 8])):
        answer = in_turn(*[([("look", {})], "")] * 3, ([("quit", {})], ""))
        requests = played(["clearing"], answer, memory=memory)[2]
        assert [len(each["messages"]) for each in requests] == sizes
        assert "fallen_trunk" in requests[-1]["messages"][-1]["content"]


def test_small_model_writes_its_calls_and_is_led_to_each_phases_end(played):
    def first_on_offer(request):
        [first, *_] = request["response_format"]["json_schema"]["schema"]["anyOf"]
        args = dict.fromkeys(first["properties"]["args"]["required"], 0)
        return [], "Then: " + json.dumps(
            {"tool": first["properties"]["tool"]["const"], "args": args}
        )

    where = ["worldtest-mini", "masked_frame"]
    outcome, calls, requests = played(where, first_on_offer, calls="json", calls_per_phase=3)
    assert [call["tool"] for call in calls][2:] == ["go_to_test", "choose"]
    assert outcome["fault"] is None and '"rows":["' in requests[0]["messages"][1]["content"]


def test_frames_pass_by_name_so_a_model_can_copy_the_last(played):
    def copy_last(request):
        blobs = re.findall(r"<blob \d+>", json.dumps(request["messages"][1:]))
        return [("predict", {"frame": blobs[-1]})] * 20, ""

    outcome = played(["video-arcade"], copy_last)[0]
    assert outcome["fault"] is None and outcome["score"] > 0.1


def test_prompt_that_is_too_long_is_shortened_and_sent_again(played):
    def narrow(request):
        if len(json.dumps(request["messages"][1:])) > 5000:
            return 400, "This model's maximum context length is exceeded."
        return [("look", {})], ""

    outcome, calls, _ = played(["clearing"], narrow)
    assert outcome["fault"] is None and len(calls) == 60


@pytest.mark.parametrize("answer", [(402, "No room."), ([], "I would rather not.")])
def test_spent_budget_or_a_silent_model_ends_the_episode_with_no_claim(played, answer):
    outcome, calls, _ = played(["clearing"], in_turn(answer))
    assert ([call["tool"] for call in calls], outcome["fault"]) == (["quit"], None)


def test_other_refusals_reach_the_log(played):
    assert "No such model" in played(["clearing"], in_turn((404, "No such model")))[0]["fault"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["temperature"], "not NAME=VALUE"),
        (["temperature=hot"], "'temperature'"),
        (["top_p=NaN"], "JSON"),
        (["memory=long"], "'stateless'"),
        (["memory=own"], "memory.py"),
        (["stream=true"], "sets 'stream' itself"),
    ],
)
def test_bad_setting_is_refused_with_its_cause(lines, cause):
    with pytest.raises(InputError, match=cause):
        language_model.kit_files("m", language_model.parse_settings(lines))
