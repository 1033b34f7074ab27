"""The words that figures share."""

from collections.abc import Callable

from worldboard.app._pages._figures._shapes import Shape
from worldboard.app._pages._wording import counted, score, words
from worldboard.schemas import BoardHead, Entry, Milestone

Interval = tuple[float, float] | None

INTERVAL = "95% interval"


def interval(ci: Interval, write: Callable[[float], str] = score) -> str:
    return f"{write(ci[0])} to {write(ci[1])}" if ci else ""


def estimate(value: float, ci: Interval, write: Callable[[float], str] = score) -> str:
    return f"{write(value)}, {INTERVAL} {interval(ci, write)}" if ci else write(value)


def ranks(rank_ci: tuple[int, int]) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(rank_ci)))


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def about(row: Entry | Milestone, *more: str) -> str:
    return lines(f"{row.name} ({row.team})", estimate(row.score, row.ci), *more)


def shape_of(row: Entry | Milestone) -> Shape:
    return "square" if row.baseline else "circle"


def score_label(head: BoardHead) -> str:
    aggregate = head.view.aggregate or "mean"
    if aggregate == "best_run":
        return f"Best@{head.runs} score"
    name = "IQM" if aggregate == "iqm" else words(aggregate)
    return f"{name} (lower is better)" if head.lower_is_better else f"{name} score"


def source(head: BoardHead) -> str:
    """The board and its view, with all that its page would warn of."""
    parts = (
        f"{head.benchmark} v{head.version}",
        "final standings" * head.view.sealed,
        (head.view.group or "").replace(":", " ", 1),
        f"{counted(head.tasks, 'task')}, {counted(head.runs, head.unit)} each",
        "public data" * (not head.hidden),
        "being ranked again" * head.stale,
    )
    return " · ".join(filter(None, parts))
