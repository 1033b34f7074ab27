"""The Docker back end. It needs no bind mounts, so the engine may be on another machine."""

import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound

from worldboard.errors import PlatformError, UnprovidedError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import _docker_folders, _docker_port, _keeping, _registry
from worldboard.sandboxes._backend import Image
from worldboard.sandboxes._background import Background
from worldboard.sandboxes._bases import BaseImage
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._content_digest import ContentDigest
from worldboard.sandboxes._docker_archive import from_start, image_archive
from worldboard.sandboxes._docker_keeping import NAME_LABEL, EngineKeeping
from worldboard.sandboxes._docker_sandbox import (
    OWNER_LABEL,
    DockerSandbox,
    container_config,
    gpu_request,
)
from worldboard.sandboxes._folders import (
    BARE,
    Contents,
    Fittings,
    Folder,
    HostFolder,
    contents_of,
    occupied,
)
from worldboard.sandboxes._images import ImageBackend, host_faults
from worldboard.sandboxes._piped import PipedSandbox
from worldboard.sandboxes._rootfs import Files, as_tar
from worldboard.sandboxes._settings import SandboxSettings
from worldboard.sandboxes._unpacker.wire import RUNTIME, Launch

_DIGEST_LABEL = "worldboard.digest"
_STEP = "worldboard-step"
_CALL_SECONDS = 60
_NO_GPU = re.compile("could not select device driver|GPU vendor|nvidia-container-cli")


