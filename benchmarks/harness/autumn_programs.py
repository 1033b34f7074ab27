"""Random, well-typed Autumn programs.

They keep clear of the differences that docs/autumn.md lists, so two engines must agree on them.
In a template, `<Int>` is any expression of that type, and `<Int it>` one that may also use `it`.
"""

import re
from random import Random

_HOLE = re.compile(r"<([A-Z]\w*)((?: \w+)*)>")
_TYPE_OF_BOUND = {"it": "Obj", "spot": "Pos", "click": "Pos", "num": "Int", "total": "Int"}
_TURNS = ("rotate", "rotateNoCollision")
_MOVES = [
    *(
        f"move{way}{care}"
        for way in ("Left", "Right", "Up", "Down")
        for care in ("", "NoCollision")
    ),
    *("nextSolid", "nextLiquid", *_TURNS),
]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


_LEAVES = {
    "Digit": list("012345"),
    "Int": ["<Digit>", "<Digit>", "-1", "-3", "count", "(prev count)", "GRID_SIZE"],
    "Bool": ["true", "false", "flag", "((left))", "((right))", "((up))", "((down))", "((clicked))"],
    "Colour": ['"red"', '"blue"', '"Gold"', '"tan"'],
    "Pos": ["(Position <Digit> <Digit>)", "(.. hero origin)", "(.. rival origin)"],
    "Way": ["(Position 1 0)", "(Position 0 1)", "(Position -1 0)", "(Position -1 -2)"],
    "Obj": ["hero", "rival", "(prev hero)", '(prev "rival")', "(Piece <Colour> <Digit> <Pos>)"],
    "Elem": ["(head (renderValue <Obj>))", "(tail (renderValue <Obj>))"],
    "Ints": ["(list <Int> <Int>)", "(range 0 <Digit>)"],
    "Poss": ["(list <Pos> <Pos>)"],
    "Objs": ["pieces", "pieces", "(prev pieces)", "(list <Obj> <Obj>)"],
    "Solid": ["<Obj>", "<Objs>", "walls"],
    "Elems": ["(renderValue <Solid>)"],
    "Move": _MOVES,
    "Effect": ["(= flag <Bool>)"],
    "Event": ["true", "true", "left", "right", "up", "down", "(| left (& flag up))"],
    "Cells": _lines("""
        (Cell 0 0 tint)
        (list (Cell 0 0 tint) (Cell 1 0 "green"))
        (list (Cell 0 0 tint) (Cell -1 0 tint) (Cell 0 2 "gray"))
        (list (Cell 0 0 (if (> age 2) then "pink" else tint)) (Cell 0 1 tint))
        (list (Cell 0 0 (if flag then "pink" else tint)) (Cell (% count 3) 1 "green"))
        (list (Cell 0 0 tint) (Cell (% age 3) -1 tint))
        (map (--> along (Cell along 0 tint)) (range 0 2))
    """),
}

