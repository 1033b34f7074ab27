"""Publishes the sample's tasks, and plays them as the page's script does."""

import gzip
import json

from tests.web.visits import csrf_token, send
from tests.worldtest import sample
from worldboard import judge
from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.scheduling import pipeline
from worldboard.store.versions import benchmarks
from worldboard.tracks import Case, ImportOptions, get_track

TRACK = get_track("worldtest")


def call(action, **args):
    tool, *cell = action.split()
    return {"tool": tool, "args": dict(zip("xy", map(int, cell), strict=False)) | args}


ANSWERS = {
    "masked_frame": [call("choose", option=sample.RIGHT_OPTION)],
    "planning": [*map(call, sample.PLAN)],
    "change_detection": [
        *map(call, sample.SHOWS_CHANGE),
        call("report_change", step=len(sample.SHOWS_CHANGE)),
    ],
}


def solution(family):
    return [call("go_to_test"), *ANSWERS[family]]


def publish(site, folder, slug="tiny", **options):
    dataset = TRACK.read(folder, ImportOptions(**{"runs": 1} | options))
    benchmarks.publish(site, slug, TRACK, dataset)
    return dataset


def submit_calls(stage, dataset, calls_for, slug="tiny"):
    """A submission whose episodes are judged for real, on `calls_for(family)`."""
    id = stage.submit(slug=slug)
    stage.step(id)
    lease = stage.claim(id)
    for position in lease.job.positions:
        episode = dataset.episodes[position]
        case = Case(episode, dataset.rules, dataset.files)
        judged = judge.resume(TRACK, case, calls_for(episode.family))
        record = Record(position, Outcome(**judged.outcome), judged.transcript, b"")
        pipeline.record_episode(stage.site, lease, record)
    return id


def lines_of(response):
    assert response.status_code == 200, response.text
    data = gzip.decompress(response.data) if response.content_encoding else response.data
    return [json.loads(line) for line in data.splitlines()]


class Tab:
    def __init__(self, client, slug="tiny"):
        self.client = client
        self.address = send(client, f"/benchmarks/{slug}/v1/play", follow=False).location
        self._headers = {"X-CSRFToken": csrf_token(client), "Accept": "application/problem+json"}
        self.family = self.lines()[0]["world"]["family"]

    def lines(self):
        return lines_of(self.client.get(f"{self.address}/transcript"))

    def calls(self):
        return [line["agent"] for line in self.lines() if "agent" in line]

    def post(self, after, *calls):
        body = {"after": after, "calls": calls}
        return self.client.post(f"{self.address}/transcript", json=body, headers=self._headers)

    def win(self):
        assert lines_of(self.post(0, *solution(self.family)))[-1] == {"world": {"type": "end"}}

    def quit(self):
        lines_of(self.post(len(self.calls()), call("quit")))
