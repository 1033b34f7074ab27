"""Thinking reaches the agent, and nothing that is kept."""

import json
import textwrap
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gateway.answers import SIGNATURE, pieces
from tests.gateway.clients import API_ERRORS, ASKED, STREAMS, WAYS
from tests.gateway.upstream import Answer, Error
from worldboard.gateway._redaction import Redactor
from worldboard.gateway._thinking import part

THOUGHT = 'The "walrus" lies north;\nso I go round the café, \\theta = 2.\tThen 海象在北方 pelican.'
TELLING = ("walrus", "round", "pelican", "海象", "6d77", SIGNATURE[5:20], SIGNATURE[::-1][5:20])


def leaks(text):
    return [word for word in TELLING if word in text]


def kept(line):
    return "".join(exchange.model_dump_json() for exchange in line.exchanges)


def knowing(*thoughts, said=()):
    redactor = Redactor()
    redactor.note_answer(1, thoughts, said)
    return redactor


@pytest.mark.parametrize("way", WAYS)
def test_thinking_is_passed_on_and_not_kept(agent, upstream, way):
    upstream.script.append(Answer("Go east.", THOUGHT))
    assert agent.ask(way).thinking == THOUGHT
    assert "Go east." in kept(agent.line)
    assert leaks(kept(agent.line)) == []
    printed = THOUGHT if "chat" in way else f"{THOUGHT}\n{SIGNATURE}"
    agent.line.close()
    assert leaks(agent.line.redact(printed.encode()).decode()) == []


@pytest.mark.parametrize(
    "way", ["chat whole", "chat stream", "responses stream", "messages stream"]
)
def test_tags_are_found_across_chunks_unopened_and_unclosed(agent, upstream, way):
    for text in (
        f"Go <think>{THOUGHT}</think>east.",
        f"{THOUGHT}</think>Go east.",
        f"Go east.<think>{THOUGHT}",
    ):
        upstream.script.append(Answer(text))
        assert agent.ask(way).text == text
        assert "Go east." in agent.line.exchanges[-1].model_dump_json()
    assert leaks(kept(agent.line)) == []


def test_a_template_that_opens_the_tag_itself_can_be_declared(plug, upstream):
    agent = plug(model="starts_thinking = true")
    upstream.script.append(Answer(THOUGHT))
    agent.ask()
    assert leaks(kept(agent.line)) == []


def test_other_servers_fields_and_logprobs_are_not_kept():
    message = {
        "reasoning": "walrus",
        "reasoning_details": [{"type": "reasoning.text", "text": "pelican"}],
        "content": [{"type": "thinking", "thinking": [{"type": "text", "text": "round"}]}],
    }
    parted = part({"choices": [{"message": message, "logprobs": {"content": [{"token": "海象"}]}}]})
    assert leaks(str(parted.public)) == []
    assert parted.thoughts == ["walrus", "pelican", "round"]
    use = {"type": "tool_use", "input": {"reasoning": "aloud"}}
    assert part({"content": [use]}).public == {"content": [use]}


@pytest.mark.parametrize("way", STREAMS)
def test_a_broken_stream_keeps_no_thinking(agent, upstream, way):
    upstream.script.append(Answer(thinking=THOUGHT, breaks_after=14))
    with pytest.raises(API_ERRORS):
        agent.ask(way)
    assert leaks(kept(agent.line)) == []
    assert leaks(agent.line.redact(THOUGHT[:50].encode()).decode()) == []


def test_thinking_is_known_before_its_stream_ends(agent, upstream):
    printed = threading.Event()
    upstream.script.append(
        Answer(thinking=THOUGHT, before_event=lambda n: n == 11 and printed.wait(20))
    )
    so_far = ""
    for chunk in agent.openai.chat.completions.create(model="small", messages=ASKED, stream=True):
        so_far += getattr(chunk.choices[0].delta, "reasoning_content", "")
        if len(so_far) == 50:
            assert agent.line.redact(so_far.encode()).startswith(b"[thinking]")
            printed.set()
    assert printed.is_set()


