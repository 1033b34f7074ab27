"""Options that several commands share."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worldboard._cores import usable_cores
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.limits import Limits
    from worldboard.schemas import Recipe
    from worldboard.store import Settings
    from worldboard.tracks import Dataset

DEFAULT_DATA = Path("worldboard-data")
SUBMISSION = (
    "A folder, an archive, agent.py or the name of a Docker image. For some tracks, also a "
    "model's outputs."
)
_LIMITS = "Limits, in place of the track's own"

Data = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="DIR", help=f"The site's data folder. That of `serve` is {DEFAULT_DATA}."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, as the API does.")]
Runs = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=1000,
        metavar="N",
        show_default="3",
        help="Runs of each task, if the track repeats its tasks.",
    ),
]
Model = Annotated[
    str | None, typer.Option(metavar="NAME", help="A language model, for the starter kit to use.")
]
ModelSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model, as temperature=0."),
]
TrackSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A setting of the track's, as in horizon=24."),
]
Conditions = Annotated[
    list[str] | None,
    typer.Option(
        "--condition",
        metavar="NAME",
        help="An extra condition to play, which is not ranked. Several with commas, or 'all'.",
    ),
]
MemoryMib = Annotated[int | None, typer.Option(help="Memory.", rich_help_panel=_LIMITS)]
Cpus = Annotated[
    float | None, typer.Option(metavar="N", help="Processor cores.", rich_help_panel=_LIMITS)
]
ReplySeconds = Annotated[
    float | None, typer.Option(help="The wait for one call.", rich_help_panel=_LIMITS)
]
EpisodeSeconds = Annotated[
    float | None, typer.Option(help="All the waits of one episode.", rich_help_panel=_LIMITS)
]


def complete_track(incomplete: str) -> list[str]:
    from worldboard.tracks import all_tracks

    return [track.name for track in all_tracks() if track.name.startswith(incomplete)]


def complete_kit(ctx: typer.Context, incomplete: str) -> list[str]:
    from worldboard.tracks import all_tracks

    # An option that lacks its value leaves the arguments before it unparsed.
    typed = {ctx.params.get("track"), *ctx.args}
    tracks = [track for track in all_tracks() if track.name in typed] or all_tracks()
    return [kit.name for track in tracks for kit in track.kits if kit.name.startswith(incomplete)]


def complete_benchmark(incomplete: str) -> list[str]:
    """The shipped ones, which takes no network. With none, the shell offers files."""
    from worldboard.tracks import shipped_benchmarks

    return [each.slug for _, each in shipped_benchmarks() if each.slug.startswith(incomplete)]


def role_settings(data: Path | None) -> "Settings":
    """--data, else the URLs in the environment."""
    from worldboard.store import Settings

    return Settings.from_environment() if data is None else Settings.embedded(data)


def site_settings(data: Path | None) -> "Settings":
    """As for a role, and else the folder that `serve` uses by default."""
    if data is None and not os.environ.get("WORLDBOARD_DATABASE_URL"):
        data = DEFAULT_DATA
        unsure = True
    else:
        # A script may well start a site this way, but at a terminal it is often a slip.
        unsure = sys.stderr.isatty()
    if unsure and data is not None and not data.exists():
        print(
            f"Making a new site in {data.resolve()}. To reach another, give --data or "
            "WORLDBOARD_DATABASE_URL.",
            file=sys.stderr,
        )
    return role_settings(data)


def has_site(data: Path | None) -> bool:
    """False if `site_settings` would make a new data folder."""
    if data is None:
        return bool(os.environ.get("WORLDBOARD_DATABASE_URL")) or DEFAULT_DATA.exists()
    return data.expanduser().exists()


def recipe(settings: list[str] | None, **fields: Any) -> "Recipe":
    from worldboard.schemas import Recipe

    return Recipe(settings="\n".join(settings or ()), **fields)


def with_limits(dataset: "Dataset", **given: float | None) -> "Dataset":
    return replace(dataset, limits=changed_limits(dataset.limits, **given))


def changed_limits(limits: "Limits", **given: float | None) -> "Limits":
    from pydantic import ValidationError

    from worldboard.limits import Limits

    changes = {name: value for name, value in given.items() if value is not None}
    try:
        return Limits.model_validate(dict(limits) | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0]).replace("_", "-")
        raise InputError(f"--{option}: {fault['msg'].lower()}.") from None


def cores() -> int:
    """How many episodes to play at once by default. Each may take its full limit of memory."""
    return min(usable_cores(), 8)
