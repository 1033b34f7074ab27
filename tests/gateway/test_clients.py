"""The stock clients work unchanged, and what they use is counted."""

import hashlib
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pydantic
import pytest

from tests.gateway.clients import ASKED, STATUS_ERRORS, STREAMS, WAYS, Heard
from tests.gateway.conftest import KEY
from tests.gateway.upstream import Answer, Error
from tests.servers import eventually

CALL = ("step", {"east_mm": 1200, "note": 'a "quoted"\u2028é'})
PARAMETERS = {"type": "object", "properties": {"url": {"type": "string"}}}
TOOLS = {
    "chat": {"type": "function", "function": {"name": "step", "parameters": PARAMETERS}},
    "responses": {"type": "function", "name": "step", "parameters": PARAMETERS},
    "messages": {"name": "step", "input_schema": PARAMETERS},
}


@pytest.mark.parametrize("way", WAYS)
def test_an_answer_reaches_the_agent_whole_and_is_metered(plug, upstream, way):
    agent = plug(model="cached_price = 0.5")
    upstream.script.append(Answer("Go é\u2028ast.", "Hmm, east?", CALL, (1000, 50), cached=400))
    agent.line.turn = 3
    heard = agent.ask(way, tools=[TOOLS[way.split()[0]]], extra_body={"temperature": 0.5})
    assert heard == Heard("Go é\u2028ast.", "Hmm, east?", CALL)

    (exchange,) = agent.line.exchanges
    assert (exchange.turn, exchange.status, exchange.served_model) == (3, 200, "small-001")
    assert (exchange.cached_tokens, exchange.reasoning_tokens) == (400, 7)
    assert (exchange.sampling["temperature"], exchange.estimated) == (0.5, False)
    assert all(word in json.dumps(exchange.response) for word in ("ast.", "east_mm", "1200"))
    cost = agent.line.cost
    assert cost.pop("model_seconds") > 0
    assert cost == {
        "requests": 1,
        "input_tokens": 1000,
        "output_tokens": 50,
        "tokens": 1050,
        "usd": pytest.approx((600 * 2 + 400 * 0.5 + 50 * 10) / 1e6),
    }


