"""The worker role: scores submissions, makes drafts, sends webhooks and recovers lost work."""

from worldboard.worker._baselines import queue_baselines
from worldboard.worker._listener import perform
from worldboard.worker._process import run_worker
from worldboard.worker._rehearsal import rehearse

__all__ = ["perform", "queue_baselines", "rehearse", "run_worker"]
