"""Predicts that nothing changes. The composite flatters this, so skill is measured against it.

Try it with `worldboard run state-arcade .`
"""

import numpy as np

from worldboard.agent import Batch, Episode

STEPS = 20

if __name__ == "__main__":
    batch = Batch(Episode())
    last = np.asarray(batch.inputs["states"])[:, -1:, :, :3]
    batch.predict(np.repeat(last, STEPS, axis=1))
