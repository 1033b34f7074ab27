"""`worldboard query`: questions about a world, from the command line."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worldboard._desktops import as_text
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.autumn import World
    from worldboard.queries import Answer, Example

PANEL = "Worlds, games and starter models"
commands = typer.Typer(help="Ask questions of a world, by search.", no_args_is_help=True)

_WORLD_HELP = "A .sexp file, or the name of a shipped world."
_LIMITS = {
    "states": "The search ran out of states. Raise --max-states.",
    "steps": "The search ran out of steps. Raise --max-steps.",
    "memory": "The search ran out of memory. Ask a narrower question.",
}

WorldName = Annotated[str, typer.Argument(metavar="WORLD", help=_WORLD_HELP)]
Seed = Annotated[int, typer.Option(help="For the world's random numbers.")]
Horizon = Annotated[int | None, typer.Option(min=0, help="The most actions in a sequence.")]
Actions = Annotated[
    str | None, typer.Option(metavar="A,B,...", help='Try only these, such as "left,click 3 4".')
]
MaxStates = Annotated[int, typer.Option(min=1, help="The most states to hold.")]
MaxSteps = Annotated[
    int | None, typer.Option(min=1, help="The most steps to try. It follows --max-states.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@commands.command()
def reach(
    name: WorldName,
    path: Annotated[
        Path, typer.Argument(metavar="GOAL", help='JSON: a grid, or {"goal": ..., "mask": ...}.')
    ],
    seed: Seed = 1,
    horizon: Horizon = None,
    actions: Actions = None,
    max_states: MaxStates = 100_000,
    max_steps: MaxSteps = None,
    as_json: AsJson = False,
) -> None:
    """Find a shortest plan that makes the world show a goal."""
    from worldboard import queries

    world, data = _world(name, seed), _json(path)
    fields = _fields(path, {"goal": data} if isinstance(data, list) else data, "goal")
    answer = queries.reach(
        world,
        fields["goal"],
        fields.get("mask"),
        horizon=horizon,
        actions=_alphabet(actions),
        max_states=max_states,
        max_steps=max_steps,
    )
    if answer.verdict != "yes":
        _warn_of_foreign_colours(path, [fields["goal"]], world)
    _show_answer(answer, "shows the goal", horizon, actions, as_json)


@commands.command()
def mask(
    name: WorldName,
    path: Annotated[
        Path, typer.Argument(metavar="RECORDING", help='JSON: {"actions": ..., "frames": ...}.')
    ],
    seed: Annotated[int, typer.Option(help="For the world's first frame.")] = 1,
    max_states: MaxStates = 10_000,
    max_steps: MaxSteps = None,
    as_json: AsJson = False,
) -> None:
    """List what can lie behind the mask in a recording's last frame."""
    from worldboard import queries

    world, fields = _world(name, seed), _fields(path, _json(path), "actions", "frames")
    found = queries.behind_mask(
        world, fields["actions"], fields["frames"], max_states=max_states, max_steps=max_steps
    )
    if not found.frames:
        _warn_of_foreign_colours(path, fields["frames"], world)
    last = fields["frames"][-1] if fields["frames"] else []
    patches = [_hidden_part(frame, last) for frame in found.frames]
    options = fields.get("options")
    fitting = None
    if found.complete and isinstance(options, list):
        fitting = [index for index, option in enumerate(options) if option in patches]
    if as_json:
        print(json.dumps(asdict(found) | {"options": fitting}))
    elif found.limit:
        print(f"unknown\n{_LIMITS[found.limit]}")
    elif not found.frames:
        print("No last frame fits. Check that the recording is of this world, from this --seed.")
    else:
        print(f"Last frames that fit: {len(found.frames):,}")
        if fitting is not None:
            print(f"Options that fit, from 0: {', '.join(map(str, fitting)) or 'none'}")
        for patch in filter(None, patches):
            print("\nBehind the mask:")
            _show_grid(patch)


@commands.command()
def distinguish(
    first: Annotated[str, typer.Argument(help=_WORLD_HELP)],
    second: Annotated[str, typer.Argument(help="Another.")],
    seed: Seed = 1,
    horizon: Horizon = None,
    actions: Actions = None,
    max_states: MaxStates = 100_000,
    max_steps: MaxSteps = None,
    as_json: AsJson = False,
) -> None:
    """Find a shortest action sequence after which two worlds look different."""
    from worldboard import queries

    answer = queries.distinguish(
        _world(first, seed),
        _world(second, seed),
        horizon=horizon,
        actions=_alphabet(actions),
        max_states=max_states,
        max_steps=max_steps,
    )
    _show_answer(answer, "tells them apart", horizon, actions, as_json)


