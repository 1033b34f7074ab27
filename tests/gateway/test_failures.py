"""Retries, rate limits, and whose fault a failure is."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import openai
import pytest

from tests.gateway.clients import API_ERRORS, STATUS_ERRORS, STREAMS, WAYS
from tests.gateway.upstream import Answer, Error
from tests.servers import eventually
from worldboard.errors import SubmissionError
from worldboard.gateway import Outage
from worldboard.gateway._failures import asked_wait, backoff

OVERLOADED = {"type": "overloaded_error", "message": "Overloaded"}


def is_probe(body):
    return '"Hi"' in str(body).replace("'", '"')


@pytest.mark.parametrize("way", WAYS)
def test_a_rate_limit_is_waited_out_unseen(agent, upstream, way):
    upstream.script += [Error(429, headers={"retry-after-ms": "60"})] * 2
    assert agent.ask(way).text == "Hello there, world."
    first, second, third = (seen.at for seen in upstream.seen)
    assert min(second - first, third - second) >= 0.06
    (exchange,) = agent.line.exchanges
    assert (exchange.attempts, exchange.input_tokens, agent.line.cost["requests"]) == (3, 100, 1)
    agent.line.check()


def test_waits_are_read_in_every_documented_form():
    soon = datetime.now(UTC) + timedelta(seconds=600)
    openai_limits = {"x-ratelimit-remaining-requests": "5", "x-ratelimit-reset-requests": "1h"}
    for headers in [
        {"retry-after": "600"},
        {"retry-after": format_datetime(soon, usegmt=True)},
        {"retry-after-ms": "600000.0", "retry-after": "1"},
        {"retry-after-ms": "soon", "retry-after": "600"},
        {"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "9m59s999ms"}
        | openai_limits,
        {"x-ratelimit-remaining": "0", "x-ratelimit-reset": f"{soon.timestamp() * 1000:.0f}"},
        {
            "anthropic-ratelimit-input-tokens-remaining": "0",
            "anthropic-ratelimit-input-tokens-reset": f"{soon:%Y-%m-%dT%H:%M:%SZ}",
        },
    ]:
        assert asked_wait(headers) == pytest.approx(600, abs=30), headers
    for headers in [{}, openai_limits, {"retry-after": "nan"}, {"retry-after": "-1"}]:
        assert asked_wait(headers) is None
    waits = {backoff(0.5, 4) for _ in range(20)}
    assert len(waits) == 20
    assert 2 <= min(waits) < max(waits) <= 4


def test_a_limit_that_is_used_up_holds_the_next_request_back(plug, upstream):
    headers = {"x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "300ms"}
    upstream.script.append(Answer(headers=headers))
    plug().ask()
    plug().ask()
    assert upstream.seen[1].at - upstream.seen[0].at >= 0.3


@pytest.mark.parametrize("limit", ["requests_per_minute = 600", "tokens_per_minute = 18_000"])
def test_the_organisers_rate_limits_are_kept(plug, limit):
    agent, started = plug(settings=limit), time.monotonic()
    for _ in range(4):
        agent.ask()
    assert time.monotonic() - started >= 0.3


def test_the_organisers_limit_on_concurrency_is_kept(plug, upstream):
    alone = threading.Lock()

    def answer(body):
        if not alone.acquire(blocking=False):
            return Error(400)
        time.sleep(0.02)
        alone.release()
        return Answer()

    upstream.answer = answer
    agent = plug(settings="concurrency = 1")
    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(agent.ask, ["chat whole"] * 4))) == 4


def test_what_is_passing_is_retried_and_the_rest_is_not(agent, upstream, ledger):
    passing = [Error(status) for status in (408, 409, 500, 502, 503, 529)]
    passing += [Error(400, headers={"x-should-retry": "true"}), Error(200, raw=b"<html>")]
    for failure in [*passing, Error(200, {"code": 502}), Answer(breaks_after=20)]:
        upstream.script.append(failure)
        agent.ask()
        assert agent.line.exchanges[-1].attempts == 2, failure
    assert ledger.lost.requests == 3
    too_large = Error(429, {"message": "Request too large for small on tokens per min."})
    for failure in [Error(400), Error(404), Error(413), too_large]:
        upstream.script.append(failure)
        with pytest.raises(STATUS_ERRORS, match=failure.error["message"]) as refusal:
            agent.ask()
        assert refusal.value.status_code == failure.status
    assert len(upstream.seen) == 24
    agent.line.check()


@pytest.mark.parametrize("error", [None, OVERLOADED])
@pytest.mark.parametrize("way", STREAMS)
def test_a_stream_that_breaks_before_its_first_word_is_retried(agent, upstream, way, error):
    upstream.script.append(Answer(breaks_after=1, stream_error=error))
    assert agent.ask(way).text == "Hello there, world."
    agent.line.check()


@pytest.mark.parametrize("error", [None, OVERLOADED])
@pytest.mark.parametrize("way", STREAMS)
def test_a_stream_that_breaks_later_is_an_outage(agent, upstream, ledger, way, error):
    upstream.script.append(Answer(breaks_after=4, stream_error=error))
    with pytest.raises(API_ERRORS, match="The upstream"):
        agent.ask(way)
    with pytest.raises(Outage):
        agent.line.check()
    agent.line.close()
    (exchange,) = agent.line.exchanges
    assert exchange.estimated
    assert exchange.output_tokens > 0
    assert ledger.balance.spent.tokens == 0
    assert ledger.lost.tokens == agent.line.cost["tokens"]


@pytest.mark.parametrize("status", [500, 503, 529])
def test_a_lasting_outage_is_never_the_agents(plug, upstream, status):
    upstream.answer = lambda body: Error(status, {"message": "about a hidden grid"})
    for _ in range(3):
        agent = plug(retries="replays = 1")
        with pytest.raises(STATUS_ERRORS):
            agent.ask("messages whole")
        agent.line.close()
        with pytest.raises(Outage, match=f"^The upstream anthropic failed: it answered {status}.$"):
            agent.line.check()


def test_an_upstream_that_is_silent_or_forbids_a_retry_is_an_outage(plug, upstream):
    hour, final = {"retry-after": "3600"}, {"x-should-retry": "false"}
    for reply, why in [
        (Answer(before_event=lambda n: time.sleep(1)), "silent for 0.2 s"),
        (Error(503, headers=final), "503"),
        (Error(429, headers=hour), "429"),
        (None, "pause of 3[56].. s more"),
    ]:
        upstream.script.append(reply)
        attempts = 1 if isinstance(reply, Answer) else 6
        agent = plug(
            settings="timeout_seconds = 0.2", retries=f"attempts = {attempts}\nreplays = 9"
        )
        with pytest.raises(STATUS_ERRORS):
            agent.ask("chat stream")
        with pytest.raises(Outage, match=why):
            agent.line.check()
    assert list(upstream.script) == [None]


@pytest.mark.parametrize("way", WAYS[::2])
def test_a_provoked_500_earns_no_second_go(agent, upstream, way):
    upstream.answer = lambda body: Answer() if is_probe(body) else Error(500)
    with pytest.raises(STATUS_ERRORS, match="The model answers other requests"):
        agent.ask(way)
    agent.line.close()
    agent.line.check()
    assert (agent.line.cost["requests"], agent.line.cost["tokens"]) == (1, 0)


@pytest.mark.parametrize("probed", [Answer(), Error(429)])
def test_a_stream_that_the_agent_can_break_at_will_earns_only_so_many(plug, upstream, probed):
    upstream.answer = lambda body: probed if is_probe(body) else Answer(breaks_after=3)
    played_again = []
    for _ in range(3):
        agent = plug(retries="replays = 2")
        with pytest.raises(API_ERRORS):
            agent.ask("chat stream")
        agent.line.close()
        try:
            played_again.append(agent.line.check())
        except Outage:
            played_again.append(True)
    assert played_again == [True, True, None]


def test_a_teams_lasting_rate_limit_ends_with_the_reason(plug, upstream):
    upstream.answer = lambda body: Error(429)
    agent = plug(retries="replays = 0\npatience_seconds = 0.05")
    with pytest.raises(STATUS_ERRORS):
        agent.ask()
    with pytest.raises(SubmissionError, match="rate limit"):
        agent.line.check()


@pytest.mark.parametrize(("payer", "blame"), [("team", SubmissionError), ("organiser", Outage)])
def test_a_wrong_key_or_an_empty_account_is_not_retried(plug, upstream, payer, blame):
    for failure, why in [
        (Error(401), "does not accept the key"),
        (Error(402), "out of credit"),
        (Error(429, {"type": "insufficient_quota"}), "out of credit"),
        (Error(429, {"code": "project_spend_limit_exceeded"}), "spending limit"),
        (Error(429, {"details": {"error_code": "enforced_spend_limit_reached"}}), "spending limit"),
        (Error(400, {"message": "Your credit balance is too low to access it."}), "out of credit"),
    ]:
        upstream.script.append(failure)
        agent = plug(payer=payer)
        for _ in range(2):
            with pytest.raises(STATUS_ERRORS):
                agent.ask()
        with pytest.raises(blame, match=f"{why}.*Set another"):
            agent.line.check()
    assert len(upstream.seen) == 6


@pytest.mark.parametrize("in_outage", [False, True])
def test_an_agent_that_gives_up_waiting_is_excused_only_by_an_outage(
    agent, upstream, ledger, monkeypatch, in_outage
):
    monkeypatch.setattr("worldboard.gateway._line._PARTING_SECONDS", 0)
    over = threading.Event()
    upstream.script += [Error(529)] * in_outage
    upstream.answer = lambda body: over.wait(60) and Answer()
    with pytest.raises(openai.APITimeoutError):
        agent.openai.with_options(timeout=0.1, max_retries=0).responses.create(model="small")
    eventually(lambda: len(upstream.seen) == 1 + in_outage)
    agent.line.close()
    over.set()
    assert [(each.estimated, each.input_tokens > 0) for each in agent.line.exchanges] == [
        (True, True)
    ]
    if in_outage:
        with pytest.raises(Outage):
            agent.line.check()
    else:
        agent.line.check()
        assert ledger.balance.spent.tokens > 16_384
