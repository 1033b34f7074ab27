"""RQ, used only to wake workers. A message may be lost or repeated.

It holds the id of the job that caused it, but SQL decides which job the woken worker takes.
"""

import logging
import secrets
import time

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue
from rq.serializers import JSONSerializer

from worldboard.errors import InputError
from worldboard.store.tables import RESOURCES, Job

PERFORM = "worldboard.worker.perform"
"""By name, so that the web role does not import the worker."""

_MOST_MESSAGES = 16
"""Messages wait only while no worker does, and a woken worker works until nothing is left."""
_REST_SECONDS = 1

log = logging.getLogger(__name__)


def connect(address: str, *, timeout: float | None) -> Redis:
    try:
        return Redis.from_url(
            address, socket_timeout=timeout, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1)
        )
    except ValueError:
        raise InputError(
            "WORLDBOARD_REDIS_URL must be redis://HOST:PORT/NUMBER, rediss://… or unix:///PATH."
        ) from None


class WakeQueue:
    def __init__(self, address: str | None, site_id: str) -> None:
        self._site_id = site_id
        self.names = [self.name_of(resource) for resource in RESOURCES]
        self._redis = connect(address, timeout=2) if address else None
        self._resting_until = 0.0

    def name_of(self, resource: str) -> str:
        return f"worldboard-{self._site_id}-{resource}"

    def wake(self, job: Job) -> None:
        """Never fails: an idle worker sends whatever did not arrive."""
        self.ring(job.resource, job.id)

    def ring(self, resource: str, job_id: int) -> bool:
        """Whether a message is on its way to a worker with this resource."""
        # Else a Redis that hangs would cost a transaction one time-out for each of its jobs.
        if self._redis is None or time.monotonic() < self._resting_until:
            return False
        queue = self._queue(self._redis, self.name_of(resource))
        try:
            if queue.count < _MOST_MESSAGES:
                queue.enqueue_call(
                    PERFORM,
                    args=(job_id,),
                    job_id=f"{job_id}-{secrets.token_hex(6)}",
                    timeout=-1,
                    result_ttl=0,
                    failure_ttl=3600,
                )
        except RedisError as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            log.warning("Redis did not take job %s, which workers find in SQL: %s", job_id, error)
            return False
        return True

    def waiting(self) -> set[int]:
        """The jobs that have a message in the queue. Raises RedisError."""
        if self._redis is None:
            return set()
        queues = [self._queue(self._redis, name) for name in self.names]
        return {int(message.partition("-")[0]) for queue in queues for message in queue.job_ids}

    def answers(self) -> bool:
        try:
            return self._redis is not None and bool(self._redis.ping())
        except RedisError:
            return False

    def close(self) -> None:
        if self._redis is not None:
            self._redis.close()

    @staticmethod
    def _queue(redis: Redis, name: str) -> Queue:
        return Queue(name, connection=redis, serializer=JSONSerializer)
