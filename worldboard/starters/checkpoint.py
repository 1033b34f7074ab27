"""Saves a model as a folder that runs by itself: its weights, its settings and its code."""

import inspect
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import save

from worldboard.starters.predict import DESCRIPTION, WEIGHTS
from worldboard.starters.world_model import WorldModel


class Checkpoint:
    def __init__(self, model: WorldModel, folder: Path) -> None:
        self._model, self._folder = model, folder
        source = Path(inspect.getfile(type(model))).resolve()
        description = {
            "module": source.stem,
            "class": type(model).__name__,
            "config": asdict(model.config),
            "scales": asdict(model.scales),
        }
        # Read now, so that edits made during the run do not part the code from its weights.
        self._unsaved = {DESCRIPTION: json.dumps(description, indent=1).encode()}
        self._unsaved |= _imported_sources(source.parent)

    @property
    def exists(self) -> bool:
        return (self._folder / "predict.py").is_file()

    def save(self) -> None:
        """Writes every file in full before it renames any, so a kill leaves none half-written."""
        weights = {name: each.cpu().clone() for name, each in self._model.state_dict().items()}
        files = {WEIGHTS: save(weights), **self._unsaved}
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".saving-") as staging:
            moves = []
            for number, name in enumerate(sorted(files, key=lambda name: name == "predict.py")):
                staged, target = Path(staging, str(number)), self._folder / name
                staged.write_bytes(files[name])
                target.parent.mkdir(parents=True, exist_ok=True)
                moves.append((staged, target))
            for staged, target in moves:
                staged.replace(target)
        self._unsaved = {}


def _imported_sources(root: Path) -> dict[str, bytes]:
    """The modules that were imported from the model's own folder, with any that you have added."""
    sources = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not file or not Path(file).is_relative_to(root) or not Path(file).is_file():
            continue
        relative = Path(file).relative_to(root)
        # A virtual environment inside the folder is not imported by its own name.
        if len(relative.parts) == 1 or relative.parts[0] == name.partition(".")[0]:
            sources[relative.as_posix()] = Path(file).read_bytes()
    return sources | {
        path.name: path.read_bytes()
        for path in (root / "predict.py", Path(sys.argv[0]).resolve())
        if path.parent == root and path.is_file()
    }
