"""An agent asks a model from inside its sandbox, through the service and through `run`."""

import gzip
import io
import json
import zipfile

import pytest

from tests.gateway.upstream import Answer, Error, MockUpstream
from tests.servers import worldboard
from worldboard import Client, evidence

KEY = "sk-live-4f9Qz7LmX2pV8rT1"
THOUGHT = 'Privately: the "walrus" is in the north-east,\nso the pelican is a decoy.'
SAID = "I give up, with thanks."

# It prints all that it knows, as careless agents do.
AGENT = """\
import json, os, sys, urllib.request

for line in sys.stdin:
    if json.loads(line)["type"] == "observation":
        body = {"model": "small", "messages": [{"role": "user", "content": line}]}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        answer = json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
        message = answer["choices"][0]["message"]
        print(os.environ, answer, message["reasoning_content"], file=sys.stderr, flush=True)
        say = message["content"] + " " + message["reasoning_content"]
        print(json.dumps({"tool": "quit", "args": {}, "say": say}), flush=True)
"""


@pytest.fixture
def upstream():
    with MockUpstream(lambda body: Answer(f"{SAID} {KEY}", THOUGHT, ("quit", {}))) as upstream:
        yield upstream


@pytest.fixture
def agent(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    return tmp_path / "agent.py"


@pytest.fixture
def offer(served, upstream):
    path = served.data / "gateway.toml"
    yield lambda settings: path.write_text(upstream.toml(settings=settings))
    path.unlink()


def in_the_clear(data):
    """With what it holds, if it is packed."""
    if data.startswith(b"\x1f\x8b"):
        return in_the_clear(gzip.decompress(data))
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return b"\n".join(in_the_clear(archive.read(name)) for name in archive.namelist())
    return data


def test_tokens_are_counted_and_no_key_or_thinking_is_stored(
    served, sample_folder, upstream, offer, agent, tmp_path
):
    served.organise("benchmark", "import", sample_folder, "--name", "asking", "--runs", 1)
    offer("")
    token = served.token("asker", "--admin")
    saved = worldboard("keys", "set", "openai", input=f"{KEY}\r\n", url=served.url, token=token)
    assert saved.returncode == 0, saved.stderr
    # One episode meets an outage whose message quotes the key, and is played again.
    down = Error(503, {"message": f"No service for {KEY}"}, {"x-should-retry": "false"})
    upstream.script += [Error(429, headers={"retry-after-ms": "10"}), down]

    with Client(served.url, token) as client:
        submission = client.wait(client.submit("asking", agent).id)
        assert submission.status == "succeeded", submission.error
        assert submission.result.diagnostics.lost == []
        bundle = client.evidence(submission.id, tmp_path / "bundle.zip")
        (spent,) = client.spending().items
    assert {seen.headers["authorization"] for seen in upstream.seen} == {f"Bearer {KEY}"}
    assert (submission.cost["tokens"], submission.cost["usd"]) == (120, pytest.approx(400e-6))
    assert (len(upstream.seen), spent.requests, spent.tokens) == (5, 4, 360)
    assert evidence.verify(bundle).faults == []

    files = [bundle, served.log, *(path for path in served.data.rglob("*") if path.is_file())]
    stored = {
        path: in_the_clear(path.read_bytes()) for path in files if path.stat().st_size < 2**25
    }
    assert served.data / "worldboard.db" in stored
    for secret in (KEY[8:], "walrus", "pelican"):
        assert [path for path, data in stored.items() if secret.encode() in data] == []
    for public in (SAID, "[thinking]", "OPENAI_BASE_URL", "small-001"):
        # In the site's own files too, or the search above would be blind to how they are packed.
        holders = {path for path, data in stored.items() if public.encode() in data}
        assert holders > {bundle}


def test_the_submitter_learns_why_a_hidden_episode_had_no_model(
    served, sample_folder, upstream, offer, agent
):
    offer("needs_key = false")
    served.organise("benchmark", "import", sample_folder, "--name", "guarded", "--hidden")
    with served.client("hopeful") as client:
        submission = client.wait(client.submit("guarded", agent).id)
    assert submission.status == "failed"
    assert "does not trust that upstream with hidden episodes" in submission.error
    asked = (json.loads(seen.body["messages"][0]["content"]) for seen in upstream.seen)
    assert 4 not in {len(observation["data"]["grid"]) for observation in asked}, "the hidden world"


def test_a_local_run_plays_an_episode_again_after_an_outage(sample_folder, upstream, agent):
    models = agent.with_name("models.toml")
    models.write_text(upstream.toml(settings="") + "[retries]\nattempts = 1\n")
    upstream.script.append(Error(503))
    done = worldboard(
        *("run", sample_folder, agent, "--runs", 1, "--only", "planning", "--json"),
        gateway=models,
        key_openai=KEY,
    )
    assert "answered 503. The episode is played again." in done.stderr
    assert "Models: 1 requests, 100 tokens in and 20 out, $0.0004" in done.stderr
    assert upstream.seen[-1].headers["authorization"] == f"Bearer {KEY}"
    assert json.loads(done.stdout)["diagnostics"]["lost"] == []
