"""Chains and provenance, from an episode's end through the store to `verify`."""

import gzip
import json
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sqlmodel import update

from tests.store.desk import TRACK, Desk
from worldboard.evidence import Record, verify
from worldboard.evidence._bundle import seal_of
from worldboard.judge._episode import play
from worldboard.judge._transcript import Transcript, encode
from worldboard.schemas import Exchange, Outcome
from worldboard.store import Settings, Site
from worldboard.store.scheduling import pipeline
from worldboard.store.submitting import episodes, status
from worldboard.store.tables import EpisodeResult
from worldboard.store.versions import benchmarks
from worldboard.tracks import Case

PINNED = Exchange(
    turn=0,
    api="openai",
    path="/v1/chat/completions",
    upstream="local",
    model="small",
    build="sha256:abc",
    sampling={"temperature": 0},
    request_sha256="0" * 64,
    status=200,
    response={"text": "I give up \ud800"},
)


class Quits:
    def __init__(self):
        self.transcript = Transcript()

    def send(self, message):
        self.transcript.add("world", encode(message))

    def receive(self):
        call = {"tool": "quit", "say": "I made it"}
        self.transcript.add("agent", encode(call))
        return call


@pytest.fixture(scope="module")
def dataset():
    whole = TRACK.shipped[0].make(b"secret")
    task = whole.episodes[0].task
    kept = [each for each in whole.episodes if each.task == task and each.run < 2]
    return replace(whole, episodes=kept)


@pytest.fixture
def desk(tmp_path, dataset):
    address = f"sqlite:///{tmp_path}/site.db"
    with Site(Settings(database_url=address, blob_url=str(tmp_path / "blobs"))) as site:
        benchmarks.publish(site, "real", TRACK, dataset)
        yield Desk(site)


def scored(desk, dataset, exchange_of=lambda episode: PINNED, image="sha256:agent"):
    submission = desk.submit(slug="real")
    desk.work(kinds=("prepare",))
    for _ in range(2):
        lease = desk.claim()
        for position in lease.job.positions:
            episode, agent = dataset.episodes[position], Quits()
            outcome = Outcome(**play(TRACK, Case(episode, dataset.rules, dataset.files), agent))
            said = (agent.transcript.pack(), b"a log", {"tokens": 7}, [exchange_of(episode)], image)
            pipeline.record_episode(desk.site, lease, Record(position, outcome, *said))
        pipeline.end_batch(desk.site, lease)
    desk.work()
    return submission


def parts_of(desk, submission, tmp_path):
    """As a stranger gets them: one `dev` episode, and a result that rests on hidden ones."""
    with (tmp_path / "sent.zip").open("wb") as file:
        episodes.write_bundle(desk.site, None, submission, file)
    with zipfile.ZipFile(tmp_path / "sent.zip") as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def faults_of(parts, tmp_path, site=None):
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as bundle:
        for name, data in parts.items():
            bundle.writestr(name, data)
    return " ".join(verify(tmp_path / "bundle.zip", site).faults)


def test_every_record_has_its_class_and_no_change_to_one_passes(desk, dataset, tmp_path):
    parts = parts_of(desk, scored(desk, dataset), tmp_path)
    assert faults_of(parts, tmp_path) == ""
    links = [json.loads(line) for line in parts["episodes/0/chain.jsonl"].splitlines()]
    assert [link["class"] for link in links] == [
        *("operator_setting", "world_fact", "world_fact", "agent_claim", "world_fact"),
        *("model_output", "agent_claim", "world_fact", "world_fact"),
    ]
    for name in (name for name in parts if name.startswith("episodes/")):
        pack, unpack = (gzip.compress, gzip.decompress) if name.endswith("gz") else (bytes, bytes)
        lines = unpack(parts[name]).splitlines(keepends=True)
        for number, line in enumerate(lines):
            # The last of these is the same JSON, which a replay alone would let pass.
            respaced = line.replace(b":", b": ") if "chain" not in name else line[1:]
            for changed in {b"", line * 2, line.replace(b"a", b"b"), respaced} - {line}:
                content = b"".join([*lines[:number], changed, *lines[number + 1 :]])
                assert faults_of(parts | {name: pack(content)}, tmp_path), (name, changed)


