"""The figures of a result that are ratios over all its trajectories, or are one trajectory's."""

from collections.abc import Sequence

from worldboard.schemas import ConditionScore, Diagnostics, Group, Outcome, Result
from worldboard.tracks import Played
from worldboard.tracks.alien._measures import FOUND, lost_copies
from worldboard.tracks.alien._rules import Rules

_RATIOS = {
    "solved_when_informed": ("informed_solved", "informed"),
    "solved_when_uninformed": ("uninformed_solved", "uninformed"),
    "refusal_precision": ("right_refusals", "refusals"),
    "outdated_dropped_share": ("outdated_dropped", "outdated"),
    "still_true_kept_share": ("still_true_kept", "still_true"),
    "changes_learned_share": ("changes_learned", "changes"),
}


def refine(result: Result, played: Played, rules: Rules) -> Result:
    def outcomes(condition: str | None) -> list[Outcome]:
        return [outcome for episode, outcome in played if episode.condition == condition]

    def with_ratios(each: ConditionScore) -> ConditionScore:
        ratios = _ratios(outcomes(each.name), rules)
        return each.model_copy(update={"measures": each.measures | ratios})

    diagnostics, ranked = result.diagnostics, outcomes(None)
    trajectories = {str(run): _trajectory(outcome) for run, outcome in enumerate(ranked)}
    update = {
        "measures": diagnostics.measures | _ratios(ranked, rules),
        "groups": diagnostics.groups | {"trajectory": trajectories},
        "summary": _summary(diagnostics),
    }
    return result.model_copy(
        update={
            "diagnostics": diagnostics.model_copy(update=update),
            "conditions": list(map(with_ratios, result.conditions)),
        }
    )


def _ratios(outcomes: Sequence[Outcome], rules: Rules) -> dict[str, float]:
    """A ratio of nothing is left out."""

    def total(name: str) -> float:
        return sum(outcome.measures.get(name, 0.0) for outcome in outcomes)

    fractions = {name: (total(part), total(whole)) for name, (part, whole) in _RATIOS.items()}
    fractions["refusal_recall"] = total("right_refusals"), rules.unprovable * len(outcomes)
    fractions["retention"] = sum(each.score for each in outcomes), total("accuracy_from_transcript")
    return {name: part / whole for name, (part, whole) in fractions.items() if whole}


def _summary(diagnostics: Diagnostics) -> list[str]:
    lines = []
    for curve, title in (("accuracy", "Mean accuracy"), ("rules", "Share of the rules found")):
        points = diagnostics.curves[curve]
        if len(points) > 1:
            values = ", ".join(f"{point.value:.3f}" for point in points)
            lines.append(f"{title} after rounds 0 to {points[-1].at}: {values}")
    lost = lost_copies(diagnostics.measures, diagnostics.measured)
    return lines + [f"Copies that did not finish: {count}. {why}" for why, count in lost.items()]


def _trajectory(outcome: Outcome) -> Group:
    measures = {name: v for name, v in outcome.measures.items() if not name.startswith(FOUND)}
    return Group(score=outcome.score, ci=None, episodes=1, measures=measures)
