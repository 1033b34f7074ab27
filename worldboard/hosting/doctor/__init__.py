"""Checks a site's parts from this machine. It makes no site, and upgrades none."""

from worldboard.hosting.doctor._examination import CHECKS, examine
from worldboard.hosting.doctor._findings import Finding

__all__ = ["CHECKS", "Finding", "examine"]
