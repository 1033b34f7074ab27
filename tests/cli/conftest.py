"""The command, in this process, against a site with no worker."""

import shutil
import signal
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner

from tests.listening import at_url
from tests.web.stage import Stage
from worldboard.app import create_app
from worldboard.cli import _app
from worldboard.errors import WorldboardError
from worldboard.store import Settings, Site


@dataclass
class Hosted:
    url: str
    stage: Stage
    requests: list

    def token(self, user):
        return self.stage.bearer(user)["Authorization"].removeprefix("Bearer ")


@pytest.fixture(scope="package")
def hosted(tmp_path_factory, empty_database):
    folder = tmp_path_factory.mktemp("hosted")
    shutil.copy(empty_database, folder / "site.db")
    urls = {"database_url": f"sqlite:///{folder}/site.db", "blob_url": str(folder / "blobs")}
    with Site(Settings(**urls, max_upload_mib=2, lease_seconds=600, rate_limits=False)) as site:
        app, requests = create_app(site), []

        def watched(environ, start_response):
            requests.append((environ["REQUEST_METHOD"], environ.get("HTTP_AUTHORIZATION")))
            return app(environ, start_response)

        stage = Stage(site)
        stage.publish("maze")
        with at_url(watched) as url:
            yield Hosted(url, stage, requests)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Gives all that was printed, with the error that `main` would add."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def command(*arguments, input=None, **settings):
        env = {f"WORLDBOARD_{name.upper()}": value for name, value in settings.items()}
        done = CliRunner().invoke(_app, list(map(str, arguments)), input, env)
        if isinstance(done.exception, WorldboardError):
            return f"{done.output}Error: {done.exception}"
        assert done.exit_code == 0, (done.output, done.exception)
        return done.output

    return command
