"""Whether what a bundle claims is part of what is known, which may have grown since."""

from worldboard.schemas import Result


def agrees(claimed: object, known: object) -> bool:
    if isinstance(claimed, dict) and isinstance(known, dict):
        return all(key in known and agrees(claimed[key], known[key]) for key in claimed)
    if isinstance(claimed, list) and isinstance(known, list):
        return len(claimed) == len(known) and all(map(agrees, claimed, known))
    return claimed == known


def is_part_of(claimed: Result, known: Result | None) -> bool:
    """A result gains a score for each condition that is played after a bundle was written."""
    if known is None or len(claimed.conditions) >= len(known.conditions):
        return claimed == known
    names = {each.name for each in claimed.conditions}
    earlier = [each for each in known.conditions if each.name in names]
    return agrees(
        claimed.model_dump(), known.model_copy(update={"conditions": earlier}).model_dump()
    )
