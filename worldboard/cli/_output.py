"""Tables on stdout and remarks on stderr. What users and agents wrote is shown as plain text."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from worldboard._plurals import counted, plural
from worldboard.schemas import (
    Column,
    ConditionScore,
    Entry,
    Leaderboard,
    Reference,
    Result,
    Sibling,
    TaskScore,
)
from worldboard.schemas.notation import Interval, interval, ranks, score

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LOG_LINES = 20


def plain(text: str) -> str:
    """Without the characters that would command a terminal."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str) -> None:
    print(plain(text), file=sys.stderr)


def show_log(heading: str, log: str, *, whole: bool = False) -> None:
    lines = log.splitlines()
    say(f"{heading}:")
    for line in lines if whole else (line[:300] for line in lines[-_LOG_LINES:]):
        say(f"    {line}")


def show_cautions(cautions: Iterable[str]) -> None:
    for caution in cautions:
        say(f"Caution: {caution}")


def show_result(
    result: Result, unit: str, columns: Sequence[Column] = (), references: Sequence[Reference] = ()
) -> None:
    by_task = result.diagnostics.groups.get("task", {})
    beside = columns if by_task else ()

    def row(task: TaskScore) -> list[str]:
        measures = by_task[task.task].measures if task.task in by_task else {}
        figures = (column.written(measures.get(column.measure)) for column in beside)
        return [task.task, task.family, score(task.score), *figures]

    show_table(
        ("Task", "Family", "Score", *(each.heading for each in beside)), map(row, result.tasks)
    )
    print(f"\nScore {score(result.score)}, 95% interval {_interval(result.ci, unit)}")
    if result.runs:
        print(f"{plural(unit).capitalize()}: {_each(result.runs)}")
    for column in columns:
        if (value := result.diagnostics.measures.get(column.measure)) is not None:
            print(f"{column.heading}: {column.written(value)}")
    for loss in result.diagnostics.lost:
        print(
            plain(f"Lost {loss.episodes} of {result.diagnostics.episodes} episodes. {loss.reason}")
        )
    for line in result.diagnostics.summary:
        print(plain(line))
    _show_references(references)
    if result.conditions:
        print()
        _show_conditions(result.conditions, unit)


def _show_conditions(conditions: Sequence[ConditionScore], unit: str) -> None:
    show_table(
        ("Condition", "Score", "95% interval", plural(unit).capitalize()),
        ((it.name, score(it.score), _interval(it.ci, unit), _each(it.runs)) for it in conditions),
    )
    for it in conditions:
        for loss in it.lost:
            print(plain(f"Lost {loss.episodes} of {it.episodes} under {it.name}. {loss.reason}"))


def _show_references(references: Sequence[Reference]) -> None:
    for each in references:
        print(plain(f"For reference, {each.label}: {score(each.score)}. {each.meaning}".rstrip()))


def _show_sibling(sibling: Sibling) -> None:
    figures = f"Entries on both: {sibling.shared}."
    if sibling.spearman is not None and sibling.ci:
        figures += (
            f" Spearman's rho {score(sibling.spearman)}, 95% interval {interval(sibling.ci)}."
        )
    print(f"Ranks against {sibling.benchmark} v{sibling.version}: {sibling.verdict}. {figures}")


def _each(scores: Iterable[float]) -> str:
    return ", ".join(map(score, scores))


def show_board(board: Leaderboard) -> None:
    view = board.view
    data = (
        "sealed episodes" if view.sealed else "hidden episodes" if board.hidden else "public data"
    )
    tasks = counted(board.tasks, "task") + (f" in {view.group}" if view.group else "")
    aggregate = f"best {board.unit}" if view.aggregate == "best_run" else view.aggregate
    order = ". Lower is better" if board.lower_is_better else ""
    print(f"{board.benchmark} v{board.version}, scored on {data}")
    print(plain(f"Ranked by the {aggregate} of {tasks}{order}.\n"))
    if board.entries:
        _show_entries(board.entries, board.unit, board.columns)
        print(plain(f"\n{_verdict(board)}"))
        print(
            "Ranks are the range that the data allow. "
            f"Intervals are over the {plural(board.unit)} of these tasks."
        )
        _show_references(board.references)
        for sibling in board.siblings:
            _show_sibling(sibling)
    elif not board.stale:
        print("No entries yet.")
    if board.stale:
        print("The board has changed, and this view is being ranked again.")
    if humans := board.humans:
        print(
            f"\nPeople, unranked, on dev episodes: {score(humans.score)}, 95% interval "
            f"{_interval(humans.ci, board.unit)}. Players: {humans.players}. "
            f"Episodes: {humans.episodes}."
        )


def _show_entries(entries: Sequence[Entry], unit: str, columns: Sequence[Column]) -> None:
    moved = any(entry.rank != entry.board_rank for entry in entries)
    show_table(
        (
            *("Tier", "Rank", "Name", "Team", "Score", "95% interval"),
            *(column.heading for column in columns),
            *("Attempts", *["Move"] * moved),
        ),
        (
            (
                f"{entry.tier}{' tied' * (entry.tier_size > 1)}",
                ranks(entry.rank_ci, " to "),
                f"{entry.name}{' (baseline)' * entry.baseline}",
                entry.team,
                score(entry.score),
                _interval(entry.ci, unit),
                *(column.written(entry.measures.get(column.measure)) for column in columns),
                str(entry.attempts),
                *[f"{entry.board_rank - entry.rank:+}".replace("+0", "0")] * moved,
            )
            for entry in entries
        ),
    )


def _verdict(board: Leaderboard) -> str:
    first, needed = board.entries[0], board.verdict.runs_needed
    if board.total == 1:
        return "One entry so far."
    if not board.verdict.separates:
        verdict = "This board cannot rank its entries: no two can be told apart."
        if needed and needed > board.runs:
            verdict += (
                f" About {needed} {plural(board.unit)} of each task, not {board.runs}, would tell "
                "the first from the last."
            )
        return verdict
    if first.rank_ci[1] == 1:
        return f"{first.name} leads by more than the noise."
    tied = f": the top {first.tier_size} entries are tied" if first.tier_size > 1 else ""
    return f"No clear leader{tied}."


def _interval(ci: Interval, unit: str) -> str:
    return interval(ci) or f"none: too few {plural(unit)}"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if sys.stdout.isatty():
        Console().print(table)
        return
    # In a pipe, one row stays one line.
    with (console := Console(width=1000)).capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
