"""The programs of the host that bubblewrap's back end runs, and who runs them."""

import os
import shutil


def is_root() -> bool:
    return os.geteuid() == 0


def tool(name: str) -> str:
    return shutil.which(name) or name
