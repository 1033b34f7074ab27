"""Picks the back end that this machine can run."""

import sys
from typing import TYPE_CHECKING

from worldboard.errors import PlatformError
from worldboard.sandboxes._backend import Backend
from worldboard.sandboxes._settings import SandboxSettings

if TYPE_CHECKING:
    from worldboard.sandboxes._images import ImageBackend


def open_backend(owner: str, settings: SandboxSettings | None = None) -> Backend:
    """Docker if its engine answers, else bubblewrap. `owner` labels each sandbox, for `sweep`.

    Raises PlatformError, saying what to install, when neither works.
    """
    return open_image_backend(owner, settings)


def open_image_backend(owner: str, settings: SandboxSettings | None = None) -> "ImageBackend":
    settings = settings or SandboxSettings.from_environment()
    if sys.platform != "linux":
        raise PlatformError(
            "Sandboxes need Linux, as their images are made from this machine's Python. "
            "Use WSL 2 or a Linux virtual machine."
        )
    obstacles = []
    # The back ends are imported late: a client that only uploads needs neither.
    if settings.sandbox != "bubblewrap":
        from worldboard.sandboxes._docker import DockerBackend

        try:
            return DockerBackend(owner, settings)
        except PlatformError as error:
            obstacles.append(str(error))
    if settings.sandbox_runtime:
        obstacles.append(
            f"WORLDBOARD_SANDBOX_RUNTIME asks for {settings.sandbox_runtime}, which needs Docker. "
            "Unset it to use bubblewrap."
        )
    elif settings.sandbox != "docker":
        from worldboard.sandboxes._bubblewrap import BubblewrapBackend

        try:
            return BubblewrapBackend(owner, settings)
        except PlatformError as error:
            obstacles.append(str(error))
    raise PlatformError(
        "\n".join(["No sandbox works here, and nothing submitted runs without one.", *obstacles])
    )
