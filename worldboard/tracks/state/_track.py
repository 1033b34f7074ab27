"""The track. Its parts load on demand, so that listing the tracks stays quick."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.protocol import Agent
from worldboard.tracks import (
    Aggregation,
    Case,
    Chart,
    Column,
    Dataset,
    FileSubmissions,
    ImportOptions,
    Kit,
    Played,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"


def _make_arcade(secret: bytes | None) -> Dataset:
    from worldboard.tracks.state._arcade import make

    return make(secret)


class State(Track):
    name = "state"
    scorer_version = 1
    aggregation = Aggregation("mean", floor=0.0, ceiling=1.0, pooled=True)
    shipped = (ShippedBenchmark("state-arcade", _make_arcade),)
    kits = (
        Kit("constant-velocity", "Repeats each entity's last move.", KITS / "constant-velocity"),
        Kit("copy-last", "Predicts that nothing changes.", KITS / "copy-last"),
    )
    columns = (
        Column(
            "skill",
            "Skill",
            "The share of copy-last's gap to 1 that the entry closes. 0 is no better.",
            "signed",
        ),
        Column("copy_last", "Copy-last", "The composite of predicting that nothing changes."),
        Column(
            "constant_velocity",
            "Constant velocity",
            "The composite of repeating each entity's last move.",
        ),
    )
    import_layout = "AutoWorldModel-Bench's games (a folder for each, with test.parquet)"
    takes_runs = False
    judge_packages = ("pyarrow", "zstandard")

    @property
    def import_settings(self) -> Mapping[str, str]:  # type: ignore[override]
        from worldboard.tracks.state._importing import SETTINGS

        return SETTINGS

    def fetch(self, name: str) -> Path | None:
        from worldboard.tracks.state._importing import fetch

        return fetch(name)

    def recognises(self, path: Path) -> bool:
        from worldboard.tracks.state._importing import recognises

        return recognises(path)

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        from worldboard.tracks.state._importing import read

        return read(path, options)

    def judge(self, case: Case, agent: Agent) -> Verdict:
        from worldboard.tracks.state._judge import judge

        return judge(case, agent)

    def pool(self, played: Played, rules: Mapping[str, Any]) -> Sequence[float]:
        from worldboard.tracks.state._pooling import pool

        return pool(played)

    def refine(self, result: "Result", played: Played, rules: Mapping[str, Any]) -> "Result":
        from worldboard.tracks.state._diagnostics import refine

        return refine(result, played)

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.state._charts import charts

        return charts(result)

    def showcase(self) -> Showcase:
        from worldboard.tracks.state._showcase import SHOWCASE

        return SHOWCASE

    def file_submissions(self) -> FileSubmissions:
        from worldboard.tracks.state._uploads import PredictionUploads

        return PredictionUploads()

    def with_samples(self, dataset: Dataset) -> Dataset:
        """`read` has set some aside, as a shipped game would not be the data's."""
        return dataset

    def with_sealed(self, dataset: Dataset, held_out: Dataset) -> Dataset:
        from worldboard.tracks.state._secrecy import check_apart

        sealed = super().with_sealed(dataset, held_out)
        check_apart(sealed)
        return sealed
