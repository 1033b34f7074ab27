"""Ten uploads, each with a known end: eight that play, one that crashes and one that is refused."""

from itertools import product

from tests.worldtest.sample import PLAN, RIGHT_OPTION, SHOWS_CHANGE, solver

# It dawdles, so that a fault is likely to find it in mid-episode.
_DAWDLE = "import time\n\ntime.sleep(0.4)\n"

SOURCES = [
    *(
        _DAWDLE + solver(*answers)
        for answers in product(
            (RIGHT_OPTION, 0), (PLAN, PLAN[:1]), (SHOWS_CHANGE, [*SHOWS_CHANGE, "noop", "noop"])
        )
    ),
    _DAWDLE + "raise SystemExit(3)\n",
    "def unfinished(\n",
]


def write(folder, kind, mark=""):
    """A mark makes it a new file, whose image must be made."""
    folder.mkdir(parents=True)
    path = folder / "agent.py"
    path.write_text(SOURCES[kind] + (f"# {mark}\n" if mark else ""))
    return path
