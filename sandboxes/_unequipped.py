from worldboard.errors import PlatformError


class UnequippedError(PlatformError):
    """The host lacks what a version needs, such as a GPU. Trying again will not help."""
