"""An organiser's commands for versions that exist."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.schemas import Benchmark, Changes, Placing
    from worldboard.store import Site
    from worldboard.store.versions.lifecycle import Step

commands = typer.Typer()


def _number(text: str) -> int:
    if not re.fullmatch(r"v?[1-9][0-9]{0,8}", text):
        raise typer.BadParameter(f"{text!r} is no version. Give its number, as in 2 or v2.")
    return int(text.removeprefix("v"))


Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The benchmark.")]
Number = Annotated[int, typer.Argument(metavar="VERSION", parser=_number, help="As in 2 or v2.")]
Source = Annotated[
    int | None,
    typer.Option(
        "--from", metavar="VERSION", parser=_number, help="By default, the published one before."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@commands.command("list")
def list_(
    slug: Annotated[str | None, typer.Argument(metavar="[SLUG]", help="Only this one.")] = None,
    data: options.Data = None,
    as_json: options.AsJson = False,
) -> None:
    """List versions, drafts too, with their snapshots."""
    from worldboard.cli._output import plain
    from worldboard.schemas import History
    from worldboard.store import Site
    from worldboard.store.versions import history

    with Site(options.site_settings(data)) as site:
        found = history.versions(site, slug, drafts=True) if slug else history.everything(site)
    if as_json:
        print(History(items=found).model_dump_json(indent=2))
        return
    for version in found:
        print(f"{_state(version)} Digest {version.digest[:12]}")
        for each in version.snapshots:
            print(plain(f"    /snapshots/{each.id}  {each.taken_at:%Y-%m-%d}  {each.label}"))


@commands.command()
def changes(
    slug: Slug,
    number: Number,
    source: Source = None,
    data: options.Data = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what a version changed, and how the scores of re-run uploads moved."""
    from worldboard.store import Site
    from worldboard.store.versions import history

    with Site(options.site_settings(data)) as site:
        found = history.changes_of_any(site, slug, source, number)
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        _show_changes(found)


@commands.command()
def discard(slug: Slug, number: Number, data: options.Data = None, yes: Yes = False) -> None:
    """Delete a draft, with its submissions."""
    from worldboard.store import Site
    from worldboard.store.versions import lifecycle

    with Site(options.site_settings(data)) as site:
        _confirm(site, slug, number, "discard", yes=yes)
        lifecycle.discard(site, slug, number)
    print(f"Discarded the draft {slug} v{number}.")


@commands.command()
def close(
    slug: Slug,
    number: Number,
    at: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="Not now, but as in '2030-06-30 18:00': UTC unless a zone follows. Or 'never'.",
        ),
    ] = None,
    data: options.Data = None,
    yes: Yes = False,
) -> None:
    """End submissions and show the sealed scores, now or at a date."""
    from worldboard.schemas import Terms
    from worldboard.store import Site
    from worldboard.store.versions import lifecycle

    with Site(options.site_settings(data)) as site:
        if at is None:
            _confirm(site, slug, number, "close", yes=yes)
            print(_state(lifecycle.close(site, slug, number)))
        else:
            terms = Terms(closes_at=None if at.lower() == "never" else at)
            print(_state(lifecycle.set_terms(site, slug, number, terms)))


@commands.command()
def retire(slug: Slug, number: Number, data: options.Data = None, yes: Yes = False) -> None:
    """Close a version, and make its hidden episodes public."""
    from worldboard.store import Site
    from worldboard.store.versions import lifecycle

    with Site(options.site_settings(data)) as site:
        _confirm(site, slug, number, "retire", yes=yes)
        print(_state(lifecycle.retire(site, slug, number)))


@commands.command()
def quota(
    slug: Slug,
    number: Number,
    daily: Annotated[
        str | None, typer.Option(metavar="N", help="In any 24 hours, or 'site' for the site's own.")
    ] = None,
    total: Annotated[
        str | None, typer.Option(metavar="N", help="In all, or 'site' for the site's own.")
    ] = None,
    data: options.Data = None,
) -> None:
    """Set or show how many submissions a team may make."""
    from worldboard.schemas import Terms
    from worldboard.store import Site
    from worldboard.store.versions import benchmarks, lifecycle

    given = {"daily": daily, "total": total}
    terms = {
        f"{name}_quota": _quota(name, text) for name, text in given.items() if text is not None
    }
    with Site(options.site_settings(data)) as site:
        if terms:
            lifecycle.set_terms(site, slug, number, Terms.model_validate(terms))
        most = benchmarks.get_any(site, slug, number).quota
    print(f"Submissions of a team to {slug} v{number}: {most.daily} a day, {most.total} in all.")


