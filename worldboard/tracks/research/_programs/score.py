"""Runs a saved model on windows whose future is known, and prints its scores as JSON.

    python score.py [--model model] [--windows /data/val_windows.npz]

It checks and scores a model as the judge does. The judge has its own copy and its own windows.
"""

import argparse
import io
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

STEPS = 20
WEIGHTS = {1: 0.1, 10: 0.2, 20: 0.7}
"""Of each horizon's composite."""
SCORED_STEPS = [horizon - 1 for horizon in WEIGHTS]
TRUTH, SCORED = "truth", "scored"
"""Keys in a file of windows: x, y and alive at each horizon, and the entities that count there."""
MOST_CHANNELS = 23
_LOG_BYTES = 4000

# A model sees hidden contexts, so what is said of it in public is one of these and no more.
REASONS = {
    "missing": "No model was saved. Leave a model/predict.py in the workspace.",
    "crashed": "model/predict.py exited with an error. Run `python score.py` to see it.",
    "time": "model/predict.py ran out of time. Make it predict faster.",
    "limit": "model/predict.py went past a limit on memory, processes, output or disk. Use less.",
    "size": "model/predict.py wrote far more than a prediction takes. Write only its arrays.",
    "format": "model/predict.py wrote no .npz with `states` on stdout. Print all else to stderr.",
    "dtype": "The prediction holds objects or text. Save arrays of numbers, with no pickles.",
    "shape": (
        f"The prediction has a wrong shape. `states` is [windows, {STEPS}, entities, 3 to "
        f"{MOST_CHANNELS}], and `terminals` is [windows, {STEPS}]."
    ),
    "finite": "The prediction holds NaN or infinity. Give finite numbers.",
}

Array = NDArray[Any]


class Refusal(Exception):
    def __init__(self, kind: str) -> None:
        super().__init__(REASONS[kind])
        self.kind = kind


def read_states(data: bytes, mutable: Array, steps: int) -> Array:
    """x, y and alive, from a prediction. Nothing is unpacked before its shape is known to fit."""
    windows, entities = mutable.shape
    fitting = {(windows, steps, entities, width) for width in range(3, MOST_CHANNELS + 1)}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Python unpacks the other methods without a bound, and numpy writes none of them.
            if any(each.compress_type > zipfile.ZIP_DEFLATED for each in archive.infolist()):
                raise Refusal("format")
            if "terminals.npy" in archive.namelist():
                _finite(_read_array(archive.open("terminals.npy"), {(windows, steps)}))
            states = _read_array(archive.open("states.npy"), fitting)[..., :3]
    except Refusal:
        raise
    except Exception as error:  # Damaged bytes raise nearly anything in zipfile and numpy.
        raise Refusal("format") from error
    return _finite(np.where(mutable[:, None, :, None], states, 0))


def _read_array(file: IO[bytes], fitting: set[Any]) -> Array:
    # numpy reads a header of any stated length before it looks at that length.
    start = io.BytesIO(file.read(4096))
    read_header = {
        1: np.lib.format.read_array_header_1_0,
        2: np.lib.format.read_array_header_2_0,
    }[np.lib.format.read_magic(start)[0]]
    shape, is_fortran, dtype = read_header(start)
    if dtype.kind not in "fiub":
        raise Refusal("dtype")
    if shape not in fitting:
        raise Refusal("shape")
    data = start.read()
    data += file.read(max(0, math.prod(shape) * dtype.itemsize - len(data)) + 1)
    return np.frombuffer(data, dtype).reshape(shape, order="F" if is_fortran else "C")


def _finite(array: Array) -> Array:
    with np.errstate(over="ignore"):
        array = array.astype(np.float32)
    if not np.isfinite(array).all():
        raise Refusal("finite")
    return array


