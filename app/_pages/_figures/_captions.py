"""The words that figures share."""

from collections.abc import Callable

from worldboard.app._pages._figures._shapes import Shape
from worldboard.app._pages._wording import counted
from worldboard.schemas import BoardHead, Entry, Milestone
from worldboard.schemas.notation import Interval, interval, score, score_name

INTERVAL = "95% interval"


def estimate(value: float, ci: Interval, write: Callable[[float], str] = score) -> str:
    return f"{write(value)}, {INTERVAL} {interval(ci, write)}" if ci else write(value)


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def about(row: Entry | Milestone, *more: str) -> str:
    return lines(f"{row.name} ({row.team})", estimate(row.score, row.ci), *more)


def shape_of(row: Entry | Milestone) -> Shape:
    return "square" if row.baseline else "circle"


def score_label(head: BoardHead) -> str:
    name = score_name(head)
    return f"{name} (lower is better)" if head.lower_is_better else f"{name} score"


def source(head: BoardHead) -> str:
    """The board and its view, with all that its page would warn of."""
    parts = (
        f"{head.benchmark} v{head.version}",
        "final standings" * head.view.sealed,
        (head.view.group or "").replace(":", " ", 1),
        f"{counted(head.tasks, 'task')}, {counted(head.runs, head.unit)} each",
        "public data" * (not head.hidden),
        "with cautions" * head.cautioned,
        "being ranked again" * head.stale,
    )
    return " · ".join(filter(None, parts))
