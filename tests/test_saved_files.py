"""Every format that comes as several files, in every way that a desktop saves or packs them."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from tests.state.playing import judged, manifest_of, outcomes_of_upload, two_games
from tests.states.files import row, save
from tests.video.saving import npy, pngs, written, zipped
from tests.video.test_importing import SHORT, film, lerobot
from tests.worldtest.sample import PROGRAM, write_dataset
from worldboard import handout
from worldboard._desktops import as_text
from worldboard.errors import SubmissionError
from worldboard.evidence import Record, Subject, verify, write_bundle
from worldboard.judge._stand_in import StandIn
from worldboard.publishing import gather, read_data
from worldboard.sandboxes import pack_submission
from worldboard.sandboxes._unpacker.build import read_instructions
from worldboard.sandboxes._unpacker.copying import without_ignored
from worldboard.sandboxes._unpacker.storage import Budget, keep
from worldboard.sandboxes._unpacker.submission import examine
from worldboard.sandboxes._unpacker.tree import File
from worldboard.schemas import ImportOrder, Outcome, Recipe
from worldboard.tracks import ImportOptions, get_track, track_for_data, unwatched
from worldboard.tracks.state._storage import Label
from worldboard.tracks.video._reading import read_predictions, read_with_truth
from worldboard.tracks.video._rollouts import Shape
from worldboard.tracks.worldtest._private import find_programs

FRAMES = np.random.default_rng(0).integers(0, 256, (2, 3, 8, 8, 3), np.uint8)
TEXTS = (".py", "Dockerfile", ".dockerignore", ".sexp", ".json", ".yaml", ".txt")
CLUTTER = ("Thumbs.db", "Desktop.ini", ".DS_Store", "Icon\r")


@dataclass(frozen=True)
class Format:
    files: Callable[[], dict[str, bytes]]
    read: Callable[[Path], object]
    takes_zips: bool = True
    """Otherwise an import unpacks it first."""
    is_hashed: bool = False
    """Its text may not change."""


def files_of(write):
    with TemporaryDirectory() as name:
        write(folder := Path(name))
        paths = filter(Path.is_file, folder.rglob("*"))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def as_upload(path):
    return pack_submission(path, path.with_name("packed")).read_bytes()


def program(path):
    kind, top = examine(keep([as_upload(path)]), Budget(2**20, 100, 0))
    top = without_ignored(top)
    files = {
        parts[-1].lower(): node.content for parts, node in top.walk() if isinstance(node, File)
    }
    if kind == "source":
        return sorted(files), read_instructions(files["dockerfile"])
    return {name: compile(file.read(999), "", "exec").co_consts for name, file in files.items()}


def imported(**settings):
    def read(path):
        options = ImportOptions(settings={name: str(value) for name, value in settings.items()})
        dataset = track_for_data(path).read(path, options)
        return [(e.task.lower(), [dataset.files[n] for n in e.files]) for e in dataset.episodes]

    return read


def state_data(folder):
    save(folder / "drift/test.parquet", [row(f"ep_{n}", seed=n) for n in range(2)])
    (folder / "drift/meta.json").write_text('{\n"max_entities": 6\n}')


def worldproof():
    files = {}
    for action, id in enumerate(("a", "b")):
        files[f"{id}/manifest.json"] = b'{\n"context_id": "c", "lossy_source": true\n}'
        files[f"{id}/actions.npy"] = npy(np.full((3, 2), action))
        for role, frames in (("context", 0), ("ground_truth", action), ("predictions", 1)):
            files |= pngs(f"{id}/{role}/frame_{{}}.png", FRAMES[frames])
    return files


def with_truth(path):
    return [
        (rollout.truth.tobytes(), bool(rollout.twin_of), prediction.lossy)
        for rollout, prediction in read_with_truth(path)
    ]


def rollouts(path):
    read = read_predictions(path, ["r_0", "r_1"], Shape(3, 8, 8, 3))
    return [(id, prediction.frames.tobytes()) for id, prediction in read]


@cache
def games():
    return two_games(2)


def state_outputs():
    return {
        f"{id}.npy": npy(np.full((20, label.entities, 3), 0.25))
        for label in map(Label.of, games().episodes)
        for id in label.ids
    }


def dev_download():
    return dict(handout.dev_split("Games", manifest_of(games()), games().files.__getitem__))


def bundle():
    dataset, track = games(), get_track("state")
    upload, episodes = io.BytesIO(zipped(state_outputs())), dict(enumerate(dataset.episodes))
    _, piece = next(track.file_submissions().split(upload, dataset.rules, episodes))
    outcome = Outcome.model_validate(judged(dataset, episodes[0], channel := StandIn(track, piece)))
    write_bundle(
        file := io.BytesIO(),
        subject=Subject(benchmark="games"),
        manifest=manifest_of(dataset),
        result=None,
        records=[Record(0, outcome, channel.transcript.pack(), b"")],
        read_file=dataset.files.__getitem__,
    )
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


FORMATS = {
    "agent": Format(
        lambda: {"agent.py": "import b\nx = 'é'\n".encode(), "b.py": b"y = 2\n"}, program
    ),
    "Dockerfile": Format(
        lambda: {
            "Dockerfile": b'FROM worldboard-runtime\nCOPY . \\\n /a\nCMD ["python"]\n',
            ".dockerignore": b"*.0\n*.1\n",
            "agent.py": b"pass\n",
            "weights.0": b"0",
        },
        program,
    ),
    "Autumn programs": Format(
        lambda: {"walker.sexp": PROGRAM.encode()},
        lambda path: [as_text(each.read_bytes()) for each in find_programs(path)],
        takes_zips=False,
    ),
    "AutumnBench": Format(lambda: files_of(write_dataset), imported(), takes_zips=False),
    "LeRobot": Format(
        lambda: lerobot(((12,),)),
        lambda path: [files for _, files in imported(**SHORT)(path)],
        takes_zips=False,
    ),
    "videos": Format(
        lambda: {"a.mp4": film(0, 12), "a.npy": npy(np.arange(12.0))},
        imported(**SHORT),
        takes_zips=False,
    ),
    "game states": Format(lambda: files_of(state_data), imported(), takes_zips=False),
    "worldproof": Format(worldproof, with_truth),
    "rollouts": Format(lambda: {f"r_{n}.npy": npy(FRAMES[n]) for n in range(2)}, rollouts),
    "a stack": Format(lambda: {"all.npy": npy(FRAMES), "ids.txt": b"r_1\nr_0\n"}, rollouts),
    "predicted states": Format(
        state_outputs, lambda path: outcomes_of_upload(games(), as_upload(path))
    ),
    "dev download": Format(dev_download, lambda path: handout.read_dev_split(path)[1]),
    "evidence": Format(bundle, verify, is_hashed=True),
}


def in_text(encoding):
    return lambda files: {
        name: data.decode().replace("\n", "\r\n").encode(encoding) if name.endswith(TEXTS) else data
        for name, data in files.items()
    }


def cluttered(files):
    files = {f"My work/copy (2)/{name}": data for name, data in files.items()}
    for path in list(map(Path, files)):
        litter = [path.with_name(name) for name in (*CLUTTER, f"{path.name}:Zone.Identifier")]
        litter += [path.with_name(f"._{path.name}"), "__MACOSX" / path.with_name(f"._{path.name}")]
        files |= dict.fromkeys(map(str, litter), b"\0\5\26\7")
    return files


WAYS = {
    "Notepad": in_text("utf-8-sig"),
    "PowerShell": in_text("utf-16"),
    "upper case": lambda files: {name.upper(): data for name, data in files.items()},
    "wrapped and cluttered": cluttered,
}


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_however_it_is_saved_it_reads_as_the_clean_files_do(format, tmp_path):
    files = format.files()
    clean = format.read(written(tmp_path / "clean", files))
    assert clean and not getattr(clean, "faults", None)
    for way, resaved in WAYS.items():
        if format.is_hashed and way in ("Notepad", "PowerShell"):
            continue
        assert format.read(written(tmp_path / way, resaved(files))) == clean, way
        on_windows = {name.replace("/", "\\"): data for name, data in resaved(files).items()}
        (archive := tmp_path / "saved.zip").write_bytes(zipped(on_windows))
        if format.takes_zips:
            assert format.read(archive) == clean, f"{way}, zipped"
        else:
            with gather(archive, ImportOrder()) as unpacked:
                assert format.read(unpacked.data) == clean, f"{way}, zipped"


def test_a_zip_with_the_spaces_that_macos_writes_is_titled_as_its_folder_is(tmp_path):
    clip = {"Screen Recording 10.00.00\N{NARROW NO-BREAK SPACE}AM.mp4": film(0, 12)}
    (tmp_path / "clips.zip").write_bytes(zipped(clip))
    recipe = Recipe(settings="CONTEXT=2\nhorizon=4\nper-recording=1")
    assert read_data(tmp_path / "clips.zip", recipe, unwatched)[1].title == "clips"


@pytest.mark.parametrize(("name", "kind"), [("agent.py", "script"), ("Dockerfile", "source")])
def test_the_txt_that_notepad_adds_is_looked_past(name, kind):
    upload = zipped({f"{name}.txt": b"FROM = 1", "a.py": b"(", "b.py": b"("})
    assert examine(keep([upload]), Budget(2**20, 100, 0))[0] == kind


@pytest.mark.parametrize("listed", [b"", b"r_1\n"])
def test_a_list_of_ids_that_is_cut_short_is_not_passed_over(listed, tmp_path):
    with pytest.raises(SubmissionError, match=r"ids\.txt lists . of the 2 ids"):
        rollouts(written(tmp_path, {"all.npy": npy(FRAMES), "ids.txt": listed}))


def test_a_file_added_to_an_unpacked_bundle_is_named(tmp_path):
    folder = written(tmp_path, bundle() | {"notes.txt": b"It scored 1."})
    assert "'notes.txt', which is no part" in verify(folder).faults[0]
