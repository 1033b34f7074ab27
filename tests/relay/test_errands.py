"""A restart, a gateway and a workshop, from a real judge to the record and its replay."""

import gzip
import hashlib
import json
import secrets
import time
from contextlib import closing

import pytest

from tests.relay import errands_track
from tests.relay.lines import FakeLine
from worldboard.errors import PlatformError
from worldboard.judge import Divergence, excerpt, replay
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.sandboxes.relay import Relay, judge_image
from worldboard.sandboxes.relay._workshop import WorkshopEnd
from worldboard.tracks import Case, Dataset, Episode, Manifest, _registry

AGENT = b"""
import json, os, socket, sys, time
input(), input()
with socket.create_connection(os.environ["BASE_URL"][7:].split(":")) as model:
    command = model.makefile().readline().strip() or sys.exit("no answer")
print("my private thought", file=sys.stderr)
print(json.dumps({"tool": "order", "args": {"command": command}, "say": "a private thought"}))
print(input(), file=sys.stderr)
time.sleep(600)
"""
EPISODES = [
    Episode(split=split, task="errand", family="work", run=0, agent_seed=1, files=())
    for split in ("dev", "test")
]
LIMITS = Limits(reply_seconds=3, kept_mib=1)
COMMANDS = [b"cat - /workspace/made\n", b"cat /data/given\n"]


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    folder = tmp_path_factory.mktemp("errands")
    errands_track.install(folder)
    (folder / "upload").write_bytes(AGENT)
    dataset = Dataset("Errands", "", EPISODES, {}, {}, LIMITS)
    manifest = Manifest.of(dataset, track="errands", scorer_version=1)
    settings = SandboxSettings(sandbox="bubblewrap")
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(open_backend(f"test/{secrets.token_hex(4)}", settings)) as backend,
    ):
        patch.syspath_prepend(folder)
        _registry.all_tracks.cache_clear()
        digest = hashlib.sha256(AGENT).hexdigest()
        image = backend.agent_image(digest, lambda: folder / "upload", LIMITS)

        def play(line, position=0):
            with closing(Relay(backend, image, manifest, {}.get, gateway=line)) as relay:
                return relay.play(position)

        yield play
        backend.discard(judge_image(backend, "errands"))
    _registry.all_tracks.cache_clear()


@pytest.fixture(scope="module")
def played(play):
    def answer_slowly(connection):
        line.waiting = True
        time.sleep(0 if line.turn else LIMITS.reply_seconds + 0.2)
        line.waiting = False
        line.exchanges.append(line.turn)
        line.cost = {"requests": len(line.exchanges)}
        connection.sendall(COMMANDS[line.turn])

    line = FakeLine(answer_slowly)
    return line, play(line, 1)


def replayed(transcript):
    return replay(errands_track.track, Case(EPISODES[1], {}, {}), transcript)


def test_record_holds_the_lines_work_and_no_thinking_and_the_wait_is_not_the_agents(played):
    line, record = played
    assert record.outcome.score == 1, record
    assert (line.hidden, line.closed) == (True, True)
    assert (record.exchanges, record.cost["requests"], record.cost["calls"]) == ((0, 1), 2, 2)
    assert record.cost["seconds"] < LIMITS.reply_seconds
    assert record.image.startswith("sha256:")
    for kept in (record.log, gzip.decompress(record.transcript)):
        assert b"[thinking]" in kept
        assert b"private" not in kept


def test_dismissed_agent_is_told_once_and_gone_before_the_judge_goes_on(play, monkeypatch):
    def provide(workshop, folder):
        running.append(sum(not each.is_gone for each in workshop._backend._sandboxes))
        as_usual(workshop, folder)

    running, as_usual = [], WorkshopEnd.provide
    monkeypatch.setattr(WorkshopEnd, "provide", provide)
    line = FakeLine(lambda connection: connection.sendall(COMMANDS[line.turn]))
    record = play(line)
    assert running == [1]  # The judge's.
    assert gzip.decompress(record.transcript).count(b'"type":"end"') == 1


def test_replay_reads_the_command_back(played):
    _, record = played
    assert replayed(gzip.decompress(record.transcript)) == record.outcome.model_dump()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'{"restart":null}\n', b""),
        (b'"argv":["sh"', b'"argv":["bash"'),
        (b'"code":0', b'"code":"none"'),
        (b'"base64"', b'"hex"'),
    ],
)
def test_replay_refuses_a_changed_restart_or_command(played, old, new):
    transcript = gzip.decompress(played[1].transcript)
    assert old in transcript
    with pytest.raises(Divergence):
        replayed(transcript.replace(old, new))


def test_viewer_is_spared_a_commands_bulky_output():
    lines = [{"workshop": "x" * 20 * MIB}, {"workshop": "short"}, {"restart": None}]
    packed = gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode(), 1)
    kept = gzip.decompress(excerpt(packed)).splitlines()
    assert list(map(json.loads, kept)) == [{"workshop": None}, *lines[1:]]


def test_workshop_outlasts_a_lost_agent(play):
    line = FakeLine(lambda connection: line.turn or connection.sendall(COMMANDS[0]))
    record = play(line)
    assert (record.outcome.note, line.hidden) == ("sent made ", False)
    assert b"crashed" in record.log


@pytest.mark.parametrize("noticed_by", ["answer", "close"])
def test_agent_that_crashes_in_an_outage_is_not_scored(play, noticed_by):
    line = FakeLine(lambda connection: None)
    setattr(line, noticed_by, lambda *_: setattr(line, "fault", PlatformError("outage")))
    with pytest.raises(PlatformError, match="outage"):
        play(line)
