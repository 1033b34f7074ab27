"""From an organiser's own data to a version: `benchmark template` and `benchmark import`."""

import os
import shlex
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worldboard._plurals import counted, plural
from worldboard.cli import _options as options
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.schemas import Benchmark, DryRun, ImportOrder, Trial
    from worldboard.store import Site
    from worldboard.store.versions.benchmarks import Candidate

commands = typer.Typer()

Draft = Annotated[bool, typer.Option("--draft", help="Make a draft, which only organisers see.")]
SealedFrom = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Held-out data, as a sealed split.")
]
SEAL = "Draw the tasks again, as a sealed split."

# 1 is bad input, and 2 a wrong command line.
_VERDICTS = {"yes": ("Yes", 0), "no": ("No", 3), "cannot_tell": ("Cannot tell", 4)}
_DRY_RUN = "Dry run"


@commands.command()
def template(
    path: Annotated[Path, typer.Argument(metavar="[DIR]", help="The data's folder.")] = Path(),
    track: Annotated[
        str | None,
        typer.Option(help="List this track's settings.", autocompletion=options.complete_track),
    ] = None,
) -> None:
    """Write a benchmark.toml to fill in."""
    from worldboard.publishing import write_template
    from worldboard.tracks import get_track

    written = write_template(path, get_track(track) if track else None)
    print(f"Wrote {written}. Edit it, and see whether the benchmark can rank:")
    print(f"    worldboard benchmark import {shlex.quote(str(written))} --dry-run")


@commands.command("import")
def import_(
    path: Annotated[
        str,
        typer.Argument(help="A benchmark.toml, data in a folder or an archive, or a hub id."),
    ],
    name: Annotated[
        str | None, typer.Option(metavar="SLUG", help="The benchmark's name in addresses.")
    ] = None,
    data: options.Data = None,
    hidden: Annotated[
        bool | None, typer.Option(help="The data is not public: keep it and its logs hidden.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="Its name on pages.")] = None,
    draft: Draft = False,
    seal: Annotated[bool | None, typer.Option(help=SEAL)] = None,
    sealed_from: SealedFrom = None,
    runs: options.Runs = None,
    settings: options.TrackSettings = None,
    conditions: Annotated[
        list[str] | None,
        typer.Option(
            "--condition", metavar="NAME", help="Every submission plays this extra one, or 'all'."
        ),
    ] = None,
    baselines: Annotated[
        bool | None, typer.Option(help="Put the track's baselines on its board.")
    ] = None,
    as_json: options.AsJson = False,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Publish nothing, and say whether it can rank. The exit status is 0 for yes, 3 "
            "for no, and 4 for cannot tell.",
            rich_help_panel=_DRY_RUN,
        ),
    ] = False,
    play: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=100_000,
            metavar="N",
            show_default="120",
            help="The most episodes that each baseline plays. 0 needs no sandbox.",
            rich_help_panel=_DRY_RUN,
        ),
    ] = None,
    memory_mib: options.MemoryMib = None,
    cpus: options.Cpus = None,
    reply_seconds: options.ReplySeconds = None,
    episode_seconds: options.EpisodeSeconds = None,
) -> None:
    """Publish data as a benchmark's next version. Options go before a benchmark.toml's keys."""
    from worldboard import publishing
    from worldboard.cli._progress import progress_of
    from worldboard.limits import Limits
    from worldboard.store import Site
    from worldboard.store.versions import drafting

    if play is not None and not dry_run:
        raise InputError("--play is for a dry run. Add --dry-run, or leave it out.")
    limits = {"memory_mib": memory_mib, "cpus": cpus}
    limits |= {"reply_seconds": reply_seconds, "episode_seconds": episode_seconds}
    options.changed_limits(Limits(), **limits)
    given = _order(
        benchmark=name,
        title=title or None,
        hidden=hidden,
        runs=runs,
        seal=seal,
        settings="\n".join(settings) if settings else None,
        conditions=",".join(conditions) if conditions else None,
        baselines=baselines,
        play=play,
        **limits,
    )
    local = Path(path) if path and Path(path).exists() else None
    if local is None:
        given = given.model_copy(update={"hub_id": path})
    make, finish = (drafting.draw, _rehearse) if dry_run else (drafting.make, _publish)
    with ExitStack() as stack:
        materials = stack.enter_context(publishing.gather(local, given, held_out=sealed_from))
        order = materials.order
        with progress_of("Making tasks") as progress:
            source, held_out = drafting.from_materials(materials, progress)
            # Only now, so that a slip leaves no new site behind.
            opened = _site_for_dry_run(data) if dry_run else Site(options.site_settings(data))
            site = stack.enter_context(opened)
            candidate = make(site, order.benchmark, source, order, held_out)
        finish(site, candidate, order, draft=draft, as_json=as_json)


