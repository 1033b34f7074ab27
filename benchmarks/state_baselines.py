"""The scores of `state`'s starter kits, on the `dev` split of `state-arcade`."""

import argparse

from benchmarks.harness import figures
from benchmarks.harness.kits import play_kit
from worldboard.schemas import Result
from worldboard.tracks.state import track

KITS = ("constant-velocity", "copy-last")
STEPS = (1, 10, 20)


def row(kit: str, result: Result) -> list[str]:
    assert result.ci is not None
    curve = {point.at: point.value for point in result.diagnostics.curves["composite"]}
    interval = f"{result.ci[0]:.3f} to {result.ci[1]:.3f}"
    skill = f"{result.diagnostics.measures['skill']:+.3f}"
    return [f"`{kit}`", f"{result.score:.3f}", interval, skill, *(f"{curve[n]:.3f}" for n in STEPS)]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    dataset = track.shipped[0].make(None)
    results = {kit: play_kit(track, kit, dataset).result for kit in KITS}
    headings = ["Kit", "Score", "95% interval", "Skill", *(f"Step {step}" for step in STEPS)]
    figures.table(headings, (row(kit, result) for kit, result in results.items()))
    games = results["copy-last"].diagnostics.families
    least, most = (end(games, key=games.__getitem__) for end in (min, max))
    figures.say(
        f"Copy-last ranges from {games[least]:.3f} in {least} to {games[most]:.3f} in {most}."
    )


if __name__ == "__main__":
    main()
