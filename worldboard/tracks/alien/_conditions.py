"""The ways to play a world. The first is ranked."""

from dataclasses import dataclass
from typing import Literal

from worldboard.tracks import Condition

Evidence = Literal["none", "own", "unanswered", "random", "inherited"]


@dataclass(frozen=True)
class Way:
    evidence: Evidence
    """What its rounds hold."""
    briefing: str
    """What the agent is told of it."""
    open_book: bool = False
    consolidates: bool = False

    @property
    def is_tested_by_round(self) -> bool:
        return self.evidence != "none" and not (self.open_book or self.consolidates)


AUTONOMOUS = Way("own", "You design every probe yourself.")

_READ_ONLY = "You write no probes: each round shows some in `shown`, with their feedback."
_OPEN_BOOK = "Copies are given the true rules, as `rules` and in words as `book`."

_TABLE = (
    (
        Condition(
            name="direct",
            title="Direct answer",
            description="It answers from the manual and the examples, with no exploration.",
        ),
        Way("none", "This time there are no rounds: you answer from the manual and the examples."),
    ),
    (
        Condition(
            name="no-tool",
            title="No tool",
            description="It has all the rounds to think in, but its probes get no feedback.",
        ),
        Way("unanswered", "This time no probe is run, so `feedback` is always null."),
    ),
    (
        Condition(
            name="fixed-probes",
            title="Fixed probes",
            description="It reads random probes with their feedback, the same for every agent.",
        ),
        Way("random", _READ_ONLY),
    ),
    (
        Condition(
            name="replay",
            title="Replay",
            description="It reads the probes of its own best trajectory, with their feedback.",
            inherits=True,
        ),
        Way("inherited", _READ_ONLY),
    ),
    (
        Condition(
            name="open-book-before",
            title="Open book before exploring",
            description="It is given the true rules, and does not explore.",
        ),
        Way("none", f"This time there are no rounds. {_OPEN_BOOK}", open_book=True),
    ),
    (
        Condition(
            name="open-book-after",
            title="Open book after exploring",
            description="It explores, and is then given the true rules.",
        ),
        Way("own", f"{AUTONOMOUS.briefing} {_OPEN_BOOK}", open_book=True),
    ),
    (
        Condition(
            name="consolidation",
            title="Consolidation",
            description=(
                "It explores, and then answers from short notes of its own. After that a few "
                "rules change, and it has one round to mend the notes."
            ),
        ),
        Way(
            "own",
            f"{AUTONOMOUS.briefing} After the last round comes the phase `remember`, in which you "
            "write short notes. Some copies get only those `notes`: no transcript, and an empty "
            "memory folder.",
            consolidates=True,
        ),
    ),
)

CONDITIONS = tuple(condition for condition, _ in _TABLE)
WAYS: dict[str | None, Way] = {None: AUTONOMOUS} | {each.name: way for each, way in _TABLE}
