"""A board's human row. It is worked out when a play ends; readers only fetch it."""

from collections import defaultdict
from statistics import fmean

from sqlmodel import Session, col, select

from worldboard import stats
from worldboard.schemas import HumanRow
from worldboard.store.tables import HumanScore, Play, Version
from worldboard.tracks import Manifest

_FEWEST_PLAYERS_FOR_AN_INTERVAL = 2


def row(session: Session, version_id: int) -> HumanRow | None:
    kept = session.get(HumanScore, version_id)
    return HumanRow.model_validate(kept.row) if kept else None


def update(session: Session, version: Version, manifest: Manifest) -> None:
    """The caller holds the version's lock, and has just ended a play that counts."""
    counted = session.exec(
        select(Play.position, Play.user_id, Play.score)
        .where(Play.version_id == version.id, Play.counts)
        .order_by(col(Play.touched_at), col(Play.id))
    )
    by_task: dict[tuple[str, str], list[float]] = defaultdict(list)
    players = set()
    tasks: set[str] = set()
    for position, user_id, score in counted:
        if score is not None:
            episode = manifest.episodes[position]
            by_task[episode.family, episode.task].append(score)
            players.add(user_id)
            tasks.update(part.task for part in episode.scored)

    # Tasks weigh the same however often they were played, as they do for an agent.
    means = {key: fmean(scores) for key, scores in by_task.items()}
    # People play any number of times, and the best of more is higher.
    aggregate = "mean" if version.aggregate == "best_run" else version.aggregate
    value = stats.estimate([list(means.values())], aggregate).value
    families = {family for family, task in means if task in tasks}
    enough_players = len(players) >= _FEWEST_PLAYERS_FOR_AN_INTERVAL
    humans = HumanRow(
        score=value,
        ci=_interval(version, aggregate, value, list(by_task.values())) if enough_players else None,
        families={
            family: fmean(mean for (of, _), mean in means.items() if of == family)
            for family in sorted(families)
        },
        players=len(players),
        episodes=sum(map(len, by_task.values())),
        tasks=len(tasks),
    )
    session.merge(HumanScore(version_id=version.id, row=humans.model_dump(mode="json")))


def _interval(
    version: Version, aggregate: str, value: float, by_task: list[list[float]]
) -> tuple[float, float] | None:
    """The margins of the largest full table of [runs, tasks]. Plays beyond it would narrow them."""
    table = list(zip(*by_task, strict=False))
    full = stats.estimate(table, aggregate, bounds=(version.floor, version.ceiling))
    if full.low is None or full.high is None:
        return None
    # A margin that a bound has cut short may have room again, so the table's own ends stay in.
    low = min(full.low, value - (full.value - full.low))
    high = max(full.high, value + (full.high - full.value))
    return max(version.floor, low), min(version.ceiling, high)
