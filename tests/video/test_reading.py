"""Predictions are read rightly however they are saved."""

import gzip
import io
import json
import os
import tarfile
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
import zstandard

from tests.reference import REFERENCE, needs_reference
from tests.video.saving import image, npy, npz, pngs, tarred, video, written, zipped
from worldboard.tracks._uploads._blobs import GZIP, Inflated, Opened
from worldboard.tracks.video._reading import looks_like_rollouts, read_predictions
from worldboard.tracks.video._rollouts import Shape

IDS = ["ep_10", "ep_1", "ep_1_2"]
SHAPE = Shape(horizon=12, height=6, width=8, channels=3)
SAMPLES = np.random.default_rng(0).integers(0, 256, (3, 2, 12, 6, 8, 3), np.uint8)
STACK = SAMPLES[:, 0]
FRAMES = dict(zip(IDS, STACK, strict=True))
LATENTS = np.random.default_rng(1).normal(size=(3, 12, 5)).astype(np.float32)


def read(upload, ids=IDS, shape=SHAPE):
    source = io.BytesIO(upload) if isinstance(upload, bytes) else upload
    if isinstance(upload, bytes):
        assert looks_like_rollouts(source)
    found = dict(read_predictions(source, ids, shape))
    assert list(found) == ids
    return list(found.values())


def frames_of(upload, *arguments, **options):
    frames = np.stack([each.frames for each in read(upload, *arguments, **options)])
    assert frames.dtype == np.uint8
    return frames


def each(files_of, arrays=STACK):
    pairs = zip(IDS, arrays, strict=True)
    return {name: data for id, array in pairs for name, data in files_of(id, array).items()}


def worldproof(id, samples, **manifest):
    return {
        f"{id}/manifest.json": json.dumps({"modality": "pixels", **manifest}).encode(),
        f"{id}/actions.npy": npy(np.zeros((12, 2))),
        **pngs(f"{id}/context/frame_{{:05}}.png", 255 - samples[0, :2]),
        **pngs(f"{id}/ground_truth/frame_{{:05}}.png", 255 - samples[0]),
        **pngs(f"{id}/predictions/sample_2/frame_{{:05}}.png", samples[0]),
        **pngs(f"{id}/predictions/sample_10/frame_{{:05}}.png", samples[1]),
    }


