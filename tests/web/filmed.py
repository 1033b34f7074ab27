"""A video benchmark with all three splits, and a submission that the real judge scores."""

from tests.video import playing
from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.scheduling import pipeline, ranking_jobs
from worldboard.store.versions import benchmarks
from worldboard.tracks.video import track
from worldboard.tracks.video._measures import copy_last

BAD_CALL = {"tool": "predict", "args": {"frame": "<b>"}}


def half_right(rollout):
    return copy_last(rollout) if rollout.id.endswith("_1") else playing.truth(rollout)


class Filmed:
    def __init__(self, stage, recordings=8, sealed_scene="vault"):
        self.stage = stage
        self.dataset = track.with_sealed(
            playing.dataset_of(*map(playing.recording, range(recordings)), hidden=True),
            playing.dataset_of(playing.recording(99, 3, sealed_scene), hidden=True),
        )
        benchmarks.publish(stage.site, "desks", track, self.dataset)
        self.id = stage.submit(slug="desks")
        self.positions = {each.split: at for at, each in enumerate(self.dataset.episodes)}

    def play(self, model=half_right):
        """The model makes one bad call first. With None, it quits."""
        site = self.stage.site
        self.stage.step(self.id)
        while (lease := self.stage.claim(self.id)).job.kind == "play":
            for position in lease.job.positions:
                pipeline.record_episode(site, lease, self._record(position, model))
            pipeline.end_batch(site, lease)
        ranking_jobs.rank_board(site, lease)
        return self

    def rollouts(self, split):
        return playing.rollouts_of(self.dataset, self.dataset.episodes[self.positions[split]])

    def replay(self, split):
        return f"/submissions/{self.id}/episodes/{self.positions[split]}"

    def _record(self, position, model):
        episode = self.dataset.episodes[position]
        calls = playing.calls_of(self.dataset, episode, model) if model else [{"tool": "quit"}]
        script = playing.Script([BAD_CALL, *calls])
        outcome = Outcome(**playing.judged(self.dataset, episode, script))
        return Record(position, outcome, script.transcript.pack(), b"")
