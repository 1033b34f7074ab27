"""The four conditions, played on the same scenarios."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from worldboard import evidence, language_model, local
from worldboard.errors import InputError, SubmissionError
from worldboard.experiments.memory._report import Played, Report, Trial, report
from worldboard.gateway import Config
from worldboard.results import summarise
from worldboard.tracks import Manifest, Progress, get_track
from worldboard.tracks.embodied import KINDS, ORIENTATIONS, Rules, draw_dataset

_GROUNDED = Path(__file__).with_name("_grounded.py")


@dataclass(frozen=True)
class Condition:
    name: str
    memory: str
    restarts: bool = False


CONDITIONS = (
    Condition("stateless", "stateless"),
    Condition("transcript", "transcript"),
    Condition("grounded", "own"),
    Condition("grounded-restart", "own", restarts=True),
)


@dataclass(frozen=True)
class Design:
    model: str
    settings: Mapping[str, Any]
    gateway: Config
    kinds: Sequence[str] = KINDS[:1]
    seeds: int = 3
    """Scenarios of each kind, in each orientation."""
    calls: int = 60
    orientations: Sequence[str] = ORIENTATIONS


def run(design: Design, folder: Path, jobs: int, watch: Callable[[str], Progress]) -> Report:
    """Leaves each condition's evidence in `folder`, and plays none again that is there already."""
    if "memory" in design.settings:
        raise InputError("The experiment sets `memory` itself. Leave that setting out.")
    # The kit counts these itself, and would count afresh after the restart.
    if "calls_per_phase" in design.settings:
        raise InputError("The experiment limits calls itself. Give --calls, not calls_per_phase.")
    if unknown := [kind for kind in design.kinds if kind not in KINDS]:
        raise InputError(f"There is no kind {unknown[0][:40]!r}. Use: {', '.join(KINDS)}.")
    played = {each.name: _play(each, design, folder, jobs, watch(each.name)) for each in CONDITIONS}
    return report(design.model, design.settings, design.calls, played)


def _play(
    condition: Condition, design: Design, folder: Path, jobs: int, progress: Progress
) -> Played:
    track = get_track("embodied")
    restart_after = max(1, design.calls // 6) if condition.restarts else None
    rules = Rules(calls=design.calls, restart_after=restart_after)
    kinds = list(dict.fromkeys(design.kinds))
    dataset = draw_dataset(kinds, design.orientations, range(design.seeds), rules=rules)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    settings = {**design.settings, "memory": condition.memory}
    settings = language_model.with_api(design.gateway, design.model, settings)
    kit = language_model.kit_files(design.model, settings, _GROUNDED.read_bytes())
    upload = language_model.pack(kit)

    setup = hashlib.sha256(manifest.to_bytes() + upload).hexdigest()
    kept = folder / f"{condition.name}.json"
    if kept.exists():
        return _earlier(kept, setup)
    records = _records(upload, manifest, dataset.files, design.gateway, jobs, progress)
    with (folder / f"{condition.name}.zip").open("wb") as file:
        evidence.write_bundle(
            file,
            subject=evidence.Subject(benchmark=f"memory-{condition.name}"),
            manifest=manifest,
            result=summarise(manifest, {each.position: each.outcome for each in records}).result,
            records=records,
            read_file=dataset.files.__getitem__,
        )
    played = Played(setup=setup, trials=list(map(_trial, records)))
    kept.with_suffix(".part").write_text(played.model_dump_json())
    kept.with_suffix(".part").replace(kept)
    return played


def _trial(record: evidence.Record) -> Trial:
    spent = any(each.status == HTTPStatus.PAYMENT_REQUIRED for each in record.exchanges)
    return Trial(outcome=record.outcome, cost=dict(record.cost), out_of_budget=spent)


def _earlier(kept: Path, setup: str) -> Played:
    try:
        played = Played.model_validate_json(kept.read_bytes())
    except ValueError:
        played = None
    if played is None or played.setup != setup:
        raise InputError(
            f"{kept} is not from this experiment: its model, settings or scenarios differ. Name "
            "a new folder."
        )
    return played


def _records(
    upload: bytes,
    manifest: Manifest,
    files: Mapping[str, bytes],
    models: Config,
    jobs: int,
    progress: Progress,
) -> Iterable[evidence.Record]:
    ended = 0

    def on_record(record: evidence.Record) -> None:
        nonlocal ended
        # Else a mistyped name would be reported as a model that never crosses.
        if not any(each.response is not None for each in record.exchanges):
            log = record.log.decode(errors="replace").strip()[-1000:]
            raise SubmissionError(f"No model answered, so the experiment stops.\n{log}")
        ended += 1
        progress(ended, len(manifest.episodes))

    with tempfile.TemporaryDirectory(prefix="worldboard-") as scratch:
        (path := Path(scratch, "agent.zip")).write_bytes(upload)
        return local.play_all(
            path, manifest, files.__getitem__, jobs=jobs, on_record=on_record, models=models
        )
