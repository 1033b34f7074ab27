"""Commands that need no server: init and run."""

import itertools
import math
import os
import shlex
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard._plurals import counted
from worldboard.cli import _options as options
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.evidence import Record
    from worldboard.tracks import Manifest

PANEL = "On your own machine"
_LONG_SECONDS = 180
commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def init(
    track: Annotated[
        str,
        typer.Argument(
            help="The kind of benchmark, such as worldtest.", autocompletion=options.complete_track
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    kit: Annotated[
        str | None,
        typer.Option(help="Another of the track's kits.", autocompletion=options.complete_kit),
    ] = None,
    dockerfile: Annotated[bool, typer.Option("--dockerfile", help="Add a Dockerfile.")] = False,
    model: options.Model = None,
    settings: options.ModelSettings = None,
) -> None:
    """Write a starter kit that runs as it is."""
    from worldboard.sandboxes.starter import first_benchmark, write_starter
    from worldboard.tracks import get_track

    chosen = get_track(track.lower())
    written = write_starter(
        chosen, folder, kit=kit, dockerfile=dockerfile, model=model, settings=settings or ()
    )
    target = f"{first_benchmark(chosen)} {_as_typed(str(folder))}"
    print(
        f"Wrote {', '.join(written)} in {folder}.\n\nScore it here:\n"
        f"    worldboard run {target}{' --gateway gateway.toml' if model else ''}\n\n"
        "Put it on a site's board:\n"
        f"    worldboard login URL\n    worldboard submit {target} --wait"
    )
    if len(chosen.shipped) > 1:
        print(f"\nThe track's benchmarks: {', '.join(each.slug for each in chosen.shipped)}.")


@commands.command(rich_help_panel=PANEL)
def run(
    benchmark: Annotated[
        str,
        typer.Argument(
            metavar="BENCHMARK_OR_PATH",
            help="A shipped benchmark, a data set, or what `download --dev` wrote.",
            autocompletion=options.complete_benchmark,
        ),
    ],
    submission: Annotated[str, typer.Argument(help=options.SUBMISSION)],
    as_json: options.AsJson = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Play only such tasks: 'rink/*' or '*/planning'."),
    ] = None,
    conditions: options.Conditions = None,
    logs: Annotated[bool, typer.Option("--logs", help="Show every episode's log.")] = False,
    evidence: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the evidence bundle.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", show_default="one a core", help="Episodes at once."),
    ] = None,
    gateway: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", envvar="WORLDBOARD_GATEWAY", help="The language models on offer."
        ),
    ] = None,
    runs: options.Runs = None,
    settings: options.TrackSettings = None,
    memory_mib: options.MemoryMib = None,
    cpus: options.Cpus = None,
    reply_seconds: options.ReplySeconds = None,
    episode_seconds: options.EpisodeSeconds = None,
) -> None:
    """Score a submission here, on the public episodes, as a server would."""
    from worldboard import local
    from worldboard.cli._output import say, show_cautions, show_result
    from worldboard.cli._progress import progress_of
    from worldboard.cli._sources import as_one_file, find_source
    from worldboard.evidence import Subject, write_bundle
    from worldboard.gateway import read_config
    from worldboard.results import summarise
    from worldboard.tracks import Manifest, choose_conditions

    # So that sandboxes are removed on SIGTERM as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The images on this machine are the user's own, so a Dockerfile may start from any.
    os.environ.setdefault("WORLDBOARD_HOST_BASES", "*")
    if evidence is not None and (evidence.is_dir() or not evidence.parent.is_dir()):
        raise InputError(f"--evidence {evidence} must name a file in a folder that exists.")
    source = find_source(submission)
    models = read_config(gateway) if gateway else None
    with progress_of("Making tasks") as progress:
        recipe = options.recipe(settings, runs=runs)
        track, dataset = local.load_benchmark(benchmark, recipe, progress)
    if only:
        dataset = local.narrowed(dataset, only)
    dataset = options.with_limits(
        dataset,
        memory_mib=memory_mib,
        cpus=cpus,
        reply_seconds=reply_seconds,
        episode_seconds=episode_seconds,
    )
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    chosen = choose_conditions(manifest, conditions or ())
    episodes = len(
        [*manifest.positions(manifest.ranked_split), *manifest.condition_positions(chosen)]
    )
    jobs = jobs or options.cores()
    forecast = _Forecast(manifest, offers_a_part=not only)
    say(f"Playing {counted(episodes, 'episode')} of {dataset.title}, {jobs} at a time.")
    if each := track.episode_seconds(manifest.rules):
        forecast.tell(each * math.ceil(episodes / jobs))
    with as_one_file(source) as upload, progress_of("Episodes") as progress:
        commentary = _Commentary(manifest, track.aggregation.unit, every=logs)
        played = itertools.count(1)
        progress.state("Preparing the submission and its sandboxes")

        def on_record(record: "Record") -> None:
            commentary.on(record)
            progress(next(played), episodes)
            forecast.tell(progress.seconds_left or 0)

        records = local.play_all(
            upload,
            manifest,
            dataset.files.__getitem__,
            jobs=jobs,
            on_ready=lambda: progress(0, episodes),
            on_record=on_record,
            models=models,
            on_outage=lambda outage: say(f"{outage} The episode is played again."),
            conditions=chosen,
        )
    outcomes = {record.position: record.outcome for record in records}
    result = summarise(manifest, outcomes, conditions=chosen).result
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        show_result(
            result,
            track.aggregation.unit,
            track.columns_for(manifest.rules),
            track.references(manifest.rules),
        )
    if spending := _spending(records):
        (say if as_json else print)(spending)
    show_cautions(track.cautions(manifest.rules))
    if evidence is not None:
        with evidence.open("wb") as file:
            write_bundle(
                file,
                subject=Subject(benchmark=Path(benchmark).name),
                manifest=manifest,
                result=result,
                records=records,
                read_file=dataset.files.__getitem__,
            )


