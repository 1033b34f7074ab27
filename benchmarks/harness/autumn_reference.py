"""Autumn.cpp, the reference interpreter, through its Python binding."""

import importlib
import json
import random
import sys
from pathlib import Path
from typing import Any

Grid = list[list[str]]


class Reference:
    """A build of Autumn.cpp, made outside this project."""

    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        modules = sorted(folder.rglob("interpreter_module*.so"))
        # A build folder lies inside the checkout, or beside it.
        libraries = [*folder.rglob("stdlib.sexp"), *folder.parent.glob("autumnstdlib/stdlib.sexp")]
        libraries += folder.parent.glob("*/autumnstdlib/stdlib.sexp")
        if not modules or not libraries:
            sys.exit(
                f"{folder} must hold Autumn.cpp's built interpreter_module and its "
                "autumnstdlib/stdlib.sexp. Give the folder of a checkout that has been built."
            )
        sys.path.insert(0, str(modules[0].parent))
        self._binding: Any = importlib.import_module("interpreter_module")
        self._library = libraries[0].read_text(encoding="utf-8")
        self.examples = libraries[0].parents[1] / "tests"

    def start(self, source: str, seed: int) -> "ReferenceWorld":
        interpreter = self._binding.Interpreter()
        reply = interpreter.run_script(source, self._library, "", seed)
        if "error" in reply.lower():
            raise RuntimeError(reply)
        return ReferenceWorld(interpreter)


class ReferenceWorld:
    def __init__(self, interpreter: Any) -> None:
        self._interpreter = interpreter
        self._drawn = interpreter.render_all()

    def step(self, action: str) -> None:
        """Steps and draws, as our engine does."""
        name, *numbers = action.split()
        if name != "noop":
            getattr(self._interpreter, name)(*map(int, numbers))
        self._interpreter.step()
        self._drawn = self._interpreter.render_all()

    def render(self) -> Grid:
        layers = json.loads(self._drawn)
        size = layers.pop("GRID_SIZE")
        grid = [[self._interpreter.get_background().lower()] * size for _ in range(size)]
        for cells in layers.values():
            for cell in cells:
                x, y = cell["position"]["x"], cell["position"]["y"]
                if 0 <= x < size and 0 <= y < size:
                    grid[y][x] = cell["color"].lower()
        return grid


def random_actions(chance: random.Random, size: int, steps: int) -> list[str]:
    kinds = chance.choices(["left", "right", "up", "down", "noop", "click"], k=steps)
    return [
        f"click {chance.randrange(size)} {chance.randrange(size)}" if kind == "click" else kind
        for kind in kinds
    ]
