"""Shipped benchmarks that take long to make, shown on a track from another package."""

import json
from dataclasses import replace

import pytest

from tests import coin_track
from tests.servers import eventually, serving, worldboard
from worldboard import Client
from worldboard.local._dev_cache import dev_split


@pytest.mark.long
def test_site_makes_one_while_it_serves_and_scores_it_as_run_does(tmp_path, monkeypatch):
    coin_track.install(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    agent = tmp_path / "agent.py"
    agent.write_text('print(\'{"tool": "heads"}\')\n')
    with serving(tmp_path, "--workers", 1, shipped="slow-coins", sandbox="bubblewrap") as served:
        published = eventually(Client(served.url).benchmarks)
        assert [each.slug for each in published] == ["slow-coins"]
        client = served.client("ada")
        result = client.wait(client.submit("slow-coins", agent).id).result
    assert [task.score for task in result.tasks] == [1, 0]
    local = worldboard("run", "two-coins", agent, "--json")
    assert json.loads(local.stdout) == result.model_dump(mode="json")


def test_dev_split_is_made_once_and_again_if_its_cache_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLDBOARD_SANDBOX_CACHE", str(tmp_path))
    track, made = coin_track.track, []

    def load(shipped=track.shipped[1]):
        return dev_split(track, shipped, lambda done, total: made.append(done))

    assert load() == load() == coin_track.make(None)
    assert len(made) == 1
    next(tmp_path.rglob("*.gz")).write_bytes(b"torn")
    load()
    load(replace(track.shipped[1], edition=2))
    assert len(made) == 3
