"""The stock SDKs in a real sandbox, on a real line."""

import json
from contextlib import closing
from pathlib import Path

import openai

from tests.gateway.conftest import KEY
from tests.gateway.upstream import Answer
from tests.sandboxes.conftest import Bench
from worldboard.sandboxes._folders import Fittings, HostFolder, Mounted
from worldboard.sandboxes._port import ADDRESS, Connections

AGENT = """\
import json, socket, sys
sys.path.append("/sdks")
import anthropic, openai

asked = {"model": "small", "messages": [{"role": "user", "content": "What now?"}]}
chunks = openai.OpenAI().chat.completions.create(**asked, stream=True)
text = "".join(each.choices[0].delta.content or "" for each in chunks)
with anthropic.Anthropic().messages.stream(**asked, max_tokens=99) as stream:
    use = stream.get_final_message().content[-1]
direct = socket.socket().connect_ex(("127.0.0.1", int(input())))
print(json.dumps([text, use.name, direct != 0]))
"""


def test_both_sdks_find_the_gateway_and_neither_the_key_nor_the_upstream(agent, upstream, tmp_path):
    upstream.answer = lambda body: Answer(f"You sent {KEY}.", call=("quit", {}))
    fittings = Fittings(
        # Uploading them would take a minute, to unpack and compile their thousands of files.
        mounts=[Mounted(HostFolder(Path(openai.__file__).parents[1]), "/sdks")],
        environment=agent.line.environment("http://{}:{}".format(*ADDRESS)),
        admit=Connections(agent.line.serve).admit,
    )
    with closing(Bench("bubblewrap", tmp_path)) as bench:
        port = b"%d\n" % upstream.server_port
        outcome = bench.python(AGENT, stdin=port, fittings=fittings, seconds=200)
    assert outcome.exit.code == 0, outcome.stderr
    assert json.loads(outcome.stdout) == ["You sent [key].", "quit", True]
    assert agent.line.cost["tokens"] == 240
