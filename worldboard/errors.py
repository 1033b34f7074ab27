"""Errors whose message is written for a person: what, where, and what to do."""


class WorldboardError(Exception):
    """Shown as it is, with no traceback."""


class InputError(WorldboardError):
    """What the user gave is wrong, so trying again will not help."""


class SubmissionError(InputError):
    """An upload cannot be made into something that runs."""


class UploadError(SubmissionError):
    """An upload is refused on reading it, before any of it has run."""


class UnprovidedError(SubmissionError):
    """The site lacks what an episode needs, such as a package or a GPU. It costs no quota."""


class DatasetError(InputError):
    """A data set cannot be made into a benchmark version."""


class NotFoundError(InputError):
    """The thing named does not exist."""


class ConflictError(InputError):
    """The request does not fit the present state, such as a name that is taken."""


class ForbiddenError(InputError):
    """The caller may not do this."""


class QuotaError(InputError):
    """The team has used up its submissions for now."""


class TooLargeError(InputError):
    """An upload is past the site's stated size."""

    @classmethod
    def past(cls, limit_mib: int) -> "TooLargeError":
        return cls(
            f"The upload is larger than this site's limit of {limit_mib} MiB. Compress it, "
            "build on a smaller base image, or send fewer samples."
        )


class PlatformError(WorldboardError):
    """Our fault or the host's. It is retried, and never scored or charged."""