@commands.command()
def graph(
    name: WorldName,
    seed: Annotated[int, typer.Option(help="For the world's first frame.")] = 1,
    horizon: Horizon = None,
    actions: Actions = None,
    max_states: MaxStates = 10_000,
    max_steps: MaxSteps = None,
    as_json: AsJson = False,
) -> None:
    """Count a world's states, dead ends and irreversible moves."""
    from worldboard import queries

    explored = queries.explore(
        _world(name, seed),
        horizon=horizon,
        actions=_alphabet(actions),
        max_states=max_states,
        max_steps=max_steps,
    )
    found = queries.analyse(explored)
    if as_json:
        print(json.dumps(asdict(found) | {"limit": explored.limit}))
        return
    least = "" if found.complete else "at least "
    rows = {
        "States": f"{least}{found.states:,}",
        "Frames": f"{least}{found.frames:,}",
        "Moves": f"{least}{found.moves:,}",
        "Dead ends": f"{least}{found.dead_ends:,}{_nearest(found.dead_end)}",
        "Irreversible moves": f"{least}{found.irreversible_moves:,}"
        + _nearest(found.irreversible_move),
        "Difficulty": f"{least}{found.difficulty:.2f} actions to a frame, on average",
        "States by distance": " ".join(map(str, found.distances)),
    }
    for heading, value in rows.items():
        print(f"{heading:20}{value}")
    if not found.complete:
        why = _LIMITS[explored.limit] if explored.limit else "The search stopped at the horizon."
        print(f"\nThe graph is partial, and {found.undecided_moves:,} moves are undecided. {why}")


def _world(name: str, seed: int) -> "World":
    from difflib import get_close_matches

    from worldboard.autumn import AutumnError, World
    from worldboard.tracks.worldtest._catalogue import our_worlds

    path = Path(name)
    shipped = {} if path.is_file() else {world.name: world.source for world in our_worlds()}
    if name not in shipped and not path.exists():
        names = get_close_matches(name.lower(), shipped, cutoff=0.7) or shipped
        raise InputError(
            f"{name} is neither a file nor a shipped world. Give a .sexp file, or one of "
            f"{', '.join(names)}."
        )
    try:
        return World(shipped.get(name) or as_text(path.read_bytes()), seed)
    except AutumnError as error:
        raise InputError(f"{name}, {error}") from None


def _json(path: Path) -> Any:
    try:
        # The engine takes colours in any case, so options and "mask" must be read alike.
        return json.loads(as_text(path.read_bytes()).lower())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: {error.msg.lower()}. "
            "Give one JSON value."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is too deeply nested, or holds a huge number.") from None


def _fields(path: Path, data: Any, *needed: str) -> dict[str, Any]:
    """From an observation's `data`, or from the whole observation."""
    if isinstance(data, dict):
        fields: dict[str, Any] = data["data"] if isinstance(data.get("data"), dict) else data
        if all(key in fields for key in needed):
            return fields
    keys = " and ".join(f'"{key}"' for key in needed)
    raise InputError(f"{path} lacks {keys}. Give a JSON object with {keys} in it.")


def _warn_of_foreign_colours(
    path: Path, grids: list[list[list[str | None]]], world: "World"
) -> None:
    """A misspelt colour would otherwise pass for a plain "no"."""
    from worldboard.cli._output import say

    used = {cell for grid in grids for row in grid for cell in row if cell is not None}
    if foreign := sorted(used - {"mask", *world.palette}):
        say(
            f"Warning: {path} holds {', '.join(map(repr, foreign[:5]))}, which this world never "
            f"draws. Its colours are {', '.join(world.palette)}."
        )


def _alphabet(actions: str | None) -> list[str] | None:
    return None if actions is None else actions.split(",")


def _hidden_part(frame: list[list[str]], seen: list[list[str | None]]) -> list[list[str]]:
    rows = (
        [colour for colour, cell in zip(*pair, strict=True) if cell in ("mask", None)]
        for pair in zip(frame, seen, strict=False)
    )
    return [row for row in rows if row]


def _show_grid(grid: list[list[str]]) -> None:
    from worldboard.cli._output import plain

    width = max(len(colour) for row in grid for colour in row)
    for row in grid:
        print(plain("  " + " ".join(colour.ljust(width) for colour in row).rstrip()))


def _show_answer(
    answer: "Answer", does: str, horizon: int | None, actions: str | None, as_json: bool
) -> None:
    if as_json:
        print(json.dumps(asdict(answer)))
        return
    print(answer.verdict)
    of_these = "" if actions is None else " of these actions"
    if answer.limit:
        print(_LIMITS[answer.limit])
    elif answer.actions is None:
        within = "" if horizon is None else f" within a horizon of {horizon}"
        print(f"No sequence{of_these}{within} {does}.")
    elif answer.actions:
        print(f"A shortest sequence{of_these} that {does}: {', '.join(answer.actions)}")
    else:
        print(f"The first frame already {does}.")
    print(f"States met: {answer.states:,}")


def _nearest(example: "Example | None") -> str:
    if example is None:
        return ""
    return f" (nearest: {', '.join(example.actions) or 'the start'})"