def test_thinking_that_is_handed_back_and_echoed_is_not_kept(agent, upstream):
    upstream.script += [Answer(thinking=THOUGHT), Error(400, {"message": f"Bad: {THOUGHT!r}"})]
    agent.ask()
    with pytest.raises(API_ERRORS, match="walrus"):
        agent.ask(messages=[{"role": "assistant", "content": THOUGHT}], stop=[THOUGHT])
    agent.ask("responses whole", instructions=THOUGHT)
    with pytest.raises(API_ERRORS):
        agent.ask(model=THOUGHT)
    assert leaks(kept(agent.line) + agent.line.redact(THOUGHT.encode()).decode()) == []


@pytest.mark.parametrize(
    "spelt",
    [
        THOUGHT,
        THOUGHT[:45] + "...",
        THOUGHT[4:],
        repr(THOUGHT),
        ascii(THOUGHT),
        json.dumps(THOUGHT),
        json.dumps(json.dumps({"reasoning": THOUGHT})),
        textwrap.fill(THOUGHT, 20, initial_indent="> ", subsequent_indent="> "),
        "\n".join(pieces(THOUGHT.replace("\\", "\\\\"))),
    ],
)
def test_thinking_is_taken_out_however_it_is_printed(spelt):
    redacted = knowing(THOUGHT).redact(b"first \xff\n%s\nafter\n" % spelt.encode())
    assert redacted.startswith(b"first \xff\n")
    assert redacted.endswith(b"\nafter\n")
    assert leaks(redacted.decode(errors="replace")) == []


@settings(max_examples=40, deadline=None)
@given(st.text(max_size=30), st.text(max_size=60), st.text(max_size=30), st.booleans())
def test_a_json_line_stays_valid(before, middle, after, escaped):
    thought = f"the walrus lies north {middle} of the pelican"
    call = {"tool": "step", "args": {"east_mm": 5}, "say": f"{before} {thought} {after}"}
    line = json.dumps(call, ensure_ascii=escaped).encode() + b"\n"
    redacted = knowing(thought, json.dumps(call)).redact(line)
    assert redacted.endswith(b"}\n")
    assert json.loads(redacted) | {"say": ""} == call | {"say": ""}
    assert leaks(json.loads(redacted)["say"]) == []


def test_a_long_repetitive_text_is_taken_out():
    assert knowing("ab" * 20_000).redact(b"ab" * 100_000) == b"[thinking]"


def test_a_call_that_was_drafted_in_thinking_is_left_alone():
    drafted, own = (
        "python train.py --epochs 30 --preset small",
        "python evaluate.py --split validation",
    )
    redactor = Redactor()
    redactor.note_prompt([f"You may run {own}."])
    thought = f"I could check {drafted} and after it {own}, to see the walrus in the north."
    redactor.note_answer(1, [thought, "tiny secret"], [json.dumps({"command": drafted})])
    for command in (drafted, f"cd /work && {drafted}", own):
        line = json.dumps({"tool": "shell", "args": {"command": command}}).encode()
        assert redactor.redact(line) == line
    assert redactor.redact(f"{thought} A tiny secret".encode()) == b"[thinking]. A [thinking]"


def test_a_file_that_the_agent_patched_as_the_model_said_is_written_whole():
    file = "def train(model, batches):\n    rate = %s\n    return optimise(model, batches, rate)\n"
    redactor = Redactor()
    redactor.note_prompt([file % "FIXED"])
    redactor.note_answer(1, [f"It should read {file % 'cosine(9)'} {THOUGHT}"], ["cosine(9)"])
    line = json.dumps({"tool": "write_file", "args": {"text": file % "cosine(9)"}}).encode()
    assert redactor.redact(line) == line
    careless = json.dumps({"tool": "write_file", "args": {"text": file % "cosine(9)" + THOUGHT}})
    assert leaks(redactor.redact(careless.encode()).decode()) == []