class DockerBackend(ImageBackend):
    name = "docker"

    def __init__(self, owner: str, settings: SandboxSettings) -> None:
        try:
            self.api: Any = docker.from_env(timeout=_CALL_SECONDS).api
        except (DockerException, OSError) as error:
            fix = "Install and start it: sudo apt-get install docker.io"
            if "Permission denied" in str(error):
                fix = "Join its group, then log in again: sudo usermod -aG docker $USER"
            raise PlatformError(f"Docker does not answer ({error}). {fix}") from None
        super().__init__(owner, settings)
        self.removals = Background()
        self._keeping = EngineKeeping(self.api)

    def runtime_image(self, checkpoint: Callable[[], None] = lambda: None) -> Image:
        image = super().runtime_image(checkpoint)
        with host_faults():
            if self._look_up(f"{RUNTIME}:latest") != image:
                self.api.tag(image.id, RUNTIME, "latest", force=True)
        return image

    def has_gpus(self) -> bool:
        with host_faults():
            info = self.api.info()
        devices = (device.get("ID", "") for device in info.get("DiscoveredDevices") or ())
        # Docker needs no runtime for `--gpus`, but only a local engine's hook can be seen.
        is_local = self.api.base_url.startswith("http+docker://localhost")
        has_hook = is_local and shutil.which("nvidia-container-runtime-hook") is not None
        return (
            bool(self.settings.sandbox_gpus)
            or "nvidia" in (info.get("Runtimes") or ())
            or any("/gpu=" in device for device in devices)
            or (has_hook and Path("/dev/nvidiactl").exists())
        )

    def find(self, name: str) -> Image | None:
        image = self._look_up(name)
        return image if image and self._keeping.touch_image(image.id, name) else None

    def _look_up(self, name: str) -> Image | None:
        try:
            return Image(self.api.inspect_image(name)["Id"])
        except NotFound:
            return None

    def store(self, name: str, files: Files, launch: Launch, base: Image | None = None) -> Image:
        digest = ContentDigest(launch, self.digest(base) if base else None)
        config: dict[str, Any] = {
            "Cmd": list(launch.command),
            "Env": [f"{variable}={value}" for variable, value in launch.environment.items()],
            "WorkingDir": launch.folder,
            "Labels": {NAME_LABEL: name, OWNER_LABEL: self.owner if _STEP in name else ""},
        }
        with tempfile.TemporaryFile(dir=self.cache) as layer, self.patient() as api:
            layer.writelines(as_tar(digest.passing(files)))
            config["Labels"][_DIGEST_LABEL] = str(digest)
            if base is None:
                archive = image_archive(name, layer, config, api.version()["Arch"])
                for report in api.load_image(archive) or ():
                    if "error" in report:
                        raise PlatformError(f"Docker could not load {name}: {report['error']}")
            else:
                with self.idle_container(base) as container:
                    api.put_archive(container, "/", from_start(layer))
                    repository, tag = name.split(":")
                    api.commit(container, repository, tag, message=name, conf=config)
        if (image := self.find(name)) is None:
            raise PlatformError(f"The image {name} was removed from Docker as soon as it was made.")
        return image

    def digest(self, image: Image) -> str:
        with host_faults():
            return str(self.api.inspect_image(image.id)["Config"]["Labels"][_DIGEST_LABEL])

    def make_folder(self, mib: int, files: Mapping[str, bytes]) -> Folder:
        with host_faults():
            return _docker_folders.MemoryVolume(self, mib, contents_of(files), held=True)

    def throwaway_folder(self, mib: int, contents: Contents) -> Folder:
        with host_faults():
            return _docker_folders.MemoryVolume(self, mib, contents, held=bool(contents))

    def _within_reach(self, folder: HostFolder, checkpoint: Callable[[], None]) -> Folder:
        if self._sees_cache:
            return folder
        self._keeping.touch_volume(_docker_folders.SHARED + folder.path.name)
        with self._locked(folder.path.name, checkpoint):
            return _docker_folders.copy_to_engine(self, folder.path, checkpoint)

    @cached_property
    def _sees_cache(self) -> bool:
        return _docker_folders.sees_cache(self)

    @cached_property
    def _shares_loopback(self) -> bool:
        return not self.settings.sandbox_runtime or _docker_port.runtime_shares_loopback(self)

    def discard(self, image: Image) -> None:
        self.removals.join()
        with host_faults(), suppress(NotFound):
            self.api.remove_image(image.id, force=True)

    def export(self, image: Image) -> Generator[bytes, None, None]:
        with self.idle_container(image) as container:
            yield from self.api.export(container, MIB)

    def pull(self, repository: str, version: str, checkpoint: Callable[[], None]) -> BaseImage:
        before = set(self.api.images(quiet=True))
        image, config = self._with_config(_registry.pull(self.api, repository, version, checkpoint))
        self._keeping.touch_base(image.id, is_new=image.id not in before)
        return image, config

    def on_host(self, name: str) -> BaseImage | None:
        return self._with_config(name) if self._look_up(name) else None

    def _with_config(self, name: str) -> BaseImage:
        description = self.api.inspect_image(name)
        return Image(description["Id"]), description["Config"] or {}

    def launch(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None,
        access: Access,
        fittings: Fittings = BARE,
    ) -> PipedSandbox:
        config = container_config(limits, access, self.settings.sandbox_runtime)
        if command is not None:
            config["Cmd"] = list(command)
        config["Env"] += [f"{name}={value}" for name, value in fittings.environment.items()]
        host = config["HostConfig"]
        host.setdefault("Mounts", []).extend(map(_docker_folders.mount_config, fittings.mounts))
        if limits.gpus and access is Access.SCRATCH:
            host["DeviceRequests"] = [gpu_request(limits.gpus, self.settings.sandbox_gpus)]
        if fittings.admit and not self._shares_loopback:
            raise UnprovidedError(
                f"Under the runtime {self.settings.sandbox_runtime}, an agent cannot reach the "
                "model gateway. For gVisor, add --network=host to the runtime's arguments in "
                "Docker's daemon.json: a sandbox still has only its own loopback."
            )
        try:
            if fittings.admit:
                return _docker_port.run_with_port(self, image, config, limits, fittings.admit)
            return self.run(image, config, limits)
        except APIError as error:
            cause = str(error.explanation)
            if limits.gpus and _NO_GPU.search(cause):
                raise UnprovidedError(
                    f"This benchmark grants {limits.gpus} GPU(s), and the worker's Docker has too "
                    "few. Give it GPUs, and install the NVIDIA Container Toolkit."
                ) from error
            for mount in fittings.mounts:
                if mount.at in cause and "not a directory" in cause:
                    raise occupied(mount.at) from error
            raise

    def run(self, image: Image, config: dict[str, Any], limits: Limits) -> DockerSandbox:
        self._keeping.touch_again(image.id)
        container = self._create(image, config)
        try:
            _docker_folders.check_shared(self.api, container, config)
            return DockerSandbox(self.api, container, limits, partial(self._remove_soon, container))
        except BaseException:
            self._remove_soon(container)
            raise

    @contextmanager
    def build_step(self, files: Files, launch: Launch, limits: Limits) -> Iterator[PipedSandbox]:
        image = self.store(f"{_STEP}:{uuid.uuid4().hex}", files, launch)
        try:
            with closing(self.launch(image, limits, None, Access.ROOT)) as sandbox:
                yield sandbox
        finally:
            self.discard(image)

    def halt(self) -> None:
        with host_faults():
            for item in self.api.containers(
                all=True, filters={"label": f"{OWNER_LABEL}={self.owner}"}
            ):
                self._remove_soon(item["Id"])

    def _collect_own(self, rule: _keeping.Rule) -> list[str]:
        return self._keeping.collect(rule)

    def sweep(self, abandoned: Callable[[str], bool]) -> int:
        def is_abandoned(item: dict[str, Any]) -> bool:
            # A container of the user's own inherits an empty label from our runtime image.
            owner = (item["Labels"] or {}).get(OWNER_LABEL, "")
            return bool(owner) and abandoned(owner)

        with host_faults():
            containers = self.api.containers(all=True, filters={"label": OWNER_LABEL})
            removed = sum(self._remove(item["Id"]) for item in filter(is_abandoned, containers))
            for volume in self.api.volumes({"label": OWNER_LABEL})["Volumes"] or ():
                if is_abandoned(volume):
                    _docker_folders.remove_volume(self.api, volume["Name"])
            for step in filter(is_abandoned, self.api.images(_STEP)):
                with suppress(APIError):
                    self.api.remove_image(step["Id"])
        return removed

    def close(self) -> None:
        self.removals.join()
        self.api.close()

    def _create(self, image: Image, config: dict[str, Any], name: str | None = None) -> str:
        config = {**config, "Image": image.id, "Labels": {OWNER_LABEL: self.owner}}
        created = self.api.create_container_from_config(config, name)
        container: str = created["Id"]
        for warning in created.get("Warnings") or ():
            if "discarded" in warning:
                self._remove(container)
                raise PlatformError(
                    f"Docker cannot enforce a limit here: {warning} Enable the memory, cpu and "
                    "pids cgroup controllers, or set WORLDBOARD_SANDBOX=bubblewrap."
                )
        return container

    @contextmanager
    def idle_container(
        self, image: Image, mounts: Sequence[dict[str, Any]] = (), name: str | None = None
    ) -> Iterator[str]:
        """A container that never starts: the engine's only way to an image's files."""
        host = {"NetworkMode": "none", "Mounts": list(mounts)}
        container = self._create(image, {"Cmd": ["true"], "HostConfig": host}, name)
        try:
            yield container
        finally:
            self._remove(container)

    def patient(self) -> "closing[Any]":
        """A connection for the calls that are silent while they move gigabytes."""
        seconds = max(int(self.settings.build_seconds), _CALL_SECONDS)
        return closing(docker.from_env(version=self.api.api_version, timeout=seconds).api)

    def _remove(self, container: str) -> bool:
        try:
            self.api.remove_container(container, v=True, force=True)
        except OSError:  # Gone already, or the engine is away and a later sweep will find it.
            return False
        return True

    def _remove_soon(self, container: str) -> None:
        self.removals.start(partial(self._remove, container))
