"""Makes and caches images, from a few operations that each back end supplies."""

import shutil
import subprocess
import tempfile
import uuid
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from worldboard.errors import PlatformError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import _keeping, _packages, _recipes
from worldboard.sandboxes._backend import Backend, Image, Sandbox
from worldboard.sandboxes._bases import BaseImage, Bases
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._folders import BARE, Fittings, Folder, HostFolder, Mounted
from worldboard.sandboxes._intake import Intake
from worldboard.sandboxes._layer import Layer
from worldboard.sandboxes._piped import PipedSandbox
from worldboard.sandboxes._rootfs import Files
from worldboard.sandboxes._settings import SandboxSettings
from worldboard.sandboxes._turns import in_turn
from worldboard.sandboxes._unpacker.wire import DEFAULT_PATH, RUNTIME, WORKSPACE, Launch
from worldboard.sandboxes._work_folder import remove_tree

OWN_LAUNCH = Launch(environment={"PATH": DEFAULT_PATH, "HOME": "/tmp"})
_LEAST_ROOM_MIB = 64
_TRIAL_SECONDS = 60


class ImageBackend(Backend):
    """An image's name is `worldboard-KIND:KEY`, and its key is a digest of all that went in."""

    def __init__(self, owner: str, settings: SandboxSettings) -> None:
        self.owner = owner
        self.settings = settings
        self.cache = settings.sandbox_cache.expanduser().resolve() / self.name
        self._shared = self.cache.parent / "shared"
        try:
            self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.cache / "locks").mkdir(exist_ok=True)
            self._shared.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise PlatformError(
                f"The sandbox cache {self.cache} cannot be made: {error.strerror}. "
                "Set WORLDBOARD_SANDBOX_CACHE to a folder that you can write to."
            ) from None

    def runtime_image(self, checkpoint: Callable[[], None] = lambda: None) -> Image:
        name = f"{RUNTIME}:{_recipes.runtime_key()}"
        return self._cached(
            name, lambda: self.store(name, _recipes.runtime_layer().files(), OWN_LAUNCH), checkpoint
        )

    def judge_image(self, packages: Sequence[str] = ()) -> Image:
        with host_faults():
            name = f"worldboard-judge:{_recipes.judge_key(packages)}"
        return self._on_runtime(name, lambda: _recipes.judge_layer(packages))

    def unpacker_image(self, checkpoint: Callable[[], None] = lambda: None) -> Image:
        name = f"worldboard-unpacker:{_recipes.unpacker_key()}"
        return self._on_runtime(name, _recipes.unpacker_layer, checkpoint)

    def workshop_image(
        self, packages: Sequence[str], checkpoint: Callable[[], None] = lambda: None
    ) -> tuple[Image, Sequence[Mounted]]:
        names = tuple(sorted(set(packages)))
        name = f"worldboard-workshop:{_packages.image_key(names)}"
        image = self._on_runtime(name, partial(_packages.image_layer, names), checkpoint)
        if not names:
            return image, ()
        gather = partial(_packages.gather, names, checkpoint=checkpoint)
        folder = self.shared_folder(f"packages {_packages.key(names)}", gather, checkpoint)
        return image, [Mounted(folder, _packages.AT)]

    def shared_folder(
        self,
        name: str,
        fill: Callable[[Path], None],
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Folder:
        path = self._shared / _recipes.digest_of(name)
        with host_faults():
            if not _keeping.touch(path):
                with in_turn(path.with_suffix(".lock"), checkpoint):
                    if not path.exists():
                        _fill_whole(path, fill)
            return self._within_reach(HostFolder(path), checkpoint)

    def agent_image(
        self,
        digest: str,
        fetch: Callable[[], Path],
        limits: Limits,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Image:
        key = _recipes.digest_of(digest, _recipes.unpacker_key())
        bases = Bases(self, key)
        with host_faults():
            if image := self.find(bases.expected_name()):
                return image
            with self._locked(f"worldboard-agent:{key}", checkpoint):
                if image := self.find(bases.expected_name()):
                    return image
                with closing(Intake(self, fetch(), bases, limits, checkpoint)) as intake:
                    return intake.make_image()

    def start(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None = None,
        *,
        disk: bool = False,
        fittings: Fittings = BARE,
    ) -> Sandbox:
        access = Access.WORKSPACE if disk else Access.SCRATCH
        with host_faults(), ExitStack() as pins:
            for mount in fittings.mounts:
                mount.folder.check()
                if isinstance(mount.folder, HostFolder):
                    pins.enter_context(_keeping.pinned(mount.folder.path))
            sandbox = self.launch(image, limits, command, access, fittings)
            sandbox.pins.push(pins.pop_all())
            return sandbox

    def check(self) -> None:
        with host_faults():
            if cramped := self._cramped_folder():
                raise PlatformError(
                    f"The disk of {cramped} has less than {_LEAST_ROOM_MIB} MiB free. Make room."
                )
            with tempfile.TemporaryFile(dir=self.cache) as trial:
                trial.write(b"ready")
        command = ["sh", "-c", f"echo ready > {WORKSPACE}/trial"]
        with closing(self.start(self.unpacker_image(), Limits(), command, disk=True)) as sandbox:
            with suppress(EOFError):
                while sandbox.read(_TRIAL_SECONDS):
                    pass
            if (code := sandbox.inspect().code) != 0:
                raise PlatformError(
                    f"A trial sandbox could not write to its disk (exit code {code}). Make room."
                )

    def collect(self, chosen: Callable[[str], bool] = lambda name: True) -> list[str]:
        with host_faults():
            present = {
                f"{RUNTIME}:{_recipes.runtime_key()}",
                f"worldboard-judge:{_recipes.judge_key(())}",
                f"worldboard-unpacker:{_recipes.unpacker_key()}",
            }
            is_cramped = self._cramped_folder() is not None
            rule = _keeping.Rule(self.settings, chosen, frozenset(present), is_cramped)
            removed = self._collect_own(rule)
            for path in list(self._shared.iterdir()):
                name = f"worldboard-shared:{path.name}"
                if _keeping.remove_if_unused(path, rule.seconds(name)) and not path.suffix:
                    removed.append(name)
            for note in [*self.cache.glob("locks/*"), *self.cache.glob("bases/*")]:
                _keeping.remove_if_unused(note, rule.seconds(f"worldboard-note:{note.name}"))
            return removed

    def _cramped_folder(self) -> Path | None:
        folders = (self.cache, Path(tempfile.gettempdir()))
        return next((f for f in folders if shutil.disk_usage(f).free < _LEAST_ROOM_MIB * MIB), None)

    @abstractmethod
    def _collect_own(self, rule: _keeping.Rule) -> list[str]:
        """Its images, and whatever else only this back end keeps."""

    def _within_reach(self, folder: HostFolder, checkpoint: Callable[[], None]) -> Folder:
        return folder

    def _on_runtime(
        self, name: str, layer: Callable[[], Layer], checkpoint: Callable[[], None] = lambda: None
    ) -> Image:
        def make() -> Image:
            return self.store(name, layer().files(), OWN_LAUNCH, self.runtime_image(checkpoint))

        return self._cached(name, make, checkpoint)

    def _cached(
        self, name: str, make: Callable[[], Image], checkpoint: Callable[[], None]
    ) -> Image:
        with host_faults():
            if image := self.find(name):
                return image
            with self._locked(name, checkpoint):
                return self.find(name) or make()

    def _locked(self, name: str, checkpoint: Callable[[], None]) -> AbstractContextManager[None]:
        return in_turn(self.cache / "locks" / name.replace(":", "-"), checkpoint)

    @abstractmethod
    def find(self, name: str) -> Image | None:
        """One of ours, which counts as used from now."""

    @abstractmethod
    def store(self, name: str, files: Files, launch: Launch, base: Image | None = None) -> Image:
        """Make an image, whole or not at all."""

    @abstractmethod
    def export(self, image: Image) -> Generator[bytes, None, None]:
        """An image's files, as a tar."""

    @abstractmethod
    def pull(self, repository: str, version: str, checkpoint: Callable[[], None]) -> BaseImage:
        """A public image. Raises LookupError, saying why, if trying again would not help."""

    def on_host(self, name: str) -> BaseImage | None:
        """The host's own image of this name and tag."""
        return None

    @abstractmethod
    def launch(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None,
        access: Access,
        fittings: Fittings = BARE,
    ) -> PipedSandbox: ...

    @abstractmethod
    def build_step(
        self, files: Files, launch: Launch, limits: Limits
    ) -> AbstractContextManager[PipedSandbox]:
        """Start a sandbox that may change these files. Nothing of it is kept."""


def _fill_whole(path: Path, fill: Callable[[Path], None]) -> None:
    for left in list(path.parent.glob(f"{path.name}.*draft")):  # By a worker that was killed.
        _keeping.remove_if_unused(left, 0)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.draft")
    draft.mkdir()
    try:
        with _keeping.pinned(draft):
            fill(draft)
        # A file that is linked from elsewhere is readable already, and is left as it is.
        unreadable = ["-not", "-type", "l", "-not", "-perm", "-o=r"]
        opening_up = ["find", str(draft), *unreadable, "-exec", "chmod", "a+rX", "{}", "+"]
        subprocess.run(opening_up, check=True)
        if not path.exists():
            draft.rename(path)
    finally:
        remove_tree(draft)


@contextmanager
def host_faults() -> Iterator[None]:
    """The Docker SDK's errors about requests are OSErrors too."""
    try:
        yield
    except OSError as error:
        raise PlatformError(f"The sandbox's host failed: {error}") from error