def _as_typed(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _spending(records: "Iterable[Record]") -> str | None:
    costs = [record.cost for record in records]
    requests, read, written, usd = (
        sum(cost.get(name, 0) for cost in costs)
        for name in ("requests", "input_tokens", "output_tokens", "usd")
    )
    if not requests:
        return None
    estimated = any(each.estimated for record in records for each in record.exchanges)
    return (
        f"Models: {requests:,.0f} requests, {read:,.0f} tokens in and {written:,.0f} out, "
        f"${usd:,.4f}{', partly estimated' if estimated else ''}"
    )


class _Forecast:
    """Says once that a run will be long, and how to try a part of it."""

    def __init__(self, manifest: "Manifest", *, offers_a_part: bool) -> None:
        tasks = list(dict.fromkeys(episode.task for episode in manifest.episodes))
        self._part = tasks[0] if offers_a_part and tasks[1:] else None
        self._has_told = False

    def tell(self, seconds: float) -> None:
        from worldboard.cli._output import say
        from worldboard.cli._progress import duration

        if self._has_told or seconds < _LONG_SECONDS:
            return
        self._has_told = True
        say(f"This will take about {duration(seconds)}.")
        if self._part:
            say(f"To try one task, stop it with Ctrl-C and add --only {shlex.quote(self._part)}")


class _Commentary:
    """Shows logs as episodes end: by default, the end of one for each way of losing."""

    def __init__(self, manifest: "Manifest", unit: str, *, every: bool) -> None:
        self._manifest = manifest
        self._unit = unit
        self._every = every
        self._explained: set[str | None] = {None}

    def on(self, record: "Record") -> None:
        from worldboard.cli._output import show_log
        from worldboard.schemas import notation

        if not self._every and record.outcome.fault in self._explained:
            return
        self._explained.add(record.outcome.fault)
        episode = self._manifest.episodes[record.position]
        log = record.log.decode(errors="replace")
        if record.outcome.fault is None:
            log = f"{log.rstrip()}\n{record.outcome.note}".lstrip()
        name = episode.title(self._unit)
        show_log(f"{name}, scored {notation.score(record.outcome.score)}", log, whole=self._every)
