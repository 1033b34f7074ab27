"""An organiser's commands. They work on the site's own storage, whether or not it is running."""

import signal
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _importing, _people, _versions
from worldboard.cli import _options as options
from worldboard.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from worldboard.store import Site

admin = _people.commands
benchmark = typer.Typer(help="Make, publish, close and retire versions.", no_args_is_help=True)
benchmark.add_typer(_importing.commands)
benchmark.add_typer(_versions.commands)


@benchmark.command()
def publish(
    slugs: Annotated[
        list[str],
        typer.Argument(
            metavar="SLUG...", help="Such as worldtest.", autocompletion=options.complete_benchmark
        ),
    ],
    data: options.Data = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="The draft to publish, if not the newest.")
    ] = None,
    draft: _importing.Draft = False,
    seal: Annotated[bool, typer.Option("--seal", help=_importing.SEAL)] = False,
    sealed_from: _importing.SealedFrom = None,
) -> None:
    """Publish a benchmark's draft. Where there is none, generate the shipped benchmark."""
    from worldboard.cli._progress import progress_of
    from worldboard.hosting import shipped
    from worldboard.store import Site
    from worldboard.store.identity import audit
    from worldboard.store.versions import lifecycle

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    makes_anew = draft or seal or sealed_from is not None
    if version is not None and (makes_anew or len(slugs) > 1):
        raise InputError("--version names a draft that exists. Give one slug, and no other option.")
    if not options.has_site(data):
        # A mistyped name must not leave a new site behind.
        for slug in slugs:
            _check_shipped(slug, could_be_a_draft=not makes_anew)
    with Site(options.site_settings(data)) as site:
        waiting = {} if makes_anew else _newest_drafts(site)
        if version is not None:
            waiting = {slugs[0]: version}
        for slug in set(slugs) - waiting.keys():
            _check_shipped(slug, could_be_a_draft=not makes_anew)
        for slug in dict.fromkeys(slugs):
            if slug in waiting:
                _importing.report(lifecycle.publish(site, slug, waiting[slug]), is_new=True)
            elif makes_anew:
                _make_shipped(site, slug, draft=draft, seal=seal, sealed_from=sealed_from)
            else:
                with progress_of(f"Making the tasks of {slug}") as progress:
                    made = shipped.publish(site, slug, progress)
                audit.note(site, "version.publish", f"{slug} v{made.version}", "shipped")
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
    from worldboard.store import Site
    from worldboard.store.identity import audit
    from worldboard.store.versions import benchmarks
    from worldboard.tracks import get_track
    from worldboard.worker import queue_baselines

    with Site(options.site_settings(data)) as site:
        latest = benchmarks.get(site, slug)
        track = get_track(latest.track)
        kits = [track.kit(name) for name in kit] if kit else track.kits
        queued = queue_baselines(site, slug, latest.version, kits)
        audit.note(site, "version.baselines", f"{slug} v{latest.version}", ", ".join(queued))
    print(f"Queued {', '.join(queued) or 'nothing new'} on {slug} v{latest.version}.")


def _newest_drafts(site: "Site") -> dict[str, int]:
    """Of the benchmarks whose newest version is one."""
    from worldboard.store.versions import history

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
    from worldboard.cli._progress import progress_of
    from worldboard.publishing import gather
    from worldboard.schemas import ImportOrder, Recipe
    from worldboard.store.versions import drafting
    from worldboard.worker import queue_baselines

    recipe = Recipe(seal=seal)
    with (
        gather(sealed_from, ImportOrder()) if sealed_from else nullcontext() as materials,
        progress_of(f"Making the tasks of {slug}") as progress,
    ):
        source = drafting.from_shipped(slug, progress)
        held_out = drafting.Source(*materials.reader(progress)) if materials else None
        candidate = drafting.make(site, slug, source, recipe, held_out)
    made, is_new = drafting.publish(site, candidate, recipe, draft=draft)
    queue_baselines(site, slug, made.version)
    _importing.report(made, is_new)
