"""An agent asks a model from inside its sandbox, through the service and through `run`."""

import gzip
import io
import json
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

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

WITH_SDKS = """\
import json, sys

import anthropic, openai

asked = {"model": "small", "messages": [{"role": "user", "content": "What now?"}]}
for line in sys.stdin:
    if json.loads(line)["type"] == "observation":
        chunks = openai.OpenAI().chat.completions.create(**asked, stream=True)
        text = "".join(each.choices[0].delta.content or "" for each in chunks)
        print("openai:", text, file=sys.stderr)
        with anthropic.Anthropic().messages.stream(**asked, max_tokens=99) as stream:
            use = stream.get_final_message().content[-1]
        print("anthropic:", use.name, file=sys.stderr, flush=True)
        print(json.dumps({"tool": use.name, "args": use.input}), flush=True)
"""


@pytest.fixture
def upstream():
    with MockUpstream(lambda body: Answer(SAID, THOUGHT, ("quit", {}))) as upstream:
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


def with_requirements(name):
    needed = map(Requirement, metadata.requires(name) or ())
    names = (each.name for each in needed if not each.marker or each.marker.evaluate({"extra": ""}))
    return {metadata.distribution(name).name}.union(*map(with_requirements, names))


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
        assert public.encode() in stored[bundle]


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


def test_both_stock_sdks_work_in_a_sandbox(sample_folder, upstream, tmp_path):
    with zipfile.ZipFile(tmp_path / "agent.zip", "w") as upload:
        upload.writestr("agent.py", WITH_SDKS)
        for name in with_requirements("openai") | with_requirements("anthropic"):
            for file in metadata.files(name):
                if file.suffix != ".pyc" and ".." not in file.parts:
                    upload.write(file.locate(), str(file))
    (tmp_path / "models.toml").write_text(upstream.toml(settings=""))
    done = worldboard(
        *("run", sample_folder, tmp_path / "agent.zip", "--runs", 1, "--only", "planning"),
        *("--logs", "--reply-seconds", 200),
        gateway=tmp_path / "models.toml",
        key_openai=KEY,
        key_anthropic=KEY,
    )
    assert done.returncode == 0, done.stderr
    assert f"openai: {SAID}\n    anthropic: quit" in done.stderr
    assert "Models: 2 requests, 200 tokens in and 40 out, $0.0008" in done.stdout


def test_a_local_run_plays_an_episode_again_after_an_outage(sample_folder, upstream, agent):
    models = agent.with_name("models.toml")
    models.write_text(f"{upstream.toml()}[retries]\nattempts = 1\n")
    upstream.script.append(Error(503))
    done = worldboard(
        *("run", sample_folder, agent, "--runs", 1, "--only", "planning", "--json"), gateway=models
    )
    assert "answered 503. The episode is played again." in done.stderr
    assert "Models: 1 requests" in done.stderr
    assert json.loads(done.stdout)["diagnostics"]["lost"] == []
