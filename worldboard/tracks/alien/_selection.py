"""Which of a world's tasks a version with fewer of them asks."""

from collections.abc import Sequence

from worldboard.tracks.alien._worlds import Task, World


def chosen(world: World, count: int) -> list[Task]:
    """Spread over the levels. Every draw gives the same number of unprovable ones."""
    by_level = sorted(world.tasks, key=lambda task: (task.level, task.id))
    unprovable = [task for task in by_level if task.witness is None]
    provable = [task for task in by_level if task.witness is not None]
    share = round(count * len(unprovable) / len(by_level))
    both = [*_evenly(unprovable, share), *_evenly(provable, count - share)]
    return sorted(both, key=lambda task: (task.level, task.id))


def _evenly(tasks: Sequence[Task], count: int) -> list[Task]:
    return [tasks[(2 * index + 1) * len(tasks) // (2 * count)] for index in range(count)]
