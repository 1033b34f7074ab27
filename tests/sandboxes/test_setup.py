"""Choosing a back end, our own images, and packing a folder."""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.sandboxes.uploads import on_shell
from worldboard.errors import InputError, PlatformError, SubmissionError
from worldboard.sandboxes import SandboxSettings, _recipes, open_backend, pack_submission
from worldboard.sandboxes._listing import Listing
from worldboard.sandboxes._unpacker.wire import Entry


@pytest.fixture
def no_docker(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    monkeypatch.delenv("WORLDBOARD_SANDBOX", raising=False)


def test_docker_comes_first():
    assert open_backend("tests", SandboxSettings(sandbox="auto")).name == "docker"


def test_without_docker_bubblewrap_is_used(no_docker):
    assert open_backend("tests").name == "bubblewrap"


def test_with_neither_the_refusal_says_what_to_install(no_docker, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PlatformError, match=r"(?s)install docker\.io.*install bubblewrap"):
        open_backend("tests")


def test_asking_for_gvisor_never_gives_something_weaker(open_bench, request):
    with pytest.raises(PlatformError, match="absent-runtime"):
        open_bench("docker", sandbox_runtime="absent-runtime").python("pass")
    request.getfixturevalue("no_docker")
    with pytest.raises(PlatformError, match="runsc, which needs Docker"):
        open_backend("tests", SandboxSettings(sandbox_runtime="runsc"))


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("WORLDBOARD_SANDBOX", "chroot")
    with pytest.raises(InputError, match="WORLDBOARD_SANDBOX: input should be 'auto'"):
        open_backend("tests")


def test_importing_the_package_does_not_import_docker():
    code = "import sys, worldboard.sandboxes; print('docker' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"False\n"


def test_text_survives_a_host_whose_locale_is_ascii(tmp_path):
    upload = on_shell("WORKDIR /é\nCOPY ü .\nENV A=ß\nCMD echo $A $PWD/* ø", **{"ü": ""})
    code = f"""
import pathlib, sys
from tests.sandboxes.conftest import Bench
bench = Bench("bubblewrap", pathlib.Path({str(tmp_path)!a}))
sys.stdout.buffer.write(bench.prints(sys.stdin.buffer.read()).encode())
bench.close()"""
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], input=upload, env=ascii_only)
    assert printed.decode() == "ß /é/ü ø"


def test_the_judge_image_takes_extra_packages_and_follows_their_changes(
    bench, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "seventh_track").mkdir()
    code = "import seventh_track, worldboard.judge; print(seventh_track.RULES)"
    # Both back ends name the image alike, so the quicker one shows that it follows a change.
    for rules in ("old", "newer") if bench.backend.name == "bubblewrap" else ("old",):
        (tmp_path / "seventh_track" / "__init__.py").write_text(f"RULES = {rules!r}")
        image = bench.backend.judge_image(["seventh_track"])
        try:
            assert bench.python(code, image).stdout == f"{rules}\n"
        finally:
            bench.backend.discard(image)


def test_the_judges_key_follows_the_library_through_linked_folders(tmp_path, monkeypatch):
    library, linked = tmp_path / "worldboard", tmp_path / "tracks"
    library.mkdir(), linked.mkdir()
    (library / "tracks").symlink_to(linked)
    _recipes.runtime_key()
    monkeypatch.setattr(_recipes, "_LIBRARY", library)
    keys = []
    for text in ("a = 1", "a = 2", "a = 1"):
        (linked / "rules.py").write_text(text)
        keys.append(_recipes.judge_key([]))
    assert keys[0] == keys[2] != keys[1]


def test_our_images_start_from_bytecode(quick):
    code = """
import importlib.machinery as machinery
machinery.SourceFileLoader.source_to_code = lambda self, data, path: exit(f"compiled {path}")
import json, numpy, pydantic, worldboard.agent, worldboard.judge
print("none compiled")"""
    outcome = quick.python(code, quick.backend.judge_image())
    assert outcome.stdout == "none compiled\n", outcome.stderr


@pytest.mark.parametrize(
    "entry",
    [
        Entry("../x", "file"),
        Entry("/x", "file"),
        Entry("folder/..", "folder"),
        Entry("link/x", "file"),
        Entry("link", "folder"),
        Entry("x", "hardlink", target="../outside"),
        Entry("x", "hardlink", target="link"),
        Entry("proc", "symlink", target="/"),
        Entry("x", "file", size=-1),
        Entry("x", "file", size=101),
    ],
    ids=repr,
)
def test_the_worker_does_not_believe_the_unpacker(entry):
    listing = Listing(max_bytes=100, max_files=10, on_runtime=False)
    listing.admit(Entry("folder", "folder"))
    listing.admit(Entry("link", "symlink", target="/"))
    with pytest.raises(PlatformError, match="unsafe entry"):
        listing.admit(entry)


@pytest.fixture
def folder(tmp_path):
    files = {
        "agent.py": "print(open('alias').read())",
        "data/weights": "packed",
        ".git/HEAD": "",
        ".venv/x": "",
        "env/pyvenv.cfg": "",
        "data/__pycache__/x.pyc": "",
        "._agent.py": "",
    }
    for name, text in files.items():
        (tmp_path / "agent" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "agent" / name).write_text(text)
    (tmp_path / "agent/alias").symlink_to(tmp_path / "agent/data/weights")
    return tmp_path / "agent"


def test_a_packed_folder_runs_and_has_no_clutter(quick, folder):
    packed = pack_submission(folder, folder / "upload")
    with tarfile.open(pack_submission(folder, packed)) as archive:
        assert archive.getnames() == ["agent.py", "alias", "data", "data/weights"]
    assert quick.prints(packed.read_bytes()) == "packed"


def test_packing_depends_on_content_alone(folder, tmp_path):
    first = pack_submission(folder, tmp_path / "first").read_bytes()
    os.utime(folder / "agent.py", (1, 1))
    (folder / "agent.py").chmod(0o600)
    shutil.rmtree(folder / ".git")
    assert pack_submission(folder, tmp_path / "second").read_bytes() == first


def test_files_packed_on_windows_are_executable(folder, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        packed = pack_submission(folder, tmp_path / "upload")
    with tarfile.open(packed) as archive:
        assert archive.getmember("agent.py").mode == 0o755


def test_a_file_is_copied_as_it_is(folder, tmp_path):
    assert pack_submission(folder / "data/weights", tmp_path / "copy").read_text() == "packed"


def test_packing_refuses_with_the_cause(folder, tmp_path):
    (folder / "outside").symlink_to(tmp_path)
    (tmp_path / "empty").mkdir()
    for name, cause in {"agent": "outside the folder", "empty": "is empty", "no": "exist"}.items():
        with pytest.raises(SubmissionError, match=cause):
            pack_submission(tmp_path / name, tmp_path / "upload")