def predict(model: Path, inputs: Mapping[str, Array], seconds: float, user: int | None) -> Array:
    """x, y and alive at each horizon. Raises Refusal."""
    if not (model / "predict.py").is_file():
        raise Refusal("missing")
    windows, entities = inputs["mutable_mask"].shape
    most = 8 * windows * STEPS * (entities * MOST_CHANNELS + 1) + 2**20
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as log:
        np.savez(stdin, allow_pickle=False, **inputs)
        stdin.seek(0)
        try:
            output = _run(model / "predict.py", stdin, log, most, seconds, user)
        finally:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
            sys.stderr.write(log.read(_LOG_BYTES).decode(errors="replace"))
    return read_states(output, inputs["mutable_mask"], STEPS)[:, SCORED_STEPS]


def _run(
    script: Path, stdin: IO[bytes], log: IO[bytes], most: int, seconds: float, user: int | None
) -> bytes:
    process = subprocess.Popen(
        [sys.executable, "-B", script.absolute()],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=log,
        cwd=script.parent,
        start_new_session=True,
        user=user,
        group=user,
        extra_groups=None if user is None else (),
    )
    assert process.stdout is not None
    stdout, output = process.stdout, bytearray()

    def stop() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def read() -> None:
        while len(output) <= most and (part := os.read(stdout.fileno(), 2**20)):
            output.extend(part)
        if len(output) > most:
            stop()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise Refusal("time") from None
    finally:
        stop()
    # A process that left the group may hold the pipe open for ever.
    reader.join(5)
    if len(output) > most:
        raise Refusal("size")
    if code != 0:
        raise Refusal("crashed")
    return bytes(output)


def scores(prediction: Array, truth: Array, scored: Array) -> dict[str, float]:
    found = {}
    weights = {at: WEIGHTS[at] for index, at in enumerate(WEIGHTS) if scored[:, index].any()}
    for index, horizon in enumerate(WEIGHTS):
        ours, true = (each[:, index][scored[:, index]] for each in (prediction, truth))
        error = float(
            np.abs(ours[:, :2].astype(np.float64) - true[:, :2]).sum() / max(1, len(true))
        )
        said, alive = ours[:, 2] > 0.5, true[:, 2] > 0.5
        positives = int(said.sum() + alive.sum())
        f1 = 2 * int((said & alive).sum()) / positives if positives else 1.0
        found[f"position_l1_{horizon}"], found[f"alive_f1_{horizon}"] = error, f1
        found[f"composite_{horizon}"] = 0.9 * max(0.0, 1 - error) + 0.1 * f1
    total = sum(weight * found[f"composite_{horizon}"] for horizon, weight in weights.items())
    return {"composite": total / sum(weights.values()), **found}


def _relay(model: Path, seconds: float) -> None:
    """For the judge, which keeps the truth, and checks what comes back once more."""
    inputs = dict(np.load(io.BytesIO(sys.stdin.buffer.read())))
    packed = io.BytesIO()
    try:
        np.savez_compressed(packed, states=predict(model, inputs, seconds, user=None))
    except Refusal as refusal:
        packed.write(refusal.kind.encode())
    sys.stdout.buffer.write(packed.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=Path("model"))
    parser.add_argument("--windows", type=Path, default=Path("/data/val_windows.npz"))
    parser.add_argument("--seconds", type=float, default=600.0, help="the model's time")
    parser.add_argument("--user", type=int, help="run the model under this user id")
    parser.add_argument("--reward", type=Path, help="also write the composite to this file")
    parser.add_argument("--relay", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.relay:
        _relay(given.model, given.seconds)
        return
    inputs = dict(np.load(given.windows))
    truth, scored = inputs.pop(TRUTH), inputs.pop(SCORED)
    try:
        prediction = predict(given.model, inputs, given.seconds, given.user)
    except Refusal as refusal:
        sys.exit(f"Error: {refusal}")
    found = scores(prediction, truth, scored)
    print(json.dumps(found))
    if given.reward:
        given.reward.write_text(f"{found['composite']!r}\n")


if __name__ == "__main__":
    main()
