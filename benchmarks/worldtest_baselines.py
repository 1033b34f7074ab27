"""The scores of `worldtest`'s starter kits, on the hidden split of a fixed secret."""

import argparse
from collections.abc import Iterator, Mapping

from benchmarks.harness import figures
from benchmarks.harness.kits import play_kit
from worldboard.schemas import Group, Result
from worldboard.tracks.worldtest import track

SHIPPED = {each.slug: each for each in track.shipped}
KITS = ("learner", "random")


def with_interval(found: Group | Result) -> str:
    interval = f" ({found.ci[0]:.3f} to {found.ci[1]:.3f})" if found.ci else ""
    return f"{found.score:.3f}{interval}"


def rows_of(slug: str, results: Mapping[str, Result]) -> Iterator[list[str]]:
    yield [f"`{slug}`", "**All**", *(f"**{with_interval(each)}**" for each in results.values())]
    groups = [each.diagnostics.groups for each in results.values()]
    for by in ("family", "chance"):
        for name in groups[0][by] if len(groups[0][by]) > 1 else ():
            title = name.replace("_", " ").capitalize()
            yield ["", title, *(with_interval(each[by][name]) for each in groups)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secret", type=str.encode, default="benchmark")
    parser.add_argument("--benchmarks", nargs="+", choices=SHIPPED, default=sorted(SHIPPED))
    parser.add_argument("--kits", nargs="+", choices=KITS, default=KITS)
    options = parser.parse_args()
    rows = []
    for slug in options.benchmarks:
        dataset = SHIPPED[slug].make(options.secret)
        rows += rows_of(slug, {kit: play_kit(track, kit, dataset).result for kit in options.kits})
    headings = ["Benchmark", "Episodes", *(f"`{kit}`" for kit in options.kits)]
    figures.table(headings, rows, labels=len(headings))


if __name__ == "__main__":
    main()
