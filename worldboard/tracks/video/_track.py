"""The track. Its parts load on demand, so that listing the tracks stays quick."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worldboard.protocol import Agent
from worldboard.tracks import (
    Aggregation,
    Case,
    Chart,
    Dataset,
    FileSubmissions,
    ImportOptions,
    Kit,
    ShippedBenchmark,
    Showcase,
    Track,
    Verdict,
)

if TYPE_CHECKING:
    from worldboard.schemas import Result

KITS = Path(__file__).parent / "kits"


def _make_arcade(secret: bytes | None) -> Dataset:
    from worldboard.tracks.video._arcade import make

    return make(secret)


class Video(Track):
    name = "video"
    scorer_version = 1
    aggregation = Aggregation("iqm", floor=0.0, ceiling=1.0, unit="recording")
    shipped = (ShippedBenchmark("video-arcade", _make_arcade, edition=2),)
    kits = (
        Kit("action-aware", "Moves what the actions seem to steer.", KITS / "action-aware"),
        Kit("action-blind", "Lets everything carry on as it was going.", KITS / "action-blind"),
        Kit("copy-last-frame", "Predicts that nothing changes.", KITS / "copy-last-frame"),
    )
    import_layout = "a LeRobot v3.0 data set (meta/info.json, data/, videos/); a folder of videos"
    takes_runs = False
    judge_packages = ("av", "PIL", "zstandard")

    @property
    def import_settings(self) -> Mapping[str, str]:  # type: ignore[override]
        from worldboard.tracks.video._importing import SETTINGS

        return SETTINGS

    def fetch(self, name: str) -> Path | None:
        from worldboard.tracks.video._importing import fetch

        return fetch(name)

    def recognises(self, path: Path) -> bool:
        from worldboard.tracks.video._importing import recognises

        return recognises(path)

    def read(self, path: Path, options: ImportOptions) -> Dataset:
        from worldboard.tracks.video._importing import read_recordings
        from worldboard.tracks.video._publishing import build

        hidden = options.secret is not None
        source = read_recordings(path, options.settings, options.progress, hidden=hidden)
        return build(
            source.title, source.recordings, fps=source.fps, notes=source.notes, hidden=hidden
        )

    def judge(self, case: Case, agent: Agent) -> Verdict:
        from worldboard.tracks.video._judge import judge
        from worldboard.tracks.video._rules import Rules
        from worldboard.tracks.video._storage import load_recording

        (file,) = case.episode.files
        recording, rules = load_recording(case.files[file]), Rules.model_validate(case.rules)
        return judge(recording, rules, agent, public=case.episode.split == "dev")

    def charts(self, result: "Result", rules: Mapping[str, Any]) -> Sequence[Chart]:
        from worldboard.tracks.video._card import charts
        from worldboard.tracks.video._rules import Rules

        return charts(result, Rules.model_validate(rules))

    def showcase(self) -> Showcase:
        from worldboard.tracks.video._showcase import SHOWCASE

        return SHOWCASE

    def file_submissions(self) -> FileSubmissions:
        from worldboard.tracks.video._uploads import RolloutUploads

        return RolloutUploads()

    def cautions(self, rules: Mapping[str, Any]) -> Sequence[str]:
        return tuple(rules["cautions"])

    def with_samples(self, dataset: Dataset) -> Dataset:
        """`read` has set some aside, as a shipped one would not have the data's shape."""
        return dataset

    def with_sealed(self, dataset: Dataset, held_out: Dataset) -> Dataset:
        from worldboard.tracks.video._publishing import check_apart, under_one_set_of_rules

        sealed = super().with_sealed(*under_one_set_of_rules(dataset, held_out))
        check_apart(sealed)
        return sealed
