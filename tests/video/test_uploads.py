import io
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.video.playing import dataset_of, judged, outcome_of, recording, rollouts_of
from tests.video.saving import written
from worldboard.errors import SubmissionError
from worldboard.tracks import _uploads
from worldboard.tracks.video import _reading, track
from worldboard.tracks.video._measures import copy_last
from worldboard.tracks.video._reading import read_with_truth
from worldboard.tracks.video._rollouts import Prediction, Recording

UPLOADS = track.file_submissions()


@pytest.fixture(scope="module")
def desks():
    return dataset_of(recording(1, rollouts=3), recording(2), hidden=True)


def handout(dataset, *, with_answers):
    episodes, read = dict(enumerate(dataset.episodes)), dataset.files.__getitem__
    return dict(UPLOADS.handout(dataset.rules, episodes, read, with_answers=with_answers))


def pieces_of(dataset, folder):
    with Path(shutil.make_archive(folder, "zip", folder)).open("rb") as upload:
        assert UPLOADS.recognises(upload)
        upload.seek(0)
        return dict(UPLOADS.split(upload, dataset.rules, dict(enumerate(dataset.episodes))))


def saved(dataset, folder, arrays):
    folder.mkdir()
    for rollout in rollouts_of(dataset):
        np.savez(folder / f"{rollout.id}.npz", **arrays(rollout))
    return folder


def assert_scores_as(model, dataset, folder):
    pieces = pieces_of(dataset, folder)
    for position, episode in enumerate(dataset.episodes):
        stood_in = judged(dataset, episode, UPLOADS.stand_in(pieces[position]))
        assert stood_in == outcome_of(dataset, episode, model)


def test_judges_sandbox_has_every_package_that_reading_an_upload_imports():
    folders = (Path(package.__file__).parent for package in (_reading, _uploads))
    code = "".join(file.read_text() for folder in folders for file in folder.glob("*.py"))
    imported = set(re.findall(r"^ *(?:from|import) (\w+)", code, re.MULTILINE))
    assert imported - sys.stdlib_module_names == {"numpy", "worldboard", *track.judge_packages}


def test_handout_holds_the_truth_only_with_answers(desks):
    without, full = handout(desks, with_answers=False), handout(desks, with_answers=True)
    index, everything = json.loads(without["rollouts.json"]), b"".join(without.values())
    assert index["shape"] == [6, 13, 17, 3]
    assert index["ids"] == [each.id for each in rollouts_of(desks)]
    for rollout in rollouts_of(desks):
        assert not any(frame.tobytes() in everything for frame in rollout.truth)
        for name, files in (("context", without), ("actions", without), ("truth", full)):
            read = np.load(io.BytesIO(files[f"rollouts/{rollout.id}/{name}.npy"]))
            assert np.array_equal(read, getattr(rollout, name))


def test_lines_in_the_readme_write_an_upload_that_scores_as_a_container_would(
    desks, tmp_path, monkeypatch
):
    monkeypatch.chdir(written(tmp_path, handout(desks, with_answers=False)))
    exec(re.search("```python(.*)```", (tmp_path / "README.md").read_text(), re.S)[1], {})
    assert_scores_as(copy_last, desks, tmp_path / "predictions")


def test_diagnose_finds_the_twins_of_a_dev_download(tmp_path):
    a, b, alone = recording(1, rollouts=3).rollouts
    twins = replace(a, twin_of=b.id), replace(b, context=a.context, twin_of=a.id)
    dataset = dataset_of(Recording("desk", (*twins, alone)))
    written(tmp_path, handout(dataset, with_answers=True))
    saved(dataset, tmp_path / "mine", lambda each: {"prediction": each.truth})
    read = [rollout for rollout, _ in read_with_truth(tmp_path)]
    assert [each.twin_of for each in read] == [None, read[0].id, None]


def test_samples_and_latents_reach_the_judge(desks, tmp_path):
    def model(rollout):
        return Prediction(np.stack([rollout.truth, rollout.truth // 2]), rollout.actions)

    def arrays(rollout):
        return {"prediction": model(rollout).frames, "latents": rollout.actions}

    assert_scores_as(model, desks, saved(desks, tmp_path / "upload", arrays))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (lambda each: {"prediction": each.truth[:-1]}, "5 frames"),
        (lambda each: {"prediction": np.stack([each.truth] * 17)}, "17 samples"),
        (lambda each: {"prediction": each.truth, "latents": np.ones((6, 5000))}, "latents"),
    ],
)
def test_what_the_judge_would_refuse_is_refused_at_once_by_name(desks, tmp_path, arrays, cause):
    with pytest.raises(SubmissionError, match=f"{rollouts_of(desks)[0].id}.*{cause}"):
        pieces_of(desks, saved(desks, tmp_path / "upload", arrays))
