import pytest

from tests.ladder.climbing import Climbing
from tests.ladder.track import track
from worldboard import stats
from worldboard.app import create_app
from worldboard.store import Settings, Site
from worldboard.tracks import _registry


@pytest.fixture
def database(request, tmp_path):
    """SQLite, unless a test is parametrised otherwise."""
    if getattr(request, "param", None) == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/site.db"


@pytest.fixture
def site(database, tmp_path):
    settings = Settings(database_url=database, blob_url=str(tmp_path / "blobs"), max_attempts=2)
    with Site(settings.model_copy(update={"lease_seconds": 600})) as site:
        yield site


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(_registry, "all_tracks", lambda: (track,))


@pytest.fixture
def ladder(site, registered, monkeypatch):
    # Bootstrapping the other views for each submission would be most of these tests' time.
    monkeypatch.setattr(stats, "AGGREGATES", ("mean",))
    return Climbing(site)


@pytest.fixture
def app(ladder):
    return create_app(ladder.site)
