import json

import pytest

from tests.servers import serving, worldboard
from tests.worldtest.sample import SOLVER


@pytest.fixture(scope="package")
def served(tmp_path_factory, sample_folder):
    """A site with the sample data alone. Baselines would keep every test waiting."""
    folder = tmp_path_factory.mktemp("served")
    with serving(folder, "--workers", 2, max_upload_mib=1024, shipped="none") as served:
        served.organise("benchmark", "import", sample_folder, "--name", "sample", "--runs", 2)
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
    done = worldboard("run", sample_folder, solver, "--runs", 2, "--json", "--evidence", bundle)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), bundle
