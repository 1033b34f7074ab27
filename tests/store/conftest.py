import shutil
from functools import cache

import pytest

from tests.store.desk import Desk
from worldboard.store import Settings, Site, _database


@pytest.fixture(scope="session")
def new_settings(request, tmp_path_factory):
    """Makes those of a new site: `sqlite` with a folder, or `postgresql` with S3."""

    def database(kind, folder, copy_of=None):
        if kind == "postgresql":
            return request.getfixturevalue("postgres").new_database(copy_of)
        if copy_of:
            shutil.copy(copy_of.removeprefix("sqlite:///"), folder / "site.db")
        return f"sqlite:///{folder}/site.db"

    @cache
    def template(kind):
        address = database(kind, tmp_path_factory.mktemp("template"))
        engine = _database.connect(address)
        _database.migrate(engine)
        engine.dispose()
        return address

    def new_settings(kind, folder=None, *, migrated=True):
        folder = folder or tmp_path_factory.mktemp("site")
        in_s3 = kind == "postgresql"
        return Settings(
            database_url=database(kind, folder, template(kind) if migrated else None),
            blob_url=request.getfixturevalue("s3").new_store() if in_s3 else str(folder / "blobs"),
            blob_cache_dir=folder / "cache",
            daily_submissions=5,
            max_attempts=3,
            lease_seconds=600,
        )

    return new_settings


@pytest.fixture(params=["sqlite", "postgresql"])
def kind(request):
    return request.param


@pytest.fixture
def settings(request, new_settings, kind, tmp_path):
    """The database has no schema, unless `site` is about to open it anyway."""
    return new_settings(kind, tmp_path, migrated="site" in request.fixturenames)


@pytest.fixture
def site(settings):
    with Site(settings) as site:
        yield site


@pytest.fixture
def desk(site):
    return Desk(site)
