"""The downloads that a model's outputs are made from."""

import os
from collections.abc import Callable
from pathlib import Path

from worldboard.client._connection import route
from worldboard.client._reading import Reader


class HandoutCalls(Reader):
    def inputs(
        self,
        benchmark: str,
        destination: str | os.PathLike[str],
        *,
        version: int | None = None,
        dev: bool = False,
        on_progress: Callable[[int], None] = lambda _received: None,
    ) -> Path:
        """Save a zip of the inputs that a submission of outputs answers, whole or not at all.

        With `dev`, it is of the public split with its answers, which `worldboard run` takes.
        """
        path = route("benchmarks", benchmark, "dev" if dev else "inputs")
        return self._save(path, destination, on_progress, version=version)
