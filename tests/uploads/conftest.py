"""The tests share one site on each database, and each has users of its own."""

import pytest

from tests.uploads.counter import Counter
from tests.web.stage import Stage
from worldboard.app import create_app
from worldboard.store import Settings, Site


def _shared(folder, database_url, blob_url):
    settings = Settings(
        database_url=database_url,
        blob_url=blob_url,
        blob_cache_dir=folder / "cache",
        max_upload_mib=16,
        upload_part_mib=1,
        lease_seconds=600,
    )
    with Site(settings) as site:
        stage = Stage(site)
        stage.publish("maze")
        stage.publish("other")
        yield create_app(site), stage


@pytest.fixture(scope="package")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    yield from _shared(folder, f"sqlite:///{folder}/site.db", str(folder / "blobs"))


@pytest.fixture(scope="package")
def production(tmp_path_factory, postgres, s3):
    yield from _shared(tmp_path_factory.mktemp("cache"), postgres.new_database(), s3.new_store())


@pytest.fixture(params=["embedded", "production"])
def shared(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def ada(shared):
    return Counter(*shared)


@pytest.fixture
def eve(shared):
    return Counter(*shared)


@pytest.fixture
def configure(shared, monkeypatch):
    site = shared[1].site

    def configure(**settings):
        monkeypatch.setattr(site, "settings", Settings(**dict(site.settings) | settings))

    return configure
