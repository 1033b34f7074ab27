"""One episode's clearing as it is stored, and the rules of a version."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from worldboard._core import ClearingWorld

Place = tuple[int, int]
"""Millimetres east and north of where the body starts."""
Side = Literal["north", "east", "south", "west"]

BODY_RADIUS_MM = 300
SIGHT_MM = 6000
FAR_SIDE_MM = 3000

DIRECTIONS: dict[Side, Place] = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
ORIENTATIONS = tuple(side + mirror for mirror in ("", "-mirrored") for side in DIRECTIONS)
"""Named for the far side. Mirroring swaps the left and the right of one who faces it."""


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Rules(_Stored):
    calls: int = Field(default=60, ge=1)
    restart_after: int | None = Field(default=None, ge=1)
    """If set, the agent is restarted once, after this many calls at the latest."""


class Shape(NamedTuple):
    """All that is within `radius` of a segment."""

    start: Place
    end: Place
    radius: int


class Event(_Stored):
    id: str
    tree: str
    kind: str
    by: str
    days_ago: int
    made: Shape | None = None
    """The tree that was planted, or the trunk that was felled."""


class Scenario(_Stored):
    history: Sequence[Event]
    goal: str
    far_side: Side = "north"
    witness: Sequence[Place] = ()
    """Steps along the shortest route, which the world accepts."""
    shortest_mm: int = 0

    def world(self, body_radius_mm: int = BODY_RADIUS_MM) -> ClearingWorld:
        events = [(e.tree, (e.id, e.kind, e.by, e.days_ago), e.made) for e in self.history]
        goal = (self.goal, self.far_side, FAR_SIDE_MM)
        return ClearingWorld(events, (body_radius_mm, SIGHT_MM), goal)

    @property
    def feller(self) -> str:
        return next(e.by for e in self.history if e.tree == self.goal and e.kind == "felled")

    def oriented(self, orientation: str) -> "Scenario":
        def moved(event: Event) -> Event:
            if event.made is None:
                return event
            start, end, radius = event.made
            made = Shape(orient(start, orientation), orient(end, orientation), radius)
            return event.model_copy(update={"made": made})

        facing = orient(DIRECTIONS[self.far_side], orientation)
        return Scenario(
            history=[moved(event) for event in self.history],
            goal=self.goal,
            far_side=next(side for side in DIRECTIONS if DIRECTIONS[side] == facing),
            witness=[orient(step, orientation) for step in self.witness],
            shortest_mm=self.shortest_mm,
        )


def orient(place: Place, orientation: str) -> Place:
    """Mirror east and west if asked, then turn north to the orientation's side."""
    mirrored, turns = divmod(ORIENTATIONS.index(orientation), len(DIRECTIONS))
    east, north = -place[0] if mirrored else place[0], place[1]
    for _ in range(turns):
        east, north = north, -east
    return east, north
