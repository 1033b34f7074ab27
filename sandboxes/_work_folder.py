"""A folder that names its owner and its processes, so that `sweep` can clear up after a crash."""

import json
import os
import signal
import subprocess
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class WorkFolder:
    path: Path

    @classmethod
    def create(cls, parent: Path, owner: str) -> "WorkFolder":
        work = cls(parent / uuid.uuid4().hex)
        work.files.mkdir(parents=True)
        work.files.chmod(0o755)
        (work.path / "owner").write_bytes(os.fsencode(owner))
        return work

    @property
    def files(self) -> Path:
        return self.path / "files"

    def owner(self) -> str | None:
        """None for a folder that is just being made or removed."""
        with suppress(OSError):
            return os.fsdecode((self.path / "owner").read_bytes()) or None
        return None

    def record(self, *processes: int) -> None:
        identities = {pid: _identity(pid) for pid in processes}
        (self.path / "processes").write_text(json.dumps(identities))

    def kill(self) -> bool:
        """End the recorded processes, and say whether there ever were any."""
        try:
            identities = json.loads((self.path / "processes").read_text())
        except (OSError, ValueError):
            return False
        for pid, identity in identities.items():
            with suppress(OSError):
                if _identity(int(pid)) == identity:
                    os.kill(int(pid), signal.SIGKILL)
        return True

    def remove(self) -> None:
        try:
            self.files.rmdir()
            for record in self.path.iterdir():
                record.unlink()
            self.path.rmdir()
        except OSError:
            remove_tree(self.path)


def remove_tree(path: Path) -> None:
    # Unlike shutil.rmtree, these cope with any depth that a build step has made.
    if subprocess.run(["rm", "-rf", path], capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", path], capture_output=True)
        subprocess.run(["rm", "-rf", path], capture_output=True)


def _identity(pid: int) -> str:
    """Ids are reused, but not with the same start time in the same boot."""
    started = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()[19]
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {int(started)}"
