"""What a version fixes beside its worlds."""

from pydantic import BaseModel, ConfigDict

from worldboard.tracks.alien._worlds import WorldName

FAMILY = "answer"


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True)

    world: WorldName
    rounds: int
    probes: int
    """In each round."""
    copies: int
    """At each test."""
    test_every_round: bool
    """Of a ranked trajectory. Otherwise only the last round is tested."""
    conditions_by_round: bool
    """The same for those of the conditions that have rounds."""
    notes_bytes: int
    drift_probes: int
    tasks: int
    unprovable: int
    """How many of the tasks are."""
