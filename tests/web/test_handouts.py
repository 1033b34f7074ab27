"""A benchmark that takes outputs: its downloads, its words, and its import."""

import io
import zipfile

import pytest

from tests.footage import write_videos
from tests.web import walk
from tests.web.visits import problem, sign_up, words
from worldboard.errors import DatasetError, InputError
from worldboard.handout import read_dev_split
from worldboard.hosting import shipped
from worldboard.publishing import gather
from worldboard.schemas import ImportOrder, Recipe
from worldboard.store.scheduling import leases
from worldboard.store.versions import benchmarks, drafting
from worldboard.tracks import all_tracks, unwatched
from worldboard.tracks.video._storage import load_recording
from worldboard.worker._importing import make_draft

SMALL = "horizon=6 context=2, per_recording=2"


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return write_videos(folder / "rest", 2), write_videos(folder / "held-out", 1, seed=1)


@pytest.fixture
def clips(site, videos):
    """With a `dev`, a `test` and a `private` split."""
    order = ImportOrder(benchmark="clips", hidden=True, settings=SMALL)
    with gather(videos[0], order, held_out=videos[1]) as materials:
        source, held_out = drafting.from_materials(materials, unwatched)
        candidate = drafting.make(site, "clips", source, order, held_out)
    benchmarks.publish_candidate(site, candidate, draft=False)
    return candidate.dataset


def rollouts(dataset, *splits):
    files = (each.files[0] for each in dataset.episodes if each.split in splits)
    return [each for name in files for each in load_recording(dataset.files[name]).rollouts]


def test_downloads_hold_every_input_and_only_public_answers(app, site, clips):
    hidden, public = rollouts(clips, "test", "private"), rollouts(clips, "dev")
    for client in (walk.visitor(app, site), walk.visitor(app, site, "root", admin=True)):
        inputs, dev = (
            walk.content(client.get(f"/api/v1/benchmarks/clips/{part}", buffered=True))
            for part in ("inputs", "dev")
        )
        assert all(each.context.tobytes() in inputs for each in hidden)
        assert all(each.truth.tobytes() in dev for each in public)
        assert not any(frame.tobytes() in inputs + dev for each in hidden for frame in each.truth)
        assert not any(each.id.partition("_")[0].encode() in dev for each in hidden)


def test_dev_download_is_a_benchmark_packed_or_not(client, clips, tmp_path):
    response = client.get("/api/v1/benchmarks/clips/dev")
    (tmp_path / "dev.zip").write_bytes(response.data)
    with zipfile.ZipFile(io.BytesIO(response.data)) as files:
        files.extractall(tmp_path / "dev")
    for name in ("dev.zip", "dev"):
        _, dataset = read_dev_split(tmp_path / name)
        assert list(dataset.episodes) == [each for each in clips.episodes if each.split == "dev"]
        assert (dataset.rules, dataset.limits) == (clips.rules, clips.limits)
    next((tmp_path / "dev").rglob("data/*")).write_bytes(b"torn")
    with pytest.raises(DatasetError, match="damaged"):
        read_dev_split(tmp_path / "dev")
    seen = {"If-None-Match": response.headers["ETag"]}
    assert client.get("/api/v1/benchmarks/clips/dev", headers=seen).status_code == 304


def test_pages_speak_of_rollouts_and_recordings_and_show_the_cautions(client, clips):
    sign_up(client)
    board, form = client.get("/benchmarks/clips"), client.get("/benchmarks/clips/submit")
    cautions = client.get("/api/v1/benchmarks/clips").json["cautions"]
    assert cautions and all(each.replace("`", "") in words(board) for each in cautions)
    assert "2 recordings each" in words(board)
    assert all("Submit rollouts or a model" in words(page) for page in (client.get("/"), form))
    assert all("/clips/inputs?version=1" in page.text for page in (board, form))
    assert "/inputs" not in client.get("/benchmarks/maze").text
    assert "takes only programs" in problem(client.get("/api/v1/benchmarks/maze/inputs"), 404)


@pytest.fixture
def order(client, stage, videos, monkeypatch):
    """Imports from a hub that has one data set."""
    hub = {"lab/clips": videos[0]}
    for track in all_tracks():
        monkeypatch.setattr(type(track), "fetch", lambda _, name: hub.get(name))
    admin = stage.bearer("root", admin=True)

    def order(**fields):
        form = {"benchmark": "mine", "hub_id": "lab/clips", **fields}
        sent = client.post(
            "/api/v1/imports", data=form, headers=admin, content_type="multipart/form-data"
        )
        if sent.status_code != 202:
            return problem(sent, 422)
        job = leases.claimable(stage.site)[0]
        make_draft(stage.site, leases.claim(stage.site, job.id, "worker"), lambda: None)
        return client.get(sent.location, headers=admin).json["error"]

    return order


def test_import_takes_a_hub_id_and_the_tracks_settings(order, site):
    assert order(settings=SMALL) is None
    with site.reading() as session:
        version = benchmarks.find_any(session, "mine")
    assert benchmarks.manifest_of(site, version).rules["shape"]["horizon"] == 6


def test_import_refuses_what_it_would_ignore_or_misread(order, videos, monkeypatch):
    assert "the data decides how many recordings" in order(runs=3)
    assert "no setting 'horizn'" in order(settings="horizn=6")
    assert all("cannot be a setting" in order(settings=each) for each in ("horizon", "="))
    assert "give a hub id" in order(hub_id="", file=(io.BytesIO(), ""))
    assert "no hub id" in order(hub_id=str(videos[0]))
    assert "stands for all the data" in order(shipped="true")
    monkeypatch.chdir(videos[0].parents[1])
    assert "a path on the server" in order(hub_id="/".join(videos[0].parts[-2:]))


def test_settings_may_hold_spaces_and_commas_but_come_once():
    typed = "camera=left wrist, actions=a,b\nsize = 64x48;"
    expected = {"camera": "left wrist", "actions": "a,b", "size": "64x48"}
    assert Recipe(settings=typed).track_settings() == expected
    with pytest.raises(InputError, match="each once"):
        Recipe(settings="gap=1 gap=2").track_settings()


@pytest.mark.parametrize("settings", [{"shipped": "video-arcade"}])
def test_first_start_leaves_video_to_the_background(site):
    assert shipped.publish_quick(site) == ["video-arcade"]
    assert benchmarks.latest(site) == []


def test_worldtest_is_not_made_behind_the_wait_of_video(site, monkeypatch):
    monkeypatch.setattr(shipped, "Child", lambda _, command, **how: command[-2:])
    slugs = ["video-arcade", "worldtest"]
    started = shipped.publish_in_background(site.settings, slugs)
    assert started == [["ship", slug] for slug in slugs]
