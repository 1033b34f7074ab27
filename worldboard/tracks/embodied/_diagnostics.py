"""The figures of a result that are shares of all its episodes."""

from worldboard.schemas import Result
from worldboard.tracks import Played

SHARES = ("false_claims", "unclaimed_crossings", "named_feller")


def refine(result: Result, played: Played) -> Result:
    """An episode that was lost to a crash claimed nothing, and still counts as an episode."""
    diagnostics = result.diagnostics
    shares = {
        name: sum(outcome.measures.get(name, 0.0) for _, outcome in played) / len(played)
        for name in SHARES
    }
    update = {
        "measures": diagnostics.measures | shares,
        "measured": diagnostics.measured | dict.fromkeys(SHARES, len(played)),
    }
    return result.model_copy(update={"diagnostics": diagnostics.model_copy(update=update)})
