"""The kit as a process, between each track's real judge and a scripted model."""

import json
import re
import subprocess
import sys
from functools import cache

import pytest

from tests.language_model.scripted import scripted
from tests.state.playing import two_games
from worldboard import language_model
from worldboard.errors import InputError
from worldboard.judge._episode import play
from worldboard.protocol import AgentLost
from worldboard.tracks import Case, find_shipped, get_track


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
                return play(*where, agent), agent.calls, requests

    return played


def in_turn(*answers):
    remaining = iter(answers)
    return lambda _: next(remaining, answers[-1])


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_calls_are_made_in_order_until_one_fails_and_each_gets_its_result(played, api):
    far = {"east_mm": 9000, "north_mm": 0}
    first = [("look", {}), ("step", far), ("look", {})], "<think>In private.</think> Looking."
    answer = in_turn(first, ([("finish", {"success": True})], ""))
    outcome, calls, requests = played(case_of("clearing"), answer, api=api, temperature=0)
    assert [call["tool"] for call in calls] == ["look", "step", "finish"]
    assert (calls[0]["say"], outcome["measures"]["false_claims"]) == ("Looking.", 1)
    assert requests[0]["temperature"] == 0 and "api" not in requests[0]
    again = json.dumps(requests[1]["messages"])
    assert all(f'_id": "c{n}"' in again for n in range(3)) and "Not carried out" in again
    assert ("signed" in again) == (api == "anthropic")


def test_stateless_model_sees_only_the_latest_reply(played):
    for memory, sizes in (("stateless", [2, 2, 2, 2]), ("transcript", [2, 4, 6, 8])):
        answer = in_turn(*[([("look", {})], "")] * 3, ([("quit", {})], ""))
        requests = played(case_of("clearing"), answer, memory=memory)[2]
        assert [len(each["messages"]) for each in requests] == sizes
        assert "fallen_trunk" in requests[-1]["messages"][-1]["content"]


def test_small_model_writes_its_calls_and_is_led_to_each_phases_end(played):
    def first_on_offer(request):
        [first, *_] = request["response_format"]["json_schema"]["schema"]["anyOf"]
        args = dict.fromkeys(first["properties"]["args"]["required"], 0)
        return [], "Then: " + json.dumps(
            {"tool": first["properties"]["tool"]["const"], "args": args}
        )

    where = case_of("worldtest-mini", "masked_frame")
    outcome, calls, requests = played(where, first_on_offer, calls="json", calls_per_phase=3)
    assert [call["tool"] for call in calls][2:] == ["go_to_test", "choose"]
    assert outcome["fault"] is None and '"rows":["' in requests[0]["messages"][1]["content"]


def test_frames_pass_by_name_so_a_model_can_copy_the_last(played):
    def copy_last(request):
        blobs = re.findall(r"<blob \d+>", json.dumps(request["messages"][1:]))
        return [("predict", {"frame": blobs[-1]})] * 20, ""

    outcome = played(case_of("video-arcade"), copy_last)[0]
    assert outcome["fault"] is None and outcome["score"] > 0.1


def test_model_answers_each_window_of_the_state_track_in_plain_numbers(played):
    dataset = two_games(18)
    first = dataset.episodes[0]
    case = Case(first, dataset.rules, {name: dataset.files[name] for name in first.files})
    answer = in_turn(([("inputs", {})], ""), ([("predict", {"rows": [[0, 1, 0.5, 0.5, 1]]})], ""))
    outcome, _, requests = played((get_track("state"), case), answer)
    assert outcome["fault"] is None and outcome["score"] > 0.5
    assert "<blob 0>" in requests[1]["messages"][-1]["content"]


def test_prompt_that_is_too_long_is_shortened_and_sent_again(played):
    def narrow(request):
        if len(json.dumps(request["messages"][1:])) > 5000:
            return 400, "This model's maximum context length is exceeded."
        return [("look", {})], ""

    outcome, calls, _ = played(case_of("clearing"), narrow)
    assert outcome["fault"] is None and len(calls) == 60


def test_one_answer_of_many_calls_stays_within_the_room_and_keeps_each_result(played):
    answer = in_turn(([("look", {})] * 20, ""), ([("quit", {})], ""))
    messages = played(case_of("clearing"), answer, context_characters=6000)[2][1]["messages"]
    results = [each["content"] for each in messages if each["role"] == "tool"]
    assert len(results) == 20 and "fallen_trunk" in results[-1]
    assert sum(map(len, results)) < 6000


@pytest.mark.parametrize("answer", [(402, "No room."), ([], "I would rather not.")])
def test_spent_budget_or_a_silent_model_ends_the_episode_with_no_claim(played, answer):
    outcome, calls, _ = played(case_of("clearing"), in_turn(answer))
    assert ([call["tool"] for call in calls], outcome["fault"]) == (["quit"], None)


def test_other_refusals_reach_the_log(played):
    assert (
        "No such model" in played(case_of("clearing"), in_turn((404, "No such model")))[0]["fault"]
    )


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["temperature"], "not NAME=VALUE"),
        (["temperature=hot"], "'temperature'"),
        (["top_p=NaN"], "JSON"),
        (["memory=long"], "'stateless'"),
        (["memory=own"], "memory.py"),
        (["api=anthropic", "calls=json"], "only for api=openai"),
        (["stream=true"], "sets 'stream' itself"),
    ],
)
def test_bad_setting_is_refused_with_its_cause(lines, cause):
    with pytest.raises(InputError, match=cause):
        language_model.kit_files("m", language_model.parse_settings(lines))
