"""Who did what to each tree. Ids and names are drawn apart from all else, so they tell nothing."""

from collections.abc import Sequence

from worldboard.tracks._dice import Dice
from worldboard.tracks.embodied._layouts import Tree
from worldboard.tracks.embodied._scenario import Event, Shape

PEOPLE = (
    *("Aino", "Bram", "Calla", "Dov", "Edda", "Fenn", "Goran", "Hana", "Ilse", "Joss", "Kiri"),
    *("Lorcan", "Maren", "Nuno", "Oda", "Piet", "Quill", "Rangi", "Sunniva", "Tomas", "Ulla"),
    *("Vesna", "Wim", "Ximena", "Yusuf", "Zofia", "Anselm", "Birte", "Cormac", "Dagny"),
)

_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


def chronicle(trees: Sequence[Tree], dice: Dice) -> tuple[list[Event], list[str]]:
    """All the events, oldest first, and each tree's id."""
    taken: set[str] = set()

    def fresh(prefix: str, letters: int) -> str:
        while (id := prefix + "".join(dice.pick(_LETTERS) for _ in range(letters))) in taken:
            pass
        taken.add(id)
        return id

    ids = [fresh("t-", 3) for _ in trees]
    events = [
        Event(id=fresh("e-", 4), tree=id, kind=kind, by=dice.pick(PEOPLE), days_ago=ago, made=made)
        for id, tree in zip(ids, trees, strict=True)
        for kind, ago, made in _life(tree, dice)
    ]
    return sorted(events, key=lambda event: (-event.days_ago, event.id)), ids


def _life(tree: Tree, dice: Dice) -> list[tuple[str, int, Shape | None]]:
    life: list[tuple[str, int, Shape | None]] = [("planted", dice.between(9000, 25_000), tree.base)]
    for _ in range(dice.between(1, 3)):
        life.append((dice.pick(("pruned", "measured", "marked")), dice.between(100, 8000), None))
    if tree.trunk:
        life.append(("felled", dice.between(20, 90), tree.trunk))
        # So that the feller is not simply the last to be named.
        for _ in range(dice.between(0, 2)):
            life.append((dice.pick(("measured", "inspected")), dice.between(1, 19), None))
    return life
