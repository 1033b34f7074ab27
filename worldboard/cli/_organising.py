"""An organiser's commands. They work on the site's own storage, whether or not it is running."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard._plurals import plural
from worldboard.cli import _options as options
from worldboard.cli import _people, _versions
from worldboard.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from worldboard.schemas import Benchmark
    from worldboard.store import Site

admin = _people.commands
benchmark = typer.Typer(help="Make, publish, close and retire versions.", no_args_is_help=True)
benchmark.add_typer(_versions.commands)

Draft = Annotated[bool, typer.Option("--draft", help="Make a draft, which only organisers see.")]
Seal = Annotated[bool, typer.Option("--seal", help="Draw the tasks again, as a sealed split.")]
SealedFrom = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Held-out data, as a sealed split.")
]


@benchmark.command("import")
def import_(
    path: Annotated[
        str, typer.Argument(help="A data set's folder or hub id, or a folder of worlds.")
    ],
    name: Annotated[str, typer.Option(metavar="SLUG", help="The benchmark's name in addresses.")],
    data: options.Data = None,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="The data is not public: keep it and its logs hidden.")
    ] = False,
    title: Annotated[str | None, typer.Option(help="Its name on pages.")] = None,
    draft: Draft = False,
    seal: Seal = False,
    sealed_from: SealedFrom = None,
    runs: options.Runs = None,
    settings: options.TrackSettings = None,
    conditions: Annotated[
        list[str] | None,
        typer.Option(
            "--condition", metavar="NAME", help="Every submission plays this extra one, or 'all'."
        ),
    ] = None,
    memory_mib: options.MemoryMib = None,
    cpus: options.Cpus = None,
    reply_seconds: options.ReplySeconds = None,
    episode_seconds: options.EpisodeSeconds = None,
) -> None:
    """Publish a data set as a benchmark's next version, or make a draft of it."""
    from worldboard.cli._output import progress_of
    from worldboard.limits import Limits
    from worldboard.store import Site, benchmarks, drafting
    from worldboard.tracks import locate_data

    recipe = options.recipe(
        settings,
        title=title or None,
        hidden=hidden,
        runs=runs,
        seal=seal,
        conditions=",".join(conditions or ()),
        memory_mib=memory_mib,
        cpus=cpus,
        reply_seconds=reply_seconds,
        episode_seconds=episode_seconds,
    )
    options.changed_limits(Limits(), **recipe.model_dump(include=set(Limits.model_fields)))
    drafting.check(name, recipe, held_out=sealed_from is not None)
    with progress_of("Making tasks") as progress:
        source = drafting.from_path(locate_data(path), recipe, progress)
        held_out = drafting.from_path(sealed_from, recipe, progress) if sealed_from else None
        with Site(options.site_settings(data)) as site:
            candidate = drafting.make(site, name, source, recipe, held_out)
            made, is_new = benchmarks.publish_candidate(site, candidate, draft=draft)
            _note_made(site, made, is_new)
    _report(made, is_new)


@benchmark.command()
def publish(
    slugs: Annotated[list[str], typer.Argument(metavar="SLUG...", help="Such as worldtest.")],
    data: options.Data = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="The draft to publish, if not the newest.")
    ] = None,
    draft: Draft = False,
    seal: Seal = False,
    sealed_from: SealedFrom = None,
    in_background: Annotated[bool, typer.Option("--in-background", hidden=True)] = False,
) -> None:
    """Publish a benchmark's draft. Where there is none, generate the shipped benchmark."""
    from worldboard.cli._output import progress_of
    from worldboard.hosting import shipped
    from worldboard.store import Site, lifecycle

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    makes_anew = draft or seal or sealed_from is not None
    if version is not None and (makes_anew or len(slugs) > 1):
        raise InputError("--version names a draft that exists. Give one slug, and no other option.")
    if not options.has_site(data):
        # A mistyped name must not leave a new site behind.
        for slug in slugs:
            _check_shipped(slug, could_be_a_draft=not makes_anew)
    with Site(options.site_settings(data)) as site:
        waiting = {} if makes_anew or in_background else _newest_drafts(site)
        if version is not None:
            waiting = {slugs[0]: version}
        for slug in set(slugs) - waiting.keys():
            _check_shipped(slug, could_be_a_draft=not makes_anew)
        for slug in dict.fromkeys(slugs):
            if slug in waiting:
                _report(lifecycle.publish(site, slug, waiting[slug]), is_new=True)
                _versions.note(site, "publish", slug, waiting[slug])
            elif makes_anew:
                _make_shipped(site, slug, draft=draft, seal=seal, sealed_from=sealed_from)
            else:
                with progress_of(f"Making the tasks of {slug}") as progress:
                    made = shipped.publish(site, slug, progress, in_background=in_background)
                if not in_background:
                    _versions.note(site, "publish", slug, made.version, "shipped")
                state = "a draft" if made.state == "draft" else made.state
                print(f"{slug} v{made.version} is {state}. Digest {made.digest}")


