"""Bad input is refused with the rollout, the cause and what was expected."""

import gzip
import io
import pickle
import random
import tarfile
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import pytest

from tests.video.saving import image, npy, npz, pngs, tarred, video, zipped
from tests.video.test_reading import ARRAYS, FRAMES, IDS, SAMPLES, SHAPE, STACK, worldproof
from worldboard.errors import SubmissionError
from worldboard.tracks.video._reading import looks_like_rollouts, read_predictions, read_with_truth
from worldboard.tracks.video._rollouts import Shape

GOOD = STACK[1]
OTHERS = {name: data for name, data in ARRAYS.items() if name != "ep_1.npy"}
SEQUENCE = pngs("ep_1/frame_{}.png", GOOD)


def refusal(upload, ids=IDS, shape=SHAPE):
    with pytest.raises(SubmissionError) as raised:
        list(read_predictions(io.BytesIO(upload), ids, shape))
    return str(raised.value)


def array(frames):
    return {"ep_1.npy": npy(frames)}


def spoiled(value):
    frames = GOOD / 255
    frames[4, 2, 2, 0] = value
    return frames


def declared(shape, descr="|u1"):
    file = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def png_declaring(side):
    content = bytearray(image(GOOD[0]))
    content[16:24] = side.to_bytes(4) * 2
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4)
    return bytes(content)


def video_declaring(side):
    content = bytearray(video(GOOD, "mjpeg", pixels="yuvj420p", format="mov"))
    at = content.index(b"jpeg", content.index(b"stsd")) + 28
    content[at : at + 4] = side.to_bytes(2) * 2
    return bytes(content).replace(
        b"\x08\x00\x06\x00\x08\x03", b"\x08" + side.to_bytes(2) * 2 + b"\3"
    )


BAD_ROLLOUTS = {
    "short": (array(GOOD[:10]), "10 frames, but the benchmark needs 12. Give one frame for each"),
    "long": (array(np.r_[GOOD, GOOD[:2]]), "14 frames, but the benchmark needs 12"),
    "small": (array(GOOD[:, :5, :7]), "7 wide and 5 high, but the benchmark needs 8 by 6"),
    "small, channels first": (array(np.zeros((12, 3, 16, 20))), "20 wide and 16 high"),
    "transposed": (array(GOOD.swapaxes(1, 2)), "height and width are swapped"),
    "flat": (array(GOOD.ravel()), "shape [1728], but the benchmark needs [12, 6, 8, 3]"),
    "NaN": (array(spoiled(np.nan)), "a NaN at step 5"),
    "infinite": (array(spoiled(-np.inf)), "an infinity at step 5"),
    "signed": (array(GOOD / 127.5 - 1), "(x + 1) / 2"),
    "unclipped": (array(spoiled(2.5)), "from 0 to 2.5, which is neither 0..1 nor 0..255"),
    "ten bits": (array(GOOD.astype(np.uint16) * 4), "whole numbers from 0 to 1020"),
    "booleans": (array(GOOD > 9), "of type bool"),
    "transparent": (array(np.concatenate([GOOD, GOOD[..., :1]], -1)), "transparent"),
    "RGBA or samples": (array(np.zeros((4, 12, 6, 8))), "could be [channels, frames"),
    "many samples": (array(np.zeros((33, 12, 6, 8, 3), np.uint8)), "33 samples"),
    "objects": (array(np.array({"frames": GOOD})), "never loaded"),
    "cut short": ({"ep_1.npy": npy(GOOD)[:-9]}, "cut short"),
    "empty": ({"ep_1.npy": b""}, "no npy header"),
    "rivals": (array(GOOD) | SEQUENCE, "could be the prediction"),
    "whose frames": ({"ep_1.npz": npz({"true_frames": GOOD, "x": GOOD})}, "could be the pred"),
    "a preview": (array(GOOD) | {"videos/ep_1.mp4": b""}, "could be the prediction"),
    "only the handout": ({"ep_1/context.npy": npy(GOOD)}, "no prediction, only ep_1/context.npy"),
    "frame missing": (
        {name: data for name, data in SEQUENCE.items() if "_4." not in name},
        "between ep_1/frame_3.png and ep_1/frame_5.png",
    ),
    "frame twice": (SEQUENCE | {"ep_1/frame_03.png": image(GOOD[3])}, "both frame 3"),
    "frame small": (SEQUENCE | {"ep_1/frame_3.png": image(GOOD[3, :4])}, "frame_3.png is 8 wide"),
    "frame broken": (SEQUENCE | {"ep_1/frame_3.png": image(GOOD[3])[:70]}, "frame_3.png is cut"),
    "8 bits in 16": (pngs("ep_1/{}.png", GOOD[..., :1].astype(np.uint16)), "16-bit and black"),
    "video short": ({"ep_1.mp4": video(GOOD[:11])}, "11 frames, but the benchmark needs 12"),
    "video long": ({"ep_1.mp4": video(np.r_[GOOD, GOOD])}, "24 frames"),
    "video resized": ({"ep_1.mp4": video(np.zeros((12, 16, 16, 3), "u1"))}, "macro_block_size"),
    "video broken": ({"ep_1.mp4": video(GOOD)[:600]}, "ep_1.mp4 is cut short"),
    "playlist": ({"ep_1.mp4": b"ffconcat version 1.0\nfile ep_10.mp4\n"}, "damaged"),
    "latents short": (array(GOOD) | {"ep_1_latents.npy": npy(np.ones((9, 4)))}, "[12, D]"),
    "latents NaN": (array(GOOD) | {"ep_1_latents.npy": npy(np.full(12, np.nan))}, "a NaN"),
    "latents for one": (array(GOOD) | {"ep_1_latents.npy": npy(np.ones(12))}, "ep_10 has no"),
    "latents alone": (worldproof("ep_1", SAMPLES[1], modality="latents"), "latents alone"),
}
HUGE = {
    "array": ({"ep_1.npy": declared((12, 10**6, 10**6, 3))}, "declares uint8 [12, 1000000,"),
    "gzipped array": ({"ep_1.npy.gz": gzip.compress(declared((10**9, 12, 6, 8, 3)))}, "samples"),
    "latents": (
        array(GOOD) | {"ep_1_latents.npy.gz": gzip.compress(declared((12, 10**9)))},
        "most",
    ),
    "header": ({"ep_1.npy": b"\x93NUMPY\2\0\xff\xff\xff\xff{"}, "no npy header"),
    "image": (SEQUENCE | {"ep_1/frame_0.png": png_declaring(60_000)}, "60,000 wide"),
    "video": ({"ep_1.mov": video_declaring(16_000)}, "more than 16,777,216 pixels"),
}


