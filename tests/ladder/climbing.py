"""Takes submissions to the ladder through a worker's steps, with the judge in this process."""

from tests.ladder.track import make, track
from tests.web.stage import Stage
from worldboard.evidence import Record
from worldboard.judge._episode import play
from worldboard.judge._transcript import Transcript, encode
from worldboard.protocol import AgentLost
from worldboard.schemas import Outcome
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases, pipeline, ranking_jobs
from worldboard.store.submitting import handing_in
from worldboard.store.versions import benchmarks
from worldboard.tracks import Case, inheritance_at


class Climber:
    """Climbs `heights[run]` when ranked, one less than it hears, and else 2. None crashes."""

    def __init__(self, heights):
        self.heights, self.transcript = heights, Transcript()

    def send(self, message):
        self.transcript.add("world", encode(message))
        self.data = message.get("data")

    def receive(self):
        heard, under = self.data["heard"], self.data["under"]
        rungs = int(heard) - 1 if heard else 2 if under else self.heights[self.data["run"]]
        if rungs is None:
            self.transcript.add("lost", encode("It fell."))
            raise AgentLost("It fell.")
        call = {"tool": "climb", "args": {"rungs": rungs}}
        self.transcript.add("agent", encode(call))
        return call


class Climbing(Stage):
    def __init__(self, site):
        super().__init__(site)
        self.publish("ladder")

    def publish(self, slug, dataset=None):
        return benchmarks.publish(self.site, slug, track, dataset or make(b"hidden ladder"))[0]

    def account(self, user="ada"):
        return accounts.ensure(self.site, user, admin=user == "root")

    def submit(self, name="agent", *asked, user="ada", slug="ladder", content=None):
        with self.site.blobs.stage() as upload:
            upload.write((content or name).encode())
            account = self.account(user)
            request = handing_in.Request(slug, upload, name, conditions=list(asked))
            return handing_in.hand_in(self.site, account, request).id

    def scored(self, name, heights, *asked, **how):
        submission = self.submit(name, *asked, **how)
        self.work(heights)
        return submission

    def next_job(self):
        jobs = leases.claimable(self.site)
        return leases.claim(self.site, jobs[0].id, "worker") if jobs else None

    def work(self, heights=(4, 16, 10), until=None):
        """All jobs, or as far as the first of the kind `until`."""
        while lease := self.next_job():
            self.do(lease, heights)
            if lease.job.kind == until:
                return

    def do(self, lease, heights=(4, 16, 10)):
        if lease.job.kind != "play":
            steps = {"prepare": pipeline.plan_batches, "conditions": pipeline.score_conditions}
            return steps.get(lease.job.kind, ranking_jobs.rank_board)(self.site, lease)
        manifest = benchmarks.manifest_of(self.site, lease.version)
        played = pipeline.outcomes(self.site, lease)
        for position in lease.job.positions:
            episode, climber = manifest.episodes[position], Climber(heights)
            case = Case(episode, {}, {}, inheritance_at(manifest, position, played))
            outcome = Outcome.model_validate(play(track, case, climber))
            cost = {"seconds": 100.0 if episode.condition else 1.0}
            record = Record(position, outcome, climber.transcript.pack(), b"", cost, image="agent")
            pipeline.record_episode(self.site, lease, record)
        return pipeline.end_batch(self.site, lease)
