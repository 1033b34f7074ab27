"""Checks of what gets submissions scored: the queue, the workers, their jobs and the clock."""

import secrets
from collections.abc import Iterator
from datetime import timedelta

from redis import RedisError

from worldboard.errors import PlatformError
from worldboard.hosting._redis import find_server
from worldboard.hosting.doctor._findings import Finding, Skipped, failed, ok, warning
from worldboard.hosting.doctor._patient import Patient
from worldboard.store.operating import inspection, operations
from worldboard.store.scheduling import queue

_LONG_WAIT = timedelta(hours=1)
_NOTABLE_SKEW_SECONDS = 2
_HARMFUL_SKEW_SECONDS = 60
_STOPPED = "`worldboard serve` is not running on this folder."


def redis(patient: Patient) -> Iterator[Finding]:
    if (address := patient.settings.redis_url) is not None:
        yield _try_redis(patient, address)
    elif patient.has_site and patient.data is None:
        yield failed("WORLDBOARD_REDIS_URL is not set.", "Set it: a worker needs it to start.")
    else:
        try:
            yield ok(f"`worldboard serve` can start {find_server()}.")
        except PlatformError as error:
            # `run` and `submit` do without.
            report = failed if patient.has_site else warning
            yield report("`worldboard serve` cannot start its queue.", str(error))


def _try_redis(patient: Patient, address: str) -> Finding:
    try:
        with queue.connect(address, timeout=5) as client:
            # One that is full, or a replica, still answers a ping.
            client.set(f"worldboard-doctor-{secrets.token_hex(4)}", 1, px=1000)
    except RedisError as error:
        fix = "Start Redis, give it room, or correct WORLDBOARD_REDIS_URL."
        return failed(
            f"Redis takes no messages: {error}",
            "`serve` was killed, and left its address. Start it again." if patient.data else fix,
        )
    return ok("It takes messages.")


def workers(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        if patient.is_stopped:
            raise Skipped(_STOPPED)
        staff = operations.worker_reports(patient.settings, session, operations.present(session))
    for worker in staff:
        if worker.state in ("silent", "unfit"):
            yield warning(
                f"Worker {worker.id} on {worker.host or 'an unnamed host'} is {worker.state}.",
                "Read its log, or run `worldboard doctor` on its machine.",
            )
    if live := sum(worker.state in ("idle", "busy") for worker in staff):
        yield ok(f"{live} live.")
    else:
        yield failed("None is live, so submissions wait.", "Start one with `worldboard worker`.")


def jobs(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        moment = operations.present(session)
        staff = operations.worker_reports(patient.settings, session, moment)
        queues = operations.resource_queues(session, moment, staff)
        retrying = operations.retrying_jobs(session, moment)
        stranded = operations.stranded_submissions(session)
    found = []
    if stranded:
        found.append(
            failed(
                f"These submissions have not ended, and have no job: {', '.join(stranded)}.",
                "As an admin, POST /api/v1/admin/submissions/ID/retry for each.",
            )
        )
    if retrying:
        found.append(
            warning(
                f"Jobs that are being retried: {len(retrying)}. Job {retrying[0].id} last met: "
                f"{retrying[0].last_error or 'a worker that went silent.'}",
                "Mend the cause, then run them from /admin, or wait.",
            )
        )
    for each in () if patient.is_stopped else queues:
        if each.waiting and not each.workers:
            found.append(
                failed(
                    f"No live worker takes {each.resource} jobs. Waiting: {each.waiting}.",
                    f"Start a worker with WORLDBOARD_RESOURCES={each.resource}.",
                )
            )
        elif each.waiting_since and (wait := moment - each.waiting_since) > _LONG_WAIT:
            found.append(
                warning(
                    f"A {each.resource} job has waited {wait / timedelta(hours=1):.1f} hours.",
                    "Add workers. /admin shows whose jobs these are.",
                )
            )
    count = sum(each.waiting + each.running + each.delayed for each in queues)
    yield from found or [ok(f"{count} to do, and none is stuck.")]


def clock(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        if inspection.database_file(patient.settings):
            raise Skipped("With SQLite there is only one clock.")
        ahead = inspection.seconds_ahead(session)
    side = "ahead of" if ahead > 0 else "behind"
    said = f"This machine's clock is {abs(ahead):.1f} s {side} the database's."
    if abs(ahead) < _NOTABLE_SKEW_SECONDS:
        yield ok(said)
    else:
        report = warning if abs(ahead) < _HARMFUL_SKEW_SECONDS else failed
        yield report(said, "Closing dates and expiries go by it. Run `timedatectl set-ntp true`.")
