from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.protocol import Agent
from worldboard.tracks import (
    Aggregation,
    Case,
    Chart,
    Column,
    Kit,
    Played,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)
from worldboard.tracks.embodied._generator import make_clearing
from worldboard.tracks.embodied._judge import Trial
from worldboard.tracks.embodied._scenario import Rules, Scenario
from worldboard.tracks.embodied._showcase import SHOWCASE

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"


class Embodied(Track):
    name = "embodied"
    scorer_version = 1
    aggregation = Aggregation("mean", floor=0.0, ceiling=1.0)
    shipped = (ShippedBenchmark("clearing", make_clearing, slow_baselines=True),)
    kits = (
        Kit(
            "grounded",
            "Dead-reckons, and traces each belief to the world's replies. "
            "Its policy is authored, not learned.",
            KITS / "grounded",
        ),
        Kit(
            "straight-line",
            "Walks straight ahead, and claims success wherever it stops. Its policy is authored.",
            KITS / "straight-line",
        ),
    )
    columns = (
        Column(
            "false_claims",
            "False claims",
            "The share of episodes in which the agent claimed success and was not on the far side.",
            "percent",
        ),
    )

    def refine(self, result: "Result", played: Played, rules: Mapping[str, Any]) -> "Result":
        from worldboard.tracks.embodied._diagnostics import refine

        return refine(result, played)

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.embodied._charts import charts

        return charts(result)

    def showcase(self) -> Showcase:
        return SHOWCASE

    def judge(self, case: Case, agent: Agent) -> Verdict:
        (file,) = case.episode.files
        scenario = Scenario.model_validate_json(case.files[file])
        return Trial(scenario, Rules.model_validate(case.rules), agent).judge()
