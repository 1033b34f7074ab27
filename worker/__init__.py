"""The worker role: scores submissions, makes drafts, sends webhooks and recovers lost work."""

from worldboard.worker._baselines import queue_baselines
from worldboard.worker._listener import perform
from worldboard.worker._process import run_worker

__all__ = ["perform", "queue_baselines", "run_worker"]
