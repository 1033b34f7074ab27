"""Sends webhooks, on threads of their own, so that no receiver can hold up a job."""

import asyncio
import logging
import ssl
import threading
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import httpx

from worldboard.store import Site, webhooks
from worldboard.worker._faults import causes

log = logging.getLogger("worldboard.worker")

_MOST_AT_ONCE = 8
_ANSWER_SECONDS = 10
"""For all of an attempt, from looking the host up to the answer's last header."""
_GONE = 410


class Courier:
    """A webhook gets one thread at most, so that a slow one delays only itself."""

    def __init__(
        self,
        site: Site,
        start: Callable[[Callable[[], None]], threading.Thread],
        leaving: threading.Event,
    ) -> None:
        self._site, self._start, self._leaving = site, start, leaving
        self._rounds: dict[str, threading.Thread] = {}

    def look(self) -> None:
        """Returns at once."""
        self._rounds = {id: thread for id, thread in self._rounds.items() if thread.is_alive()}
        for webhook_id in webhooks.waiting(self._site, _MOST_AT_ONCE):
            if webhook_id not in self._rounds and len(self._rounds) < _MOST_AT_ONCE:
                self._rounds[webhook_id] = self._start(partial(self._deliver, webhook_id))

    def _deliver(self, webhook_id: str) -> None:
        """All that is due. After a failure, the thread goes to whoever waits."""
        while not self._leaving.is_set() and (attempt := webhooks.claim(self._site, webhook_id)):
            status, outcome = _send(attempt)
            delivery, delivered = attempt.delivery, httpx.codes.is_success(status)
            webhooks.settle(
                self._site, delivery, outcome, delivered=delivered, may_retry=status != _GONE
            )
            log.info("%s to webhook %s: %s", delivery.id, webhook_id, outcome)
            if not delivered:
                return


def _send(attempt: webhooks.Attempt) -> tuple[int, str]:
    """The status or 0, and words for it that hold nothing else of the receiver's."""
    try:
        status = asyncio.run(_post(attempt))
    except TimeoutError:
        return 0, f"It gave no answer within {_ANSWER_SECONDS:g} seconds."
    except Exception as error:
        # Whatever it is, the attempt must count, or it would be made for ever.
        if any(isinstance(each, ssl.SSLCertVerificationError) for each in causes(error)):
            return 0, "Its certificate is out of date, for another host, or not trusted here."
        if isinstance(error, httpx.ConnectError):
            return 0, "No connection could be made. Check that the receiver is running."
        return 0, "It broke off, or did not answer in HTTP."
    if httpx.codes.is_redirect(status):
        return status, f"It answered {status}. No redirect is followed: add the final address."
    return status, f"It answered {status} {httpx.codes.get_reason_phrase(status)}".strip() + "."


async def _post(attempt: webhooks.Attempt) -> int:
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"worldboard/{version('worldboard')}",
    }
    request = httpx.Request(
        "POST", attempt.url, headers=headers | attempt.headers, content=attempt.delivery.body
    )
    # A bare transport follows no redirect and takes no proxy. httpx's own time-outs are for each
    # read, which a receiver that drips its answer would never reach.
    async with httpx.AsyncHTTPTransport() as transport, asyncio.timeout(_ANSWER_SECONDS):
        response = await transport.handle_async_request(request)
        await response.aclose()
    return response.status_code
