"""Reads predicted rollouts as people save them. Only the judge's sandbox gives it an upload."""

from worldboard.tracks._uploads._recognition import looks_like_rollouts
from worldboard.tracks.video._reading._predictions import read_predictions
from worldboard.tracks.video._reading._with_truth import read_with_truth

__all__ = ["looks_like_rollouts", "read_predictions", "read_with_truth"]
