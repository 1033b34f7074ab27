"""A benchmark's episodes: one order for each, and the data set that they make."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import get_args

from worldboard.tracks import Dataset, Episode, Progress, Split, draw_seed, unwatched
from worldboard.tracks.worldtest._catalogue import WorldFile
from worldboard.tracks.worldtest._generator._order import Order
from worldboard.tracks.worldtest._generator._processes import fill_all
from worldboard.tracks.worldtest._task import Family, Rules


@dataclass(frozen=True)
class Suite:
    name: str
    """Keeps its draws apart from those of other suites with the same secret."""
    worlds: Sequence[WorldFile]
    rules: Rules
    runs: int

    def generate(
        self,
        title: str,
        description: str,
        secrets: Mapping[Split, bytes],
        progress: Progress = unwatched,
    ) -> Dataset:
        """Every task has passed the checker. Raises DatasetError if a world gives no fair one."""
        orders = [pair for split in secrets for pair in self._orders(split, secrets[split])]
        files = fill_all([order for _, order in orders], progress)
        episodes = [episode for episode, _ in orders]
        return Dataset(
            title=title,
            description=description,
            episodes=episodes,
            files={episode.files[0]: file for episode, file in zip(episodes, files, strict=True)},
            rules=self.rules.model_dump(),
        )

    def _orders(self, split: Split, secret: bytes) -> Iterator[tuple[Episode, Order]]:
        def key(*labels: object) -> str:
            # Four draws: an agent could find a single one by trying all 2**31 layouts.
            return str([draw_seed(secret, self.name, split, *labels, part) for part in range(4)])

        families = get_args(Family)
        lots = {
            family: _even_lots(len(self.worlds) * self.runs, Random(key(family)))
            for family in families
        }
        for world, family, run in product(self.worlds, families, range(self.runs)):
            task = f"{world.name}/{family}"
            episode = Episode(
                split=split,
                task=task,
                family=family,
                run=run,
                agent_seed=draw_seed(secret, self.name, split, task, run, "agent"),
                files=(f"{split}/{task}/{run}.json",),
                groups=world.groups,
            )
            yield episode, Order(world, family, self.rules, key(task, run), lots[family].pop())


def _even_lots(count: int, rng: Random) -> list[float]:
    """Each is uniform in [0, 1), and together they cover it evenly."""
    offset = rng.random()
    return [(place + offset) / count % 1 for place in rng.sample(range(count), count)]
