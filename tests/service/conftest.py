import json
from contextlib import contextmanager

import pytest

from tests.servers import serving, worldboard
from tests.worldtest.sample import SOLVER


@contextmanager
def serving_sample(folder, sample_folder, sandbox):
    """A site with the sample data alone. Baselines would keep every test waiting."""
    settings = {"max_upload_mib": 1024, "shipped": "none", "sandbox": sandbox}
    with serving(folder, "--workers", 2, **settings) as served:
        served.organise("benchmark", "import", sample_folder, "--name", "sample", "--runs", 2)
        yield served


@pytest.fixture(scope="package")
def served(tmp_path_factory, sample_folder):
    """On bubblewrap, whose sandboxes start ten times as fast as Docker's."""
    with serving_sample(tmp_path_factory.mktemp("served"), sample_folder, "bubblewrap") as served:
        yield served


@pytest.fixture(scope="package")
def solver(tmp_path_factory):
    path = tmp_path_factory.mktemp("solver") / "agent.py"
    path.write_text(SOLVER)
    return path


@pytest.fixture(scope="package")
def local_run(tmp_path_factory, sample_folder, solver):
    """The solver's result by `worldboard run`, and its evidence."""
    bundle = tmp_path_factory.mktemp("run") / "evidence.zip"
    flags = ("--runs", 2, "--json", "--evidence", bundle)
    done = worldboard("run", sample_folder, solver, *flags, sandbox="bubblewrap")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), bundle
