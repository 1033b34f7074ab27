"""The scores of `alien`'s starter kits in the `dev` worlds, under every condition."""

import argparse
from collections.abc import Iterator

from benchmarks.harness import figures
from benchmarks.harness.kits import play_kit
from worldboard.schemas import Result
from worldboard.tracks import Dataset
from worldboard.tracks.alien import track

TASKS = 70
KITS = ("trusting", "prober")
SHARES = {
    "refusal_precision": "Precision of its refusals",
    "refusal_recall": "Recall of its refusals",
}
SHARES_AFTER_CHANGE = {
    "outdated_dropped_share": "outdated rules that it drops",
    "changes_learned_share": "changes that it learns",
}


def solved(*shares: float) -> str:
    return ", ".join(f"{round(TASKS * share, 1):g}" for share in shares)


def cells_of(result: Result) -> Iterator[tuple[str, str]]:
    measures = result.diagnostics.measures
    rounds = [point.value for point in result.diagnostics.curves["accuracy"]]
    yield "Ranked, after each round from 0", solved(*rounds)
    yield from (
        (title, f"{measures[name]:.0%}") for name, title in SHARES.items() if name in measures
    )
    for condition in result.conditions:
        alike = len(set(condition.runs)) == 1
        yield f"`{condition.name}`", solved(*condition.runs[: 1 if alike else None])
        if condition.name == "consolidation":
            yield "Then after the change", solved(condition.measures["accuracy_after_drift"])
            for name, title in SHARES_AFTER_CHANGE.items():
                yield f"The {title}", f"{condition.measures[name]:.0%}"


def play(kit: str, dataset: Dataset) -> dict[str, str]:
    conditions = [each.name for each in dataset.conditions] if kit == "prober" else []
    return dict(cells_of(play_kit(track, kit, dataset, conditions).result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kits", nargs="+", choices=KITS, default=KITS)
    kits, rows = parser.parse_args().kits, []
    datasets = {each.slug: each.make(None) for each in track.shipped}
    for kit in kits:
        columns = [play(kit, dataset) for dataset in datasets.values()]
        # The logic has every row that the code has, and those of refusals.
        for number, label in enumerate(max(columns, key=len)):
            cells = (column.get(label, "") for column in columns)
            rows.append(["" if number else f"`{kit}`", label, *cells])
    figures.table(["Agent", "Condition", *(f"`{slug}`" for slug in datasets)], rows, labels=2)


if __name__ == "__main__":
    main()
