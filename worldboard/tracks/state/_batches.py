"""Deals a task's windows into batches, each of which is an episode of the service."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field, replace

from worldboard.limits import Limits
from worldboard.states._scoring import WEIGHTS
from worldboard.states._windows import CONTEXT, HORIZONS, Windows, join
from worldboard.tracks import PUBLIC_SECRET, Dataset, Episode, Split, draw_seed
from worldboard.tracks.state._storage import Label, digest_of_inputs, dump, slots_needed

RULES = {"context": CONTEXT, "horizons": list(HORIZONS), "weights": list(WEIGHTS.values())}
LIMITS = Limits(output_mib=64, reply_seconds=120, episode_seconds=600)


@dataclass(frozen=True)
class Task:
    game: str
    staged: bool
    """Its windows are from scenarios."""

    @property
    def kind(self) -> str:
        return "scenario" if self.staged else "test"

    @property
    def name(self) -> str:
        return f"{self.game}/{self.kind}"


@dataclass
class Shelf:
    files: MutableMapping[str, bytes]
    episodes: list[Episode] = field(default_factory=list)

    def add(
        self, split: Split, task: Task, run: int, windows: Sequence[Windows], entities: int
    ) -> None:
        """`windows` are batches of one, and there may be none."""
        names = []
        if windows:
            # Their order and ids rest on the inputs alone, and so tell nothing of what follows.
            in_order = sorted(windows, key=lambda one: (slots_needed(one), digest_of_inputs(one)))
            batch = join(in_order, entities)
            label = Label.for_windows(task.game, batch, len(self.episodes))
            names.append(f"{split}/{label.file}")
            self.files[names[0]] = dump(replace(batch, ids=label.ids))
        self.episodes.append(
            Episode(
                split=split,
                task=task.name,
                family=task.game,
                run=run,
                agent_seed=draw_seed(PUBLIC_SECRET, "state", run),
                files=tuple(names),
                groups={"windows": task.kind},
            )
        )

    def dataset(self, title: str, description: str) -> Dataset:
        return Dataset(title, description, tuple(self.episodes), self.files, RULES, LIMITS)


def deal(scenarios: Sequence[str | None], runs: int) -> list[list[int]]:
    """The indices in each batch. Every batch gets its share of each scenario."""
    in_order = sorted(range(len(scenarios)), key=lambda index: scenarios[index] or "")
    return [in_order[run::runs] for run in range(runs)]