@pytest.mark.parametrize(
    "change",
    [
        lambda index: index["result"].update(score=0.9),
        lambda index: index["provenance"].update(models=[]),
        lambda index: index.update(benchmark="another"),
        lambda index: index.update(format=1),
        lambda index: index.update(format=1, seal=None),
    ],
)
def test_claim_that_cannot_be_replayed_is_under_the_seal(desk, dataset, tmp_path, change):
    parts = parts_of(desk, scored(desk, dataset), tmp_path)
    change(index := json.loads(parts["bundle.json"]))
    assert "seal" in faults_of(parts | {"bundle.json": json.dumps(index)}, tmp_path)


def test_bundle_that_was_sealed_again_differs_from_the_site(desk, dataset, tmp_path):
    parts = parts_of(desk, scored(desk, dataset), tmp_path)
    site = SimpleNamespace(
        submission=lambda id: status.get(desk.site, id),
        episodes=lambda id: episodes.visible(desk.site, None, id),
    )
    assert faults_of(parts, tmp_path, site) == ""
    index = json.loads(parts["bundle.json"])
    index["result"]["score"] = 0.9
    parts["bundle.json"] = json.dumps(index | {"seal": seal_of(index)})
    assert faults_of(parts, tmp_path) == ""
    assert "result is not the site's" in faults_of(parts, tmp_path, site)


def test_change_in_the_store_shows_and_episodes_from_before_chains_verify(desk, dataset, tmp_path):
    submission = scored(desk, dataset)
    with desk.site.writing() as session:
        session.exec(update(EpisodeResult).values(cost={"tokens": 1}))
    assert "when it was played" in faults_of(parts_of(desk, submission, tmp_path), tmp_path)
    with desk.site.writing() as session:
        session.exec(update(EpisodeResult).values(chain=None, provenance=None))
    assert faults_of(parts_of(desk, submission, tmp_path), tmp_path) == ""


def test_bundle_of_format_1_verifies(desk, dataset, tmp_path):
    parts = parts_of(desk, scored(desk, dataset), tmp_path)
    index = json.loads(parts["bundle.json"]) | {"format": 1}
    del index["seal"], index["provenance"], index["episodes"][0]["chain"]
    old = {name: parts[name] for name in parts if "data/" in name or "transcript" in name}
    assert faults_of(old | {"bundle.json": json.dumps(index)}, tmp_path) == ""


@pytest.mark.parametrize(
    ("how", "image", "reason"),
    [
        ({}, "sha256:agent", None),
        ({"sampling": {"temperature": 1, "seed": 3}}, "sha256:agent", None),
        ({"sampling": {}}, "sha256:agent", "sampled"),
        ({"build": "fp_123"}, "sha256:agent", "no build digest"),
        ({"build": None, "response": None}, "sha256:agent", None),
        ({}, None, "made elsewhere"),
    ],
)
def test_result_is_reproducible_or_says_why_not(desk, dataset, how, image, reason):
    submission = scored(desk, dataset, lambda _: PINNED.model_copy(update=how), image)
    provenance = status.get(desk.site, submission).provenance
    assert desk.board("real")[0].reproducible is provenance.reproducible is (reason is None)
    assert [reason in each for each in provenance.reasons] == [True] * bool(reason)
    assert len(provenance.source_revisions) == 1


def test_sampling_settings_of_hidden_episodes_stay_hidden(desk, dataset):
    def exchange_of(episode):
        sampling = {"stop": [f"{episode.split} answer\0"], "top_p": float("nan")}
        return PINNED.model_copy(update={"model": episode.split, "sampling": sampling})

    shown = status.get(desk.site, scored(desk, dataset, exchange_of))
    assert [use.model for use in shown.provenance.models] == ["dev", "test"]
    assert "dev answer" in shown.model_dump_json() and "test answer" not in shown.model_dump_json()
