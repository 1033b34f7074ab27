"""Structured memory of the clearing. The language-model kit loads this file as memory.py.

It holds only what the world's replies have shown, each fact with the replies that it rests on,
and gives no advice. If a memory folder is granted, it outlives the process.
"""

import itertools
import json
import math
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worldboard.agent import Episode

Json = dict[str, Any]
Place = tuple[int, int]


@dataclass
class Thing:
    radius: int
    ends: dict[Place, bool]
    """Its centre, or the two furthest points seen of a trunk, and whether it ends there."""
    reply: int


class Memory:
    def __init__(self) -> None:
        self.heard = 0
        self.place: Place = (0, 0)
        self.last_step = 0
        self.things: dict[str, Thing] = {}
        self.refused: Counter[tuple[Place, Place, str]] = Counter()
        self.histories: dict[str, str] = {}
        folder = os.environ.get("WORLDBOARD_MEMORY")
        self.file = Path(folder, "replies.jsonl") if folder else None
        if self.file and self.file.exists():
            for line in self.file.read_text().splitlines():
                self._learn(json.loads(line))

    def observe(self, episode: Episode) -> None:
        # After a bad call the last reply comes again.
        if episode.error or "tool" not in episode.data:
            return
        self._learn(episode.data)
        if self.file:
            with self.file.open("a") as replies:
                print(json.dumps(episode.data), file=replies)

    def recall(self) -> str:
        """Offsets are from where the body is now, as the world's own are."""
        moved = f"[steps up to reply {self.last_step}]" if self.last_step else "[no step yet]"
        lines = [f"You are at {self.place} from your start, as (east_mm, north_mm) {moved}."]
        nearest_first = sorted(self.things.items(), key=lambda each: self._distance(each[1]))
        for name, thing in nearest_first:
            where = " to ".join(
                f"{self._offset(end)}{'' if is_end else ' and on'}"
                for end, is_end in thing.ends.items()
            )
            lines.append(f"{name}, radius {thing.radius}: {where} from you [reply {thing.reply}].")
        for (start, step, blocker), times in self.refused.items():
            where = "here" if start == self.place else f"{self._offset(start)} from you"
            lines.append(f"The step {step}, taken at {where}, was refused {times}x by {blocker}.")
        return "\n".join([*lines, *self.histories.values()])

    def _learn(self, reply: Json) -> None:
        self.heard += 1
        if reply["tool"] == "look":
            for seen in reply["things"]:
                self._see(seen)
        elif reply["tool"] == "examine":
            events = ", ".join(
                f"{each['kind']} by {each['by']}" if each.get("by") else each["kind"]
                for each in reply["history"]
            )
            self.histories[reply["tree"]] = f"{reply['tree']}: {events} [reply {self.heard}]."
        elif reply["accepted"]:
            self.place, self.last_step = self._at(reply), self.heard
        else:
            blocker = f"{reply['blocker']['kind']} {reply['blocker']['tree']}"
            self.refused[self.place, (reply["east_mm"], reply["north_mm"]), blocker] += 1

    def _see(self, seen: Json) -> None:
        name = f"{seen['kind']} {seen['tree']}"
        points = dict(self.things[name].ends) if name in self.things else {}
        for edge in (seen.get("from", seen), seen.get("to", seen)):
            points[self._at(edge)] = points.get(self._at(edge)) or edge.get("is_end", True)
        pairs = itertools.combinations_with_replacement(points, 2)
        widest = max(pairs, key=lambda pair: math.dist(*pair))
        self.things[name] = Thing(seen["radius_mm"], {it: points[it] for it in widest}, self.heard)

    def _at(self, offset: Json) -> Place:
        return self.place[0] + offset["east_mm"], self.place[1] + offset["north_mm"]

    def _offset(self, place: Place) -> Place:
        return place[0] - self.place[0], place[1] - self.place[1]

    def _distance(self, thing: Thing) -> float:
        return min(math.dist(self.place, end) for end in thing.ends)
