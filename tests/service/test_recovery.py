"""Real workers, killed or cut off in the middle of a submission."""

import signal
from contextlib import ExitStack

import docker
import pytest
from redis import Redis
from sqlmodel import select

from tests.sandboxes.uploads import tar
from tests.servers import eventually, started
from tests.worldtest.sample import SOLVER
from worldboard.hosting._redis import find_server, private_redis
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.scheduling import leases, workers
from worldboard.store.submitting import intake, status, submissions
from worldboard.store.tables import EpisodeResult
from worldboard.store.versions import benchmarks
from worldboard.tracks import ImportOptions, get_track

HANGS = "import time\n\ntime.sleep(1000)\n"
ENDLESS_BUILD = 'FROM worldboard-runtime\nRUN python -c "import time; time.sleep(1000)"\nCMD sh'


class Cluster:
    def __init__(self, stack, folder, database, dataset):
        self._stack, self._folder = stack, folder
        self.redis, redis_url = stack.enter_context(private_redis(find_server()))
        self._settings = {
            "database_url": database,
            "blob_url": str(folder / "blobs"),
            "redis_url": redis_url,
            "lease_seconds": 4,
        }
        self.site = stack.enter_context(Site(Settings(**self._settings)))
        self.account = accounts.ensure(self.site, "ada")
        track = get_track("worldtest")
        benchmarks.publish(self.site, "sample", track, track.read(dataset, ImportOptions(runs=2)))

    def worker(self, sandbox="docker", **settings):
        log = self._folder / "workers.log"
        return self._stack.enter_context(
            started("worker", log=log, sandbox=sandbox, **self._settings | settings)
        )

    def submit(self, source=SOLVER):
        with self.site.blobs.stage() as upload:
            upload.write(source.encode() if isinstance(source, str) else source)
            self.submission = intake.accept(self.site, self.account, "sample", "a", upload).id

    @property
    def state(self):
        return status.get(self.site, self.submission)

    def await_midway(self):
        eventually(lambda: self.state.progress.episodes_done >= 1)
        assert self.state.progress.episodes_done < 6

    def result(self):
        eventually(lambda: self.state.ended)
        assert self.state.progress.episodes_done == 6, self.state
        return self.state.result.model_dump(mode="json")

    def containers(self):
        listed = docker.from_env().api.containers(all=True)
        return [each for each in listed if self.site.id in " ".join(each["Labels"].values())]


@pytest.fixture
def cluster(request, tmp_path, sample_folder):
    database = f"sqlite:///{tmp_path}/site.db"
    if getattr(request, "param", None) == "postgresql":
        database = request.getfixturevalue("postgres").new_database()
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path, database, sample_folder)


@pytest.mark.parametrize("cluster", ["postgresql"], indirect=True)
@pytest.mark.long
def test_episodes_of_one_submission_spread_over_the_workers(cluster, local_run):
    cluster.worker(), cluster.worker()
    eventually(lambda: workers.live(cluster.site) == 2)
    cluster.submit()
    assert cluster.result() == local_run[0]
    with cluster.site.reading() as session:
        assert len(set(session.exec(select(EpisodeResult.worker)))) == 2


@pytest.mark.long
def test_killing_a_worker_changes_no_score_and_leaves_no_container(cluster, local_run):
    doomed = cluster.worker()
    cluster.submit()
    cluster.await_midway()
    doomed.kill()
    assert cluster.containers()
    cluster.worker()
    assert cluster.result() == local_run[0]
    eventually(lambda: not cluster.containers())


@pytest.mark.long
def test_worker_that_wakes_after_its_lease_changes_no_score(cluster, local_run):
    sleeper = cluster.worker()
    cluster.submit()
    cluster.await_midway()
    # Holding the write lock ensures that the worker is not stopped with it.
    with cluster.site.writing() as session:
        session.connection()
        sleeper.send_signal(signal.SIGSTOP)
    try:
        cluster.worker()
        assert cluster.result() == local_run[0]
        eventually(lambda: not cluster.containers())
    finally:
        sleeper.send_signal(signal.SIGCONT)
    eventually(lambda: workers.live(cluster.site) == 2)
    assert cluster.result() == local_run[0]


@pytest.mark.long
def test_emptying_redis_changes_no_score(cluster, local_run):
    redis = Redis.from_url(cluster.site.settings.redis_url)
    cluster.submit()
    assert cluster.site.queue.waiting()
    redis.flushall()
    cluster.worker()
    cluster.await_midway()
    assert cluster.site.queue.waiting()
    redis.flushall()
    assert cluster.result() == local_run[0]


def test_losing_redis_for_good_changes_no_score(cluster, local_run):
    cluster.worker("bubblewrap")
    eventually(lambda: workers.live(cluster.site))
    cluster.redis.ask_to_stop()
    eventually(lambda: not cluster.redis.running)
    cluster.submit()
    assert cluster.result() == local_run[0]


def test_fault_of_ours_is_retried_and_never_scored(cluster, local_run):
    cluster.submit()
    with cluster.site.reading() as session:
        manifest = benchmarks.manifest_of(cluster.site, benchmarks.find(session, "sample"))
    blob = cluster.site.blobs.path(manifest.files[manifest.episodes[-1].files[0]])
    aside = blob.rename(blob.with_name("aside"))
    cluster.worker("bubblewrap")
    eventually(lambda: cluster.state.progress.retrying)
    aside.rename(blob)
    assert cluster.result() == local_run[0]


@pytest.mark.long
def test_cancelling_stops_a_build_and_frees_the_worker(cluster, local_run):
    cluster.worker()
    cluster.submit(tar({"Dockerfile": ENDLESS_BUILD}))
    eventually(lambda: len(cluster.containers()) == 2)
    submissions.cancel(cluster.site, cluster.account, cluster.submission)
    cluster.submit()
    assert cluster.result() == local_run[0]


@pytest.mark.parametrize("how", ["cancel", "two signals"])
def test_stopping_removes_the_containers_and_scores_nothing(cluster, how):
    worker = cluster.worker(lease_seconds=600, drain_seconds=600)
    cluster.submit(HANGS)
    eventually(lambda: cluster.state.status == "running" and len(cluster.containers()) == 2)
    if how == "cancel":
        submissions.cancel(cluster.site, cluster.account, cluster.submission)
    else:
        worker.terminate()
        eventually(lambda: workers.live(cluster.site) == 0)
        assert len(cluster.containers()) == 2, "A draining worker plays on."
        worker.terminate()
        assert worker.wait() == 0
    # The agent would time out after 20 s, and the lease is renewed every 85 s.
    eventually(lambda: not cluster.containers(), 15)
    assert cluster.state.progress.episodes_done == 0
    assert not cluster.state.progress.retrying


def test_draining_finishes_the_episode_in_hand_and_hands_the_rest_back(cluster):
    worker = cluster.worker(drain_seconds=600)
    cluster.submit("import time\n\ntime.sleep(2)\n")
    eventually(lambda: cluster.state.status == "running" and len(cluster.containers()) == 2)
    worker.terminate()
    assert worker.wait() == 0
    assert cluster.state.progress.episodes_done == 1
    assert [job.attempts for job in leases.claimable(cluster.site)] == [0, 0]
    assert not cluster.containers()
