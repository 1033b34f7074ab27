"""Four starter world models for game states. Listing them, or their files, needs no PyTorch."""

from importlib import resources

from worldboard.errors import NotFoundError

__all__ = ["NAMES", "PRESETS", "files"]

_SHARED = (
    *("trainer", "options", "loader", "checkpoint", "predict"),
    *("world_model", "scales", "layers"),
)
_OWN = {
    "dreamer": ("dreamer",),
    "ar_transformer": ("ar_transformer",),
    "d3pm": ("d3pm", "tokens"),
    "maskgit": ("maskgit", "tokens"),
}
NAMES = tuple(_OWN)
PRESETS = ("small", "full")


def files(name: str) -> dict[str, bytes]:
    """A starter's sources, as they run side by side in a folder with no `worldboard`."""
    if name not in _OWN:
        raise NotFoundError(f"There is no starter {name!r}. Choose from {', '.join(NAMES)}.")
    folder = resources.files(__name__)
    return {
        f"{module}.py": _flat((folder / f"{module}.py").read_bytes())
        for module in (*_OWN[name], *_SHARED)
    }


def _flat(source: bytes) -> bytes:
    package = f"from {__name__}".encode()
    return source.replace(package + b".", b"from ").replace(package + b" import", b"import")
