"""The track. Its parts load on demand, so that listing the tracks stays quick."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.protocol import Agent
from worldboard.tracks import (
    Aggregation,
    Case,
    Chart,
    Column,
    Dataset,
    ImportOptions,
    Kit,
    Played,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)
from worldboard.tracks.research._rules import Rules

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"


def _make_arcade(secret: bytes | None) -> Dataset:
    from worldboard.tracks.research._benchmark import build
    from worldboard.tracks.research._plan import Plan

    return build(Plan(), secret)


class Research(Track):
    name = "research"
    scorer_version = 1
    aggregation = Aggregation("mean", floor=0.0, ceiling=1.0)
    shipped = (ShippedBenchmark("research-arcade", _make_arcade),)
    kits = (
        Kit(
            "search",
            "Tries settings of the starter by successive halving, then trains the best for longer.",
            KITS / "search",
            baseline=False,
        ),
        Kit("starter", "Trains the starter unchanged.", KITS / "starter", baseline=False),
    )
    columns = (
        Column("gain", "Gain", "Over the unchanged starter, at the same budget.", "signed"),
        Column("starter", "Starter", "The unchanged starter's composite, in the same episodes."),
        Column("copy_last", "Copy-last", "The composite of predicting that nothing changes."),
    )
    import_layout = "a TOML file with a [research] table"
    draws_its_data = True

    @property
    def import_settings(self) -> Mapping[str, str]:  # type: ignore[override]
        from worldboard.tracks.research._plan import SETTINGS

        return SETTINGS

    def recognises(self, path: Path) -> bool:
        from worldboard.tracks.research._plan import recognises

        return recognises(path)

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        from worldboard.tracks.research._benchmark import build
        from worldboard.tracks.research._plan import read

        plan = read(path, options.settings)
        plan = replace(plan, runs=options.runs) if options.runs_given else plan
        return build(plan, options.secret)

    def provide(self, name: str, rules: Mapping[str, Any], folder: Path) -> None:
        from worldboard.tracks.research._data import provide

        provide(name, Rules.model_validate(rules), folder)

    def command_gpus(self, rules: Mapping[str, Any]) -> int:
        return Rules.model_validate(rules).gpus

    def episode_seconds(self, rules: Mapping[str, Any]) -> float | None:
        terms = Rules.model_validate(rules)
        return terms.budget_seconds * (2 if terms.control else 1)

    def judge(self, case: Case, agent: Agent) -> Verdict:
        from worldboard.tracks.research._judge import judge

        return judge(case, agent)

    def refine(self, result: "Result", played: Played, rules: Mapping[str, Any]) -> "Result":
        from worldboard.tracks.research._diagnostics import refine

        return refine(result, played)

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.research._charts import charts

        return charts(result, Rules.model_validate(rules))

    def showcase(self) -> Showcase:
        from worldboard.tracks.research._showcase import SHOWCASE

        return SHOWCASE
