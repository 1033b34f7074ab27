"""Boards: how a ranking is stored, and the views that readers fetch."""
