"""Hub ids, with the real client and a hub of the test's own."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

# Its shared client keeps the address that it first sees, which must not be the test's.
import huggingface_hub.hf_api  # noqa: F401
import pytest
from huggingface_hub import constants

from tests.video.test_importing import SHORT, SPANS, WRIST, check, film, imported, lerobot
from worldboard.errors import DatasetError
from worldboard.tracks import fetch_data

COMMIT = "c0ffee00" * 5
_PATH = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?")


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.answer()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def answer(self):
        asked = _PATH.fullmatch(unquote(urlsplit(self.path).path))
        repository, verb, revision, name = asked.groups() if asked else [None] * 4
        if repository not in self.server.repositories:
            code = "GatedRepo" if repository == "lab/gated" else "RepoNotFound"
            return 400 if repository == "lab/faulty" else 404, self.error(repository, code), b""
        if revision not in (None, "v3.0", COMMIT):
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        files = self.server.repositories[repository]
        tags = {path: hashlib.sha1(data).hexdigest() for path, data in files.items()}
        if verb == "resolve":
            self.server.fetched.add(name)
            return 200, {"X-Repo-Commit": COMMIT, "ETag": f'"{tags[name]}"'}, files[name]
        tree = [{"type": "file", "path": n, "size": len(files[n]), "oid": tags[n]} for n in files]
        reply = tree if verb == "tree" else {"id": repository, "sha": COMMIT}
        return 200, {}, json.dumps(reply).encode()

    def error(self, repository, code):
        return {} if repository == "lab/faulty" else {"X-Error-Code": code}

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repositories, server.fetched = {}, set()
        address = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("text", ["lab/arm", "hf://datasets/lab/arm@v3.0"])
def test_a_hub_id_imports_with_only_the_camera_that_is_used(hub, text):
    hub.repositories["lab/arm"] = lerobot()
    folder = fetch_data(text)
    assert hub.fetched == {"meta/info.json"}
    check(imported(folder, **SHORT)[0], SPANS)
    assert not any(WRIST in name for name in hub.fetched)


def test_a_large_data_set_is_sampled_from_a_few_of_its_files(hub):
    hub.repositories["lab/arm"] = lerobot([(10, 10)] * 12)
    recordings, notes = imported(fetch_data("lab/arm"), **SHORT, rollouts=12)
    assert len(recordings) == 12 and "12 of 24 episodes" in notes
    assert sum(name.endswith(".mp4") for name in hub.fetched) == 8


def test_plain_videos_on_the_hub_import(hub):
    hub.repositories["lab/clips"] = {"train/a.mp4": film(0, 30), "train/b.mp4": film(30, 30)}
    check(imported(fetch_data("lab/clips"), **SHORT)[0], [(0, 30), (30, 60)], has_actions=False)


def test_a_track_that_is_named_is_the_only_one_asked(hub):
    hub.repositories["lab/arm"] = lerobot()
    with pytest.raises(DatasetError, match="Download it, and give its folder"):
        fetch_data("lab/arm", "worldtest")
    assert hub.fetched == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lab/absent", "no folder here, and no data set on the hub"),
        ("lab/gated", "Accept its terms"),
        ("lab/faulty", "could not be fetched"),
        ("lab/text@v9", "no such revision"),
        ("lab/text", "(?s)no format that can be fetched.*video: "),
        ("./lab/arm", "does not exist"),
    ],
)
def test_what_the_hub_cannot_give_is_explained(hub, text, cause):
    hub.repositories["lab/text"] = {"README.md": b""}
    with pytest.raises(DatasetError, match=cause):
        fetch_data(text)