ARRAYS = each(lambda id, frames: {f"{id}.npy": npy(frames)})
LAYOUTS = {
    "an npy each": ARRAYS,
    "an npz each": each(lambda id, x: {f"{id}.npz": npz({"prediction": x, "reward": x[0]})}),
    "notes beside it": each(lambda id, x: {f"{id}.npz": npz({"x": x, "fps": 5, "n_samples": 1})}),
    "outputs": each(lambda id, x: {f"output_{id}.npy": npy(x), f"{id}/true_frames.npy": npy(~x)}),
    "an unnamed array each": each(lambda id, x: {f"{id}.npz": npz({"arr_0": x})}),
    "gzipped arrays": each(lambda id, x: {f"{id}.npy.gz": gzip.compress(npy(x))}),
    "tagged names": each(lambda id, x: {f"{id}_pred.NPY": npy(x), f"gt_{id}.npy": npy(~x)}),
    "beside the handout": each(
        lambda id, x: {f"rollouts/{id}/truth.npy": npy(~x), f"predictions/{id}.npy": npy(x)}
    ),
    "one npz": {"out.npz": npz(FRAMES)},
    "one stack": {"out.npy": npy(STACK)},
    "frame_2 before frame_10": each(lambda id, x: pngs(f"{id}/frame_{{}}.png", x, first=1)),
    "bare numbers": each(lambda id, x: pngs(f"{id}/{{:03}}.PNG", x) | {f"{id}/grid.png": b""}),
    "frames in one folder": each(lambda id, x: pngs(f"{id}_frame{{}}.png", x)),
    "frames beside the truth": each(
        lambda id, x: pngs(f"{id}/pred_{{}}.png", x) | pngs(f"{id}/gt_{{}}.png", ~x)
    ),
    "more than is asked": {**ARRAYS, "ep_1_3.npy": b"", "notes.txt": b"", "predict.py": b"x = 1"},
}
PACKINGS = {
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "Mac": lambda files: zipped(
        {f"truth/{name}": data for name, data in files.items()}
        | {f"__MACOSX/truth/._{name}": b"\0\5\26\7" for name in files}
        | {"truth/.DS_Store": b""}
    ),
    "Windows": lambda files: zipped({f"out/{n}".replace("/", "\\"): d for n, d in files.items()}),
    "tar": lambda files: tarred({f"./{name}": data for name, data in files.items()}),
    "absolute tar.gz": lambda files: tarred({f"/a/b/{n}": d for n, d in files.items()}, "gz"),
    "tar.bz2": lambda files: tarred(files, "bz2"),
    "tar.xz": lambda files: tarred(files, "xz"),
    "tar.zst": lambda files: zstandard.compress(tarred(files)),
    "zip of a tar.gz": lambda files: zipped({"artifact.tar.gz": tarred(files, "gz")}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_frames(layout, tmp_path):
    files = LAYOUTS[layout]
    for upload in (written(tmp_path, files), tarred(files, "gz"), PACKINGS["Mac"](files)):
        assert np.array_equal(frames_of(upload), STACK[:, None])
    assert not any(each.lossy or each.latents is not None for each in read(tmp_path))


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_archive_gives_the_same_frames(packing):
    for layout in ("an npy each", "one npz", "frame_2 before frame_10"):
        assert np.array_equal(frames_of(PACKINGS[packing](LAYOUTS[layout])), STACK[:, None])


def test_a_bare_file_is_told_by_its_content(tmp_path):
    for content in (
        npy(STACK),
        npz(FRAMES),
        npz({"x": STACK}, np.savez),
        gzip.compress(npy(STACK)),
    ):
        (tmp_path / "upload.bin").write_bytes(content)
        assert np.array_equal(frames_of(tmp_path / "upload.bin"), STACK[:, None])
        assert np.array_equal(frames_of(content), STACK[:, None])


@pytest.mark.parametrize("name", ["ids", "names"])
def test_a_stack_follows_its_own_ids(name):
    upload = npz({"frames": STACK[::-1], name: np.array(IDS[::-1]), "model": "mine"})
    assert np.array_equal(frames_of(upload), STACK[:, None])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ids.json", json.dumps(IDS[::-1]).encode()),
        ("rollout_order.txt", "\r\n".join(IDS[::-1]).encode("utf-16")),
    ],
)
def test_a_stack_follows_a_list_of_ids_beside_it(name, text):
    upload = zipped({"frames.npy": npy(STACK[::-1]), name: text})
    assert np.array_equal(frames_of(upload), STACK[:, None])


def test_a_lone_rollout_needs_no_name():
    for array in (STACK[0], STACK[:1]):
        assert np.array_equal(frames_of(npy(array), IDS[:1]), STACK[:1, None])


def test_links_in_a_tar_are_followed_inside_it():
    file = io.BytesIO(tarred({"out/ep_1.npy": npy(STACK[1])}))
    links = {"ep_10": (tarfile.LNKTYPE, "out/ep_1.npy"), "ep_1_2": (tarfile.SYMTYPE, "ep_1.npy")}
    with tarfile.open(fileobj=file, mode="a") as archive:
        for id, target in links.items():
            link = tarfile.TarInfo(f"out/{id}.npy")
            link.type, link.linkname = target
            archive.addfile(link)
    assert (frames_of(file.getvalue()) == STACK[1]).all()


