"""Models that need only numpy, and terms under which they run in a moment."""

_MODEL = """\
import io, os, sys
import numpy as np

inputs = np.load(io.BytesIO(sys.stdin.buffer.read()))
states = np.repeat(inputs["states"][:, -1:, :, :3], 20, axis=1)
{change}
np.savez(sys.stdout.buffer, states=states)
"""


def model(change=""):
    """Copy-last, and then `change`."""
    return _MODEL.format(change=change)


COPY_LAST = model()
ADRIFT = model("states[..., 0] += 0.3")
BROKEN = model("states[0] = np.nan")

TINY = {
    "tasks": "pong/dreamer",
    "budget_seconds": "600",
    "train_episodes": "8",
    "val_episodes": "8",
    "windows": "8",
    "control": "false",
    "packages": "none",
}
