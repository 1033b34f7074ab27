"""How a card writes its numbers."""


def span(steps: tuple[int, int]) -> str:
    first, last = steps
    return f"step {first}" if first == last else f"steps {first} to {last}"


def share(fraction: float) -> str:
    if fraction >= 1:
        return "all"
    return "under 1%" if fraction < 0.01 else f"{min(fraction, 0.99):.0%}"


def numbers(*values: float) -> list[str]:
    """All to the same place."""
    largest = max(map(abs, values))
    if 0 < largest < 0.001:
        layout = ".1e"
    else:
        layout = "z.3f" if largest < 2 else "z.2f" if largest < 100 else "z,.1f"
    return [format(value, layout) for value in values]
