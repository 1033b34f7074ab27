"""How far a predicted video or game state is from the true one.

Frames are uint8 [T, H, W, C], samples are uint8 [S, T, H, W, C], and a curve is float [T].
States are float [B, N, >=3]: x, y and alive for each entity of each window.

`threads` is the most to use, or None for all cores. The environment variable WORLDBOARD_SIMD
forces one of `code_paths()`. Neither changes a bit of any answer. Bad input raises an error that
is an `InputError` and a `ValueError`.
"""

from worldboard.metrics._calibration import Calibration, calibration
from worldboard.metrics._contrasts import counterfactual_divergence, failure_faithfulness
from worldboard.metrics._fidelity import PSNR_CAP, dynamic_mask, psnr, ssim
from worldboard.metrics._inputs import MetricsInputError, code_paths
from worldboard.metrics._latents import action_recoverability, latent_error
from worldboard.metrics._objects import count_conservation, object_counts, object_permanence
from worldboard.metrics._states import Confusion, StateCounts, state_counts, state_scores
from worldboard.metrics._window import usable_window

__all__ = [
    "PSNR_CAP",
    "Calibration",
    "Confusion",
    "MetricsInputError",
    "StateCounts",
    "action_recoverability",
    "calibration",
    "code_paths",
    "count_conservation",
    "counterfactual_divergence",
    "dynamic_mask",
    "failure_faithfulness",
    "latent_error",
    "object_counts",
    "object_permanence",
    "psnr",
    "ssim",
    "state_counts",
    "state_scores",
    "usable_window",
]
