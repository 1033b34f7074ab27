"""Benchmark versions: how they are made, what they show, and their life to retirement."""
