"""A grounded agent with no language model. Its policy is authored; its beliefs are not.

All that it believes follows from the world's numbered replies, and each belief lists those that
it rests on. It keeps the replies in $WORLDBOARD_MEMORY if that is granted, so a restart costs it
nothing. Try it with `worldboard run clearing .`

A place is a complex number: millimetres east, plus 1j times millimetres north, of the start.
"""

import cmath
import heapq
import itertools
import json
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worldboard.agent import Episode

Json = dict[str, Any]

HEADINGS = {"north": 1j, "east": 1, "south": -1j, "west": -1}
STRIDE = 1995
MARGIN = 25
"""Kept from everything, as steps are rounded to whole millimetres."""
CORNERS = 8
UNSEEN_GIRTH = 1000
"""A thing whose centre is just out of sight is taken to reach no nearer than this."""


@dataclass
class Thing:
    name: str
    ends: tuple[complex, complex]
    radius: int
    replies: list[int]

    def distance(self, start: complex, end: complex) -> float:
        """From its centre line to a segment."""
        a, b = self.ends
        if separates(a, b, start, end) and separates(start, end, a, b):
            return 0.0
        return min(gap(a, start, end), gap(b, start, end), gap(start, a, b), gap(end, a, b))

    def __str__(self) -> str:
        where = " to ".join(dict.fromkeys(map(in_words, self.ends)))
        return f"{self.name} at {where} {cited(self.replies)}"


class Beliefs:
    def __init__(self, opening: Json) -> None:
        self.goal, self.body = opening["goal"], opening["body_radius_mm"]
        self.sight = opening["sight_mm"]
        self.heard = 0
        self.place = 0j
        self.steps: list[int] = []
        self.things: dict[str, Thing] = {}
        self.lookouts: list[complex] = []
        self.refused: set[tuple[complex, complex]] = set()
        self.feller: tuple[str, int] | None = None

    @property
    def trunk(self) -> Thing | None:
        return self.things.get(f"fallen_trunk {self.goal['tree']}")

    def learn(self, reply: Json) -> None:
        self.heard += 1
        if reply["tool"] == "look":
            self.lookouts.append(self.place)
            for seen in reply["things"]:
                self._see(seen)
        elif reply["tool"] == "examine":
            felling = next(event for event in reply["history"] if event["kind"] == "felled")
            self.feller = felling["by"], self.heard
            print(f"{felling['by']} felled {reply['tree']}, in {felling['id']} [{self.heard}]")
        elif reply["accepted"]:
            self.place += offset(reply)
            self.steps.append(self.heard)
            print(self.whereabouts())
        else:
            self.refused.add((self.place, offset(reply)))
            print(f"{reply['blocker']} blocks a step of {in_words(offset(reply))} [{self.heard}]")

    def whereabouts(self) -> str:
        return f"I am at {in_words(self.place)} {cited(self.steps) if self.steps else '[start]'}"

    def _see(self, seen: Json) -> None:
        name = f"{seen['kind']} {seen['tree']}"
        points = [self.place + offset(seen.get(edge, seen)) for edge in ("from", "to")]
        old = self.things.get(name)
        # Stretches of one trunk join up into the longest that they span.
        pairs = itertools.combinations([*(old.ends if old else ()), *points], 2)
        ends = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
        if old is None or ends != old.ends:
            replies = [*(old.replies if old else ()), self.heard]
            self.things[name] = Thing(name, ends, seen["radius_mm"], replies)
            print(self.things[name])


def choose(beliefs: Beliefs, calls_left: int) -> tuple[str, Json, str]:
    """The authored policy: a tool, its arguments, and the beliefs that led to it."""
    here, trunk = beliefs.whereabouts(), beliefs.trunk
    if trunk is None:
        return "look", {}, f"{here}, and have not seen the goal."
    if beliefs.feller is None and calls_left > 1:
        return "examine", {"tree": beliefs.goal["tree"]}, f"The goal is {trunk}. Who felled it?"
    route = plan(beliefs, trunk)
    if not route or calls_left == 1:
        arrived = route == []
        by, reply = beliefs.feller or (None, None)
        why = f"{here}, {'on' if arrived else 'short of'} the far side of {trunk}."
        why += f" {by} felled it [{reply}]." if by else ""
        return "finish", {"success": arrived, "felled_by": by}, why
    leg = route[0] - beliefs.place
    step = whole(leg * min(1, STRIDE / abs(leg)))
    was_refused = (beliefs.place, step) in beliefs.refused
    known = beliefs.sight - beliefs.body - UNSEEN_GIRTH
    unknown = all(abs(beliefs.place + step - spot) > known for spot in beliefs.lookouts)
    if (unknown or was_refused) and beliefs.place not in beliefs.lookouts:
        return "look", {}, f"{here}. I have not seen enough of the ground ahead."
    if was_refused:
        return "finish", {"success": False}, f"{here}. The only way that I know was refused."
    nearest = min(beliefs.things.values(), key=lambda it: it.distance(route[0], route[0]))
    why = f"{here}, and make for {in_words(route[0])}, beside {nearest}."
    return "step", {"east_mm": int(step.real), "north_mm": int(step.imag)}, why


