"""`worldboard diagnose`, and the file that it writes."""

import json
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browsing import chromium
from tests.reference import REFERENCE, needs_reference
from tests.video.test_card import breaking, good, rollouts
from worldboard.cli import main
from worldboard.metrics import learned

VIDEO = REFERENCE / "video"
NAME = "<img src=x onerror=alert(1)> & é"
PIXELS = """(canvas) => [...canvas.getContext("2d").getImageData(0, 0, canvas.width, 1).data]
    .filter((_, at) => at % 4 === 0)"""


@pytest.fixture
def diagnose(monkeypatch, capsys):
    """Gives what it printed, or raises SystemExit with the message."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["worldboard", "diagnose", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / NAME).mkdir()
    for each in rollouts(4):
        frames = (breaking if each.id == "r2" else good)(each).frames
        np.savez(folder / each.id, context=each.context, truth=each.truth, prediction=frames)
    return folder


def test_summary_is_short_and_json_has_the_same_verdict(diagnose, folder):
    text, card = diagnose(folder), json.loads(diagnose(folder, "--json"))
    assert not card.keys() & {"origin", "lost"}
    assert text.startswith("4 rollouts of 12 steps, from 4 recordings")
    assert len(text.splitlines()) < 30
    assert all(finding["claim"] in text for finding in card["verdict"])
    assert card["ranking"][0]["id"] == "r2"
    assert "--learned" in card["metrics"]["frechet"]["missing"]


def test_weights_that_cannot_load_are_a_reason_and_no_failure(diagnose, folder, monkeypatch):
    def refuse(source):
        raise learned.Unavailable(f"Nothing is at {source}.")

    for loader in ("load_perceptual", "load_video_features"):
        monkeypatch.setattr(learned, loader, refuse)
    said = diagnose(folder, "--video-weights", "mine")
    assert "FVD (weak reference): Nothing is at mine." in said
    assert "LPIPS: Nothing is at None." in said


def test_bad_input_exits_with_its_cause(diagnose, folder, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.npz").write_text("no archive")
    np.savez(tmp_path / "blind.npz", prediction=good(rollouts(1)[0]).frames)
    one = folder / "r0.npz"
    for arguments, cause in [
        ([tmp_path / "absent"], "There is no"),
        ([tmp_path / "empty"], "Error: "),
        ([tmp_path / "text.npz"], "Error: "),
        ([tmp_path / "blind.npz"], "truth"),
        ([one, "--html", tmp_path], "is a folder"),
        ([one, "--html", tmp_path / "absent" / "card.html"], "no folder"),
        ([one, "--html", one], "holds the rollouts"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            diagnose(*arguments)


def test_file_plays_by_itself_and_keeps_names_as_text(diagnose, folder, tmp_path):
    diagnose(folder, "--html", file := tmp_path / "card.html")
    worst = rollouts(4)[2]
    with chromium() as browser:
        page = browser.new_page()
        heard = []
        page.on("request", lambda request: heard.append(request.url))
        page.on("console", lambda message: heard.append(message.text))
        page.on("pageerror", lambda error: heard.append(error.message))
        page.goto(file.as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
        expect(page.get_by_role("button", pressed=True)).to_contain_text("r2")
        page.get_by_label("Step").fill("8")
        expect(page.get_by_text("Step 9 of 12")).to_be_visible()
        ours, truth, error = (each.evaluate(PIXELS) for each in page.locator("canvas").all())
        assert ours == worst.context[-1, 0, :, 0].tolist()
        assert truth == worst.truth[8, 0, :, 0].tolist()
        assert any(error)
        assert heard == [file.as_uri()]


@needs_reference
def test_reference_cases_get_the_expected_curves(diagnose):
    expected = json.loads((VIDEO / "expected.json").read_text())
    for path in sorted((VIDEO / "cases").iterdir()):
        card = json.loads(diagnose(path, "--json"))
        curve = [point["value"] for point in card["metrics"]["ssim"]["model"]["curve"]]
        assert curve == pytest.approx(np.mean(expected[path.stem]["ssim"], axis=0), abs=1e-5)


@needs_reference
@pytest.mark.parametrize(("name", "count"), [("worldproof-folder", 3), ("cases", 10)])
def test_reference_folders_make_a_file(diagnose, tmp_path, name, count):
    assert diagnose(VIDEO / name, "--html", tmp_path / "card.html").startswith(f"{count} rollouts")