def _order(**fields: Any) -> "ImportOrder":
    from worldboard.schemas import ImportOrder

    return ImportOrder(**{name: value for name, value in fields.items() if value is not None})


def _publish(
    site: "Site", candidate: "Candidate", order: "ImportOrder", *, draft: bool, as_json: bool
) -> None:
    from worldboard.cli._output import say
    from worldboard.store.versions import drafting
    from worldboard.worker import queue_baselines

    made, is_new = drafting.publish(site, candidate, order, draft=draft)
    if as_json:
        print(made.model_dump_json(indent=2))
    else:
        report(made, is_new, with_terms=bool(order.terms().model_fields_set))
    if order.baselines and (made.state == "draft" or not draft):
        queued = queue_baselines(site, made.slug, made.version)
        say(f"Baselines queued: {', '.join(queued) or 'none'}.")


def report(made: "Benchmark", is_new: bool, *, with_terms: bool = False) -> None:
    from worldboard.cli._output import show_cautions

    is_draft = made.state == "draft"
    name = f"{'the draft ' if is_draft else ''}{made.slug} v{made.version}"
    same = "The data is still that of" if with_terms else "Nothing has changed since"
    verb = ("Made" if is_draft else "Published") if is_new else same
    print(f"{verb} {name}. {_size(made)}\nDigest {made.digest}")
    if with_terms:
        closes = f"{made.closes_at:%Y-%m-%d %H:%M} UTC" if made.closes_at else "never"
        print(f"Closes: {closes}. Quota: {made.quota.daily} a day, {made.quota.total} in all.")
    show_cautions(made.cautions)
    if is_draft:
        print(f"Only organisers see it until `worldboard benchmark publish {made.slug}`.")
    elif made.is_over:
        print("It has closed. For a new board on the same data, add --draft.")


def _size(version: "Benchmark | DryRun") -> str:
    sealed = f" Sealed tasks: {version.sealed_tasks}." if version.sealed_tasks else ""
    return (
        f"Tasks: {version.tasks}. {plural(version.unit).capitalize()} of each: {version.runs}. "
        f"Data: {'hidden' if version.hidden else 'public'}.{sealed}"
    )


@contextmanager
def _site_for_dry_run(data: Path | None) -> Iterator["Site"]:
    """The real one if there is one, as its secret draws the tasks and its versions may clash."""
    from worldboard.store import Settings, Site

    by_url = data is None and os.environ.get("WORLDBOARD_DATABASE_URL")
    exists = by_url or ((data or options.DEFAULT_DATA).expanduser() / "worldboard.db").exists()
    with (
        tempfile.TemporaryDirectory(prefix="worldboard-") as folder,
        Site(options.site_settings(data) if exists else Settings.embedded(Path(folder))) as site,
    ):
        yield site


def _rehearse(
    site: "Site", candidate: "Candidate", order: "ImportOrder", *, draft: bool, as_json: bool
) -> None:
    from worldboard.cli._progress import progress_of
    from worldboard.local import own_backend
    from worldboard.worker import rehearse

    # So that sandboxes are removed on SIGTERM as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with progress_of("Baselines' episodes") as progress:
        found = rehearse(site, candidate, order, own_backend, progress=progress, draft=draft)
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        _show_dry_run(found)
    raise typer.Exit(_VERDICTS[found.can_rank][1])


def _show_dry_run(found: "DryRun") -> None:
    from worldboard.cli._output import plain, show_table

    fate = "The data is that of" if found.unchanged else "This would be"
    print(f"{fate} {found.benchmark} v{found.version}, on the {found.track} track. {_size(found)}")
    if found.trials:
        print(f"\nEach baseline played {found.played:,} of {counted(found.episodes, 'episode')}.")
        show_table(
            ("Baseline", "Score", "95% interval", "Lost", "Time on one worker"),
            map(_row, found.trials),
        )
    print(f"\nCan it rank? {_VERDICTS[found.can_rank][0]}.")
    for reason in found.reasons:
        print(plain(f"- {reason.text} {reason.fix}".rstrip()))
    print("\nNothing was published.")


def _row(trial: "Trial") -> tuple[str, ...]:
    from worldboard.schemas import notation

    interval = notation.interval(trial.ci) or "none"
    return trial.name, notation.score(trial.score), interval, str(trial.lost), trial.duration
