"""A state submission's page, and the animation of its predictions."""

import html
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browsing import chromium
from tests.state import playing
from tests.video.playing import Script
from tests.web.playing import lines_of
from worldboard.evidence import Record
from worldboard.store.scheduling import pipeline, ranking_jobs
from worldboard.store.versions import benchmarks
from worldboard.tracks.state import track

BAD_CALL = {"tool": "predict_packed", "args": {"states": "<b>"}}
CENTRES = """(boxes) => boxes.map(({x, y, width, height}) =>
    [x.baseVal.value + width.baseVal.value / 2, y.baseVal.value + height.baseVal.value / 2])"""


def shifted(windows):
    states, terminals = playing.perfect(windows)
    return np.minimum(states + np.float32([0.01, 0, 0]), 1), terminals


@pytest.fixture
def dataset(stage):
    dataset = playing.two_games(24, hidden=True)
    benchmarks.publish(stage.site, "drifts", track, dataset)
    return dataset


@pytest.fixture
def id(stage, dataset):
    """It is 0.01 off. In `dev` it first makes a bad call, and answers a window in plain JSON."""
    id = stage.submit(slug="drifts")
    stage.step(id)
    plain = {"tool": "predict", "args": {"rows": [[0, 5, 0.25, 0.75, 1]]}}
    while (lease := stage.claim(id)).job.kind == "play":
        for position in lease.job.positions:
            episode = dataset.episodes[position]
            rest = playing.calls_of(dataset, episode, lambda each: [a[1:] for a in shifted(each)])
            whole = playing.calls_of(dataset, episode, shifted)
            script = Script([BAD_CALL, plain, *rest] if episode.split == "dev" else whole)
            outcome = playing.judged(dataset, episode, script)
            record = Record(position, outcome, script.transcript.pack(), b"")
            pipeline.record_episode(stage.site, lease, record)
        pipeline.end_batch(stage.site, lease)
    ranking_jobs.rank_board(stage.site, lease)
    return id


def test_pages_show_the_baselines_and_footage_keeps_hidden_truth(id, client, stage, dataset):
    result = client.get(f"/api/v1/submissions/{id}").json["result"]
    measures = result["diagnostics"]["measures"]
    page, board = (
        " ".join(html.unescape(re.sub(r"<[^>]*>", "", client.get(address).text)).split())
        for address in (f"/submissions/{id}", "/benchmarks/drifts")
    )
    assert "The model beats copy-last." in page and "drift/a|b@7" in page
    for column in track.columns:
        assert all(column.written(measures[column.measure]) in each for each in (page, board))
    (entry,) = client.get("/api/v1/benchmarks/drifts/leaderboard").json["entries"]
    assert (entry["score"], entry["ci"]) == (result["score"], result["ci"])

    lines = lines_of(client.get(f"/submissions/{id}/episodes/0/footage"))
    assert [line["agent"]["tool"] for line in lines if "agent" in line] == [
        "predict",
        "predict_packed",
    ]
    hidden = f"/submissions/{id}/episodes/{len(dataset.episodes) - 1}/footage"
    assert client.get(hidden).status_code == 404


def test_animation_lays_the_prediction_over_the_truth(id, dataset, url):
    windows = playing.windows_of(dataset, dataset.episodes[0])

    def centres(role):
        return np.array(page.locator(f".overlay-field .{role}").evaluate_all(CENTRES))

    with chromium() as browser:
        page = browser.new_page(base_url=url)
        page.goto(f"/submissions/{id}")
        for stretch in ("Context, frame", "Step"):  # One frame is too brief to wait for.
            expect(page.locator(".overlay .place")).to_contain_text(stretch, timeout=30_000)

        page.goto(f"/submissions/{id}/episodes/0")
        expect(page.get_by_label("Window")).to_have_value(windows.ids[0], timeout=30_000)
        page.get_by_label("Step").fill("6")
        assert centres("guess")[0] == pytest.approx([0.25, 0.75], abs=1e-5)

        page.get_by_label("Window").select_option(windows.ids[1])
        page.get_by_label("Step").fill("10")
        truth, guess = (each[0][1, 9, :3] for each in (playing.perfect(windows), shifted(windows)))
        alive = truth[:, 2] > 0.5
        assert alive.any()
        assert centres("real") == pytest.approx(truth[alive, :2], abs=1e-5)
        assert centres("guess") == pytest.approx(guess[alive, :2], abs=1e-5)