_BRANCHES = {
    "Int": _lines("""
        (+ <Int> <Int>)
        (- <Int> <Int>)
        (- <Int>)
        (* (% <Int> 100) (% <Int> 100))
        (/ <Int> (+ 1 <Digit>))
        (% <Int> (- -1 <Digit>))
        (abs <Int>)
        (sign <Int>)
        (sqrt (abs <Int>))
        (max <Int> <Int>)
        (min <Int> <Int>)
        (sum <Ints>)
        (length <Poss>)
        (length <Objs>)
        (length <Elems>)
        (length ((renderAll)))
        (at (list <Int> <Int> <Int>) (% (abs <Int>) 3))
        (uniformChoice (range 0 7))
        (.. <Pos> x)
        (.. <Pos> y)
        (.. <Obj> age)
        (sqdist <Pos> <Pos>)
        (foldl (--> (total num) <Int total num>) <Int> <Ints>)
        (census ((allObjs)))
        (census (adjacentObjs <Solid> <Digit>))
        (census (adjacentObjsDiag <Solid>))
        (twice (--> num <Int num>) <Int>)
        (triangle <Digit>)
        (let (= kept <Int>) (+ kept kept))
        (if <Bool> then <Int> else <Int>)
        (if <Poss> then <Int> else <Int>)
        (print <Int>)
    """),
    "Bool": _lines("""
        (< <Int> <Int>)
        (<= <Int> <Int>)
        (> <Int> <Int>)
        (>= <Int> <Int>)
        (== <Int> <Int>)
        (!= <Pos> <Pos>)
        (== <Colour> <Colour>)
        (== <Elem> <Elem>)
        (! <Bool>)
        (& <Bool> <Bool>)
        (| <Bool> <Bool>)
        (and <Bool> (or <Bool> <Bool>))
        (clicked <Solid>)
        (defined (if <Bool> then "bonus" else "nobody"))
        (isList <Solid>)
        (in <Int> <Ints>)
        (in <Pos> <Poss>)
        (any (--> it <Bool it>) <Objs>)
        (any (map (--> spot <Bool spot>) <Poss>))
        (any (arrayEqual (list <Int> <Int>) (list <Int> <Int>)))
        (intersects <Solid> <Solid>)
        (intersectsElems <Elems> <Elems>)
        (intersectsPosElems <Pos> <Elems>)
        (intersectsPosPoss <Pos> <Poss>)
        (isWithinBounds <Solid>)
        (isFree <Solid>)
        (isFreePos <Pos>)
        (isFreeExcept <Solid> <Solid>)
        (isFreePosExceptObj <Pos> <Solid>)
        (isFreeRangeExceptObj (% <Int> 4) <Digit> <Solid>)
        (adj <Obj> <Objs> <Digit>)
        (adjacentElem <Elem> <Elem>)
        (adjacentPoss <Pos> <Pos> <Int>)
        (adjacentPossDiag <Pos> <Pos>)
        (adjacentTwoObjs <Obj> <Obj> <Int>)
        (adjacentTwoObjsDiag <Obj> <Obj>)
    """),
    "Colour": _lines("""
        (.. <Obj> tint)
        (.. <Elem> color)
        (uniformChoice (list <Colour> <Colour>))
        (if <Bool> then <Colour> else <Colour>)
    """),
    "Pos": _lines("""
        (Position (% <Int> GRID_SIZE) (% (abs <Int>) GRID_SIZE))
        (.. <Obj> origin)
        (.. <Elem> position)
        (movePos <Pos> <Way>)
        (moveLeftPos <Pos>)
        (moveRightPos <Pos>)
        (moveUpPos <Pos>)
        (moveDownPos <Pos>)
        (closestPos <Obj> <Poss>)
        (uniformChoice (allPositions GRID_SIZE))
        (head (randomPositions GRID_SIZE 2))
    """),
    "Way": _lines("""
        (deltaPos <Pos> <Pos>)
        (displacement <Pos> <Pos>)
        (deltaObj <Obj> <Obj>)
        (deltaElem <Elem> <Elem>)
        (unitVector <Obj> <Obj>)
        (unitVectorObjPos <Obj> <Pos>)
        (unitVectorSinglePos <Way>)
    """),
    "Obj": _lines("""
        (<Move> <Obj>)
        (<Move> <Obj>)
        (<Move> <Obj>)
        (updateObj <Obj> <Move>)
        (move <Obj> <Way>)
        (moveNoCollision <Obj> (% <Int> 3) (% <Int> 3))
        (moveCanCollision <Obj> (% <Int> 3) (% <Int> 3) <Solid>)
        (nextLiquidClosestHole <Obj> <Poss>)
        (nextLiquidMoveClosestHole <Obj> <Pos>)
        (updateObj <Obj> "tint" <Colour>)
        (updateObj <Obj> "age" (% <Int> 6))
        (updateObj <Obj> "origin" <Pos>)
        (closest <Obj> <Objs>)
        (head (addObj <Objs> <Obj>))
        (uniformChoice (addObj <Objs> <Obj>))
        (if <Bool> then <Obj> else <Obj>)
    """),
    "Ints": _lines("""
        (range (% <Int> 4) (% <Int> 7))
        (map (--> spot <Int spot>) <Poss>)
        (filter (--> num <Bool num>) <Ints>)
        (vcat (list <Ints> <Ints>))
        (uniformChoice (range 0 9) (+ 2 <Digit>))
    """),
    "Poss": _lines("""
        (adjPositions <Pos>)
        (rect (Position <Digit> <Digit>) (Position <Digit> <Digit>))
        (allPositions 2)
        (allPositions <Digit> 2)
        (randomPositions GRID_SIZE <Digit>)
        (map (--> it <Pos it>) <Objs>)
        (filter isFreePos <Poss>)
        (concat (list <Poss> <Poss>))
    """),
    "Objs": _lines("""
        (addObj <Objs> <Obj>)
        (addObj <Objs> <Objs>)
        (removeObj <Objs> <Obj>)
        (removeObj <Objs> <Objs>)
        (removeObj pieces (closest <Obj> pieces))
        (removeObj <Objs> (--> it <Bool it>))
        (updateObj <Objs> <Move>)
        (updateObj <Objs> (--> it <Obj it>))
        (updateObj <Objs> <Move> (--> it <Bool it>))
        (filter (--> it <Bool it>) <Objs>)
        (map (--> spot (Piece <Colour spot> <Digit> spot)) <Poss>)
        (objClicked <Objs>)
    """),
    "Event": ["<Bool>"],
    "Effect": _lines("""
        (= hero <Obj>)
        (= rival <Obj>)
        (= pieces <Objs>)
        (= count (% <Int> 50))
        (= walls (updateObj walls <Move>))
        (= (.. hero age) (% <Int> 6))
        (= (.. rival origin) <Pos>)
        (if (defined "bonus") then (removeObj bonus) else flag)
        (= background <Colour>)
        (let <Effect> <Effect>)
        (if <Bool> then <Effect> else <Effect>)
    """),
}

