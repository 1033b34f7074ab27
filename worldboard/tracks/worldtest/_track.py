"""The track. The importer and generator load on demand, since the judge's sandbox has no YAML."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.errors import DatasetError
from worldboard.protocol import Agent
from worldboard.tracks import (
    Aggregation,
    Case,
    Chart,
    Dataset,
    ImportOptions,
    Kit,
    Progress,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)
from worldboard.tracks.worldtest._judge import judge
from worldboard.tracks.worldtest._task import Rules, load_task

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"


def _make_mini(secret: bytes | None) -> Dataset:
    from worldboard.tracks.worldtest._shipped import make_mini

    return make_mini(secret)


def _make_full(secret: bytes | None, progress: Progress = lambda _done, _total: None) -> Dataset:
    from worldboard.tracks.worldtest._shipped import make_full

    return make_full(secret, progress)


class WorldTest(Track):
    name = "worldtest"
    scorer_version = 1
    aggregation = Aggregation("mean", floor=0.0, ceiling=1.0)
    shipped = (
        ShippedBenchmark("worldtest-mini", _make_mini, edition=2),
        ShippedBenchmark("worldtest", _make_full, make_slowly=_make_full),
    )
    kits = (
        Kit("learner", "Learns by experiment how cells change.", KITS / "learner"),
        Kit("random", "Learns nothing and answers at random.", KITS / "random"),
    )
    import_layout = (
        "an AutumnBench folder (color_dict.yaml, programs/, prompts/, answers/); "
        "an Autumn program (.sexp), or a folder of them"
    )

    def recognises(self, path: Path) -> bool:
        from worldboard.tracks.worldtest._autumnbench import find_root
        from worldboard.tracks.worldtest._private import find_programs

        return bool(find_root(path) or find_programs(path))

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        from worldboard.tracks.worldtest._autumnbench import read_dataset
        from worldboard.tracks.worldtest._private import find_programs, read_worlds

        if options.runs < 1:
            raise DatasetError(f"A task cannot have {options.runs} runs. Ask for at least 1.")
        if programs := find_programs(path):
            return read_worlds(programs, options)
        return read_dataset(path, options)

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.worldtest._charts import charts

        return charts(result)

    def showcase(self) -> Showcase:
        from worldboard.tracks.worldtest._showcase import SHOWCASE

        return SHOWCASE

    def judge(self, case: Case, agent: Agent) -> Verdict:
        (file,) = case.episode.files
        return judge(load_task(case.files[file]), Rules.model_validate(case.rules), agent)
