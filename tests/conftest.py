import gc
import os
from unittest.mock import patch

import pytest
from flask import Flask
from jinja2 import FileSystemBytecodeCache

from tests.browsing import chromium
from tests.servers import running_postgres, running_s3
from tests.worldtest.sample import write_dataset
from worldboard.store import _database

SLOWEST_FIRST = ("service", "web", "sandboxes", "relay")


def pytest_collection_finish():
    # Or every full collection walks all that the tests have imported, PyTorch included.
    gc.freeze()
    gc.set_threshold(10_000)


def pytest_collection_modifyitems(items):
    # A slow file that starts last would leave the other processes idle.
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with running_s3() as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def _s3_starts_early(request):
    """SeaweedFS idles through its first 15 s, which other tests can fill."""
    items = request.session.items
    if any(
        "s3" in item.fixturenames or (item.path.parent.name == "store" and "postgres" in item.name)
        for item in items
    ):
        request.getfixturevalue("s3")


@pytest.fixture(scope="session", autouse=True)
def _no_stored_login(tmp_path_factory):
    """Whoever runs the tests may be logged in to a real site."""
    with patch.dict(os.environ, XDG_CONFIG_HOME=str(tmp_path_factory.mktemp("config"))):
        for name in ("WORLDBOARD_URL", "WORLDBOARD_TOKEN"):
            os.environ.pop(name, None)
        yield


@pytest.fixture(scope="session", autouse=True)
def _templates_compile_once(tmp_path_factory):
    """And not for each test's app. The cache goes by their text."""
    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with patch.object(Flask, "jinja_options", {"bytecode_cache": cache}):
        yield


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """A SQLite file with the schema alone, which is quicker to copy than to make."""
    path = tmp_path_factory.mktemp("empty") / "site.db"
    engine = _database.connect(f"sqlite:///{path}")
    _database.migrate(engine)
    engine.dispose()
    return path


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """A data set of three tasks, which `tests.worldtest.sample.SOLVER` solves."""
    return write_dataset(tmp_path_factory.mktemp("sample") / "dataset")


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright holds the thread's event loop, which other tests need."""
    with chromium() as launched:
        yield launched
