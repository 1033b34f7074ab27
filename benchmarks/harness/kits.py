"""A starter kit's result on a shipped benchmark, in real sandboxes."""

import os
import tempfile
from collections.abc import Collection
from pathlib import Path

from worldboard import local
from worldboard.results import Summary, summarise
from worldboard.tracks import Dataset, Manifest, Track


def play_kit(track: Track, kit: str, dataset: Dataset, conditions: Collection[str] = ()) -> Summary:
    """No episode may be lost."""
    # Scores are the same in either, and Docker takes ten times as long to start.
    os.environ.setdefault("WORLDBOARD_SANDBOX", "bubblewrap")
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in track.kit(kit).files().items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        records = local.play_all(
            Path(folder), manifest, dataset.files.__getitem__, jobs=1, conditions=conditions
        )
    outcomes = {each.position: each.outcome for each in records}
    summary = summarise(manifest, outcomes, conditions=conditions)
    for each in (summary.result.diagnostics, *summary.result.conditions):
        assert not each.lost, f"{kit} lost episodes: {each.lost}"
    return summary
