"""Programs that run beside an agent's files, with numpy alone. None imports another."""

from pathlib import Path


def source_of(name: str) -> bytes:
    return (Path(__file__).parent / name).read_bytes()
