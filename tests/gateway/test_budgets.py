"""Budgets bind before a request is sent."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.gateway.clients import STATUS_ERRORS, WAYS
from tests.gateway.upstream import Answer


def to_the_limit(body):
    limit = body.get("max_tokens") or body["max_output_tokens"]
    return Answer(tokens=(20, limit * body.get("n", 1)))


@pytest.mark.parametrize("way", WAYS)
def test_an_exhausted_budget_is_the_agents_matter_and_is_not_retried(plug, upstream, way):
    agent = plug("[budget.episode]\nrequests = 1")
    agent.ask(way)
    with pytest.raises(STATUS_ERRORS, match="episode's budget of 1 requests") as refusal:
        agent.ask(way)
    assert refusal.value.status_code == 402
    assert [exchange.status for exchange in agent.line.exchanges] == [200, 402]
    assert len(upstream.seen) == agent.line.cost["requests"] == 1
    agent.line.check()


def test_a_copy_has_an_episodes_budget_afresh_within_the_submissions(plug):
    agent = plug("[budget.episode]\nrequests = 1\n[budget.submission]\nrequests = 2")
    for scope in ("episode", "episode", "submission"):
        with pytest.raises(STATUS_ERRORS, match=f"{scope}'s budget"):
            agent.ask("chat whole"), agent.ask("chat whole")
        agent.line.renew()
    assert agent.line.cost["requests"] == 2


@pytest.mark.parametrize(("name", "limit"), [("tokens", 3000), ("usd", 0.03)])
@pytest.mark.parametrize(
    ("way", "asked"),
    [
        ("chat whole", {"max_completion_tokens": 10**9, "n": 4}),
        ("chat stream", {}),
        ("responses whole", {"max_output_tokens": 10**9}),
        ("messages stream", {"max_tokens": 10**9}),
    ],
)
def test_a_huge_limit_is_cut_to_what_is_left(plug, upstream, name, limit, way, asked):
    upstream.answer = to_the_limit
    agent = plug(f"[budget.episode]\n{name} = {limit}")
    agent.ask(way, **asked)
    assert agent.line.cost[name] == pytest.approx(limit, rel=0.005)
    with pytest.raises(STATUS_ERRORS, match="budget"):
        agent.ask(way, **asked)


def test_a_budget_for_thinking_is_cut_with_the_limit(plug, upstream):
    agent = plug(model="max_output_tokens = 3000")
    agent.ask(
        "messages whole", max_tokens=9000, thinking={"type": "enabled", "budget_tokens": 8000}
    )
    assert upstream.seen[0].body["thinking"]["budget_tokens"] == 2999
    assert agent.line.exchanges[0].sampling["max_tokens"] == 3000


def test_a_prompt_that_does_not_fit_is_not_sent(plug, upstream):
    agent = plug("[budget.episode]\ntokens = 1000")
    with pytest.raises(STATUS_ERRORS, match="1,000 tokens"):
        agent.ask(messages=[{"role": "user", "content": "word " * 1000}])
    assert upstream.seen == []
    assert agent.ask().text


def test_parallel_episodes_stay_within_their_submissions_budget(plug, upstream, ledger):
    upstream.answer = lambda body: time.sleep(0.02) or to_the_limit(body)
    agents = [plug("[budget.submission]\ntokens = 5000") for _ in range(3)]

    def ask(agent):
        with suppress(*STATUS_ERRORS):
            agent.ask(max_tokens=1000)

    with ThreadPoolExecutor(15) as pool:
        list(pool.map(ask, agents * 5))
    spent = sum(agent.line.cost.get("tokens", 0) for agent in agents)
    assert spent == ledger.balance.spent.tokens == pytest.approx(5000, abs=10)
    assert (len(upstream.seen), ledger.balance.held.tokens) == (5, 0)


def test_room_that_is_only_held_is_waited_for(plug, upstream):
    upstream.answer = lambda body: time.sleep(0.02) or Answer()
    agent = plug("[budget.episode]\ntokens = 3000")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: agent.ask(max_tokens=2000), range(6)))
    assert [seen.body["max_tokens"] for seen in upstream.seen] == [2000] * 6


def test_the_stopped_clock_has_a_budget_too(plug, upstream):
    upstream.answer = lambda body: time.sleep(0.05) or Answer()
    agent = plug("[budget.episode]\nseconds = 0.05")
    agent.ask()
    with pytest.raises(STATUS_ERRORS, match="seconds of models' time"):
        agent.ask()
