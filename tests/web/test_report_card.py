"""The card on a submission's page, and the footage that its player gets."""

import base64
import html
import re

import pytest
from playwright.sync_api import expect

from tests.browsing import chromium
from tests.video.test_diagnose import PIXELS
from tests.web.filmed import Filmed
from tests.web.playing import lines_of
from worldboard.tracks.video._measures import METRICS
from worldboard.tracks.video._showcase import _footage


@pytest.fixture
def played(stage):
    return Filmed(stage).play()


def encoded(frame):
    return base64.b64encode(frame.tobytes()).decode()


def test_page_has_the_verdict_the_curves_and_every_metric(played, client):
    page = client.get(f"/submissions/{played.id}").text
    words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
    assert "The model beats copying the last frame." in words
    assert "50% of the predicted frames equal the truth" in words
    assert all(metric.label in words for metric in METRICS.values())
    assert "FVD (weak reference) Not run. The site's judge has no PyTorch." in words
    assert 'class="area as-subject"' in page
    assert 'class="trace as-rival"' in page
    assert re.findall('data-footage="(.*?)"', page) == [f"{played.replay('dev')}/footage"]


def test_page_of_a_model_that_quits_says_that_nothing_was_measured(stage, client):
    played = Filmed(stage).play(None)
    assert "Nothing was measured" in client.get(f"/submissions/{played.id}").text
    assert lines_of(client.get(f"{played.replay('dev')}/footage"))


def test_footage_pairs_each_true_frame_with_the_call_that_was_taken(played, client):
    first = played.rollouts("dev")[0]
    _, *lines = lines_of(client.get(f"{played.replay('dev')}/footage?part={first.id}"))
    frames = [*map(encoded, first.truth)]
    assert [line["truth"] for line in lines[::2]] == frames
    assert [line["agent"]["args"]["frame"] for line in lines[1::2]] == frames
    assert client.get(f"{played.replay('dev')}/footage?part=other").status_code == 404


def test_footage_of_large_frames_skips_steps(played, client, monkeypatch):
    first = played.rollouts("dev")[0]
    monkeypatch.setattr(_footage, "_ROLLOUT_BYTES", first.truth.nbytes // 2)
    lines = lines_of(client.get(f"{played.replay('dev')}/footage?part={first.id}"))
    assert [line["step"] for line in lines if "step" in line] == [2, 4, 6]


def test_page_left_open_gains_the_player_and_the_replay_plays(stage, url):
    played = Filmed(stage)
    best, worst = played.rollouts("dev")

    def shown():
        return [each.evaluate(PIXELS) for each in page.locator("canvas").all()]

    with chromium() as browser:
        page = browser.new_page(base_url=url)
        page.goto(f"/submissions/{played.id}")
        played.play()
        expect(page.get_by_role("button", pressed=True)).to_contain_text(worst.id, timeout=30_000)
        page.get_by_label("Step").fill("2")
        ours, truth, error = shown()
        assert ours == worst.context[-1, 0, :, 0].tolist()
        assert truth == worst.truth[2, 0, :, 0].tolist()
        assert any(error)

        page.goto(played.replay("dev"))
        page.get_by_label("Call", exact=True).fill("4")
        row = best.truth[3, 0, :, 0].tolist()
        page.wait_for_function(
            f"(row) => String(({PIXELS})(document.querySelector('canvas'))) === String(row)",
            arg=row,
        )
        assert shown() == [row, row, [0] * len(row)]