def test_a_tool_call_can_be_handed_back_as_each_sdk_gave_it(agent, upstream):
    upstream.answer = lambda body: Answer(thinking="So, east.", call=("go", {"url": "http://a"}))
    message = agent.openai.chat.completions.create(model="small", messages=ASKED).choices[0].message
    result = {"role": "tool", "tool_call_id": "call_1", "content": "ok"}
    agent.ask("chat whole", messages=[*ASKED, message, result])
    output = agent.openai.responses.create(model="small", input=ASKED).output
    result = {"type": "function_call_output", "call_id": "call_1", "output": "ok"}
    agent.ask("responses whole", input=[*ASKED, *output, result], reasoning={"effort": "low"})
    assert upstream.seen[-1].body["include"] == ["reasoning.encrypted_content"]
    content = agent.anthropic.messages.create(model="small", messages=ASKED, max_tokens=9).content
    result = {
        "type": "tool_result",
        "tool_use_id": "t1",
        "content": [{"type": "text", "text": "k"}],
    }
    turns = [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
    agent.ask("messages whole", messages=[*ASKED, *turns])
    assert ["So, east." in json.dumps(seen.body) for seen in upstream.seen] == [False, True] * 3


class Move(pydantic.BaseModel):
    type: str
    url: str


def test_structured_answers_of_the_sdks_helpers_can_be_handed_back(agent, upstream):
    move = Move(type="step", url="http://a")
    upstream.answer = lambda body: Answer(move.model_dump_json(), "So.", ("Move", dict(move)))
    tools, chat = [openai.pydantic_function_tool(Move)], agent.openai.chat.completions
    given = {"model": "small", "response_format": Move, "tools": tools}
    with chat.stream(messages=ASKED, **given) as stream:
        said = stream.get_final_completion().choices[0].message
    assert chat.parse(messages=[*ASKED, said], **given).choices[0].message.parsed == move

    given = {"model": "small", "text_format": Move, "tools": tools}
    with agent.openai.responses.stream(input=ASKED, **given) as stream:
        said = stream.get_final_response().output
    assert agent.openai.responses.parse(input=[*ASKED, *said], **given).output_parsed == move

    given = {"model": "small", "max_tokens": 99, "output_format": Move}
    for messages in (agent.anthropic.messages, agent.anthropic.beta.messages):
        with messages.stream(messages=ASKED, **given) as stream:
            said = {"role": "assistant", "content": stream.get_final_message().content}
        assert messages.parse(messages=[*ASKED, said], **given).parsed_output == move


def test_caching_context_editing_and_interleaved_thinking_pass(agent, upstream):
    for way in ("chat whole", "responses whole"):
        agent.ask(way, prompt_cache_retention="24h", prompt_cache_options={"ttl": "30m"})
    cached = {"type": "text", "text": "Rules.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    given = {
        "model": "small",
        "messages": ASKED,
        "system": [cached],
        "max_tokens": 1000,
        "thinking": {"type": "enabled", "budget_tokens": 8000},
        "context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]},
    }
    betas = ["interleaved-thinking-2025-05-14", "extended-cache-ttl-2025-04-11"]
    agent.anthropic.beta.messages.create(**given, betas=[*betas, "context-management-2025-06-27"])
    assert upstream.seen[-1].body == given


@pytest.mark.parametrize("way", STREAMS)
def test_a_stream_is_passed_on_as_it_comes(agent, upstream, way):
    heard = threading.Event()
    in_time = []
    upstream.script.append(Answer(before_event=lambda n: n == 5 and in_time.append(heard.wait(20))))
    create = {
        "chat": lambda **given: agent.openai.chat.completions.create(messages=ASKED, **given),
        "responses": lambda **given: agent.openai.responses.create(input=ASKED, **given),
        "messages": lambda **given: agent.anthropic.messages.create(
            messages=ASKED, max_tokens=50, **given
        ),
    }[way.split()[0]]
    for event in create(model="small", stream=True):
        if "Hello" in repr(event) and not heard.is_set():
            eventually(lambda: agent.line.waiting)
            heard.set()
    assert in_time == [True]
    assert not agent.line.waiting


def test_only_a_client_that_asks_gets_the_chunk_of_usage(agent):
    create = agent.openai.chat.completions.create
    assert all(chunk.choices for chunk in create(model="small", messages=ASKED, stream=True))
    asking = {"stream": True, "stream_options": {"include_usage": True}}
    assert list(create(model="small", messages=ASKED, **asking))[-1].usage.total_tokens == 120
    assert agent.line.cost["tokens"] == 240


def test_an_agent_that_hangs_up_before_the_usage_is_still_metered_exactly(agent, upstream):
    gone = threading.Event()
    upstream.script.append(
        Answer(tokens=(9, 5000), before_event=lambda n: n == 3 and gone.wait(20))
    )
    with agent.openai.chat.completions.create(model="small", messages=ASKED, stream=True) as stream:
        next(iter(stream))
    gone.set()
    assert eventually(lambda: agent.line.cost)["output_tokens"] == 5000
    agent.line.check()


@pytest.mark.parametrize("way", WAYS)
def test_tokens_are_estimated_where_none_are_reported(agent, upstream, way):
    upstream.script.append(Answer("x" * 400, tokens=None))
    said = [{"role": "user", "content": "y" * 4000}]
    agent.ask(way, **{"input" if "responses" in way else "messages": said})
    (exchange,) = agent.line.exchanges
    assert exchange.estimated
    assert 1000 <= exchange.input_tokens < 1030
    assert 100 <= exchange.output_tokens < 105


def test_a_small_server_that_refuses_our_additions_is_asked_without_them(agent, upstream):
    def answer(body):
        if "stream_options" in body:
            return Error(422, {"message": "Unknown field stream_options"})
        if body.get("max_tokens", 0) > 2048:
            return Error(400, {"message": "The context is 2048 tokens."})
        return Answer()

    upstream.answer = answer
    assert agent.ask("chat stream").text == "Hello there, world."
    with pytest.raises(openai.BadRequestError, match="2048 tokens"):
        agent.ask("chat whole", max_tokens=4000)


def test_the_limit_is_renamed_for_an_upstream_that_asks(agent, upstream):
    renamed = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    upstream.script.append(Error(400, {"message": renamed}))
    agent.ask(max_completion_tokens=70)
    assert upstream.seen[1].body["max_completion_tokens"] == 70


def test_models_are_listed_and_tokens_counted(plug, upstream):
    agent = plug('[upstreams.openai.models."org/big"]\ninput_price = 0\noutput_price = 0')
    assert [model.id for model in agent.openai.models.list()] == ["small", "org/big"]
    assert agent.openai.models.retrieve("org/big").id == "org/big"
    assert [model.id for model in agent.anthropic.models.list()] == ["small"]
    assert (upstream.seen, agent.line.cost) == ([], {})
    assert agent.anthropic.messages.count_tokens(model="small", messages=ASKED).input_tokens == 42
    assert (agent.line.cost["requests"], agent.line.cost["tokens"]) == (1, 0)
    with pytest.raises(STATUS_ERRORS, match="Ask for it with the openai client"):
        agent.ask("messages whole", model="org/big")
    with pytest.raises(openai.NotFoundError, match="lists: small, org/big"):
        agent.ask(model="gpt")


def test_connections_are_kept_alive_and_requests_run_in_parallel(agent, upstream):
    for way in ("chat whole", "responses stream", "responses whole", "chat stream"):
        agent.ask(way)
    assert agent.connections == 1
    together = threading.Barrier(6)
    upstream.answer = lambda body: Answer(f"number {together.wait(30)}")
    assert agent.anthropic
    with ThreadPoolExecutor(6) as pool:
        texts = {heard.text for heard in pool.map(agent.ask, WAYS)}
    assert len(texts) == 6
    assert agent.line.cost["tokens"] == 1200


def test_the_upstream_gets_our_key_and_its_own_name_and_nothing_else_of_the_agents(plug, upstream):
    agent = plug(model='id = "vendor/small"\nbuild = "sha256:abc"', settings="official = true")
    headers = {"OpenAI-Organization": "org-mine", "Host": "other", "X-Api-Key": "mine"}
    agent.ask(extra_headers=headers, max_tokens=70, metadata={"seen": "a hidden grid"}, user="x")
    agent.ask("responses whole")
    agent.ask("messages whole", extra_headers={"anthropic-beta": "interleaved-thinking-2025-05-14"})
    chat, responses, messages = upstream.seen
    assert chat.body == {
        "model": "vendor/small",
        "messages": ASKED,
        "max_completion_tokens": 70,
        "store": False,
    }
    assert responses.body["store"] is False
    assert chat.headers["authorization"] == f"Bearer {KEY}"
    assert f"http://{chat.headers['host']}" == upstream.url
    assert not {"openai-organization", "x-api-key", "x-stainless-os"} & chat.headers.keys()
    assert messages.headers["x-api-key"] == KEY
    assert {"anthropic-version", "anthropic-beta"} <= messages.headers.keys()
    assert KEY not in str(agent.environment)
    assert {exchange.build for exchange in agent.line.exchanges} == {"sha256:abc"}


def test_any_stream_socket_will_do(agent):
    ours, theirs = socket.socketpair()
    serving = threading.Thread(target=agent.line.serve, args=(theirs,))
    serving.start()
    body = json.dumps({"model": "small", "messages": ASKED}).encode()
    with ours:
        ours.sendall(
            b"POST /openai/v1/chat/completions HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n"
            b"Transfer-Encoding: chunked\r\n\r\n"
        )
        assert ours.recv(100).startswith(b"HTTP/1.1 100")
        ours.sendall(b"%x\r\n%s\r\n0\r\n\r\nno more HTTP\r\n\r\n" % (len(body), body))
        answers = b"".join(iter(lambda: ours.recv(9999), b""))
    serving.join()
    assert b"Hello there" in answers
    assert b"HTTP/1.1 400" in answers
    assert agent.line.exchanges[0].request_sha256 == hashlib.sha256(body).hexdigest()
