"""The most that is read, and the wording that refusals share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from worldboard.errors import SubmissionError
from worldboard.limits import MIB

MOST_BYTES = 512 * MIB
"""Of one rollout, as it is stored and as it is decoded."""
MOST_FILES = 250_000

NO_PICKLES = "Pickles can run code, so they are never loaded. Save plain arrays with numpy.savez."


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Says what the refusals raised inside are about."""
    try:
        yield
    except SubmissionError as error:
        raise SubmissionError(f"{subject}: {error}") from None


def damaged(what: str, cause: object) -> SubmissionError:
    return SubmissionError(
        f"{what} is cut short or damaged ({shown(str(cause)) or 'it ends too soon'}). "
        "Write it again, and check that it opens."
    )


def too_deep(name: str, deepest: int) -> str:
    return (
        f"{name} was not opened: archives are read to the limit of {deepest} deep. Pack the "
        "files into one archive."
    )


def check_bytes(count: int, declared: str) -> None:
    if count > MOST_BYTES:
        raise SubmissionError(
            f"{declared} would take {count // MIB:,} MiB, but one rollout may take "
            f"{MOST_BYTES // MIB}. Save only what is scored, in a smaller dtype or in more files."
        )


def shown(text: str) -> str:
    """Text from an upload, made fit for a message."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in text[-120:])
    return printable if len(text) <= 120 else f"…{printable}"


def some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 4:,} more" if distinct[4:] else ""
    return ", ".join(map(shown, distinct[:4])) + more
