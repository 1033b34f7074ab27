"""What is never sent on, and what never comes back."""

import json

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gateway.clients import ASKED, STATUS_ERRORS, WAYS, Heard
from tests.gateway.conftest import KEY
from tests.gateway.upstream import Answer, Error, MockUpstream
from worldboard.errors import SubmissionError
from worldboard.gateway import Key, Outage
from worldboard.gateway._events import events_in
from worldboard.gateway._http import LARGEST_REQUEST
from worldboard.gateway._masking import StreamMask

CHAT, RESPONSES = "/openai/v1/chat/completions", "/openai/v1/responses"
MESSAGES = "/anthropic/v1/messages"
STATE, INTERNET, FETCH = "state at the provider", "reach the internet", "would fetch"


def holding(*parts):
    return [{"role": "user", "content": list(parts)}]


def test_what_reaches_the_internet_or_keeps_state_is_refused_with_the_reason(agent, upstream):
    url = f"{upstream.url}/picture.png"
    image = {"type": "image", "source": {"type": "url", "url": url}}
    refused = [
        (CHAT, {"store": True}, STATE),
        (CHAT, {"web_search_options": {}}, INTERNET),
        (CHAT, {"messages": holding({"type": "image_url", "image_url": {"url": url}})}, FETCH),
        (CHAT, {"messages": holding({"Video_URL": url})}, FETCH),
        (CHAT, {"messages": holding({"type": "file", "file": {"file_id": "f"}})}, FETCH),
        (CHAT, {"messages": holding({"type": "file", "file": {"file_data": url}})}, FETCH),
        (CHAT, {"messages": [{"role": "assistant", "audio": {"id": "a"}}]}, STATE),
        (CHAT, {"service_tier": "priority"}, "price"),
        (CHAT, {"api_base": url}, "not a field"),
        (CHAT, {"max_tokens": -1}, "whole number"),
        (CHAT, {"n": "many"}, "whole number"),
        (CHAT, {"tools": "all"}, "list of objects"),
        (CHAT, {"model": ["small"]}, "no model"),
        (RESPONSES, {"previous_response_id": "r1"}, STATE),
        (RESPONSES, {"conversation": "c"}, STATE),
        (RESPONSES, {"background": True}, STATE),
        (RESPONSES, {"prompt": {"id": "p"}}, STATE),
        (RESPONSES, {"input": [{"id": "msg"}]}, STATE),
        (RESPONSES, {"input": [{"type": "item_reference", "id": "msg"}]}, STATE),
        (RESPONSES, {"input": holding({"type": "input_file", "file_url": url})}, FETCH),
        (RESPONSES, {"input": [{"type": "additional_tools", "tools": []}]}, INTERNET),
        (RESPONSES, {"tools": [{"type": "web_search"}]}, INTERNET),
        (RESPONSES, {"tools": [{"type": "mcp", "server_url": url}]}, INTERNET),
        (RESPONSES, {"tools": [{"type": "shell", "environment": {"type": "x"}}]}, INTERNET),
        (RESPONSES, {"tool_choice": {"type": "file_search"}}, INTERNET),
        (MESSAGES, {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}, INTERNET),
        (MESSAGES, {"mcp_servers": [{"url": url}]}, INTERNET),
        (MESSAGES, {"container": "c"}, STATE),
        (MESSAGES, {"context_management": {"edits": [{"type": "compact_20260112"}]}}, "price"),
        (MESSAGES, {"messages": holding({"type": "tool_result", "content": [image]})}, FETCH),
    ]
    for path, body, reason in refused:
        response = agent.http.post(path, json={"model": "small"} | body)
        assert response.status_code == 400, body
        assert reason in response.json()["error"]["message"], body
        assert response.json()["error"]["type"] == "invalid_request_error"
        assert (response.json().get("type") == "error") == (path == MESSAGES)
    with pytest.raises(STATUS_ERRORS, match="beta mcp-client"):
        agent.ask("messages whole", extra_headers={"anthropic-beta": "mcp-client-2025-11-20"})
    assert (upstream.seen, agent.line.cost) == ([], {})
    assert {exchange.upstream for exchange in agent.line.exchanges} == {None}
    agent.line.check()


def test_inline_media_idle_settings_and_the_organisers_extra_fields_pass(plug, upstream):
    agent = plug("[budget.episode]\ntokens = 20_000", settings='extra_fields = ["grammar"]')
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 400_000}}
    agent.ask(messages=holding(picture), store=False, extra_body={"grammar": "root ::= 'a'"})
    assert upstream.seen[0].body.keys() == {"model", "messages", "grammar", "max_tokens"}
    text = {"type": "document", "source": {"type": "text", "data": "Note: a text."}}
    tools = [{"type": "bash_20250124", "name": "bash"}]
    agent.ask("messages whole", messages=holding(text), tools=tools, tool_choice={"type": "any"})


