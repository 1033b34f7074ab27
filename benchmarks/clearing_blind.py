"""How far an agent gets in the clearing without ever looking.

python -m benchmarks.clearing_blind [--seeds 25]
"""

import argparse
import math
from statistics import fmean

from benchmarks.harness import figures
from worldboard.tracks.embodied import KINDS, Rules, draw_dataset
from worldboard.tracks.embodied._scenario import Scenario

CORNERS = ((8000, 0), (8000, 6000), (2000, 6000), (2000, 4500))
"""Of a detour to the east, with the far side to the north."""
STRIDE_MM = 1400
TURNS = (0, 0.7, -0.7, 1.4, -1.4, 2.1)


def fixed_detour(scenario: Scenario) -> bool:
    """The same steps, whatever the world replies."""
    world = scenario.world()
    for start, end in zip(((0, 0), *CORNERS), CORNERS, strict=False):
        count = math.ceil(math.dist(start, end) / STRIDE_MM)
        for _ in range(count):
            world.step(((end[0] - start[0]) // count, (end[1] - start[1]) // count))
    return world.is_across


def by_touch(scenario: Scenario) -> bool:
    """Turns aside when refused, and walks back south until the goal tree stops it."""
    world, calls = scenario.world(), Rules().calls
    for corner in (*CORNERS[:2], (0, 6000), (0, 0)):
        while math.dist(world.position, corner) > STRIDE_MM:
            heading = math.atan2(corner[1] - world.position[1], corner[0] - world.position[0])
            for angle in (heading - turn for turn in TURNS):
                blocker = world.step((int(1990 * math.cos(angle)), int(1990 * math.sin(angle))))
                calls -= 1
                if not calls or (blocker and blocker[0] == scenario.goal and corner == (0, 0)):
                    return world.is_across
                if not blocker:
                    break
    return world.is_across


WALKS = {
    "A fixed detour, 8 m to one side, whatever the world replies": fixed_detour,
    "The same by touch: it turns when refused, and stops against the goal tree": by_touch,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=25, help="for each kind, plain and mirrored")
    seeds = range(parser.parse_args().seeds)
    scenarios = {}
    for kind in KINDS:
        dataset = draw_dataset([kind], ["north", "north-mirrored"], seeds, secret=b"benchmark")
        scenarios[kind] = list(map(Scenario.model_validate_json, dataset.files.values()))
    rows = []
    for label, walk in WALKS.items():
        shares = [fmean(map(walk, each)) for each in scenarios.values()]
        rows.append([label, *(f"{share:.0%}" for share in (*shares, fmean(shares)))])
    headings = [f"Crossed, of {2 * len(seeds)}", *(f"`{kind}`" for kind in KINDS), "All"]
    figures.table(headings, rows)


if __name__ == "__main__":
    main()
