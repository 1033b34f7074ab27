import io
import re
import secrets
import subprocess
import tarfile
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from worldboard import Client
from worldboard.cli._progress import Meter, progress_bar
from worldboard.errors import UploadError
from worldboard.sandboxes import preflight
from worldboard.sandboxes.starter import write_files
from worldboard.store.versions import lifecycle

AGENT = b"from worldboard.agent import Episode\n"
BROKEN = b"import sys\n\ndef act(:\n"


@pytest.fixture
def as_user(command, hosted):
    hosted.requests.clear()
    return partial(command, url=hosted.url, token=hosted.token(f"user-{secrets.token_hex(3)}"))


def uploads(hosted):
    return [method for method, _ in hosted.requests if method != "GET"]


def test_what_init_prints_leads_to_a_rank_and_a_link(as_user, hosted):
    assert "worldboard submit worldtest-mini mine --wait" in as_user("init", "worldtest", "mine")
    sent = as_user("submit", "maze", "mine")
    assert "Checked mine: a Python agent" in sent and "Submitted 'mine' to maze v1" in sent
    id = sent.rpartition("worldboard status ")[2].split()[0]
    assert f"{hosted.url}/submissions/{id}" in as_user("status", id)

    hosted.stage.finish(id, 0.75)
    scored = as_user("status", id, "--wait")
    assert "Score 0.750" in scored and "Rank 1 of 1 on maze v1" in scored
    assert f"{hosted.url}/submissions/{id}" in scored

    Path("mine/notes.txt").write_text("A worse attempt.")
    sent = as_user("submit", "maze", "mine", "--name", "MINE", "--json")
    worse = hosted.stage.finish(re.search(r'"id": "(\w+)"', sent)[1], 0.25)
    assert "keeps your best under this name, 0.750" in as_user("status", worse)


def test_a_file_goes_by_its_whole_name_as_in_the_browser(as_user):
    Path("model.py").write_bytes(AGENT)
    assert "Submitted 'model.py'" in as_user("submit", "maze", "model.py")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"agent.py": BROKEN}, "agent.py, line 3"),
        ({"Dockerfile": b"CMD sh"}, "has no FROM"),
        ({"a.py": AGENT, "b.py": AGENT}, "no agent.py, Dockerfile or image"),
        ({"agent.py": AGENT, "weights": secrets.token_bytes(3 * 2**20)}, "limit of 2 MiB"),
    ],
)
def test_faulty_submission_is_not_sent(as_user, hosted, files, cause):
    said = as_user("submit", "maze", write_files(files, Path("mine")))
    assert cause in said.partition("Error:")[2]
    assert uploads(hosted) == []


def test_no_check_leaves_the_fault_to_the_site(as_user):
    folder = write_files({"agent.py": BROKEN}, Path("mine"))
    id = re.search(r'"id": "(\w+)"', as_user("submit", "maze", folder, "--no-check", "--json"))[1]
    assert "It is stopped" in as_user("cancel", id)


@pytest.mark.parametrize(
    "files",
    [
        {"wrapper/agent.py": AGENT.decode().encode("utf-16"), "__MACOSX/._agent.py": b"\0"},
        {"main.py": AGENT, "notes.txt": b"The only script is the agent."},
        {"agent.py": AGENT, "unused.py": BROKEN, ".env.example": b"KEY="},
        {"Dockerfile": b"FROM an-image-of-the-sites\nCMD python4 agent.py\n", "agent.py": BROKEN},
    ],
)
def test_check_passes_what_the_site_takes(as_user, hosted, files):
    with zipfile.ZipFile("mine.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    said = as_user("submit", "maze", "mine.zip", "--check-only")
    assert "No fault was found" in said and "Warning" not in said
    assert uploads(hosted) == []


def test_secret_is_warned_of(as_user):
    folder = write_files({"agent.py": AGENT, "conf/.env": b"KEY=1"}, Path("mine"))
    said = as_user("submit", "maze", folder, "--check-only")
    assert "Warning: The upload holds conf/.env" in said and "No fault" in said


def test_closed_version_and_strange_team_are_told_of_first(as_user, hosted):
    hosted.stage.publish("past")
    lifecycle.close(hosted.stage.site, "past", 1)
    assert "past v1 has closed" in as_user("submit", "past", "missing.py")
    assert "no team called 'x'" in as_user("submit", "maze", "missing.py", "--team", "x")


def test_check_gives_no_verdict_where_the_site_may_know_better(hosted, tmp_path, monkeypatch):
    maze, upload = Client(hosted.url, "").benchmark("maze"), tmp_path / "upload"
    upload.write_bytes(BROKEN)
    [warning] = preflight.examine_upload(upload, maze, "3.99").warnings
    assert "line 3" in warning

    with upload.open("wb") as file:
        np.savez(file, ids=["a"], states=np.zeros((1, 20, 2, 3)))
    with pytest.raises(UploadError, match=r"no agent\.py"):
        preflight.examine_upload(upload, maze, None)
    for track, kind in (("state", "rollouts"), ("only-on-the-site", None)):
        other = maze.model_copy(update={"track": track, "outputs": "rollouts"})
        assert preflight.examine_upload(upload, other, None).kind == kind
    monkeypatch.setattr(preflight, "_MOST_BYTES", 10)
    assert preflight.examine_upload(upload, maze, None).kind is None


@pytest.fixture
def image():
    files = io.BytesIO()
    with tarfile.open(fileobj=files, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(secrets.token_hex(4)))
    name = f"worldboard-test-{secrets.token_hex(4)}"
    subprocess.run(["docker", "import", "-", name], input=files.getvalue(), check=True)
    subprocess.run(["docker", "tag", name, f"{name}:v2"], check=True)
    yield name
    subprocess.run(["docker", "rmi", name, f"{name}:v2"], check=True)


def test_local_image_is_sent_by_name_and_known_again_under_another_tag(as_user, image):
    assert f"Submitted '{image}'" in as_user("submit", "maze", f"{image}:latest")
    assert "sent this very file before" in as_user("submit", "maze", f"{image}:v2")
    assert f"Docker has no image {image}:v3" in as_user("submit", "maze", f"{image}:v3")
    write_files({"agent.py": AGENT}, Path(image))
    assert "a Python agent" in as_user("submit", "maze", image, "--check-only")


def test_local_image_for_another_processor_is_refused_before_it_is_saved(
    as_user, image, monkeypatch
):
    monkeypatch.setattr("platform.machine", lambda: "armv7l")
    said = as_user("submit", "maze", f"{image}:v2")
    assert "docker build --platform linux/arm`" in said and "Saving" not in said


def test_name_that_is_no_path_says_what_was_looked_for(as_user, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    assert "start Docker" in as_user("submit", "maze", "my-agent")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Docker is not installed" in as_user("submit", "maze", "my-agent")
    assert "./my-agent does not exist. Give" in as_user("submit", "maze", "./my-agent")


def test_slow_work_is_reported_without_a_terminal(monkeypatch, capsys):
    bar, clock = progress_bar(), iter([0, 0, 600, 601, 660])
    with monkeypatch.context() as patched:
        patched.setattr("worldboard.cli._progress.monotonic", lambda: next(clock))
        meter = Meter(bar, "Episodes", in_bytes=False)
        for done in range(4):
            meter(done, 63)
    assert capsys.readouterr().err.splitlines() == [
        "Episodes: 1 of 63",
        "Episodes: 3 of 63, about 30 minutes left",
    ]
