"""The bubblewrap back end. An image is a folder in the cache."""

import json
import os
import shutil
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from worldboard.errors import UnprovidedError
from worldboard.limits import Limits
from worldboard.sandboxes import _bubblewrap_command, _keeping
from worldboard.sandboxes._backend import Image
from worldboard.sandboxes._bases import BaseImage
from worldboard.sandboxes._bubblewrap_command import Layout
from worldboard.sandboxes._bubblewrap_folders import MemoryFolder, MountNamespace
from worldboard.sandboxes._bubblewrap_sandbox import BubblewrapSandbox
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._content_digest import ContentDigest
from worldboard.sandboxes._folders import (
    BARE,
    Contents,
    Fittings,
    Folder,
    HostFolder,
    Mounted,
    contents_of,
    occupied,
)
from worldboard.sandboxes._images import ImageBackend, host_faults
from worldboard.sandboxes._piped import PipedSandbox
from worldboard.sandboxes._rootfs import Files, as_tar, read_folder, write_folder
from worldboard.sandboxes._settings import SandboxSettings
from worldboard.sandboxes._unpacker.wire import WORKSPACE, Launch
from worldboard.sandboxes._work_folder import WorkFolder


class BubblewrapBackend(ImageBackend):
    name = "bubblewrap"

    def __init__(self, owner: str, settings: SandboxSettings) -> None:
        _bubblewrap_command.check_host()
        super().__init__(owner, settings)
        self._images = self.cache / "images"
        self._images.mkdir(exist_ok=True)
        self._sandboxes: list[BubblewrapSandbox] = []
        self._namespace: MountNamespace | None = None
        self._lock = threading.Lock()

    def find(self, name: str) -> Image | None:
        image = Image(name.replace(":", "-"))
        return image if _keeping.touch(self._images / image.id) else None

    def store(self, name: str, files: Files, launch: Launch, base: Image | None = None) -> Image:
        image, work = Image(name.replace(":", "-")), self._new_work()
        try:
            root = work.files / "root"
            if base:
                shutil.copytree(self._root(base), root, symlinks=True, copy_function=_share)
            else:
                root.mkdir()
                root.chmod(0o755)
            digest = ContentDigest(launch, self.digest(base) if base else None)
            write_folder(digest.passing(files), root)
            (work.files / "digest").write_text(str(digest))
            (work.files / "launch.json").write_text(json.dumps(asdict(launch)))
            if self.find(name) is None:  # Else another made it while this process was paused.
                work.files.rename(self._images / image.id)
        finally:
            work.remove()
        return image

    def digest(self, image: Image) -> str:
        with host_faults():
            return (self._images / image.id / "digest").read_text()

    def make_folder(self, mib: int, files: Mapping[str, bytes]) -> Folder:
        return self.throwaway_folder(mib, contents_of(files))

    def throwaway_folder(self, mib: int, contents: Contents) -> Folder:
        with host_faults():
            with self._lock:
                if self._namespace and not self._namespace.is_alive:
                    self._leave_namespace()
                namespace = self._namespace = self._namespace or MountNamespace()
            return MemoryFolder(namespace, self._new_work(), mib, contents)

    def discard(self, image: Image) -> None:
        with host_faults():
            work = self._new_work()
            with suppress(FileNotFoundError):
                (self._images / image.id).rename(work.files)
            work.remove()

    def export(self, image: Image) -> Generator[bytes, None, None]:
        yield from as_tar(read_folder(self._root(image)))

    def pull(self, repository: str, version: str, checkpoint: Callable[[], None]) -> BaseImage:
        raise LookupError("this site's sandbox, bubblewrap, cannot pull images")

    def launch(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None,
        access: Access,
        fittings: Fittings = BARE,
    ) -> PipedSandbox:
        if limits.gpus:
            raise UnprovidedError(
                "This benchmark grants GPUs, which the worker's sandbox, bubblewrap, cannot pass "
                "on. Run it on Docker with the NVIDIA Container Toolkit."
            )
        with ExitStack() as pins:
            pins.enter_context(_keeping.pinned(self._images / image.id))
            sandbox = self._launch(image, limits, command, access, fittings)
            sandbox.pins.push(pins.pop_all())
            return sandbox

    def _launch(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None,
        access: Access,
        fittings: Fittings,
    ) -> BubblewrapSandbox:
        root = self._root(image)
        for mount in fittings.mounts:
            _make_mount_point(root, mount.at)
        launch = Launch(**json.loads((self._images / image.id / "launch.json").read_text()))
        launch = replace(launch, command=tuple(launch.command if command is None else command))
        work = self._new_work()
        if access is Access.WORKSPACE:
            _bubblewrap_command.hand_over(work.files)
            disk = Mounted(HostFolder(work.files), WORKSPACE, writable=True)
            fittings = replace(fittings, mounts=[*fittings.mounts, disk])
        return self._track(BubblewrapSandbox(Layout(root, launch, limits, access, fittings), work))

    @contextmanager
    def build_step(self, files: Files, launch: Launch, limits: Limits) -> Iterator[PipedSandbox]:
        work = self._new_work()
        try:
            write_folder(files, work.files)
            _bubblewrap_command.hand_over(work.files)
        except BaseException:
            work.remove()
            raise
        sandbox = BubblewrapSandbox(Layout(work.files, launch, limits, Access.ROOT), work)
        with closing(self._track(sandbox)):
            yield sandbox

    def halt(self) -> None:
        for sandbox in self._sandboxes:
            sandbox.halt()

    def _collect_own(self, rule: _keeping.Rule) -> list[str]:
        removed = []
        for path in list(self._images.iterdir()):
            name = ":".join(path.name.rsplit("-", 1))
            if _keeping.remove_if_unused(path, rule.seconds(name)):
                removed.append(name)
        return removed

    def sweep(self, abandoned: Callable[[str], bool]) -> int:
        removed = 0
        for work in map(WorkFolder, self.cache.glob("work/*")):
            if (owner := work.owner()) and abandoned(owner):
                removed += work.kill()
                work.remove()
        return removed

    def close(self) -> None:
        for sandbox in self._sandboxes:
            sandbox.await_removal()
        self._leave_namespace()

    def _leave_namespace(self) -> None:
        if self._namespace:
            self._namespace.close()
            self._namespace = None

    def _root(self, image: Image) -> Path:
        return self._images / image.id / "root"

    def _new_work(self) -> WorkFolder:
        return WorkFolder.create(self.cache / "work", self.owner)

    def _track(self, sandbox: BubblewrapSandbox) -> BubblewrapSandbox:
        with self._lock:
            self._sandboxes = [*(old for old in self._sandboxes if not old.is_gone), sandbox]
        return sandbox


def _make_mount_point(root: Path, at: str) -> None:
    """In an upload's image, `at` is a single name, so no link is followed on the way."""
    place = root / at.lstrip("/")
    with suppress(FileExistsError):
        place.mkdir()
    if place.is_symlink() or not place.is_dir():
        raise occupied(at)


def _share(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:  # A file system limits the links to one file, or has none.
        shutil.copy2(source, destination)
