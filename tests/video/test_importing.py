"""Data sets are cut into rollouts. A frame here shows its number, and its action is that too."""

import io
import json
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import REFERENCE, needs_reference
from tests.video.playing import rollouts_of
from tests.video.saving import npy, video, written
from worldboard.errors import DatasetError
from worldboard.tracks import ImportOptions
from worldboard.tracks.video import track
from worldboard.tracks.video._importing import read_recordings, recognises
from worldboard.tracks.video._importing._cutting import Cut

CAMERA, WRIST = "observation.images.top", "observation.images.wrist"
EPISODES = "meta/episodes/chunk-000/file-000.parquet"
BITS = 1 << np.arange(16)
SHORT = {"context": 2, "horizon": 8}


def numbered(first, count, side=64):
    bits = (np.arange(first, first + count)[:, None] & BITS > 0).reshape(-1, 4, 4, 1)
    return np.kron(bits, np.full((1, side // 4, side // 4, 3), 255)).astype(np.uint8)


@cache
def film(first, count, codec="libx264", **options):
    return video(numbered(first, count), codec, **options)


def numbers(frames):
    height, width = frames.shape[1:3]
    bits = frames[:, height // 8 :: height // 4, width // 8 :: width // 4, 1] > 127
    return (bits.reshape(-1, 16) @ BITS).tolist()


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def lerobot(videos=((30, 45), (25, 6, 40)), codec="libx264", row=dict, frame=dict, **info):
    """`videos` has each file's episodes. One table holds the frames of all."""
    files, episodes, frames = {}, [], []
    for file, lengths in enumerate(videos):
        first = len(frames)
        name = f"videos/{CAMERA}/chunk-000/file-{file:03}.mp4"
        files[name] = film(first, sum(lengths), codec, g="12")
        files[name.replace(CAMERA, WRIST)] = film(5000 + first, sum(lengths))
        for length in lengths:
            start, index = len(frames), len(episodes)
            place = {"chunk_index": 0, "file_index": file, "from_timestamp": (start - first) / 10}
            own = {"episode_index": index, "length": length}
            own |= {"data/chunk_index": 0, "data/file_index": 0}
            own |= {f"videos/{c}/{k}": v for c in (CAMERA, WRIST) for k, v in place.items()}
            episodes.append(row(own))
            frames += [
                frame({"episode_index": index, "frame_index": n, "action": [start + n, 0.5]})
                for n in range(length)
            ]
    features = {WRIST: {"dtype": "video"}, CAMERA: {"dtype": "video"}}
    features |= {name: {"dtype": "float32"} for name in frames[0]}
    info = {
        "codebase_version": "v3.0",
        "fps": 10,
        "features": features,
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
        **info,
    }
    return files | {
        "meta/info.json": json.dumps(info).encode(),
        EPISODES: parquet(episodes),
        "data/chunk-000/file-000.parquet": parquet(frames[::-1]),
    }


def imported(path, **settings):
    assert recognises(path)
    source = read_recordings(path, {k: str(v) for k, v in settings.items()}, lambda *_: None)
    return list(source.recordings), " ".join(source.notes)


def shown(recording):
    return [numbers(np.r_[each.context, each.truth]) for each in recording.rollouts]


def check(recordings, spans, stride=1, has_actions=True):
    """Each lies inside its episode, no frame is used twice, and action t leads to frame t."""
    assert len(recordings) == len(spans)
    for recording, (start, end) in zip(recordings, spans, strict=True):
        clips = shown(recording)
        assert start <= clips[0][0] and clips[-1][-1] < end
        assert all(before[-1] < after[0] for before, after in pairwise(clips))
        for rollout, clip in zip(recording.rollouts, clips, strict=True):
            assert clip == list(range(clip[0], clip[-1] + 1, stride))
            taken = range(clip[len(rollout.context) - 1], clip[-1]) if has_actions else []
            assert rollout.actions[:, ::2].ravel().tolist() == list(taken)
            assert len(rollout.actions) == len(rollout.truth)


SPANS = [(0, 30), (30, 75), (75, 100), (106, 146)]


@pytest.mark.parametrize("codec", ["libx264", "libsvtav1"])
def test_episodes_that_share_files_are_cut_with_their_own_actions(codec, tmp_path, caplog):
    recordings, notes = imported(written(tmp_path, lerobot(codec=codec)), **SHORT)
    check(recordings, SPANS)
    assert [len(each.rollouts) for each in recordings] == [2, 3, 2, 3]
    assert "1 episode is left out as a rollout needs 10 frames." in notes
    assert "a rollout needs 10 frames (episode 3 has 6)." in caplog.text


@pytest.mark.parametrize("codec", ["libx264", "libsvtav1"])
def test_a_seek_far_into_a_file_lands_on_the_frame(codec, tmp_path):
    recordings, _ = imported(written(tmp_path, lerobot(((283, 37),), codec)), **SHORT, rollouts=2)
    check(recordings, [(0, 283), (283, 320)])


def test_a_stride_keeps_every_action_between_the_frames(tmp_path):
    recordings, notes = imported(written(tmp_path, lerobot()), **SHORT, stride=2)
    check(recordings, SPANS, stride=2)
    assert recordings[0].rollouts[0].actions.shape == (8, 4) and "5 to a second" in notes


def test_a_table_with_no_timestamps_or_file_numbers_is_placed_by_counting(tmp_path):
    files = lerobot(
        row=lambda row: {key: row[key] for key in ("episode_index", "length")},
        video_path="videos/{video_key}/chunk-{episode_chunk:03d}/file-{episode_file:03d}.mp4",
    )
    check(imported(written(tmp_path / "a" / "wrapped", files).parent, **SHORT)[0], SPANS)
    del files[f"videos/{CAMERA}/chunk-000/file-000.mp4"]
    with pytest.raises(DatasetError, match=r"75 frames where .*file-001.mp4 has 71"):
        imported(written(tmp_path / "b", files), **SHORT)


def test_the_horizon_is_what_most_episodes_allow(tmp_path):
    recordings, _ = imported(written(tmp_path, lerobot()))
    assert [each.rollouts[0].truth.shape for each in recordings] == [(26, 64, 64, 3)] * 3


def test_caps_spread_the_rollouts_over_the_episodes(tmp_path):
    folder = written(tmp_path, lerobot())
    for settings, counts in (
        ({"rollouts": 2}, [1, 1]),
        ({"rollouts": 6}, [1, 2, 1, 2]),
        ({"per_recording": 2}, [2, 2, 2, 2]),
        ({"gap": 0}, [3, 4, 2, 4]),
    ):
        assert [len(each.rollouts) for each in imported(folder, **SHORT, **settings)[0]] == counts


def test_the_camera_size_and_actions_can_be_chosen(tmp_path):
    folder = written(tmp_path, lerobot())
    (first, *_), _ = imported(folder, **SHORT, camera="wrist", size=32, actions="none")
    assert shown(first)[0][0] >= 5000 and first.scene == "wrist"
    assert first.rollouts[0].truth.shape == (8, 32, 32, 3)
    assert first.rollouts[0].actions.shape == (8, 0)
    (first, *_), _ = imported(folder, **SHORT, size="32x16", actions="frame_index, action")
    assert first.rollouts[0].truth.shape == (8, 16, 32, 3)
    assert first.rollouts[0].actions.shape == (8, 3)


def test_bad_episodes_are_left_out_with_a_note(tmp_path):
    files = lerobot(frame=lambda row: row | ({} if row["episode_index"] else {"action": [None, 0]}))
    del files[f"videos/{CAMERA}/chunk-000/file-001.mp4"]
    recordings, notes = imported(written(tmp_path, files), **SHORT)
    check(recordings, SPANS[1:2])
    assert "3 episodes are left out as the video is missing" in notes
    assert "an action is NaN, infinite or missing" in notes


ONE_VIDEO = f"videos/{CAMERA}/chunk-000/file-000.mp4"
FAULTS = {
    "unknown setting": ({}, {"horizn": 8}, "no setting 'horizn'. Did you mean `horizon`"),
    "not a number": ({}, {"context": "2.5"}, "whole number, 1 or more"),
    "bad size": ({}, {"size": "big"}, "such as 128x72"),
    "huge size": ({}, {"size": 9000}, "smaller `size`"),
    "long horizon": ({}, {"horizon": 60}, "longest episode has 45 frames, but a rollout needs 64"),
    "unknown camera": ({}, {"camera": "side"}, f"Use one of: {WRIST}, {CAMERA}"),
    "unknown actions": ({}, {"actions": "torque"}, "torque, which is no column"),
    "version 2": ({"codebase_version": "v2.1"}, {}, "LeRobot v2.1, but v3.0"),
    "no rate": ({"fps": None}, {}, "at `fps`"),
    "images": ({"features": {CAMERA: {"dtype": "image"}}}, {}, "images in parquet"),
    "path outside": ({"video_path": "../{video_key}.mp4"}, {}, "no video of any camera"),
    "overlap": (
        {"row": lambda row: row | {f"videos/{CAMERA}/from_timestamp": 0.0}},
        {},
        "Episodes 0 and 1 overlap",
    ),
    "no lengths": ({"row": lambda row: row | {"length": None}}, {}, "Row 0 of meta/episodes"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_refused_with_its_cause(case, tmp_path):
    changes, settings, cause = FAULTS[case]
    with pytest.raises(DatasetError, match=cause):
        imported(written(tmp_path, lerobot(**changes)), **settings)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("meta/info.json", b"{", "not JSON"),
        (EPISODES, b"PAR1", "no parquet file"),
        (ONE_VIDEO, b"version https://git-lfs.example/spec/v1\n", "git lfs pull"),
        (ONE_VIDEO, b"", "No episode can be used.*cannot be decoded"),
        (ONE_VIDEO, lambda: film(0, 10), "the video lacks frames"),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_named(name, content, cause, tmp_path):
    files = lerobot(((30, 45),)) | {name: content() if callable(content) else content}
    with pytest.raises(DatasetError, match=cause):
        imported(written(tmp_path, files), **SHORT)


def test_a_folder_of_videos_is_read_in_order_at_one_rate(tmp_path, caplog):
    files = {
        "clip_10.MKV": film(100, 30, format="matroska"),
        "clip_2.mp4": film(0, 30),
        "more/fast.mp4": film(200, 60, fps=20),
        "more/slow.mp4": film(300, 30, fps=5),
        "more/broken.mp4": b"x",
        "._clip_2.mp4": b"x",
    }
    recordings, notes = imported(written(tmp_path, files), **SHORT)
    check(recordings[:2], [(0, 30), (100, 130)], has_actions=False)
    check(recordings[2:], [(200, 260)], stride=2, has_actions=False)
    assert "1 episode is left out as the video cannot be decoded (more/broken.mp4" in caplog.text
    assert "not the usual 10 (more/slow.mp4 has 5)" in caplog.text
    assert "not the usual 10." in notes and "more/" not in notes


def test_an_array_beside_a_video_holds_its_actions(tmp_path, caplog):
    files = {"a.mp4": film(0, 30), "b.mp4": film(0, 30), "c.mp4": film(0, 30)}
    files |= {"a.npy": npy(np.arange(30)), "b.npy": npy(np.arange(20))}
    check(imported(written(tmp_path, files), **SHORT)[0], [(0, 30)])
    assert "b.npy has shape [20], for 30 frames" in caplog.text and "no c.npy" in caplog.text


def test_no_context_is_nearer_to_a_hidden_future_than_its_own(tmp_path):
    folder = written(tmp_path, {"a.mp4": film(0, 100)})
    options = ImportOptions(secret=b"s", settings={"context": "2", "horizon": "8"})
    rollouts = rollouts_of(track.read(folder, options))
    assert len(rollouts) > 2
    for rollout, following in pairwise(rollouts):
        assert numbers(following.context)[0] - numbers(rollout.truth)[-1] > 8


def stalling(stream):
    """With no frames for a second, and then fewer than before."""
    times = iter([*range(0, 2000, 100), *range(3000, 99_000, 125)])
    stream.codec_context.time_base = Fraction(1, 1000)

    def stamped(frame):
        frame.pts, frame.time_base = next(times), Fraction(1, 1000)
        return frame

    return stamped


@pytest.mark.parametrize(
    "options",
    [{"prepare": stalling}, {"prepare": stalling, "format": "matroska"}, {"format": "avi"}],
    ids=["mp4", "mkv", "avi"],
)
def test_a_video_with_uneven_timestamps_keeps_an_action_for_each_frame(options, tmp_path):
    files = {"a.mp4": video(numbered(0, 600, 16), g="50", **options), "a.npy": npy(np.arange(600))}
    for settings in ({"rollouts": 2}, {"rollouts": 60, "per_recording": 60, "gap": 0}):
        check(imported(written(tmp_path, files), **SHORT, **settings)[0], [(0, 600)])


def test_a_phones_video_is_turned_upright(tmp_path):
    sideways = np.rot90(numbered(0, 12).repeat(2, axis=1), axes=(1, 2))
    content = video(sideways, prepare=lambda stream: stream.set_display_rotation(-90))
    recordings, _ = imported(written(tmp_path, {"a.mov": content}) / "a.mov", **SHORT)
    check(recordings, [(0, 12)], has_actions=False)
    assert recordings[0].rollouts[0].truth.shape == (8, 128, 64, 3)


def test_other_data_with_a_demo_video_is_not_claimed(tmp_path):
    assert not recognises(tmp_path)
    assert not recognises(
        written(tmp_path, {"demo.mp4": b"", **{f"{n}.json": b"" for n in range(9)}})
    )


@given(*(st.integers(1, most) for most in (900, 9, 50, 20, 4, 99)))
def test_windows_stay_inside_the_episode_and_a_gap_apart(frames, context, horizon, gap, stride, n):
    cut = Cut(context, horizon, gap - 1, stride)
    if count := min(n, cut.room(frames)):
        windows = cut.windows(frames, count)
        assert windows[0][0] >= 0 and windows[-1][-1] < frames
        assert all(len(each) == context + horizon for each in windows)
        assert all(b[0] - a[-1] >= gap * stride for a, b in pairwise(windows))


@needs_reference
def test_the_real_droid_episode_imports():
    folder = REFERENCE / "video" / "real" / "droid-lerobot-v3"
    ((recording,), notes) = imported(folder)
    assert "exterior_image_2_left" in notes
    assert [each.truth.shape for each in recording.rollouts] == [(48, 72, 128, 3)] * 11
    table = pq.read_table(folder / "data/chunk-000/file-000.parquet").to_pydict()
    actions = np.c_[table["action.gripper_position"], table["action.joint_position"]]
    assert np.allclose(recording.rollouts[0].actions, actions[4:52])
    contexts = {frame.tobytes() for each in recording.rollouts for frame in each.context}
    assert not any(
        frame.tobytes() in contexts for each in recording.rollouts for frame in each.truth
    )