SPELLINGS = {
    "floats in 0..1": lambda x: x / 255,
    "half floats": lambda x: (x / 255).astype(np.float16),
    "floats in 0..255": lambda x: x.astype(">f4"),
    "a little overshoot": lambda x: np.select([x == 0, x == 255], [-0.04, 1.06], x / 255),
    "int64": lambda x: x.astype(np.int64),
    "16 bits": lambda x: x.astype(np.uint16) * 257,
    "channels first": lambda x: np.moveaxis(x, -1, -3) / 255,
    "channels before time": lambda x: np.moveaxis(x, -1, -4),
    "RGBA": lambda x: np.concatenate([x, np.full_like(x[..., :1], 255)], -1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_arrays_are_read_in_any_type_and_order_of_axes(spelling):
    for arrays, expected in ((STACK, STACK[:, None]), (SAMPLES, SAMPLES)):
        spelled = np.ascontiguousarray(SPELLINGS[spelling](arrays))
        assert np.array_equal(frames_of(npy(spelled)), expected)
        by_id = dict(zip(IDS, map(np.asfortranarray, spelled), strict=True))
        assert np.array_equal(frames_of(npz(by_id)), expected)


def test_a_dark_rollout_keeps_the_range_of_the_others():
    stack = STACK.copy()
    stack[1] %= 2
    assert np.array_equal(frames_of(npy(stack.astype(np.float32))), stack[:, None])


def test_grey_and_colour_stand_for_each_other():
    grey, grey_shape = STACK[..., :1], Shape(12, 6, 8, 1)
    colour = grey.repeat(3, axis=-1)
    as_images = zipped(each(lambda id, x: pngs(f"{id}/{{}}.png", x), grey))
    for upload in (npy(grey), npy(grey[..., 0]), npy(colour), as_images):
        assert np.array_equal(frames_of(upload), colour[:, None])
        assert np.array_equal(frames_of(upload, shape=grey_shape), grey[:, None])


def png_of_16_bit_colour(frame):
    def chunk(kind, data):
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    rows = b"".join(b"\0" + (row.astype(int) * 257).astype(">u2").tobytes() for row in frame)
    header = frame.shape[1].to_bytes(4) + frame.shape[0].to_bytes(4) + bytes([16, 2, 0, 0, 0])
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: image(frame, mode="RGBA"),
        lambda frame: image(frame[..., :1], mode="LA"),
        lambda frame: image(frame[..., :1], mode="P"),
        lambda frame: image(frame[..., :1].astype(np.uint16) * 257),
        png_of_16_bit_colour,
    ],
    ids=["RGBA", "grey and alpha", "palette", "16-bit grey", "16-bit colour"],
)
def test_every_kind_of_png_is_read(save):
    frames = STACK[0, ..., :1].repeat(3, axis=-1)
    upload = zipped({f"ep_10/{step}.png": save(frame) for step, frame in enumerate(frames)})
    assert np.array_equal(frames_of(upload, IDS[:1])[0, 0], frames)


@pytest.mark.parametrize(
    "files_of",
    [
        worldproof,
        lambda id, x: {f"{id}_sample_{n}.npy": npy(x[n]) for n in (1, 0)},
        lambda id, x: {f"{id}_seed{n}.npy": npy(x[n]) for n in (1, 0)},
        lambda id, x: {f"seed{n}/{id}.npy": npy(x[n]) for n in (1, 0)},
    ],
)
def test_samples_may_be_files_of_their_own(files_of):
    assert np.array_equal(frames_of(zipped(each(files_of, SAMPLES))), SAMPLES)


@pytest.mark.parametrize(
    "upload",
    [
        npz({"frames": STACK, "latents": LATENTS}),
        npz(FRAMES | each(lambda id, x: {f"{id}_latents": x}, LATENTS)),
        zipped(ARRAYS | each(lambda id, x: {f"latents/{id}.npy": npy(x[None])}, LATENTS)),
        zipped(ARRAYS | each(lambda id, x: {f"{id}.latents.npy": npy(x[..., None])}, LATENTS)),
        zipped(
            each(lambda id, n: {f"{id}.npz": npz({"x": STACK[n], "latents": LATENTS[n]})}, range(3))
        ),
    ],
    ids=range(5),
)
def test_latents_come_with_their_rollouts(upload):
    assert np.array_equal([each.latents for each in read(upload)], LATENTS)
    assert np.array_equal(frames_of(upload), STACK[:, None])


