"""A whole site on one machine: Redis, the web role and workers, as children of one process."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from worldboard.errors import ConflictError, PlatformError
from worldboard.hosting import listening
from worldboard.hosting._children import WORLDBOARD, Child, stop_all
from worldboard.hosting._redis import find_server, private_redis
from worldboard.hosting.shipped import publish_in_background, publish_quick
from worldboard.sandboxes import open_backend
from worldboard.store import REDIS_ADDRESS_FILE, Settings, Site
from worldboard.store.models import model_keys

log = logging.getLogger("worldboard")

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_LONGEST_DRAIN_SECONDS = 1


class _Stop(BaseException):
    pass


def serve(data: Path, host: str, port: int, workers: int, on_ready: Callable[[str], None]) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP. `on_ready` is given the site's address."""
    is_asked_to_stop = False

    def stop(*_: object) -> None:
        nonlocal is_asked_to_stop
        # A second Ctrl-C must not cut the clean-up short.
        if not is_asked_to_stop:
            is_asked_to_stop = True
            raise _Stop

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, stop)
    with suppress(_Stop), ExitStack() as stack:
        children = _start(stack, data.expanduser().resolve(), host, port, workers, on_ready)
        # Python drops an exception that falls in a finaliser or a fork's hook.
        while not is_asked_to_stop:
            for child in children:
                child.keep_alive()
            time.sleep(0.25)
    log.info("Stopped. Unfinished submissions go on at the next start.")


def _start(
    stack: ExitStack,
    data: Path,
    host: str,
    port: int,
    workers: int,
    on_ready: Callable[[str], None],
) -> list[Child]:
    redis_program = find_server()
    Settings.embedded(data)
    stack.enter_context(_only_server_of(data))
    listener = stack.enter_context(listening.reserve(host, port))
    redis, redis_url = stack.enter_context(private_redis(redis_program))
    (data / REDIS_ADDRESS_FILE).write_text(redis_url)
    stack.callback((data / REDIS_ADDRESS_FILE).unlink, missing_ok=True)
    settings = Settings.embedded(data)
    environment = settings.as_environment()
    roles: list[Child] = []
    stack.callback(stop_all, roles)
    # It loads on another core meanwhile, and serves once the socket listens.
    web_command = [*WORLDBOARD, "web", "--socket", str(listener.fileno())]
    roles.append(
        Child("The web role", web_command, environment=environment, descriptors=[listener.fileno()])
    )
    still_to_make = _prepare(settings, needs_sandboxes=workers > 0)
    listening.listen(listener)
    drain = {"WORLDBOARD_DRAIN_SECONDS": str(min(settings.drain_seconds, _LONGEST_DRAIN_SECONDS))}
    for _ in range(workers):
        roles.append(Child("A worker", [*WORLDBOARD, "worker"], environment=environment | drain))
    _await_web(roles[0], listener)
    on_ready(listening.address_of(listener))
    publishers = publish_in_background(settings, still_to_make)
    stack.callback(stop_all, publishers)
    return [redis, *roles, *publishers]


@contextmanager
def _only_server_of(data: Path) -> Iterator[None]:
    lock = FileLock(data / "serve.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ConflictError(
            f"Another `worldboard serve` is using {data}. Stop it, or name another folder with "
            "--data."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _prepare(settings: Settings, *, needs_sandboxes: bool) -> list[str]:
    """Gives the slugs of the shipped benchmarks that are still to be made."""
    if needs_sandboxes:
        with closing(open_backend(f"serve/{os.getpid()}")) as backend:
            log.info("Sandboxes: %s. Workers make their images when first needed.", backend.name)
    with Site(settings) as site:
        model_keys.prepare(site)
        return publish_quick(site)


def _await_web(role: Child, listener: socket.socket) -> None:
    address = f"{listening.address_of(listener)}/healthz"
    while role.running:
        try:
            if httpx.get(address, trust_env=False).is_success:
                return
        except httpx.TransportError:
            pass
        time.sleep(0.1)
    raise PlatformError("The web role did not start. Its own message is above.")