@pytest.mark.parametrize("case", BAD_ROLLOUTS)
def test_a_bad_rollout_is_named_with_its_fault(case):
    files, cause = BAD_ROLLOUTS[case]
    message = refusal(zipped(OTHERS | files))
    assert message.startswith("rollout ep_1: ") and cause in message, message


@pytest.mark.parametrize("case", HUGE)
def test_something_huge_is_refused_from_its_header(case):
    files, cause = HUGE[case]
    upload = zipped(OTHERS | files)
    tracemalloc.start()
    try:
        message, (_, peak) = refusal(upload), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert message.startswith("rollout ep_1: ") and cause in message, message
    assert peak < 4_000_000


def tar_declaring(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo("ep_1.npy")
    member.size, member.type = size, kind
    return gzip.compress(member.tobuf(tarfile.GNU_FORMAT))


def with_a_flipped_bit(upload):
    at = upload.index(GOOD.tobytes()) + 100
    return upload[:at] + bytes([upload[at] ^ 1]) + upload[at + 1 :]


BAD_UPLOADS = {
    "missing": (zipped(OTHERS), "rollout ep_1 is missing. The benchmark needs all 3"),
    "misnamed": (npz({"a": GOOD, "b": GOOD}), "so are ep_1, ep_1_2. The benchmark needs all 3"),
    "short stack": (npy(STACK[:2]), "rollout ep_1_2 is missing"),
    "one rollout": (npy(GOOD), "needs 3 rollouts: [3, 12, 6, 8, 3]"),
    "one video": (video(GOOD), "rollout ep_10 is missing"),
    "short rows": (npy(STACK[:, :9]), "rollout ep_10: row 0"),
    "samples first": (npy(SAMPLES.swapaxes(0, 1)), "swap the first two"),
    "Fortran": (npy(np.asfortranarray(STACK)), "ascontiguousarray"),
    "ids twice": (npz({"x": STACK, "ids": np.array(["a", "b", "a"])}), "lists a twice"),
    "two ranges": (npz({**FRAMES, "ep_10": GOOD / 255, "ep_1": GOOD * 1.0}), "Use one range"),
    "torch": (zipped({"out/data.pkl": b"", "out/data/0": b""}), "torch.save"),
    "unnumbered": (zipped({"ep_1/a.png": image(GOOD[0])}), "no numbers in their names"),
    "empty": (b"", "is empty"),
    "text": (b"1,2,3\n", "no array, video, zip or tar"),
    "nothing of use": (zipped({"notes.txt": b"x"}), "only notes.txt"),
    "cut zip": (npz(FRAMES)[:-40], "cut short"),
    "cut tar": (tarred(ARRAYS)[:3000], "cut short"),
    "cut tar.gz": (tarred(ARRAYS, "gz")[:-4], "cut short"),
    "cut tar.xz": (tarred(ARRAYS, "xz")[:-400], "cut short"),
    "flipped bit": (with_a_flipped_bit(npz(FRAMES, np.savez)), "checksum"),
    "other method": (zipped(ARRAYS, zipfile.ZIP_BZIP2), "Deflate"),
    "huge member": (tar_declaring(2**33), "a file of 8,192 MiB"),
    "huge tar header": (tar_declaring(2**33, tarfile.GNUTYPE_LONGNAME), "damaged"),
}


@pytest.mark.parametrize("case", BAD_UPLOADS)
def test_a_bad_upload_is_refused_with_its_cause(case):
    upload, cause = BAD_UPLOADS[case]
    assert cause in refusal(upload)


def test_axes_that_cannot_be_told_apart_are_refused():
    shape, frames = Shape(3, 6, 8, 3), GOOD[:3]
    assert "channels last" in refusal(npy(np.moveaxis(frames, -1, 1)), ["a"], shape)
    ((_, prediction),) = read_predictions(io.BytesIO(npy(frames)), ["a"], shape)
    assert np.array_equal(prediction.frames[0], frames)


def test_colour_is_refused_where_the_truth_is_grey():
    assert "in colour" in refusal(npy(STACK), shape=Shape(12, 6, 8, 1))


def test_a_missing_rollout_is_found_before_any_is_decoded():
    with pytest.raises(SubmissionError, match="rollout last is missing"):
        next(read_predictions(io.BytesIO(npz(FRAMES)), [*IDS, "last"], SHAPE))


def test_nothing_is_ever_unpickled(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    pickled, objects = pickle.dumps(Marker()), np.array([Marker()] * 3)
    for upload in (
        pickled,
        npy(objects),
        zipped(OTHERS | {"ep_1.npy": pickled}),
        npz({"frames": STACK, "ids": objects}),
    ):
        assert looks_like_rollouts(io.BytesIO(upload))
        assert "never loaded" in refusal(upload)
    assert not (tmp_path / "unpickled").exists()


def test_random_damage_gives_a_refusal_and_never_a_crash(tmp_path):
    files = {"ep_1_2.mp4": video(GOOD), "ep_10.npz": npz({"x": GOOD}), **SEQUENCE}
    with_truth = npz({"context": GOOD, "truth": GOOD, "prediction": GOOD}, np.savez)
    originals = [npy(STACK), with_truth, zipped(files), tarred(files), tarred(files, "gz")]
    dice = random.Random(0)
    for _ in range(200):
        upload = bytearray(dice.choice(originals))
        for _ in range(3):
            upload[dice.randrange(*dice.choice([(130,), (-200, 0), (len(upload),)]))] = (
                dice.randrange(256)
            )
        (tmp_path / "upload").write_bytes(upload)
        looks_like_rollouts(io.BytesIO(upload))
        for rollouts in (
            read_predictions(io.BytesIO(upload), IDS, SHAPE),
            read_with_truth(tmp_path / "upload"),
        ):
            with suppress(SubmissionError):
                list(rollouts)


def test_an_archive_that_lies_too_deep_is_named_if_anything_is_missing():
    deep = {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(array(GOOD))})})}
    said = "c.zip was not opened: archives are read to the limit of 3 deep"
    assert said in refusal(zipped(deep))
    partly = refusal(zipped(OTHERS | deep))
    assert "ep_1 is missing" in partly and said in partly
    assert len(list(read_predictions(io.BytesIO(zipped(ARRAYS | deep)), IDS, SHAPE))) == len(IDS)
