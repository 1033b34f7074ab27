import tomllib
from contextlib import ExitStack, closing

import pytest

from tests.gateway.clients import Plugged
from tests.gateway.upstream import MockUpstream
from worldboard.gateway import Config, Gateway, Key, MemoryLedger, _pacing

KEY = "sk-proj-Zq81mW/xv0TtLp4Hn7Ka55Rd"


@pytest.fixture
def upstream():
    _pacing._PACERS.clear()
    with MockUpstream() as upstream:
        yield upstream


@pytest.fixture
def ledger():
    return MemoryLedger()


@pytest.fixture
def plug(upstream, ledger):
    """Opens one more attempt at an episode of one submission."""

    def plug(more="", *, settings="", model="", retries="", hidden=False, payer="team"):
        text = upstream.toml(settings=settings).replace("output_price", f"{model}\noutput_price")
        text += f"[retries]\nfirst_wait_seconds = 0.001\n{retries}\n{more}"
        config = Config.model_validate(tomllib.loads(text))
        gateway = Gateway(config, lambda *_: Key(KEY, payer, "Set another."), ledger.tab)
        return stack.enter_context(closing(Plugged(gateway.open(hidden))))

    with ExitStack() as stack:
        yield plug


@pytest.fixture
def agent(plug):
    return plug()