def test_only_the_listed_paths_and_well_formed_bodies_are_served(agent, upstream):
    with pytest.raises(openai.NotFoundError, match="serves only POST /v1/chat/completions"):
        agent.openai.embeddings.create(model="small", input="a")
    for method, path in [
        ("GET", CHAT),
        ("GET", f"{RESPONSES}/r1"),
        ("POST", f"{MESSAGES}/batches"),
    ]:
        assert agent.http.request(method, path).status_code == 404
    deep = b'{"model":"small","input":%s}' % (b"[" * 900 + b"]" * 900)
    for body in (b"", b"[]", b"\xff", b"[" * 100_000, deep):
        assert agent.http.post(RESPONSES, content=body).status_code == 400
    assert agent.http.post(MESSAGES, content=bytes(LARGEST_REQUEST + 1)).status_code == 413
    assert upstream.seen == []
    agent.line.check()


def test_a_redirect_is_not_followed(agent, upstream):
    with MockUpstream() as other:
        upstream.script.append(Error(307, headers={"location": f"{other.url}/v1/chat/completions"}))
        with pytest.raises(openai.InternalServerError):
            agent.ask()
    assert other.seen == []
    with pytest.raises(Outage, match="redirect"):
        agent.line.check()


@pytest.mark.parametrize("way", WAYS[::2])
def test_an_untrusted_upstream_gets_no_byte_of_a_hidden_episode(plug, upstream, way):
    agent = plug(hidden=True)
    assert list(agent.openai.models.list()) == []
    with pytest.raises(STATUS_ERRORS):
        agent.ask(way)
    with pytest.raises(STATUS_ERRORS):
        agent.anthropic.messages.count_tokens(model="small", messages=ASKED)
    assert upstream.seen == []
    with pytest.raises(SubmissionError, match="does not trust that upstream with hidden episodes"):
        agent.line.check()
    assert plug(hidden=True, settings="trusted = true").ask(way).text


@pytest.mark.parametrize("way", WAYS)
def test_a_key_that_the_upstream_echoes_does_not_come_back(agent, upstream, way):
    echo = f"Not for {KEY}, nor {KEY[:14]}... nor sk-****55Rd."
    # The mock cuts a stream's texts into pieces of five characters.
    spelt = Answer(f"Use {KEY} or sk-", f"({KEY}{KEY})", ("go", {"to": KEY}))
    upstream.script += [Error(403, {"message": echo, "param": KEY}, {"x-key": KEY}), spelt]
    with pytest.raises(STATUS_ERRORS, match=r"Not for \[key\]") as refusal:
        agent.ask(way)
    heard = agent.ask(way)
    told = refusal.value.response.text + str(refusal.value.response.headers)
    kept = json.dumps([exchange.model_dump() for exchange in agent.line.exchanges])
    assert heard == Heard("Use [key] or sk-", "([key][key])", ("go", {"to": "[key]"}))
    assert not any(part in told + kept for part in ("Zq81", "55Rd"))


def test_an_error_does_not_confirm_a_guess_at_part_of_the_key(agent, upstream):
    upstream.answer = lambda body: Error(400, {"message": f"Bad stop: {body['stop']}"})
    guesses = [KEY[1:9], f"{KEY[1:8]}A"]
    with pytest.raises(STATUS_ERRORS) as refusal:
        agent.ask(stop=guesses)
    assert refusal.value.body["message"] == f"Bad stop: {guesses}"


def streamed(pieces):
    """What a client has heard after each piece, and at the end."""
    mask, passed = StreamMask(Key(KEY, "team", "")), []
    for choice, text in pieces:
        data = json.dumps({"choices": [{"index": choice, "delta": {"content": text}}]}).encode()
        passed += (mask.add(event) for event in events_in([b"data: %s\n\n" % data]))
    passed.append(mask.rest())
    return [[json.loads(it.data)["choices"][0] for it in events_in([each])] for each in passed]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([KEY, KEY[:9], "s", "sk", " ", "é"]), max_size=6), st.randoms())
def test_a_key_is_masked_however_a_stream_cuts_it_and_all_else_arrives(words, random):
    text, pieces = "".join(words), []
    left = [text, text]
    while any(left):
        choice, size = random.randrange(2), random.randrange(1, 40)
        pieces.append((choice, left[choice][:size]))
        left[choice] = left[choice][size:]
    heard = [each for passed in streamed(pieces) for each in passed]
    for choice in range(2):
        joined = "".join(each["delta"]["content"] for each in heard if each["index"] == choice)
        assert joined == text.replace(KEY, "[key]")


def test_a_stream_waits_alike_for_a_right_and_a_wrong_guess_at_the_key():
    for guess in (KEY[3:12], "elsewhere"):
        passed = streamed((0, piece) for piece in ("Try ", "sk-", guess, " now"))
        assert list(map(len, passed)) == [1, 0, 0, 3, 0]
