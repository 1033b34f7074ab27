"""The `diagnose` command: a report card for video rollouts that carry their own truth."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from worldboard.cli._agents import PANEL
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.tracks.video._card import Card

_Item = TypeVar("_Item")
_LEARNED = "Learned metrics, which need worldboard[learned]"
_SITE_ONLY = ("origin", "lost")

commands = typer.Typer()


def _source(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="SOURCE",
        help=f"A hub id or a folder of weights for {what}. Implies --learned.",
        rich_help_panel=_LEARNED,
    )
    return option


@commands.command(rich_help_panel=PANEL)
def diagnose(
    rollouts: Annotated[
        Path,
        typer.Argument(
            metavar="ROLLOUTS",
            help="worldproof's folders, an npz of context, truth and prediction, or a folder of "
            "either.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the card as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the card as one HTML file.")
    ] = None,
    learned: Annotated[
        bool,
        typer.Option(
            "--learned", help="Add LPIPS and FVD, as in papers.", rich_help_panel=_LEARNED
        ),
    ] = False,
    perceptual_weights: Annotated[str | None, _source("the perceptual distance")] = None,
    video_weights: Annotated[str | None, _source("the Fréchet distance")] = None,
) -> None:
    """Find where a video model breaks, from rollouts that carry their own truth."""
    from worldboard.cli._output import plain, say
    from worldboard.tracks.video import _card, _reading

    _check_paths(rollouts, html)
    sources = (perceptual_weights, video_weights)
    networks = _card.Learned(*sources) if learned or any(sources) else None
    card = _card.diagnose(_counting(_reading.read_with_truth(rollouts)), networks)
    if html:
        _write_file(card, rollouts, html)
        say(f"Wrote {html}.")
    if as_json:
        findings = [asdict(finding) for finding in _card.verdict(card)]
        fields = {name: each for name, each in asdict(card).items() if name not in _SITE_ONLY}
        print(json.dumps({"verdict": findings, **fields}, indent=2, allow_nan=False))
    else:
        text = plain(_card.in_brief(card, explaining_learned=networks is not None))
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _check_paths(rollouts: Path, html: Path | None) -> None:
    """Before the work, which may take minutes."""
    if not rollouts.exists():
        raise InputError(f"There is no {rollouts}. Give a file or a folder of rollouts.")
    if html is None:
        return
    if html.is_dir():
        raise InputError(f"--html: {html} is a folder. Name a file, such as {html / 'card.html'}.")
    if not html.parent.is_dir():
        raise InputError(f"--html: there is no folder {html.parent}. Make it first.")
    if html.exists() and html.samefile(rollouts):
        raise InputError(f"--html: {html} holds the rollouts. Name another file.")


def _counting(items: Iterable[_Item]) -> Iterator[_Item]:
    """A reader does not know how many rollouts will come, so there is a count and no bar."""
    from worldboard.cli._progress import progress_bar

    with progress_bar() as bar:
        task = bar.add_task("Measuring", total=None)
        for number, item in enumerate(items, 1):
            bar.update(task, description=f"Measuring rollout {number}")
            yield item


def _write_file(card: "Card", rollouts: Path, html: Path) -> None:
    from worldboard.app import standalone
    from worldboard.tracks.video import _card, _reading
    from worldboard.tracks.video._showcase import SHOWCASE

    # The worst rollouts are known only at the end, and no frames were kept.
    reel = _card.reel_of(card, _reading.read_with_truth(rollouts))
    title = rollouts.resolve().name
    page = standalone.render(title, _card.extent(card), _card.draw(card), SHOWCASE, reel)
    # A file's name need not be valid Unicode.
    html.write_text(page, "utf-8", errors="replace")
