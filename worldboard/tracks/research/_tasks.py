"""The tasks: each game with each starter."""

from dataclasses import dataclass

from worldboard import games, starters


@dataclass(frozen=True)
class Task:
    game: str
    starter: str

    @property
    def name(self) -> str:
        return f"{self.game}/{self.starter}"


def all_tasks() -> list[Task]:
    return [Task(game, starter) for game in games.NAMES for starter in starters.NAMES]
