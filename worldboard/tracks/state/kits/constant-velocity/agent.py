"""Whatever is alive repeats its last move, and stops at the edge. Put your model in `predict`.

Try it with `worldboard run state-arcade .`
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.agent import Batch, Episode

STEPS = 20
JUMP = 0.25  # A longer move in one frame is a wrap or a respawn, and no velocity.


def predict(game: str, inputs: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """x, y and alive, as [B, 20, N, 3], for B windows of a game with N slots.

    `inputs` has states [B, 8, N, 23], globals [B, 8, 17], past_actions [B, 7, 7],
    actions [B, 20, 7], registry [B, N, 34], mutable_mask [B, N] and gameplay_mask [B, N, 14].
    """
    before, last = inputs["states"][:, -2], inputs["states"][:, -1]
    move = last[..., :2] - before[..., :2]
    steady = (before[..., 2] > 0.5) & (last[..., 2] > 0.5) & (np.abs(move).max(axis=-1) < JUMP)
    steps = np.arange(1, STEPS + 1, dtype=np.float32)[:, None, None]
    moved = np.clip(last[:, None, :, :2] + steps * move[:, None], 0, 1)
    states = np.repeat(last[:, None, :, :3], STEPS, axis=1)
    states[..., :2] = np.where(steady[:, None, :, None], moved, states[..., :2])
    return states


if __name__ == "__main__":
    batch = Batch(Episode())
    inputs = {name: np.asarray(tensor) for name, tensor in batch.inputs.items()}
    # A second argument, [B, 20], gives the chance that the game ends at each step.
    batch.predict(predict(batch.game, inputs))
