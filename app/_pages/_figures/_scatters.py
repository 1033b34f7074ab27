"""A board's scores against something else: cost, time, or the scores on another board."""

from collections.abc import Iterable, Sequence

from worldboard.app._pages import _axes
from worldboard.app._pages._figures._captions import (
    INTERVAL,
    about,
    estimate,
    lines,
    score_label,
    shape_of,
    source,
)
from worldboard.app._pages._figures._shapes import Key, Mark, Numbers, Path, Place, Plot
from worldboard.app._pages._wording import amount, counted
from worldboard.errors import ConflictError
from worldboard.schemas import Agreement, CostBoard, Entry, Milestone, Timeline
from worldboard.schemas.notation import interval, ranks, score, words

_CROWD = 100
"""With more marks than this, their intervals would hide them."""
_FEW = 12
_WHO = ("Entry", "Team", "Score", INTERVAL)


def of_costs(board: CostBoard) -> Plot:
    """Raises ConflictError if no entry has one."""
    if not (entries := board.entries):
        raise ConflictError("No entry has a measured cost, so there is nothing to draw.")
    x, y, key = _axes.of_costs(board), _axes.of_scores(board, entries), board.cost
    crowded, front = len(entries) > _CROWD, set(board.front)
    unit = "US dollars" if key == "usd" else words(key)
    marks = [
        Mark(
            (x.share(each.cost[key]), y.share(each.score)),
            about(each, f"{unit} for an episode: {amount(each.cost[key])}"),
            "subject" if each.submission in front else "muted",
            shape_of(each),
            upright=y.span(each.ci) if each.submission in front or not crowded else None,
        )
        for each in entries
    ]
    return Plot(
        title="Score against cost",
        source=source(board),
        note="On the Pareto front, nothing scores better without costing more. It goes by measured "
        "values, so an entry whose interval reaches it may belong on it.",
        x=x,
        y=y,
        x_label=f"{unit} for an episode{' (logarithmic)' * x.logarithmic}",
        y_label=score_label(board),
        marks=marks,
        lines=[_staircase(mark.place for mark in marks if mark.role == "subject")],
        names=_names(entries, marks),
        crowded=crowded,
        keys=[*_keys(entries, "on the front", "behind it"), Key(INTERVAL, "muted", "whisker")],
        numbers=Numbers(
            (*_WHO, unit, "On the front"),
            [(*_who(e), amount(e.cost[key]), _yes(e.submission in front)) for e in entries],
        ),
    )


def of_progress(board: Timeline) -> Plot:
    """Raises ConflictError if nothing is scored."""
    if not (scored := board.submissions):
        raise ConflictError("Nothing is scored, so there is no progress to draw.")
    x, y = _axes.of_times([each.submitted_at for each in scored]), _axes.of_scores(board, scored)
    marks = [
        Mark(
            (x.share(each.submitted_at.timestamp()), y.share(each.score)),
            about(each, _when(each)),
            "subject" if each.record else "muted",
            shape_of(each),
        )
        for each in scored
    ]
    records = [(each, mark.place) for each, mark in zip(scored, marks, strict=True) if each.record]
    ends = [*(place[0] for _, place in records[1:]), 1]
    return Plot(
        title="The best score over time",
        source=source(board),
        note="The best of many rises by luck alone, so a step that stays within the band may be "
        "no progress at all.",
        x=x,
        y=y,
        x_label="Submitted (UTC)",
        y_label=score_label(board),
        marks=marks,
        lines=[_staircase(place for _, place in records)],
        areas=[
            Path([(left, span[0]), (right, span[0]), (right, span[1]), (left, span[1])])
            for (record, (left, _)), right in zip(records, ends, strict=True)
            if (span := y.span(record.ci))
        ],
        names=_names(scored, marks),
        crowded=len(scored) > _CROWD,
        keys=[
            *_keys(scored, "record", "other submission"),
            Key(f"the record's {INTERVAL}", glyph="area"),
        ],
        numbers=Numbers(
            (*_WHO, "Submitted", "Record"),
            [(*_who(each), _when(each), _yes(each.record)) for each in scored],
        ),
    )


def of_agreement(board: Agreement) -> Plot:
    """Raises ConflictError if the boards share no entry."""
    other, there = board.other, f"{board.other.benchmark} v{board.other.version}"
    if not board.matches:
        raise ConflictError(f"No entry is on {there} too, so there is nothing to draw.")
    # From left to right, which is the order that the arrow keys take.
    matches = sorted(board.matches, key=lambda match: -match.there.rank)
    ours, theirs = [each.here for each in matches], [each.there for each in matches]
    x, y = _axes.of_scores(other, theirs, upright=False), _axes.of_scores(board, ours)
    crowded, rho = len(matches) > _CROWD, board.spearman
    marks = [
        Mark(
            (x.share(far.score), y.share(near.score)),
            about(near, f"On {there}: {estimate(far.score, far.ci)}"),
            "muted" if near.baseline else "subject",
            shape_of(near),
            across=None if crowded else x.span(far.ci),
            upright=None if crowded else y.span(near.ci),
        )
        for near, far in zip(ours, theirs, strict=True)
    ]
    found = (
        f"Spearman's \N{GREEK SMALL LETTER RHO} is {estimate(rho.value, rho.ci)}." if rho else ""
    )
    return Plot(
        title=f"Agreement with {there}",
        source=lines(f"Up: {source(board)}", f"Across: {source(other)}"),
        note=f"{counted(len(matches), 'entry', 'entries')} on both boards. {found}",
        x=x,
        y=y,
        x_label=f"{score_label(other)} on {there}",
        y_label=f"{score_label(board)} on {board.benchmark} v{board.version}",
        marks=marks,
        names=() if crowded else _names(ours, marks),
        crowded=crowded,
        keys=[*_keys(ours, "entry"), *[Key(INTERVAL, "muted", "whisker")] * (not crowded)],
        numbers=Numbers(
            (*_WHO, "Rank", "Score there", f"{INTERVAL} there", "Rank there"),
            [
                (
                    *_who(it.here),
                    ranks(it.here.rank_ci),
                    *_who(it.there)[2:],
                    ranks(it.there.rank_ci),
                )
                for it in board.matches
            ],
        ),
    )


def _staircase(places: Iterable[Place]) -> Path:
    """The best so far, through places that get better to the right."""
    corners: list[Place] = []
    for x, y in places:
        corners += [(x, corners[-1][1]), (x, y)] if corners else [(x, y)]
    return Path([*corners, (1, corners[-1][1])])


def _names(rows: Sequence[Entry | Milestone], marks: Sequence[Mark]) -> list[tuple[Place, str]]:
    """The picked-out from the best down, and then the rest if they are few."""
    named = sorted(
        zip(marks, rows, strict=True), key=lambda it: (it[0].role == "muted", it[0].place[1])
    )
    few = len(rows) <= _FEW
    return [(mark.place, row.name) for mark, row in named if few or mark.role == "subject"]


def _keys(rows: Sequence[Entry | Milestone], picked: str, rest: str = "") -> list[Key]:
    return [
        Key(picked),
        *[Key(rest, "muted")] * bool(rest),
        *[Key("squares are baselines", "muted", "square")] * any(each.baseline for each in rows),
    ]


def _who(row: Entry | Milestone) -> tuple[str, ...]:
    return row.name, row.team, score(row.score), interval(row.ci)


def _when(row: Milestone) -> str:
    return f"{row.submitted_at:%Y-%m-%d %H:%M} UTC"


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
