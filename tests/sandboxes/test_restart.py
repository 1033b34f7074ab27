"""An agent whose image holds only a shell, with a /memory and a port, on every back end."""

import json
import uuid
from contextlib import closing

import pytest

from tests.relay.lines import FakeLine
from tests.sandboxes.test_contract import is_running
from tests.sandboxes.uploads import ShellImage, tar
from worldboard.errors import SubmissionError
from worldboard.limits import Limits
from worldboard.protocol import AgentLost
from worldboard.sandboxes.relay._agent import AgentEnd
from worldboard.sandboxes.relay._quarters import Quarters

MARKER = uuid.uuid4().hex
# Each life tells what it finds, leaves its marks, and fills more than half of its output.
LIFE = f"""
trap 'echo warned > /memory/warned' TERM INT HUP EXIT
found=$(echo /memory/* /tmp/* /dev/shm/*)
: > $WORLDBOARD_MEMORY/kept > /tmp/lost > /dev/shm/lost
printf '{{"found": "%s", "url": "%s"}}\\n{{"stale": 1}}\\n' "$found" "$BASE_URL"
read _; printf '%600000s\\n{{}}\\n' ''; read _ # {MARKER}
"""
LIMITS = Limits(kept_mib=1, output_mib=1)


def test_only_memory_survives_a_restart_and_nothing_an_episode(bench):
    image = bench.prepare(ShellImage(LIFE, [tar({"memory/own": b""})]).classic())

    def episode():
        return closing(Quarters(bench.backend, image, LIMITS, FakeLine()))

    def start():
        assert not is_running(MARKER)
        return quarters.start(quarters.memory)

    fresh = {"found": "/memory/* /tmp/* /dev/shm/*", "url": "http://127.0.0.1:11480"}
    with episode() as quarters:
        agent = AgentEnd(start(), LIMITS, lambda: None, quarters.line)
        assert json.loads(agent.ask()) == fresh
        agent.tell(b"\n")
        assert [agent.ask(), agent.ask()] == [b'{"stale": 1}\n', b"{}\n"]
        assert is_running(MARKER)
        agent.restart(start)
        assert json.loads(agent.ask())["found"] == "/memory/kept /tmp/* /dev/shm/*"
        assert b"started again" in bytes(agent.log)
        agent.tell(b"\n")
        with pytest.raises(AgentLost, match="more than 1 MiB"):
            agent.ask(), agent.ask()
        assert not is_running(MARKER)
    with episode() as quarters:
        agent = AgentEnd(quarters.start(quarters.memory), LIMITS, lambda: None)
        assert json.loads(agent.ask()) == fresh


def test_image_with_a_file_in_the_place_of_memory_is_refused(bench):
    image = bench.prepare(ShellImage(layers=[tar({"memory": b""})]).classic())
    with (
        closing(Quarters(bench.backend, image, LIMITS, None)) as quarters,
        pytest.raises(SubmissionError, match="a file or a link at /memory"),
    ):
        quarters.start(quarters.memory)


def test_image_has_one_digest_on_both_back_ends_and_any_change_shows(open_bench):
    def digest(name, line="echo", content=b"a"):
        place = open_bench(name)
        upload = ShellImage(line, [tar({"file": content})]).classic()
        return place.backend.digest(place.prepare(upload))

    usual = digest("bubblewrap")
    assert digest("docker") == usual
    assert len({usual, digest("bubblewrap", line="true"), digest("bubblewrap", content=b"b")}) == 3
