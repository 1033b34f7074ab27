"""What an organiser may choose about an import."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from worldboard.errors import DatasetError
from worldboard.tracks._settings import whole_number

SETTINGS = {
    "games": "the games to take, with commas between (default: all)",
    "episodes": "the most episodes from each split of each game (default: all)",
}


@dataclass(frozen=True)
class Settings:
    """None takes all."""

    games: frozenset[str] | None = None
    episodes: int | None = None

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> "Settings":
        games = episodes = None
        if "games" in given:
            games = frozenset(filter(None, map(str.strip, given["games"].lower().split(","))))
            if not games:
                raise DatasetError("`games` is empty. Set their names, as in games=pong,snake.")
        if "episodes" in given:
            episodes = whole_number("episodes", given["episodes"].strip(), 1)
        return cls(games, episodes)

    def takes(self, game: str) -> bool:
        return self.games is None or game.lower() in self.games

    def check_games(self, found: Collection[str]) -> None:
        if absent := sorted((self.games or frozenset()) - {game.lower() for game in found}):
            raise DatasetError(
                f"The data has no test or scenario episodes of {absent[0]!r}. Set `games` to some "
                f"of: {', '.join(sorted(found))}."
            )
