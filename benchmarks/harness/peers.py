"""What some scripts compare with or drive, and the project does not install."""

import argparse
import os
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    """Lies outside the project, at a path that an option or a variable gives."""

    option: str
    variable: str
    what: str

    def add_option(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            self.option,
            type=lambda given: Path(given).expanduser().absolute(),
            default=os.environ.get(self.variable) or None,
            metavar="PATH",
            help=f"{self.what} (default: ${self.variable})",
        )

    def path(self, options: argparse.Namespace) -> Path | None:
        path: Path | None = getattr(options, self.option.removeprefix("--"))
        return path

    def lack(self, options: argparse.Namespace) -> str | None:
        path = self.path(options)
        advice = f"Give {self.option}, or set {self.variable}: {self.what}."
        if path is None:
            return advice
        return None if path.exists() else f"{path} does not exist. {advice}"

    def require(self, options: argparse.Namespace) -> Path:
        path = self.path(options)
        if path is None or not path.exists():
            sys.exit(self.lack(options))
        return path


@dataclass(frozen=True)
class Program:
    name: str
    install: str

    def lack(self, _: argparse.Namespace) -> str | None:
        return None if shutil.which(self.name) else f"It needs {self.name}: {self.install}"


@dataclass(frozen=True)
class Package:
    name: str
    install: str

    def lack(self, _: argparse.Namespace) -> str | None:
        return None if find_spec(self.name) else f"It needs {self.name}: {self.install}"


Need = Peer | Program | Package

AUTUMN_CPP = Peer("--reference", "AUTUMN_CPP", "a checkout of Autumn.cpp, with its binding built")
RLIABLE = Peer("--rliable", "RLIABLE_PYTHON", "a Python that has rliable 1.2.0 and pandas<3")
OPENCV = Peer("--opencv", "OPENCV_PATH", "a folder with opencv-python-headless installed in it")
PEERS = (AUTUMN_CPP, RLIABLE, OPENCV)
WRK = Program("wrk", "apt-get install wrk")
TORCH = Package("torch", "make benchmarks INSTALL_TORCH=yes")
