"""Reads predicted states as people save them. Only the judge's sandbox gives it an upload."""

from worldboard.tracks.state._reading._expected import Expected
from worldboard.tracks.state._reading._files import looks_like_predictions, read_predictions

__all__ = ["Expected", "looks_like_predictions", "read_predictions"]
