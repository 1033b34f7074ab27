import shutil
import socket
import subprocess
import sys

import httpx
import pytest

from tests.listening import at_url
from tests.servers import environment
from tests.web.stage import Stage
from worldboard.app import create_app
from worldboard.store import Settings, Site

RUN_WEB = """
import sys
from worldboard.hosting.web import run_web
from worldboard.store import Settings
run_web(Settings.from_environment(), int(sys.argv[1]), 1)
"""


@pytest.fixture
def settings():
    """A test overrides these by parametrising."""
    return {}


@pytest.fixture
def site(tmp_path, settings, empty_database):
    shutil.copy(empty_database, tmp_path / "site.db")
    usual = {
        "database_url": f"sqlite:///{tmp_path / 'site.db'}",
        "blob_url": str(tmp_path / "blobs"),
        "max_upload_mib": 2,
        "lease_seconds": 600,
    }
    with Site(Settings(**usual | settings)) as site:
        yield site


@pytest.fixture
def stage(site):
    stage = Stage(site)
    stage.publish("maze")
    return stage


@pytest.fixture
def app(stage):
    return create_app(stage.site)


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def url(app):
    with at_url(app) as url:
        yield url


@pytest.fixture
def gunicorn_url(stage):
    """The site under gunicorn, as the web role runs it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = subprocess.Popen(
            [sys.executable, "-c", RUN_WEB, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env=environment(**stage.site.settings.model_dump(exclude_none=True)),
        )
    try:
        httpx.get(f"{address}/healthz", timeout=120).raise_for_status()
        yield address
    finally:
        server.terminate()
        server.wait()
