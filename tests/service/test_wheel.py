"""The wheel, installed away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.servers import serving, worldboard

PROJECT = Path(__file__).parents[2]

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    maturin = Path(sys.executable).with_name("maturin")
    subprocess.run([maturin, "build", "--release", "--out", folder], cwd=PROJECT, check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def test_wheel_adds_one_name_to_site_packages(wheel):
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"worldboard"}


def test_installed_wheel_does_the_main_job(wheel, tmp_path, sample_folder):
    uv, python = shutil.which("uv"), tmp_path / "venv" / "bin" / "python"
    subprocess.run([uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    locked = ("--constraints", PROJECT / "requirements.lock", "--no-verify-hashes")
    install = [uv, "pip", "install", "--compile-bytecode", "--python", python, *locked, wheel]
    subprocess.run(install, check=True)
    program = [python.with_name("worldboard")]
    # A package of the user's own, with the name of one of our folders.
    (tmp_path / "app.py").write_text("raise ImportError")

    with serving(tmp_path, "--workers", 2, program=program) as served:
        admin = served.client("organiser", "--admin")
        for baseline in httpx.get(f"{served.url}/api/v1/submissions").json()["items"]:
            admin.cancel(baseline["id"])
        served.organise("benchmark", "import", sample_folder, "--name", "sample", "--runs", 1)
        worldboard("init", "worldtest", "mine", program=program, cwd=tmp_path)
        submitted = admin.wait(admin.submit("sample", tmp_path / "mine").id)
        assert submitted.result.diagnostics.lost == []
        assert "mine" in httpx.get(f"{served.url}/benchmarks/sample").text
