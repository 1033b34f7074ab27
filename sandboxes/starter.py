"""Writes a starter kit: a track's baseline agent, ready to run and to change."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from worldboard import language_model
from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.tracks import Track

_DOCKERFILE = """\
# Python, numpy and worldboard.agent. Any other image will do, if its command speaks the protocol.
FROM worldboard-runtime
COPY . /agent
WORKDIR /agent
CMD ["python", "agent.py"]
"""

_README = """\
# An agent for the {track} track

{summary}

    worldboard run {benchmark} .
    worldboard login URL
    worldboard submit {benchmark} . --wait

`run` scores it here, on the public episodes, with the server's judge and limits. `--only PATTERN`
plays some tasks alone, and `--logs` shows what the agent printed. `login` stores a token from your
account page on the site at URL, and is needed once.

One process plays one episode. It has no network, and can write only to /tmp. The rules of the
track come in the first message: see `episode.instructions`.
"""

_OUTPUTS = """
## Or submit {noun}

A model that needs your own hardware can run there, on the benchmark's inputs:

    worldboard download {benchmark} ../inputs
    worldboard submit {benchmark} OUTPUTS --wait

{formats}

To score them here first, make them from the public split:

    worldboard download {benchmark} ../dev --local
    worldboard run {benchmark} OUTPUTS

Keep those folders outside this one, which is uploaded whole.
"""


def write_starter(
    track: Track,
    folder: Path,
    *,
    kit: str | None = None,
    dockerfile: bool = False,
    model: str | None = None,
    settings: Sequence[str] = (),
) -> list[str]:
    """Give the names of the files written. Overwrites nothing."""
    summary, files = _choose(track, kit, model, settings)
    if dockerfile:
        files["Dockerfile"] = _DOCKERFILE.encode()
    if not (folder / "README.md").exists():
        files["README.md"] = _readme(track, summary).encode()
    for name in files:
        if (folder / name).exists():
            raise ConflictError(f"{folder / name} exists already. Name a new or an empty folder.")
    try:
        write_files(files, folder)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}. Name another.") from None
    return list(files)


def write_files(files: Mapping[str, bytes], folder: Path) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def first_benchmark(track: Track) -> str:
    return track.shipped[0].slug if track.shipped else "BENCHMARK"


def _readme(track: Track, summary: str) -> str:
    benchmark = first_benchmark(track)
    text = _README.format(track=track.name, summary=summary, benchmark=benchmark)
    if outputs := track.file_submissions():
        text += _OUTPUTS.format(noun=outputs.noun, formats=outputs.formats, benchmark=benchmark)
    return text


def _choose(
    track: Track, name: str | None, model: str | None, settings: Sequence[str]
) -> tuple[str, dict[str, bytes]]:
    """A kit's summary, and its files."""
    if name == language_model.KIT_NAME or model is not None or settings:
        if model is None or name not in (None, language_model.KIT_NAME):
            raise InputError("For the language-model kit, give --model NAME and no other --kit.")
        chosen = language_model.parse_settings(settings)
        return language_model.SUMMARY, language_model.kit_files(model, chosen)
    if not track.kits:
        raise NotFoundError(f"Track {track.name} has no starter kit.")
    kit = track.kit(name or track.kits[0].name)
    return kit.summary, kit.files()
