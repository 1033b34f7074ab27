"""The track. Its parts load on demand, so that listing the tracks stays quick."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.protocol import Agent
from worldboard.tracks import (
    MEAN_OF_RUNS,
    SPREAD_OF_RUNS,
    Aggregation,
    Case,
    Chart,
    Column,
    Dataset,
    ImportOptions,
    Kit,
    Played,
    Reference,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)
from worldboard.tracks.alien import _plan
from worldboard.tracks.alien._rules import Rules
from worldboard.tracks.alien._worlds import TITLES, WorldName

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"

_REFUSALS = (
    Column(
        "refusal_precision",
        "Precision",
        "Of its answers that a task is unprovable, the share that were right.",
        "percent",
    ),
    Column(
        "refusal_recall", "Recall", "Of the unprovable tasks, the share that it refused.", "percent"
    ),
)


def _make(world: WorldName, secret: bytes | None) -> Dataset:
    from worldboard.tracks.alien._benchmark import build

    return build(_plan.Plan(world=world), secret)


class Alien(Track):
    name = "alien"
    scorer_version = 1
    aggregation = Aggregation("best_run", floor=0.0, ceiling=1.0, unit="trajectory", over="runs")
    shipped = tuple(
        ShippedBenchmark(f"alien-{each}", partial(_make, each), slow_baselines=True)
        for each in TITLES
    )
    kits = (
        Kit(
            "prober",
            "Probes the catalogue's questions one after another, and solves the tasks under the "
            "rules that it finds. Its policy is authored, not learned.",
            KITS / "prober",
            conditions=("no-tool",),
        ),
        Kit(
            "trusting",
            "Never probes, and solves the tasks as if the manual were right.",
            KITS / "trusting",
            base=KITS / "prober",
        ),
    )
    columns = (MEAN_OF_RUNS, SPREAD_OF_RUNS)
    import_layout = "a TOML file with an [alien] table"
    import_settings = _plan.SETTINGS
    draws_its_data = True

    def recognises(self, path: Path) -> bool:
        return _plan.recognises(path)

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        from worldboard.tracks.alien._benchmark import build

        runs = {"runs": options.runs} if options.runs_given else {}
        return build(_plan.read(path, {**options.settings, **runs}), options.secret)

    def judge(self, case: Case, agent: Agent) -> Verdict:
        from worldboard.tracks.alien._judge import Trajectory

        return Trajectory(case, agent).judge()

    def refine(self, result: "Result", played: Played, rules: Mapping[str, Any]) -> "Result":
        from worldboard.tracks.alien._diagnostics import refine

        return refine(result, played, Rules.model_validate(rules))

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.alien._charts import charts

        return charts(result, Rules.model_validate(rules))

    def cost_charts(self, cost: Mapping[str, float]) -> Sequence[Chart]:
        from worldboard.tracks.alien._charts import token_charts

        return token_charts(cost)

    def columns_for(self, rules: Mapping[str, Any]) -> Sequence[Column]:
        return (*self.columns, *(_REFUSALS if Rules.model_validate(rules).unprovable else ()))

    def references(self, rules: Mapping[str, Any]) -> Sequence[Reference]:
        terms = Rules.model_validate(rules)
        meaning = f"Always answering “unprovable” earns {terms.unprovable} of {terms.tasks}."
        always = Reference("Always unprovable", terms.unprovable / terms.tasks, meaning)
        return [always] if terms.unprovable else []

    def siblings(self, rules: Mapping[str, Any]) -> Sequence[str]:
        return [f"alien-{each}" for each in TITLES if each != Rules.model_validate(rules).world]

    def showcase(self) -> Showcase:
        from worldboard.tracks.alien._showcase import SHOWCASE

        return SHOWCASE
