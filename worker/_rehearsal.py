"""A dry run: plays a track's baselines on data that is stored nowhere, and assesses it."""

import hashlib
import itertools
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing

from worldboard.publishing import Attempt, assess, part_to_play
from worldboard.results import summarise
from worldboard.sandboxes import Backend, Image
from worldboard.sandboxes.relay import Relay
from worldboard.schemas import DryRun, ImportOrder
from worldboard.store import Site
from worldboard.store.versions import drafting
from worldboard.store.versions.benchmarks import Candidate
from worldboard.tracks import Kit, Manifest, Progress
from worldboard.worker._baselines import packed_kit

_HOW_TO_PLAY = "Let the baselines play more episodes: `--play N`, or the field `play`."


def rehearse(
    site: Site,
    candidate: Candidate,
    order: ImportOrder,
    sandboxes: Callable[[], AbstractContextManager[Backend]],
    *,
    progress: Progress,
    checkpoint: Callable[[], None] = lambda: None,
    draft: bool = True,
) -> DryRun:
    """`checkpoint` may raise to stop the work. Raises what importing would, and PlatformError."""
    number, is_new = drafting.foresee(site, candidate, order, draft=draft)
    kits = candidate.track.baselines
    attempts, played = [], None
    if kits and order.play:
        part = part_to_play(candidate.manifest, order.play)
        played, done = len(part.episodes), itertools.count(1)
        progress(0, total := played * len(kits))
        with sandboxes() as backend:
            stage = _Stage(backend, candidate, part, checkpoint)
            attempts = [stage.play(kit, lambda: progress(next(done), total)) for kit in kits]
    found = assess(candidate.manifest, attempts, played=played, how_to_play=_HOW_TO_PLAY)
    return DryRun(
        **dict(found),
        benchmark=candidate.slug,
        title=candidate.title or candidate.dataset.title,
        version=number,
        unchanged=not is_new,
        limits=candidate.manifest.limits,
    )


class _Stage:
    def __init__(
        self, backend: Backend, candidate: Candidate, part: Manifest, checkpoint: Callable[[], None]
    ) -> None:
        self._backend, self._part, self._checkpoint = backend, part, checkpoint
        self._files = candidate.dataset.files

    def play(self, kit: Kit, on_episode: Callable[[], None]) -> Attempt:
        def should_stop() -> bool:
            self._checkpoint()
            return False

        part, outcomes = self._part, {}
        relay = Relay(self._backend, self._image(kit), part, self._files.__getitem__, should_stop)
        with closing(relay):
            started = time.monotonic()
            for position in range(len(part.episodes)):
                outcomes[position] = relay.play(position).outcome
                on_episode()
            seconds_each = (time.monotonic() - started) / len(outcomes)
        summary = summarise(part, outcomes)
        return Attempt(kit.name, summary.scores, summary.result.diagnostics.lost, seconds_each)

    def _image(self, kit: Kit) -> Image:
        with packed_kit(kit) as upload:
            digest = hashlib.sha256(upload.read_bytes()).hexdigest()
            limits = self._part.limits
            return self._backend.agent_image(digest, lambda: upload, limits, self._checkpoint)
