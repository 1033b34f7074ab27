"""Reads data sets in AutumnBench's layout."""

from worldboard.tracks.worldtest._autumnbench._files import read_text
from worldboard.tracks.worldtest._autumnbench._importer import read_dataset
from worldboard.tracks.worldtest._autumnbench._layout import COLOUR_FILE, find_root
from worldboard.tracks.worldtest._autumnbench._programs import check_program

__all__ = ["COLOUR_FILE", "check_program", "find_root", "read_dataset", "read_text"]
