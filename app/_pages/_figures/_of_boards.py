"""The figures of a board that have a row for each entry or task."""

from worldboard.app._pages._axes import Axis, in_quarters
from worldboard.app._pages._figures._captions import (
    INTERVAL,
    about,
    estimate,
    lines,
    score_label,
    shape_of,
    source,
)
from worldboard.app._pages._figures._shapes import Graph, Key, Numbers, Reading, Role, Row, Rows
from worldboard.app._pages._wording import counted
from worldboard.errors import ConflictError
from worldboard.schemas import (
    BoardHead,
    Changes,
    Comparison,
    Entry,
    Leaderboard,
    LeadGraph,
    Move,
    TaskDifference,
)
from worldboard.schemas.notation import interval, ranks, score

_RANKS = "A range of ranks holds all that the data allow."
_GUIDES: tuple[Role, ...] = ("rival", "third", "fourth")


def of_ranking(board: Leaderboard, top: int) -> Rows:
    """Raises ConflictError if it is empty."""
    if not (entries := board.entries[:top]):
        raise _nothing_scored(board)
    axis = in_quarters(*board.score_range)
    guides = list(zip(board.references, _GUIDES, strict=False))
    is_noise = board.total > 1 and not board.verdict.separates
    return Rows(
        title=f"Ranking on {board.benchmark}",
        source=source(board),
        note=_which(len(entries), board.total)
        + ("No two can be told apart, so their order is noise." if is_noise else _RANKS),
        rows=[_entry_row(each, axis.share(each.score), axis.span(each.ci)) for each in entries],
        axis=axis,
        x_label=score_label(board),
        guides=[(axis.share(each.score), role) for each, role in guides],
        keys=[
            *_entry_keys(entries),
            *[Key(INTERVAL, glyph="whisker")] * any(each.ci for each in entries),
            *(Key(f"{each.label}: {score(each.score)}", role, "line") for each, role in guides),
        ],
    )


def of_leads(graph: LeadGraph) -> Graph:
    """Raises ConflictError if it is empty."""
    if not (entries := graph.entries):
        raise _nothing_scored(graph)
    deepest = max(len(graph.layers) - 1, 2)
    layer_of = {id: depth for depth, layer in enumerate(graph.layers) for id in layer}
    index = {each.submission: number for number, each in enumerate(entries)}
    beaten: dict[str, list[str]] = {id: [] for id in index}
    for better, worse in graph.leads:
        beaten[better].append(entries[index[worse]].name)
    return Graph(
        title="Who beats whom",
        source=source(graph),
        note=f"{_which(len(entries), graph.total)}A line that follows from others is left out. "
        f"Entries with no downward path between them cannot be told apart. {_RANKS}",
        rows=[_entry_row(each, layer_of[each.submission] / deepest, None) for each in entries],
        edges=[
            (index[better], index[worse], layer_of[worse] > layer_of[better] + 1)
            for better, worse in graph.leads
        ],
        keys=[*_entry_keys(entries), Key("down to one that it significantly beats", glyph="line")],
        numbers=Numbers(
            ("Entry", "Team", "Rank", "Score", "Better than, and than all that they beat"),
            [
                (e.name, e.team, ranks(e.rank_ci), score(e.score), ", ".join(beaten[e.submission]))
                for e in entries
            ],
        ),
    )


def of_comparison(pair: Comparison) -> Rows:
    reach = pair.score_range[1] - pair.score_range[0]
    axis = in_quarters(-reach, reach)
    tasks = sorted(pair.by_task, key=lambda task: -task.difference.value)
    verdict = "The board cannot tell the two apart."
    if pair.better:
        verdict = f"{'A' if pair.better == pair.a.submission else 'B'} is significantly better."
    return Rows(
        title=f"{pair.a.name} (A) against {pair.b.name} (B), task by task",
        source=source(pair),
        note=f"A is by {pair.a.team}, and B by {pair.b.team}. {verdict} Mean of A less mean of B: "
        f"{estimate(pair.difference.value, pair.difference.ci)}. Each task's interval holds by "
        "itself, so one in twenty may mislead.",
        rows=[_difference_row(task, axis) for task in tasks],
        axis=axis,
        x_label="A less B",
        guides=[(axis.share(0), "muted")],
        keys=[
            Key("A higher"),
            Key("B higher", "rival"),
            Key("cannot tell", "muted"),
            Key(INTERVAL, "muted", "whisker"),
        ],
    )


def of_changes(changes: Changes) -> Rows:
    """Raises ConflictError if no upload was scored on both versions."""
    old, new = changes.old, changes.new
    if not changes.moves:
        raise ConflictError(
            f"No upload has been scored on both v{old.version} and v{new.version} of {new.slug}, "
            "so there is nothing to draw. An organiser can re-run one's entries on the other."
        )
    ends = (*old.score_range, *new.score_range)
    axis, labels = in_quarters(min(ends), max(ends)), (f"v{old.version}", f"v{new.version}")
    return Rows(
        title="How scores moved",
        source=f"{new.slug}, from {labels[0]} to {labels[1]}",
        note="Each row is one upload, scored on both. A move within the intervals may be noise.",
        rows=[_move_row(move, axis, labels) for move in changes.moves],
        axis=axis,
        x_label="Score",
        keys=[Key(labels[0], "muted"), Key(labels[1]), Key(INTERVAL, "muted", "whisker")],
    )


def _nothing_scored(head: BoardHead) -> ConflictError:
    return ConflictError(
        f"{head.benchmark} v{head.version} has no entry, so there is nothing to draw. "
        "Come back once a submission is scored."
    )


def _which(shown: int, total: int) -> str:
    return f"The top {shown} of {counted(total, 'entry', 'entries')}. " * (shown < total)


def _entry_keys(entries: list[Entry]) -> list[Key]:
    return [
        *[Key("entry")] * any(not each.baseline for each in entries),
        *[Key("baseline", "muted", "square")] * any(each.baseline for each in entries),
    ]


def _entry_row(entry: Entry, at: float, span: tuple[float, float] | None) -> Row:
    tip = about(entry, f"Rank {ranks(entry.rank_ci)}")
    return Row(
        label=entry.name,
        detail=entry.team,
        rank=ranks(entry.rank_ci),
        readings=[
            Reading(at, tip, span, "muted" if entry.baseline else "subject", shape_of(entry))
        ],
        value=score(entry.score),
        remark=interval(entry.ci) or "no interval",
    )


def _difference_row(task: TaskDifference, axis: Axis) -> Row:
    value, ci = task.difference.value, task.difference.ci
    low, high = ci or (0, 0)
    role: Role = "subject" if low > 0 else "rival" if high < 0 else "muted"
    tip = lines(
        task.task, f"A {score(task.a)}, B {score(task.b)}", f"A less B: {estimate(value, ci)}"
    )
    return Row(
        label=task.task,
        readings=[Reading(axis.share(value), tip, axis.span(ci), role)],
        value=f"{'+' * (round(value, 3) > 0)}{score(value)}",
        remark=interval(ci),
    )


def _move_row(move: Move, axis: Axis, labels: tuple[str, str]) -> Row:
    roles: tuple[Role, Role] = ("muted", "subject")
    return Row(
        label=move.name,
        detail=move.team,
        readings=[
            Reading(
                axis.share(on.score),
                lines(f"{move.name} on {label}", estimate(on.score, on.ci)),
                axis.span(on.ci),
                role,
                lane=lane,
            )
            for on, label, role, lane in zip(
                (move.old, move.new), labels, roles, (-1, 1), strict=True
            )
        ],
        value=score(move.new.score),
        remark=f"from {score(move.old.score)}",
    )
