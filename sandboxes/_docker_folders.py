"""Docker's folders, which are volumes, so that the engine may be on another machine."""

import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docker.errors import APIError, NotFound

from worldboard.errors import PlatformError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes._confinement import USER_ID, Access
from worldboard.sandboxes._docker_sandbox import OWNER_LABEL, DockerSandbox, container_config
from worldboard.sandboxes._folders import Contents, Folder, HostFolder, Mounted, most_files
from worldboard.sandboxes._rootfs import as_tar, in_large_pieces, read_folder
from worldboard.sandboxes._unpacker.wire import Entry

if TYPE_CHECKING:
    from worldboard.sandboxes._docker import DockerBackend

SHARED = "worldboard-shared-"
_AT = "/folder"
_WHOLE = ".whole"
_CONFLICT = 409
_HOLDER_LIMITS = Limits(memory_mib=32, processes=16, scratch_mib=1)


class Volume(Folder):
    """A copy of a shared folder, for an engine that cannot see the cache."""

    def __init__(self, name: str) -> None:
        self.name = name

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


class MemoryVolume(Volume):
    """A tmpfs. The engine empties it once no container has it, so an idle one holds it."""

    def __init__(self, backend: "DockerBackend", mib: int, contents: Contents, held: bool) -> None:
        """One that is not `held` starts empty, and ends with its first sandbox."""
        super().__init__(f"worldboard-folder-{uuid.uuid4().hex}")
        self._backend = backend
        self._holder: DockerSandbox | None = None
        self._is_lost = False
        options = f"size={mib}m,nr_inodes={most_files(mib) + len(contents)},mode=755,nosuid,nodev"
        options += f",uid={USER_ID},gid={USER_ID}"
        backend.api.create_volume(
            self.name,
            "local",
            {"type": "tmpfs", "device": "tmpfs", "o": options},
            {OWNER_LABEL: backend.owner},
        )
        if not held:
            return
        try:
            config = container_config(_HOLDER_LIMITS, Access.SCRATCH, None)
            config["HostConfig"]["Mounts"] = [mount_config(Mounted(self, _AT, writable=True))]
            config["Cmd"] = ["cat"]
            self._holder = backend.run(backend.runtime_image(), config, _HOLDER_LIMITS)
            if contents:
                files = ((entry, [content]) for entry, content in contents)
                archive = b"".join(as_tar(files, USER_ID))
                backend.api.put_archive(self._holder.container, _AT, archive)
        except BaseException:
            self.close()
            raise

    def check(self) -> None:
        if self._is_lost or (self._holder is not None and self._holder.has_ended()):
            raise PlatformError("A sandbox's folder was removed from outside, through Docker.")

    def close(self) -> None:
        self._is_lost = True
        if self._holder is not None:
            self._holder.close()
            self._holder = None
        # The engine keeps a volume while any container has it.
        self._backend.removals.start_last(lambda: remove_volume(self._backend.api, self.name))


def mount_config(mount: Mounted) -> dict[str, Any]:
    place = {"Target": mount.at, "ReadOnly": not mount.writable}
    if isinstance(mount.folder, HostFolder):
        return {"Type": "bind", "Source": str(mount.folder.path), **place}
    assert isinstance(mount.folder, Volume)
    # Else it would start with whatever the image has in its place.
    options = {"NoCopy": True}
    return {"Type": "volume", "Source": mount.folder.name, "VolumeOptions": options, **place}


def remove_volume(api: Any, name: str) -> None:
    with suppress(OSError):  # Gone already, or a later sweep will find it.
        api.remove_volume(name)


def sees_cache(backend: "DockerBackend") -> bool:
    """Not if the engine is on another machine, or the worker is itself in a container."""
    with tempfile.TemporaryDirectory(dir=backend.cache) as unique:
        mount = mount_config(Mounted(HostFolder(Path(unique)), _AT))
        Path(unique, _WHOLE).touch()
        try:
            with backend.idle_container(backend.runtime_image(), [mount]) as container:
                return _is_whole(backend.api, container)
        except APIError as error:
            if error.is_client_error():
                return False
            raise


def copy_to_engine(backend: "DockerBackend", path: Path, checkpoint: Callable[[], None]) -> Volume:
    """Once: a file that is written last says that the volume is whole."""

    def pieces() -> Iterator[bytes]:
        files = chain(read_folder(path), [(Entry(_WHOLE, "file"), ())])
        for piece in in_large_pieces(as_tar(files)):
            checkpoint()
            yield piece

    volume = Volume(SHARED + path.name)
    mounts = [mount_config(Mounted(volume, _AT, writable=True))]
    image = backend.runtime_image()
    with backend.idle_container(image, mounts) as reader, ExitStack() as stack:
        while not _is_whole(backend.api, reader):
            # The name is a lock for workers that share no cache. A second copy would replace
            # files under the first one's commands.
            name = f"worldboard-filling-{path.name}"
            try:
                filler = stack.enter_context(backend.idle_container(image, mounts, name))
            except APIError as error:
                if error.status_code != _CONFLICT:
                    raise
                _remove_if_stale(backend.api, name, backend.settings.build_seconds)
                checkpoint()
                time.sleep(0.5)
                continue
            if not _is_whole(backend.api, filler):
                with backend.patient() as api:
                    api.put_archive(filler, _AT, pieces())
            break
    return volume


def check_shared(api: Any, container: str, config: dict[str, Any]) -> None:
    """For a volume that was collected a moment ago, the engine silently makes an empty one."""
    for mount in config["HostConfig"].get("Mounts", ()):
        is_shared = mount.get("Source", "").startswith(SHARED)
        if is_shared and not _is_whole(api, container, mount["Target"]):
            raise PlatformError("A shared folder was removed from Docker as it was needed.")


def _remove_if_stale(api: Any, container: str, seconds: float) -> None:
    with suppress(APIError):
        created = datetime.fromisoformat(api.inspect_container(container)["Created"])
        if (datetime.fromisoformat(api.info()["SystemTime"]) - created).total_seconds() > seconds:
            api.remove_container(container)


def _is_whole(api: Any, container: str, at: str = _AT) -> bool:
    try:
        pieces, _ = api.get_archive(container, f"{at}/{_WHOLE}", MIB)
    except NotFound:
        return False
    return bool(b"".join(pieces))
