"""An organiser's benchmark.toml, the data that it names, and whether that data can rank."""

from worldboard.publishing._assessing import Attempt, assess, part_to_play
from worldboard.publishing._file import FILE_NAME, BenchmarkFile, parse_file
from worldboard.publishing._gathering import Materials, Reader, gather, read_data, with_limits
from worldboard.publishing._template import template_text, write_template
from worldboard.tracks._toml import LARGEST_FILE

__all__ = [
    "FILE_NAME",
    "LARGEST_FILE",
    "Attempt",
    "BenchmarkFile",
    "Materials",
    "Reader",
    "assess",
    "gather",
    "parse_file",
    "part_to_play",
    "read_data",
    "template_text",
    "with_limits",
    "write_template",
]
