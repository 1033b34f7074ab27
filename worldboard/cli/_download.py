"""The command that fetches what a model's outputs are made from."""

import shlex
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._remote import PANEL
from worldboard.errors import ConflictError, InputError

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def download(
    benchmark: Annotated[
        str, typer.Argument(help="Such as video-arcade.", autocompletion=options.complete_benchmark)
    ],
    target: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new folder, or a name that ends in .zip."),
    ] = None,
    dev: Annotated[
        bool, typer.Option("--dev", help="The public split with its answers, for `run`.")
    ] = False,
    local: Annotated[
        bool,
        typer.Option("--local", help="As --dev, with no server: of whatever `run` takes."),
    ] = False,
    version: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="An earlier version.")
    ] = None,
    settings: options.TrackSettings = None,
) -> None:
    """Fetch a benchmark's inputs, to run your model on and submit its outputs."""
    if local and version is not None:
        raise InputError("--version names a version on a server. Leave it out, or --local.")
    if settings and not local:
        raise InputError("A site's benchmark has its settings already. Leave out --set.")
    is_dev = dev or local
    target = target or Path(f"{Path(benchmark).resolve().name}-{'dev' if is_dev else 'inputs'}")
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise ConflictError(f"{target} exists already. Name a new or an empty folder.")
    place = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that an interrupted download leaves nothing that looks whole.
    with tempfile.TemporaryDirectory(dir=place.parent, prefix=".worldboard-") as folder:
        archive, unpacked = Path(folder, "zip"), Path(folder, "files")
        if local:
            _make(benchmark, archive, settings)
        else:
            version = _fetch(benchmark, archive, version, dev=dev)
        if target.suffix == ".zip":
            archive.replace(place)
        else:
            with zipfile.ZipFile(archive) as files:
                files.extractall(unpacked)
            place.mkdir(exist_ok=True)
            for each in unpacked.iterdir():
                each.replace(place / each.name)
    if is_dev:
        print(f"Wrote the dev split, with its answers, to {target}. Score outputs for it with:")
        print(f"    worldboard run {shlex.quote(str(target))} OUTPUTS")
    else:
        print(f"Wrote the inputs to {target}. Run your model on them, then:")
        print(f"    worldboard submit {benchmark} OUTPUTS --version {version} --wait")


def _fetch(slug: str, archive: Path, version: int | None, *, dev: bool) -> int:
    from worldboard.cli._progress import progress_bar
    from worldboard.client import Client
    from worldboard.limits import MIB

    with Client() as client, progress_bar() as bar:
        task = bar.add_task("Downloading", total=None)
        version = client.benchmark(slug, version).version
        client.inputs(
            *(slug, archive),
            version=version,
            dev=dev,
            on_progress=lambda size: bar.update(task, description=f"Got {size // MIB} MiB"),
        )
    return version


def _make(benchmark: str, archive: Path, settings: list[str] | None) -> None:
    from worldboard import handout, local
    from worldboard.cli._progress import progress_of
    from worldboard.tracks import Manifest

    with progress_of("Making tasks") as progress:
        track, dataset = local.load_benchmark(benchmark, options.recipe(settings), progress)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    files = handout.dev_split(dataset.title, manifest, dataset.files.__getitem__)
    with archive.open("wb") as file:
        file.writelines(handout.zipped(files))
