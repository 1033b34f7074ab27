"""Holds each task's words to its hidden cases, by a second reading of every step."""

import hashlib
import json
import math
import re
from functools import reduce
from itertools import accumulate, pairwise

from worldboard.tracks.alien._worlds.code import CodeWorld
from worldboard.tracks.alien.kits.prober.alien_code.solver import steps


def digits(number, base):
    return [*(digits(number // base, base) if number >= base else []), number % base]


def fibonacci(terms, count):
    return terms if len(terms) == count else fibonacci([*terms, sum(terms[-2:])], count)


def caesar(text, places):
    return re.sub("[a-z]", lambda c: chr((ord(c[0]) - 97 + places) % 26 + 97), text)


MEANINGS = {
    "add": lambda v, k: v + k,
    "subtract_from": lambda v, k: k - v,
    "multiply": lambda v, k: v * k,
    "divide": lambda v, k: v // k,
    "remainder": lambda v, k: v % k,
    "distance": lambda v, k: abs(v - k),
    "clamp": lambda v, j, k: sorted([j, v, k])[1],
    "raise": lambda v, k: v**k,
    "negate": lambda v: -v,
    "halve_or_grow": lambda v, j, k: v * j + k if v % 2 else v // 2,
    "digit_sum": lambda v, k: sum(digits(abs(v), k)),
    "reverse_digits": lambda v: int(str(abs(v))[::-1]),
    "root": lambda v, k: math.isqrt(v + k),
    "digits": lambda v, k: digits(abs(v), k),
    "count_up": lambda v, k: [v + i for i in range(k)],
    "fibonacci": lambda v, j, k: fibonacci([j, v], k),
    "label": lambda v, word: f"{word}{v}",
    "letter": lambda v, k: "abcdefghijklmnopqrstuvwxyz"[v % 26] * k,
    "within": lambda v, j, k: j < v < k,
    "weigh": lambda v, w, k: v * k - w,
    "larger": max,
    "gcd": math.gcd,
    "frame": lambda v, w, k: [v, k, w],
    "sum": sum,
    "length": len,
    "item": lambda v, k: v[k],
    "item_from_end": lambda v, k: v[-1 - k],
    "spread": lambda v: max(v) - min(v),
    "median": lambda v: sorted(v)[len(v) // 2],
    "horner": lambda v, k: reduce(lambda total, x: total * k + x, v, 0),
    "count_outside": lambda v, j, k: sum(not j <= x <= k for x in v),
    "lowest_position": lambda v: v.index(min(v)),
    "rises": lambda v: sum(b > a for a, b in pairwise(v)),
    "reverse": lambda v: v[::-1],
    "sort": sorted,
    "append": lambda v, k: [*v, k],
    "prepend": lambda v, j, k: [j, k, *v],
    "repeat": lambda v, k: v * k,
    "slice": lambda v, j, k: [x for i, x in enumerate(v) if j <= i <= k],
    "rotate": lambda v, k: v[k:] + v[:k],
    "replace": lambda v, j, k: [k if i == j else x for i, x in enumerate(v)],
    "swap": lambda v, j, k: [v[{j: k, k: j}.get(i, i)] for i in range(len(v))],
    "scale": lambda v, j, k: [x * j + k for x in v],
    "keep_greater": lambda v, k: [x for x in v if x > k],
    "drop_multiples": lambda v, k: [x for x in v if x % k],
    "distinct": lambda v: list(dict.fromkeys(v)),
    "frequencies": lambda v: [v.count(x) for x in v],
    "running_sums": lambda v, k: [k + total for total in accumulate(v)],
    "windows": lambda v, k: [sum(v[i : i + k]) for i in range(len(v) - k + 1)],
    "stride": lambda v, k: v[::k],
    "write_each": lambda v: list(map(str, v)),
    "join_lists": lambda v, w: w + v,
    "dot": lambda v, w: sum(a * b for a, b in zip(v, w, strict=False)),
    "capitals": str.upper,
    "small_letters": str.lower,
    "reverse_text": lambda v: v[::-1],
    "suffix": lambda v, word: v + word,
    "trim": lambda v, j, k: v[j:-k],
    "substitute": lambda v, letter, word: v.replace(letter, word),
    "caesar": lambda v, k: caesar(v, k),
    "count_letter": lambda v, letter: v.count(letter),
    "find_letter": lambda v, letter: v.find(letter),
    "code_at": lambda v, k: ord(v[k]),
    "codes": lambda v, k: [ord(c) - k for c in v],
    "words": lambda v: v.split(" "),
    "join": lambda v, letter: letter.join(v),
    "initials": lambda v, k: "".join(x[:k] for x in v),
    "longest": lambda v: max(v, key=len),
    "lengths": lambda v: list(map(len, v)),
    "keep_long": lambda v, k: [x for x in v if len(x) > k],
    "capitalise": lambda v: [x.capitalize() for x in v],
}
PATTERNS = {
    step["id"]: re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>-?\\w+)", re.escape(step["says"])))
    for step in steps()
}


def read(sentence):
    [(id, match)] = [(id, m) for id, each in PATTERNS.items() if (m := each.fullmatch(sentence))]
    return id, {name: int(v) if name in "jk" else v for name, v in match.groupdict().items()}


def test_every_hidden_case_is_what_the_statement_asks_for():
    seen = set()
    for number in range(20):
        if seen == MEANINGS.keys():
            break
        world = CodeWorld.draw(hashlib.sha256(bytes([number])).digest())
        for task in json.loads(world.freeze())["tasks"]:
            chain = list(map(read, re.findall(r"^\d\. (.*)$", task["statement"], re.MULTILINE)))
            seen |= {id for id, _ in chain}
            for case in task["examples"] + task["hidden"]:
                values = case["inputs"]
                for id, parameters in chain:
                    values = [MEANINGS[id](*values, **parameters)]
                assert values == [case["output"]], task["statement"]
    assert seen == MEANINGS.keys() == PATTERNS.keys()