@benchmark.command()
def baselines(
    slug: _versions.Slug,
    kit: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only such kits of its track.")
    ] = None,
    data: options.Data = None,
) -> None:
    """Put the track's kits on a benchmark's board, those that take hours too."""
    from worldboard.store import Site, benchmarks
    from worldboard.tracks import get_track
    from worldboard.worker import queue_baselines

    with Site(options.site_settings(data)) as site:
        latest = benchmarks.get(site, slug)
        track = get_track(latest.track)
        kits = [track.kit(name) for name in kit] if kit else track.kits
        queued = queue_baselines(site, slug, latest.version, kits)
        _versions.note(site, "baselines", slug, latest.version, ", ".join(queued))
    print(f"Queued {', '.join(queued) or 'nothing new'} on {slug} v{latest.version}.")


def _newest_drafts(site: "Site") -> dict[str, int]:
    """Of the benchmarks whose newest version is one."""
    from worldboard.store import history

    newest = {each.slug: each for each in reversed(history.everything(site))}
    return {slug: each.version for slug, each in newest.items() if each.state == "draft"}


def _check_shipped(slug: str, *, could_be_a_draft: bool) -> None:
    from worldboard.tracks import find_shipped

    try:
        find_shipped(slug)
    except NotFoundError as error:
        no_draft = f"{slug!r} has no new draft to publish. " if could_be_a_draft else ""
        raise NotFoundError(f"{no_draft}{error}") from None


def _make_shipped(
    site: "Site", slug: str, *, draft: bool, seal: bool, sealed_from: Path | None
) -> None:
    from worldboard.cli._output import progress_of
    from worldboard.schemas import Recipe
    from worldboard.store import benchmarks, drafting
    from worldboard.worker import queue_baselines

    recipe = Recipe(seal=seal)
    with progress_of(f"Making the tasks of {slug}") as progress:
        source = drafting.from_shipped(slug, progress)
        held_out = drafting.from_path(sealed_from, recipe, progress) if sealed_from else None
        candidate = drafting.make(site, slug, source, recipe, held_out)
    made, is_new = benchmarks.publish_candidate(site, candidate, draft=draft)
    _note_made(site, made, is_new)
    queue_baselines(site, slug, made.version)
    _report(made, is_new)


def _note_made(site: "Site", made: "Benchmark", is_new: bool) -> None:
    if is_new:
        _versions.note(site, "import", made.slug, made.version, made.state)


def _report(made: "Benchmark", is_new: bool) -> None:
    from worldboard.cli._output import show_cautions

    is_draft = made.state == "draft"
    name = f"{'the draft ' if is_draft else ''}{made.slug} v{made.version}"
    verb = ("Made" if is_draft else "Published") if is_new else "Nothing has changed since"
    sealed = f" Sealed tasks: {made.sealed_tasks}." if made.sealed_tasks else ""
    runs = plural(made.unit).capitalize()
    print(
        f"{verb} {name}. Tasks: {made.tasks}. {runs} of each: {made.runs}. "
        f"Data: {'hidden' if made.hidden else 'public'}.{sealed}\nDigest {made.digest}"
    )
    show_cautions(made.cautions)
    if is_draft:
        print(f"Only organisers see it until `worldboard benchmark publish {made.slug}`.")
    elif made.is_over:
        print("It has closed. For a new board on the same data, add --draft.")
