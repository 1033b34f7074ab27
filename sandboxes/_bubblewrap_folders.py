"""bubblewrap's folders. Each is a tmpfs, in a mount namespace that ends with the worker."""

import os
import subprocess
from pathlib import Path

from worldboard.errors import PlatformError
from worldboard.sandboxes._confinement import USER_ID
from worldboard.sandboxes._folders import Contents, Folder, most_files
from worldboard.sandboxes._host_tools import is_root, tool
from worldboard.sandboxes._rootfs import write_folder
from worldboard.sandboxes._work_folder import WorkFolder


class MountNamespace:
    """Lets any user mount. A process holds it open until its stdin closes."""

    def __init__(self) -> None:
        as_root = [] if is_root() else ["--user", "--map-root-user"]
        self._holder = subprocess.Popen(
            [tool("unshare"), *as_root, "--mount", "/bin/sh", "-c", "echo; read _"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={},
            cwd="/",
            start_new_session=True,
        )
        assert self._holder.stdout
        if (said := self._holder.stdout.readline()) != b"\n":
            self.close()
            complaint = said.decode(errors="replace").strip()
            raise PlatformError(f"No mount namespace can be made here ({complaint}). Use Docker.")

    @property
    def is_alive(self) -> bool:
        return self._holder.poll() is None

    def entrance(self) -> list[str]:
        """Runs the command that follows inside it."""
        as_root = [] if is_root() else ["--user", "--preserve-credentials"]
        return [tool("nsenter"), f"--target={self._holder.pid}", *as_root, "--mount"]

    def from_outside(self, path: Path) -> Path:
        return Path(f"/proc/{self._holder.pid}/root{path}")

    def close(self) -> None:
        with self._holder:
            self._holder.kill()


class MemoryFolder(Folder):
    def __init__(
        self, namespace: MountNamespace, work: WorkFolder, mib: int, contents: Contents
    ) -> None:
        """Takes over `work`."""
        self.namespace = namespace
        self.path = work.files
        self._work = work
        try:
            self._mount(mib, len(contents))
            self._fill(contents)
        except BaseException:
            self.close()
            raise

    def check(self) -> None:
        if not self.namespace.is_alive or not self.path.exists():
            raise PlatformError("A sandbox's folder was removed from outside.")

    def close(self) -> None:
        # Removing a mount point unmounts it in every namespace, so its files are never walked.
        self._work.remove()

    def _mount(self, mib: int, files: int) -> None:
        options = f"size={mib}m,nr_inodes={most_files(mib) + files},mode=755,nosuid,nodev"
        if is_root():
            options += f",uid={USER_ID},gid={USER_ID}"
        mount = [tool("mount"), "--no-mtab", "-t", "tmpfs", "-o", options, "folder", str(self.path)]
        result = subprocess.run([*self.namespace.entrance(), *mount], capture_output=True)
        if result.returncode:
            complaint = result.stderr.decode(errors="replace").strip()
            raise PlatformError(f"A sandbox's folder could not be made: {complaint}")

    def _fill(self, contents: Contents) -> None:
        """No sandbox has had it yet, and no path passes through a link."""
        root = self.namespace.from_outside(self.path)
        write_folder(((entry, [content]) for entry, content in contents), root)
        if is_root():
            for entry, _ in contents:
                os.chown(root / entry.path, USER_ID, USER_ID, follow_symlinks=False)