# A value of each type as a number, which `tally` takes in and the gauge shows from then on.
_READINGS = {
    "Int": "{}",
    "Bool": "(if {} then 1 else 2)",
    "Colour": '(if (== {} "red") then 1 else 2)',
    "Pos": "(weigh {})",
    "Way": "(weigh {})",
    "Obj": "(weighCells {})",
    "Objs": "(weighCells {})",
    "Ints": "(foldl mix 1 {})",
    "Poss": "(foldl mix 1 (map weigh {}))",
}
_PROBES = [
    f"(on true (= tally (mix tally {reading.format(branch)})))"
    for kind, reading in _READINGS.items()
    for branch in _BRANCHES[kind]
] + [f"(on true (= tally (mix tally (weighCells ({move} <Obj>)))))" for move in _MOVES]

_OPENING = """(program
  (= GRID_SIZE (+ 6 (% <Digit> 3)))
  (= background (if (> <Digit> 3) then "navy" else "black"))
  (object Piece (: tint String) (: age Number) <Cells>)
  (object Wall (Cell 0 0 "brown"))
  (object Gauge (: level Number)
    (list (Cell (% level 6) 0 "white") (Cell (% (/ level 6) 6) 1 "white")
          (Cell (/ level 36) 2 "white")))
  (= mix (--> (sofar more) (% (+ (* sofar 7) (+ 211 (% more 211))) 211)))
  (= weigh (--> place (+ (.. place x) (* 13 (.. place y)))))
  (= weighCells (--> things
    (foldl mix 1 (map (--> shown (weigh (.. shown position))) (renderValue things)))))
  (= census (--> things (sum (map (--> thing (+ 1 (weigh (.. thing origin)))) things))))
  (= twice (--> (change first) (change (change first))))
  (= triangle (fn (rows) (if (< rows 1) then 0 else (+ rows (triangle (- rows 1))))))
  (= tally 0)
  (= count <Digit>)
  (= flag false)
  (: walls (List Wall))
  (= walls (initnext
    (list (Wall (Position <Digit> 5)) (Wall (Position <Digit> <Digit>))) (prev walls)))
  (: hero Piece)
  (= hero (initnext (Piece <Colour> <Digit> (Position <Digit> <Digit>)) (prev hero)))
  (: rival Piece)
  (= rival (initnext (Piece <Colour> <Digit> (Position <Digit> <Digit>)) (prev rival)))
  (: bonus Wall)
  (= bonus (Wall (Position <Digit> 4)))
  (: gauge Gauge)
  (= gauge (Gauge 0 (Position 0 3)))"""

_PIECES = """(: pieces (List Piece))
  (= pieces (initnext
    (map (--> place (Piece "cyan" 1 place)) (randomPositions GRID_SIZE 3)) (few {})))"""

_CLOSING = """(= few (--> many
    (if (> (length many) 5) then (list (head many) (tail many)) else many)))
  (on (> (length pieces) 5) (= pieces (few pieces)))
  (on true (= gauge (Gauge tally (Position 0 3)))))"""


def random_program(number: int, chance: Random) -> str:
    """Programs of consecutive numbers take turns at showing the value of every template."""

    def fill(template: str, depth: int, bound: frozenset[str] = frozenset()) -> str:
        def expression(hole: re.Match[str]) -> str:
            kind, visible = hole[1], bound.union(hole[2].split())
            names = sorted(name for name in visible if _TYPE_OF_BOUND[name] == kind)
            if names and chance.random() < 0.5:
                return chance.choice(names)
            if kind not in _BRANCHES:
                return fill(chance.choice(_LEAVES[kind]), depth, visible)
            templates = _BRANCHES if depth > 0 and chance.random() < 0.8 else _LEAVES
            return fill(chance.choice(templates[kind]), depth - 1, visible)

        return _HOLE.sub(expression, template)

    probes = [_PROBES[(3 * number + turn) % len(_PROBES)] for turn in range(3)]
    clauses = [
        *(fill(probe, 1) for probe in probes),
        *(fill("(on <Event> <Effect>)", 3) for _ in range(4)),
        fill("(on clicked <Effect click>)", 3),
    ]
    chance.shuffle(clauses)
    pieces = _PIECES.format(fill("<Objs>", 2))
    return "\n  ".join([fill(_OPENING, 0), pieces, *clauses, _CLOSING]) + "\n"
