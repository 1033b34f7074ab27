"""What desktops and tools leave in a folder, unasked."""

_OF_DESKTOPS = (
    *("__macosx", ".ds_store", ".fseventsd", ".spotlight-v100", ".trashes", "icon\r"),
    *("$recycle.bin", "desktop.ini", "ehthumbs.db", "system volume information", "thumbs.db"),
)
_OF_TOOLS = (
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".ipynb_checkpoints", ".tox", ".venv"),
    *("__pycache__", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
)
_NAMES = frozenset((*_OF_DESKTOPS, *_OF_TOOLS))
# A download that is copied into WSL has such a file beside it. Windows spells the colon U+F03A.
_DOWNLOAD_MARKS = (":zone.identifier", "\uf03azone.identifier")


def is_clutter(name: str) -> bool:
    name = name.lower()
    return name in _NAMES or name.startswith("._") or name.endswith(_DOWNLOAD_MARKS)
