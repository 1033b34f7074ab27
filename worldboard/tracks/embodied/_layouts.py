"""Where trees stand and lie, with the far side to the north. No float is used."""

import math
from dataclasses import dataclass

from worldboard._core import clearing_overlap
from worldboard.tracks._dice import Dice
from worldboard.tracks.embodied._scenario import Place, Shape

TRUNKS = {"single": 1, "double": 2, "pocket": 3, "thicket": 5}
KINDS = tuple(TRUNKS)

_START = Shape((0, 0), (0, 0), 1000)
_STAND_MM = 11_000
_GAP_MM = 60
"""Between a stump and its trunk, and between trunks that meet. No body fits through."""


@dataclass(frozen=True)
class Tree:
    base: Shape
    trunk: Shape | None = None
    """Where it lies, if it was felled."""

    @property
    def shapes(self) -> list[Shape]:
        return [self.base, self.trunk] if self.trunk else [self.base]


def lay_out(kind: str, dice: Dice) -> list[Tree]:
    """The first tree is the goal. It lies across the way north."""
    goal = _across_the_way(dice)
    assert goal.trunk is not None
    trees = [goal]
    nearer_first = sorted([goal.base.start, goal.trunk.end], key=lambda end: abs(end[0]))
    closed = {"single": 0, "pocket": 2}.get(kind, 1)
    for end in nearer_first[:closed]:
        while not _add(trees, _wing(end, dice)):
            pass
    while len(trees) < TRUNKS[kind]:
        _add(trees, _stray(dice))
    total = len(trees) + dice.between(10, 16)
    while len(trees) < total:
        at = _anywhere(dice, _STAND_MM)
        _add(trees, Tree(Shape(at, at, dice.between(180, 420))))
    return trees


def _add(trees: list[Tree], tree: Tree) -> bool:
    taken = [_START, *(shape for each in trees for shape in each.shapes)]
    fits = not any(clearing_overlap(new, old) for new in tree.shapes for old in taken)
    if fits:
        trees.append(tree)
    return fits


def _across_the_way(dice: Dice) -> Tree:
    ahead, slope = dice.between(2200, 3800), dice.between(-400, 400)
    west, east = -dice.between(3500, 7000), dice.between(3000, 6500)
    return _felled((west, ahead + west * slope // 1000), (east, ahead + east * slope // 1000), dice)


def _wing(end: Place, dice: Dice) -> Tree:
    """It closes off an end of the goal, and runs back to the south."""
    outwards = 1 if end[0] > 0 else -1
    heading = (outwards * dice.between(-150, 900), -1000)
    near = _along(end, heading, dice.between(600, 1000))
    far = _along(near, heading, dice.between(4500, 7000))
    return _felled(near, far, dice) if dice.between(0, 1) else _felled(far, near, dice)


def _stray(dice: Dice) -> Tree:
    root = _anywhere(dice, 8000)
    heading = (dice.between(-1000, 1000) or 1, dice.between(-1000, 1000))
    return _felled(root, _along(root, heading, dice.between(4000, 8000)), dice)


def _felled(root: Place, tip: Place, dice: Dice) -> Tree:
    radius = dice.between(220, 420)
    girth = radius * 9 // 10
    butt = _along(root, (tip[0] - root[0], tip[1] - root[1]), radius + girth + _GAP_MM)
    return Tree(Shape(root, root, radius), Shape(butt, tip, girth))


def _along(start: Place, heading: Place, distance: int) -> Place:
    length = math.isqrt(heading[0] ** 2 + heading[1] ** 2)
    return start[0] + heading[0] * distance // length, start[1] + heading[1] * distance // length


def _anywhere(dice: Dice, reach: int) -> Place:
    return dice.between(-reach, reach), dice.between(-reach, reach)