def plan(beliefs: Beliefs, trunk: Thing) -> list[complex] | None:
    """The corners of a short way to the far side, taking unseen ground to be clear."""
    things, heading = beliefs.things.values(), HEADINGS[beliefs.goal["far_side"]]

    def is_clear(start: complex, end: complex) -> bool:
        return all(it.distance(start, end) >= it.radius + beliefs.body + 2 for it in things)

    def is_across(place: complex) -> bool:
        # Seen from the place, with the far side to the right. 10 mm allow for rounding.
        a, b = sorted(((end - place) / heading for end in trunk.ends), key=lambda end: end.imag)
        if not a.imag + 10 < 0 < b.imag - 10:
            return False
        behind = (a.imag * b.real - b.imag * a.real) / (b.imag - a.imag)
        return 0 < behind < beliefs.goal["within_mm"] - 10

    a, b = trunk.ends
    shares, depths = (0.01, 0.25, 0.5, 0.75, 0.99), (0.3, 0.6, 0.95)
    behind = [
        a + (b - a) * share + heading * depth * beliefs.goal["within_mm"]
        for share, depth in itertools.product(shares, depths)
    ]
    places = [whole(each) for each in (*behind, *corners(things, beliefs.body + MARGIN))]
    places = [beliefs.place, *(each for each in places if is_clear(each, each))]
    # A* that tests a leg only once it is the most promising.
    hope = [max(0.0, trunk.distance(each, each) - beliefs.goal["within_mm"]) for each in places]
    came_from: dict[int, int] = {}
    queue = [(0.0, 0.0, 0, 0)]
    while queue:
        _, length, here, last = heapq.heappop(queue)
        if here in came_from or (here and not is_clear(places[last], places[here])):
            continue
        came_from[here] = last
        if is_across(places[here]):
            route = []
            while here:
                route.append(places[here])
                here = came_from[here]
            return [each for each in reversed(route) if each != beliefs.place]
        for there, place in enumerate(places):
            if there not in came_from:
                # Each corner costs a call, so a little length is spent to save one.
                further = length + abs(place - places[here]) + 150
                heapq.heappush(queue, (further + hope[there], further, there, here))
    return None


def corners(things: Iterable[Thing], clearance: int) -> Iterator[complex]:
    for thing in things:
        reach = (thing.radius + clearance) / math.cos(math.pi / CORNERS)
        for end, turn in itertools.product(dict.fromkeys(thing.ends), range(CORNERS)):
            yield end + cmath.rect(reach, math.tau * turn / CORNERS)


def gap(point: complex, start: complex, end: complex) -> float:
    share = min(1.0, max(0.0, ((point - start) / (end - start)).real)) if end != start else 0.0
    return abs(start + (end - start) * share - point)


def separates(a: complex, b: complex, first: complex, second: complex) -> bool:
    line = (b - a).conjugate()
    return ((first - a) * line).imag * ((second - a) * line).imag < 0


def offset(reply: Json) -> complex:
    return complex(reply["east_mm"], reply["north_mm"])


def whole(place: complex) -> complex:
    return complex(round(place.real), round(place.imag))


def in_words(place: complex) -> str:
    return f"({int(place.real)}, {int(place.imag)})"


def cited(replies: list[int]) -> str:
    return f"[{', '.join(map(str, replies))}]"


def play(episode: Episode) -> None:
    beliefs = Beliefs(episode.data)
    folder = os.environ.get("WORLDBOARD_MEMORY")
    memory = Path(folder, "replies.jsonl") if folder else None
    print("Places are (east, north) of the start. [n] is the world's nth reply.")
    if memory and memory.exists():
        for line in memory.read_text().splitlines():
            beliefs.learn(json.loads(line))
    while episode.running:
        tool, args, why = choose(beliefs, episode.calls_left)
        episode.call(tool, say=why, **args)
        if episode.running and not episode.error:
            beliefs.learn(episode.data)
            if memory:
                with memory.open("a") as file:
                    print(json.dumps(episode.data), file=file)


if __name__ == "__main__":
    play(Episode())