def in_high_definition_colours(stream):
    stream.codec_context.colorspace, stream.codec_context.color_range = 1, 2
    return lambda frame: frame.reformat(format="yuv420p", dst_colorspace=1, dst_color_range=2)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("mp4", {}),
        ("mp4", {"prepare": in_high_definition_colours}),
        ("mp4", {"pixels": "yuvj420p"}),
        ("mp4", {"codec": "libsvtav1"}),
        ("mkv", {"format": "matroska"}),
    ],
)
def test_videos_keep_their_colours_and_are_flagged_lossy(suffix, options):
    colours = np.array([(230 - 15 * step, 30 + 10 * step, 60) for step in range(12)], np.uint8)
    frames = np.broadcast_to(colours[:, None, None], (12, 64, 64, 3))
    upload = zipped({f"ep_10.{suffix}": video(frames, **options)})
    (prediction,) = read(upload, IDS[:1], Shape(12, 64, 64, 3))
    assert prediction.lossy
    assert np.abs(prediction.frames[0].astype(int) - frames).mean() < 2


def test_jpeg_and_worldproof_folders_made_from_video_are_flagged_lossy():
    as_jpeg = {f"ep_10/{step}.jpg": image(frame, "jpeg") for step, frame in enumerate(STACK[0])}
    for files in (as_jpeg, worldproof("ep_10", SAMPLES[0], lossy_source=True)):
        assert read(zipped(files), IDS[:1])[0].lossy


@needs_reference
def test_folders_that_worldproof_wrote_are_read():
    ids = ["ep_00", "ep_01", "ep_02"]
    frames = frames_of(REFERENCE / "video" / "worldproof-folder", ids, Shape(4, 54, 96, 3))
    assert frames.shape == (3, 1, 4, 54, 96, 3)
    assert (frames == frames[:, :, :1]).all()  # They copy the last frame.


@pytest.mark.parametrize("packing", ["npy", "npz", "npz in a tar.gz"])
def test_memory_stays_at_about_one_rollout(packing):
    shape, count = Shape(16, 128, 128, 3), 64
    stack = np.zeros((count, 16, 128, 128, 3), np.uint8)
    stack[:, 0, 0, 0, 0] = range(count)
    upload = npy(stack) if packing == "npy" else zipped({"frames.npy": npy(stack)})
    source = io.BytesIO(tarred({"out.npz": upload}, "gz") if "tar" in packing else upload)
    tracemalloc.start()
    try:
        rollouts = read_predictions(source, [f"r{n}" for n in range(count)], shape)
        firsts = [prediction.frames.flat[0] for _, prediction in rollouts]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert firsts == list(range(count))
    assert peak < stack.nbytes / 6


def test_compressed_bytes_read_the_same_from_any_place():
    data = (os.urandom(50_000) + bytes(400_000)) * 8
    packed = gzip.compress(data[:1_000_000], 1) + gzip.compress(data[1_000_000:], 1)
    blob = Inflated(Opened(io.BytesIO(packed)), GZIP)
    for offset, count in np.random.default_rng(0).integers(0, (3_700_000, 300_000), (60, 2)):
        for start in (int(offset), max(int(offset + count) - 100, 0)):
            assert blob.read(start, int(count)) == data[start : start + count]


WEIGHTS = {"a/weights.npy": npy(STACK), "a/broken.npz": b"PK\3\4"}


@pytest.mark.parametrize(
    "upload",
    [
        b"",
        b"import numpy\n",
        gzip.compress(b"import numpy\n"),
        zipped({**WEIGHTS, "a/agent.py": b""}),
        tarred({**WEIGHTS, "a/Dockerfile": b""}, "gz"),
        zipped({**WEIGHTS, "a/model.py": b"from worldboard.agent import Episode"}),
        tarred({"blobs/sha256/ab": tarred(WEIGHTS), "manifest.json": b"[]"}),
        tarred({"ab/layer.tar": tarred(WEIGHTS), "manifest.json": b"[]"}, "gz"),
        zipped({"agent.tar": tarred({**WEIGHTS, "agent.py": b""})}),
        zipped({"README.md": b""}),
    ],
    ids=range(10),
)
def test_an_agent_is_not_taken_for_rollouts(upload):
    file = io.BytesIO(upload)
    assert not looks_like_rollouts(file)
    assert file.tell() == 0
