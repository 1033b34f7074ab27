"""How scores, ranks and boards are written, alike on pages, in files and in a terminal."""

from collections.abc import Callable

from worldboard.schemas._boards import BoardHead

Interval = tuple[float, float] | None

DASH = "\N{EN DASH}"


def score(value: float) -> str:
    return f"{value:z.3f}"


def interval(ci: Interval, write: Callable[[float], str] = score) -> str:
    """Empty if there is none."""
    return f"{write(ci[0])} to {write(ci[1])}" if ci else ""


def bracketed(ci: Interval) -> str:
    """For a table or a badge. Empty if there is none."""
    return f"[{score(ci[0])}, {score(ci[1])}]" if ci else ""


def ranks(rank_ci: tuple[int, int], between: str = DASH) -> str:
    return between.join(map(str, dict.fromkeys(rank_ci)))


def words(identifier: str) -> str:
    spaced = identifier.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def aggregate_name(aggregate: str) -> str:
    """As within a sentence."""
    return "IQM" if aggregate == "iqm" else aggregate.replace("_", " ")


def score_name(head: BoardHead) -> str:
    """As a heading."""
    aggregate = head.view.aggregate or "mean"
    return f"Best@{head.runs}" if aggregate == "best_run" else words(aggregate_name(aggregate))


def view_name(head: BoardHead, *more: str | None) -> str:
    """The words that a file or a label is named by."""
    parts = (head.benchmark, f"v{head.version}", "sealed" * head.view.sealed, head.view.group)
    return " ".join(filter(None, (*parts, *more)))
