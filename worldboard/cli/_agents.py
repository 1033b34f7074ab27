"""Commands that need no server: init and run."""

import itertools
import os
import shlex
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.evidence import Record
    from worldboard.tracks import Manifest

PANEL = "On your own machine"
commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def init(
    track: Annotated[str, typer.Argument(help="The kind of benchmark, such as worldtest.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    kit: Annotated[str | None, typer.Option(help="Another of the track's kits.")] = None,
    dockerfile: Annotated[bool, typer.Option("--dockerfile", help="Add a Dockerfile.")] = False,
    model: options.Model = None,
    settings: options.ModelSettings = None,
) -> None:
    """Write a starter kit that runs as it is."""
    from worldboard.sandboxes.starter import first_benchmark, write_starter
    from worldboard.tracks import get_track

    written = write_starter(
        get_track(track),
        folder,
        kit=kit,
        dockerfile=dockerfile,
        model=model,
        settings=settings or (),
    )
    print(f"Wrote {', '.join(written)} in {folder}. Score it with:")
    command = f"worldboard run {first_benchmark(get_track(track))} {shlex.quote(str(folder))}"
    print(f"    {command}{' --gateway gateway.toml' if model else ''}")


@commands.command(rich_help_panel=PANEL)
def run(
    benchmark: Annotated[
        str,
        typer.Argument(
            metavar="BENCHMARK_OR_PATH",
            help="A shipped benchmark, a data set, or what `download --dev` wrote.",
        ),
    ],
    submission: Annotated[Path, typer.Argument(help=options.SUBMISSION)],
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
        int | None, typer.Option(min=1, show_default="one a core", help="Episodes at once.")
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
    from worldboard.cli._output import progress_of, say, show_cautions, show_result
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
    say(f"Playing {episodes} episodes of {dataset.title}.")
    with progress_of("Episodes") as progress:
        commentary = _Commentary(manifest, track.aggregation.unit, every=logs)
        played = itertools.count(1)
        progress(0, episodes)

        def on_record(record: "Record") -> None:
            commentary.on(record)
            progress(next(played), episodes)

        records = local.play_all(
            submission,
            manifest,
            dataset.files.__getitem__,
            jobs=jobs or options.cores(),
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


class _Commentary:
    """Shows logs as episodes end: by default, the end of one for each way of losing."""

    def __init__(self, manifest: "Manifest", unit: str, *, every: bool) -> None:
        self._manifest = manifest
        self._unit = unit
        self._every = every
        self._explained: set[str | None] = {None}

    def on(self, record: "Record") -> None:
        from worldboard.cli._output import show_log

        if not self._every and record.outcome.fault in self._explained:
            return
        self._explained.add(record.outcome.fault)
        episode = self._manifest.episodes[record.position]
        log = record.log.decode(errors="replace")
        if record.outcome.fault is None:
            log = f"{log.rstrip()}\n{record.outcome.note}".lstrip()
        name = episode.title(self._unit)
        show_log(f"{name}, scored {record.outcome.score:.3f}", log, whole=self._every)
