"""Saves frames in the ways that people do."""

import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
from PIL import Image


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(arrays, save=np.savez_compressed):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def image(frame, format="png", mode=None, **options):
    file = io.BytesIO()
    picture = Image.fromarray(frame[..., 0] if frame.shape[-1] == 1 else frame)
    (picture.convert(mode) if mode else picture).save(file, format, **options)
    return file.getvalue()


def pngs(pattern, frames, first=0):
    return {pattern.format(step): image(frame) for step, frame in enumerate(frames, first)}


def video(*arguments, **options):
    # As root, SVT-AV1 makes its caller's thread real-time, and so every process started from it.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_encoded, *arguments, **options).result()


def _encoded(frames, codec="libx264", fps=10, format="mp4", prepare=None, pixels="yuv420p", **more):
    file = io.BytesIO()
    defaults = {"libx264": {"crf": "8", "preset": "veryfast"}, "libsvtav1": {"preset": "12"}}
    with av.open(file, "w", format=format) as container:
        stream = container.add_stream(codec, fps, options=defaults.get(codec, {}) | more)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixels
        convert = prepare(stream) if prepare else None
        for each in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(each), "rgb24")
            container.mux(stream.encode(convert(frame) if convert else frame))
        container.mux(stream.encode())
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(files, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
