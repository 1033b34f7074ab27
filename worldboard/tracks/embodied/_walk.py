"""The world's replies to one agent, and the counts that are kept of them."""

from collections import Counter

from worldboard.protocol import Call, Json
from worldboard.tracks.embodied._briefing import EXAMINE, LOOK, STEP
from worldboard.tracks.embodied._scenario import Place, Scenario


class Walk:
    def __init__(self, scenario: Scenario) -> None:
        self.world = scenario.world()
        self._refused: Counter[tuple[Place, Place]] = Counter()

    @property
    def refusals(self) -> int:
        return self._refused.total()

    @property
    def repeated_refusals(self) -> int:
        """Of a step that had been refused before, from the same spot."""
        return self.refusals - len(self._refused)

    def answer(self, call: Call) -> Json:
        """Raises ValueError, with words for the agent, if the call breaks a tool's rule."""
        if call.tool == LOOK.name:
            return self._look()
        if call.tool == STEP.name:
            return self._step((int(call.args["east_mm"]), int(call.args["north_mm"])))
        return self._examine(call.args["tree"])

    def _look(self) -> Json:
        things = []
        for tree, kind, radius, distance, edges in self.world.look():
            thing: Json = {"tree": tree, "kind": kind, "radius_mm": radius, "distance_mm": distance}
            if kind == "fallen_trunk":
                for name, (offset, is_end) in zip(("from", "to"), sorted(edges), strict=True):
                    thing[name] = _offset(offset) | {"is_end": is_end}
            else:
                thing |= _offset(edges[0][0])
            things.append(thing)
        return {"tool": LOOK.name, "things": things}

    def _step(self, by: Place) -> Json:
        blocker = self.world.step(by)
        reply = {"tool": STEP.name, **_offset(by), "accepted": blocker is None}
        if blocker is not None:
            self._refused[self.world.position, by] += 1
            tree, kind, (event, deed, _, _) = blocker
            reply["blocker"] = {"tree": tree, "kind": kind, "event": {"id": event, "kind": deed}}
        return reply

    def _examine(self, tree: str) -> Json:
        history = [
            {"id": id, "kind": kind, "by": by, "days_ago": days_ago}
            for id, kind, by, days_ago in self.world.examine(tree)
        ]
        return {"tool": EXAMINE.name, "tree": tree, "history": history}


def _offset(place: Place) -> Json:
    return {"east_mm": place[0], "north_mm": place[1]}
