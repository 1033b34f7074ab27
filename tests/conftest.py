import pytest

from tests.servers import running_postgres
from tests.worldtest.sample import write_dataset

SLOWEST_FIRST = ("service", "web", "sandboxes", "relay")


def pytest_collection_modifyitems(items):
    # A slow file that starts last would leave the other processes idle.
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """A data set of three tasks, which `tests.worldtest.sample.SOLVER` solves."""
    return write_dataset(tmp_path_factory.mktemp("sample") / "dataset")
