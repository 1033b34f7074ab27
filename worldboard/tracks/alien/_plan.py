"""An organiser's choice of world and terms, from a TOML file and from `--set`."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from worldboard.tracks._plans import has_plan, read_plan
from worldboard.tracks._settings import check_names, chosen_for, settings_of
from worldboard.tracks.alien._worlds import WorldName

_TABLE = "alien"
ALL_TASKS = 70


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    world: WorldName = Field(default="code", description="code or logic")
    draw: int = Field(default=1, ge=1, lt=2**63, description="another number gives another world")
    runs: int = Field(default=3, ge=1, le=100, description="trajectories, of which the best counts")
    rounds: int = Field(default=4, ge=1, le=12, description="rounds of probes")
    probes: int = Field(
        default=0, ge=0, le=200, description="probes in a round, or 0 for the world's usual number"
    )
    copies: int = Field(default=3, ge=1, le=9, description="copies that answer at each test")
    tasks: int = Field(
        default=ALL_TASKS, ge=1, le=ALL_TASKS, description="held-out tasks, spread over the levels"
    )
    test_every_round: bool = Field(
        default=True, description="false tests a ranked trajectory only after its last round"
    )
    conditions_by_round: bool = Field(
        default=False, description="true tests no-tool, fixed-probes and replay after every round"
    )
    notes_bytes: int = Field(
        default=2048, ge=1, le=65_536, description="the size of the notes in consolidation"
    )
    drift_probes: int = Field(
        default=0, ge=0, le=200, description="probes after the rules change, or 0 for a round's"
    )


SETTINGS = settings_of(Plan)


def recognises(path: Path) -> bool:
    return has_plan(path, _TABLE)


def read(path: Path, settings: Mapping[str, object]) -> Plan:
    """`settings` go ahead of the file's. Raises DatasetError."""
    given = {**read_plan(path, _TABLE), **settings}
    check_names(given, SETTINGS)
    return chosen_for(Plan, given)
