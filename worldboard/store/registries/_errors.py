"""Whose fault it is when an image cannot be had."""

from worldboard.errors import InputError, PlatformError


class ImageRefused(InputError):
    """The reference names no image that this site takes."""


class RegistryOutage(PlatformError):
    """Its words are fit for the submitter: they hold no address but the registry's."""

    def __init__(self, host: str, cause: str) -> None:
        super().__init__(
            f"The registry {host} {cause}. Try again later, and tell the organiser if it lasts."
        )
