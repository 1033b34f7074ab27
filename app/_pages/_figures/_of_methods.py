"""A method's profile: a row for each benchmark that it entered, each on that benchmark's scale."""

from worldboard.app._pages._axes import in_quarters
from worldboard.app._pages._figures._captions import INTERVAL, about
from worldboard.app._pages._figures._shapes import Key, Numbers, Reading, Role, Row, Rows, Shape
from worldboard.app._pages._wording import number
from worldboard.schemas import Entry
from worldboard.schemas.methods import Method, Showing
from worldboard.schemas.notation import interval, ranks, score


def of_method(method: Method) -> Rows:
    showings = [each.showing for each in method.benchmarks if each.showing]
    missing = ", ".join(each.benchmark for each in method.benchmarks if not each.showing)
    remarks = (
        "Each row has its benchmark's own scale, with better to the right. Scores on different "
        "benchmarks cannot be compared or averaged.",
        f"Not entered: {missing}." * bool(missing),
    )
    return Rows(
        title=f"{method.name} across tracks",
        source=method.team,
        note=" ".join(remarks),
        rows=[
            _row(each.showing, each.latest_version) for each in method.benchmarks if each.showing
        ],
        axis=None,
        keys=[
            Key("this method"),
            Key(INTERVAL, glyph="whisker"),
            *[Key("top entry", "rival", "diamond")] * any(it.leader != it.entry for it in showings),
            *[Key("baseline", "muted", "square")] * any(map(_other_baselines, showings)),
        ],
        numbers=Numbers(
            ("Benchmark", "Entry", "Team", "Score", INTERVAL, "Rank"),
            [
                (_board(it), e.name, e.team, score(e.score), interval(e.ci), _rank(e, it))
                for it in showings
                for e in sorted(_marked(it), key=lambda entry: entry.rank)
            ],
        ),
    )


def _row(showing: Showing, latest_version: int) -> Row:
    own, ends = showing.entry, showing.score_range[:: -1 if showing.lower_is_better else 1]
    axis = in_quarters(ends[0], ends[1])

    def reading(entry: Entry, role: Role, shape: Shape, lane: int) -> Reading:
        tip = about(entry, f"Rank {_rank(entry, showing)} on {_board(showing)}")
        span = axis.span(entry.ci) if entry == own else None
        return Reading(axis.share(entry.score), tip, span, role, shape, lane=lane)

    remarks = (
        f"rank {_rank(own, showing)}",
        f"latest is v{latest_version}" * (showing.version != latest_version),
        "public data" * (not showing.hidden),
    )
    return Row(
        label=_board(showing),
        detail=", ".join(filter(None, remarks)),
        readings=[
            reading(own, "subject", "circle", 0),
            *[reading(showing.leader, "rival", "diamond", -1)] * (showing.leader != own),
            *(reading(each, "muted", "square", 1) for each in _other_baselines(showing)),
        ],
        value=score(own.score),
        remark=interval(own.ci) or "no interval",
        ends=(number(ends[0]), number(ends[1])),
    )


def _other_baselines(showing: Showing) -> list[Entry]:
    return [each for each in showing.baselines if each != showing.entry]


def _marked(showing: Showing) -> list[Entry]:
    entries = (showing.entry, showing.leader, *showing.baselines)
    return list({each.submission: each for each in entries}.values())


def _board(showing: Showing) -> str:
    return f"{showing.benchmark} v{showing.version}"


def _rank(entry: Entry, showing: Showing) -> str:
    return f"{ranks(entry.rank_ci)} of {showing.total:,}"
