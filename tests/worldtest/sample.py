"""A one-world data set in AutumnBench's layout, and agents that know the answers."""

import json
from pathlib import Path

COLOURS = {0: "transparent", 1: "black", 2: "red", 3: "blue"}

PROGRAM = """\
(program
  (= GRID_SIZE 4)
  (object Walker (Cell 0 0 "red"))
  (object Stone (Cell 0 0 "blue"))
  (: stones (List Stone))
  (= stones (initnext (list) (prev stones)))
  (: walker Walker)
  (= walker (initnext (Walker (Position 0 0)) (prev walker)))
  (on left (= walker (moveLeftNoCollision walker)))
  (on right (= walker (moveRightNoCollision walker)))
  (on up (= walker (moveUpNoCollision walker)))
  (on down (= walker (moveDownNoCollision walker)))
  (on clicked (= stones (addObj stones (Stone click))))
)
"""

# The third stone falls on the corner, wherever the click was.
CHANGED_PROGRAM = PROGRAM.replace(
    "(Stone click)", "(Stone (if (== (length stones) 2) then (Position 3 3) else click))"
)
CONDITION = "> (length stones) 2"

RIGHT_OPTION = 4
PLAN = ["right", "right", "down", "click 0 3"]
SHOWS_CHANGE = ["click 1 1", "noop", "click 2 1", "click 1 2"]


def grid(*rows: str) -> list[list[int]]:
    return [["?.rb".index(cell) for cell in row] for row in rows]


def write_dataset(folder: Path) -> Path:
    """Write the tasks `walker/masked_frame`, `walker/change_detection` and `walker/planning`."""
    texts = {
        "color_dict.yaml": "".join(f"{number}: {name}\n" for number, name in COLOURS.items()),
        "programs/walker.sexp": PROGRAM,
        "programs/walker_change_detection_wrong_program.sexp": CHANGED_PROGRAM,
    }
    documents = {
        "prompts/walker_mfp.json": {
            "type": "masked_frame_prediction",
            "program": "walker",
            "observations": [
                {"masked_grid": grid("r...", "....", "....", "....")},
                {"action": {"type": "right"}, "masked_grid": grid(".r..", "....", "....", "....")},
                {"action": {"type": "down"}, "masked_grid": grid("....", ".???", ".???", "....")},
                {
                    "action": {"type": "click", "x": 3, "y": 2},
                    "masked_grid": grid("....", ".???", ".???", "...."),
                },
            ],
            "choices": [
                grid("...", "r.b"),
                grid(".r.", "..b"),
                grid("r.b", "..."),
                grid("b..", "..r"),
                grid("r..", "..b"),
                grid("r..", ".b."),
            ],
        },
        "answers/walker_mfp.json": {"correct_idx": RIGHT_OPTION},
        "prompts/walker_cd.json": {
            "type": "change_detection",
            "program": "walker",
            "wrong_program": "walker_wrong",
        },
        "answers/walker_change_detection.json": {"condition": CONDITION},
        "prompts/walker_planning.json": {
            "type": "planning",
            "program": "walker",
            "goal": grid("....", "..r.", "....", "b..."),
            "mask": [[0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1]],
        },
        "answers/walker_planning.json": {"optimal_actions_count": 2},
    }
    texts |= {name: json.dumps(document, indent=1) + "\n" for name, document in documents.items()}
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def solver(option: int, plan: list[str], shows_change: list[str]) -> str:
    return f"""\
import json
import sys


def move(action):
    tool, *cell = action.split()
    return tool, dict(zip("xy", map(int, cell)))


ANSWERS = {{
    "masked_frame": [("choose", {{"option": {option}}})],
    "planning": [*map(move, {plan})],
    "change_detection": [
        *map(move, {shows_change}),
        ("report_change", {{"step": {len(shows_change)}}}),
    ],
}}

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        calls = iter([("go_to_test", {{}}), *ANSWERS[message["family"]]])
    elif message["type"] == "observation":
        tool, args = next(calls, ("quit", {{}}))
        print(json.dumps({{"tool": tool, "args": args}}), flush=True)
    else:
        break
"""


SOLVER = solver(RIGHT_OPTION, PLAN, SHOWS_CHANGE)
"""An agent.py that needs only the standard library, and scores 1.0 on `write_dataset`'s tasks."""

ICE_SOLVER = solver(
    3,
    ["left"] * 3 + ["down", "noop"] * 3 + ["noop"] * 14 + ["click 8 8"],
    ["noop", "click 8 8", "click 8 8", "noop", "down"],
)
"""The same for AutumnBench's `ice` tasks."""
