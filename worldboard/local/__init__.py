"""Scores a submission on this machine, with the judge, sandboxes and limits of a server."""

import hashlib
import os
import queue
import socket
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from worldboard import publishing
from worldboard._plurals import counted
from worldboard.errors import InputError, NotFoundError
from worldboard.evidence import Record
from worldboard.gateway import Config, Gateway, MemoryLedger, Outage
from worldboard.handout import read_dev_split
from worldboard.local._dev_cache import dev_split
from worldboard.local._records import Records
from worldboard.sandboxes import Backend, Image, open_backend, packed
from worldboard.sandboxes.relay import Entrant, Relay, naming_both_kinds, pieces_of
from worldboard.schemas import Outcome, Recipe
from worldboard.tracks import (
    Dataset,
    Manifest,
    Progress,
    Track,
    inheritance_at,
    shipped_benchmarks,
)


def load_benchmark(name_or_path: str, recipe: Recipe, progress: Progress) -> tuple[Track, Dataset]:
    """A shipped or downloaded `dev` split, or a data set as `benchmark import` reads it."""
    for track, shipped in shipped_benchmarks():
        if shipped.slug == name_or_path:
            _check_unchanged(name_or_path, track, recipe)
            return track, _first_runs(dev_split(track, shipped, progress), recipe.runs)
    path = Path(name_or_path)
    if not path.exists():
        known = ", ".join(shipped.slug for _, shipped in shipped_benchmarks())
        raise NotFoundError(
            f"{name_or_path} is neither a shipped benchmark ({known}) nor a path that exists. "
            "For a benchmark that an organiser imported, give the folder of its data, or what "
            "`worldboard download --dev` wrote."
        )
    if downloaded := read_dev_split(path):
        track, dataset = downloaded
        _check_unchanged(name_or_path, track, recipe)
        return track, _first_runs(dataset, recipe.runs)
    return publishing.read_data(path, recipe, progress)


def _check_unchanged(name: str, track: Track, recipe: Recipe) -> None:
    if recipe.settings or (recipe.runs is not None and not track.takes_runs):
        raise InputError(f"The episodes of {name} are fixed. Leave out --set and --runs.")


def _first_runs(dataset: Dataset, runs: int | None) -> Dataset:
    if runs is None:
        return dataset
    if runs > (most := 1 + max(episode.run for episode in dataset.episodes)):
        raise InputError(
            f"{dataset.title} has {counted(most, 'run')} of each task, and no more can be drawn. "
            f"Leave out --runs, or give at most {most}."
        )
    return replace(dataset, episodes=[each for each in dataset.episodes if each.run < runs])


def narrowed(dataset: Dataset, patterns: Sequence[str]) -> Dataset:
    """With only the tasks whose name, or a part of it between slashes, fits a pattern."""

    def fits(task: str) -> bool:
        return any(
            fnmatchcase(name, each) for name in (task, *task.split("/")) for each in patterns
        )

    episodes = [episode for episode in dataset.episodes if fits(episode.task)]
    if not any(episode.condition is None for episode in episodes):
        if any(fits(part.task) for episode in dataset.episodes for part in episode.parts):
            raise InputError("One episode plays all of these tasks together. Leave out --only.")
        example = dataset.episodes[0].task
        raise NotFoundError(f"No task fits {' or '.join(patterns)}. Names are like {example}.")
    return replace(dataset, episodes=episodes)


def play_all(
    submission: Path,
    manifest: Manifest,
    read_file: Callable[[str], bytes],
    *,
    jobs: int,
    on_ready: Callable[[], None] = lambda: None,
    on_record: Callable[[Record], None] = lambda _: None,
    models: Config | None = None,
    on_outage: Callable[[Outage], None] = lambda _: None,
    conditions: Collection[str] = (),
) -> Records:
    """The records of the manifest's ranked episodes and those of `conditions`, in its order.

    `models` are reached with keys from the environment. An episode that meets an outage is played
    again, as often as they allow.
    """
    unplayed: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    ranked = manifest.positions(manifest.ranked_split)
    extra = manifest.condition_positions(conditions)
    heirs = [position for position in extra if manifest.inherits(position)]
    records = Records()
    outcomes: dict[int, Outcome] = {}
    stopping, one_at_a_time = threading.Event(), threading.Lock()
    ledger = MemoryLedger()

    def play_some(backend: Backend, entrant: Entrant) -> None:
        position = unplayed.get()
        gateway = None
        if models is not None and models.upstreams:
            gateway = Gateway(models, open_tab=lambda: ledger.tab(position or 0))
        while position is not None:
            relay = Relay(backend, entrant, manifest, read_file, stopping.is_set, gateway)
            try:
                while position is not None:
                    record = relay.play(position, inheritance_at(manifest, position, outcomes))
                    with one_at_a_time:
                        records.append(record)
                        outcomes[position] = record.outcome
                        on_record(record)
                    position = unplayed.get()
            except Outage as outage:
                if models is None or ledger.tab(position or 0).replays() > models.retries.replays:
                    raise
                on_outage(outage)
            finally:
                relay.close()

    with _prepared(submission, manifest) as prepared, ThreadPoolExecutor(jobs) as pool:
        if extra and not isinstance(prepared[1], Image):
            raise InputError("Only a program can play extra conditions. Leave out --condition.")
        on_ready()
        try:
            for wave in ([at for at in (*ranked, *extra) if at not in heirs], heirs):
                players = range(min(jobs, len(wave)))
                for position in (*wave, *(None for _ in players)):
                    unplayed.put(position)
                for done in as_completed([pool.submit(play_some, *prepared) for _ in players]):
                    done.result()
        finally:
            stopping.set()
    return records


@contextmanager
def own_backend() -> Iterator[Backend]:
    """This process's sandboxes, on a machine cleared of what killed runs left."""
    with closing(open_backend(f"{_this_machine()}/{os.getpid()}")) as backend:
        backend.sweep(_left_by_a_killed_run)
        yield backend


@contextmanager
def _prepared(submission: Path, manifest: Manifest) -> Iterator[tuple[Backend, Entrant]]:
    with (
        packed(submission) as upload,
        tempfile.TemporaryDirectory(prefix="worldboard-") as folder,
        own_backend() as backend,
    ):
        yield backend, _entrant(backend, upload, manifest, Path(folder))


def _entrant(backend: Backend, upload: Path, manifest: Manifest, folder: Path) -> Entrant:
    positions = manifest.positions(manifest.ranked_split)
    with pieces_of(backend, manifest, positions, lambda: upload) as pieces:
        if pieces is not None:
            for position, piece in pieces:
                (folder / str(position)).write_bytes(piece)
            return lambda position: (folder / str(position)).read_bytes()
    with upload.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    with naming_both_kinds(manifest.track):
        return backend.agent_image(digest, lambda: upload, manifest.limits)


def _this_machine() -> str:
    return f"run-on-{socket.gethostname()}"


def _left_by_a_killed_run(owner: str) -> bool:
    machine, _, process = owner.partition("/")
    return machine == _this_machine() and not Path("/proc", process).exists()
