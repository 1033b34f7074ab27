"""Submitting the language-model kit by a model's name alone."""

import io
import json
import zipfile

import pytest

from worldboard import Client

LISTED = """
[upstreams.here]
api = "anthropic"
url = "http://127.0.0.1:9"
needs_key = false
models.small = {}
"""


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "gateway.toml").write_text(LISTED)
    return {"gateway": tmp_path / "gateway.toml"}


def test_name_and_settings_become_the_kit_and_the_same_again_is_free(stage, url):
    with Client(url, stage.bearer()["Authorization"].split()[1]) as client:
        sent, again = (client.submit_model("maze", "small", {"prompt": "A\n=1"}) for _ in range(2))
    assert (sent.name, again.id, again.duplicate) == ("small", sent.id, True)
    with zipfile.ZipFile(stage.site.blobs.path(sent.sha256)) as kit:
        settings = json.loads(kit.read("settings.json"))
        assert settings == {"model": "small", "api": "anthropic", "prompt": "A\n=1"}
        assert b"Episode()" in kit.read("agent.py")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"model": "large"}, "Use one of: small"),
        ({"model": "small", "settings": "top_k=3\r\nmax_tokens=many"}, "'max_tokens'"),
        ({"model": "small", "settings": "api=openai"}, "api=anthropic"),
        ({"model": "small", "file": (io.BytesIO(b"print()"), "agent.py")}, "one of the two"),
    ],
)
def test_slip_is_refused_before_anything_is_queued(client, stage, fields, cause):
    form = {"data": {"benchmark": "maze", **fields}, "content_type": "multipart/form-data"}
    answer = client.post("/api/v1/submissions", headers=stage.bearer(), **form)
    assert answer.status_code == 422 and cause in answer.json["detail"]
    assert client.get("/api/v1/submissions").json["items"] == stage.staged_files() == []