@commands.command()
def conditions(
    slug: Slug,
    number: Number,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Those that every new submission plays, or 'all'."
        ),
    ] = None,
    none: Annotated[bool, typer.Option("--none", help="Leave all of them to submitters.")] = False,
    data: options.Data = None,
) -> None:
    """Set or show which extra conditions every submission plays."""
    from worldboard.cli._output import plain
    from worldboard.schemas import Terms
    from worldboard.store import Site
    from worldboard.store.versions import benchmarks, lifecycle

    if names and none:
        raise InputError("Give either the names of conditions, or --none.")
    with Site(options.site_settings(data)) as site:
        if names or none:
            lifecycle.set_terms(site, slug, number, Terms(conditions=",".join(names or ())))
        offered = benchmarks.get_any(site, slug, number).conditions
    for each in offered:
        who = "every submission" if each.required else "on request"
        print(plain(f"{each.name} ({who}; episodes: {each.episodes}): {each.description}"))
    if not offered:
        print(f"{slug} v{number} has no extra conditions.")


@commands.command()
def rerun(
    slug: Slug,
    number: Number,
    source: Source = None,
    all_scored: Annotated[
        bool, typer.Option("--all", help="Every scored submission, and not only the entries.")
    ] = False,
    data: options.Data = None,
) -> None:
    """Score another version's entries on this one."""
    from worldboard.schemas import RerunOrder
    from worldboard.store import Site
    from worldboard.store.versions import reruns

    with Site(options.site_settings(data)) as site:
        done = reruns.queue(site, slug, number, RerunOrder(source=source, all_scored=all_scored))
    print(
        f"From {slug} v{done.source} to v{number}. Queued: {len(done.queued)}. "
        f"There already: {done.skipped}."
    )


@commands.command()
def snapshot(
    slug: Slug,
    number: Number,
    label: Annotated[str, typer.Option(help="Such as the paper that will cite it.")],
    sealed: Annotated[bool, typer.Option("--sealed", help="Of the sealed board.")] = False,
    data: options.Data = None,
) -> None:
    """Freeze a board for good, and print its address on the site."""
    from worldboard.schemas import SnapshotOrder
    from worldboard.store import Site
    from worldboard.store.versions import snapshots

    with Site(options.site_settings(data)) as site:
        taken = snapshots.take(site, slug, number, SnapshotOrder(label=label, sealed=sealed))
    print(f"/snapshots/{taken.id}")


def _confirm(site: "Site", slug: str, number: int, step: "Step", *, yes: bool) -> None:
    from worldboard.cli._output import say
    from worldboard.store.versions import notices

    for sentence in notices.before(site, slug, number, step):
        say(sentence)
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError("This cannot be undone, so nothing was done. To go ahead, add --yes.")
    typer.confirm(f"{step.capitalize()} {slug} v{number}?", abort=True, err=True)


def _quota(option: str, text: str) -> int | None:
    if text != "site" and not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise InputError(f"--{option} is {text[:40]!r}. Give a number from 1, or 'site'.")
    return None if text == "site" else int(text)


def _state(version: "Benchmark") -> str:
    state = "a draft" if version.state == "draft" else version.state
    closing = "It has no closing date."
    if version.closes_at is not None:
        verb = "closed" if version.is_over else "closes"
        closing = f"It {verb} on {version.closes_at:%Y-%m-%d at %H:%M} UTC."
    return f"{version.slug} v{version.version} is {state}. {closing}"


def _show_changes(found: "Changes") -> None:
    from worldboard.cli._output import plain
    from worldboard.schemas import notation

    def shown(value: object) -> object:
        return "none" if value is None else value

    def standing(of: "Placing") -> str:
        rank = f" (rank {notation.ranks(of.rank_ci, ' to ')})" if of.rank_ci else ""
        return notation.score(of.score) + rank

    lines = [f"{found.new.slug}, from v{found.old.version} to v{found.new.version}"]
    lines += [f"{each.name}: {shown(each.old)} -> {shown(each.new)}" for each in found.settings]
    for split in found.splits:
        lines.append(
            f"{split.split} tasks: {split.added} added, {split.removed} removed, "
            f"{split.changed} changed, {split.unchanged} unchanged"
        )
        lines += [f"    {how}: {', '.join(names)}" for how, names in split.names or () if names]
    for move in found.moves:
        lines.append(f"{move.name} ({move.team}): {standing(move.old)} -> {standing(move.new)}")
    print(plain("\n".join(lines)))
