"""An organiser's recordings as a data set: public, hidden with samples, or sealed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from worldboard._plurals import counted
from worldboard.errors import DatasetError
from worldboard.tracks import Dataset, Split
from worldboard.tracks._spool import Spool
from worldboard.tracks.video._dataset import LIMITS, Filed, Shelf, Table, describe, episodes_of
from worldboard.tracks.video._overlap import fingerprints, secrets_of
from worldboard.tracks.video._rollouts import Recording, Rollout
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import load_recording

_RUNS_THAT_CAN_SPARE_ONE = 8


def build(
    title: str,
    recordings: Iterable[Recording],
    *,
    fps: float | None,
    notes: Sequence[str],
    hidden: bool,
) -> Dataset:
    """`notes` is read last, as an importer adds to it while it reads. Raises DatasetError."""
    shelf = Shelf(Spool())
    ranked = shelf.table(shelf.add(each) for each in recordings if each.rollouts)
    if not _flat(ranked):
        raise DatasetError(
            "No episode is long enough for a rollout. Set a shorter `context` or `horizon`."
        )
    if hidden:
        samples, ranked = _set_samples_aside(shelf, ranked)
        episodes = [*episodes_of(samples, "dev"), *episodes_of(ranked, "test")]
    else:
        episodes = episodes_of(ranked, "dev")
    for unused in set(shelf.files).difference(name for each in episodes for name in each.files):
        del shelf.files[unused]
    rules = shelf.rules(ranked, fps)
    left_out = [f"Rollouts left out {why}: {count}." for why, count in shelf.notes.items()]
    description = " ".join([_introduce(ranked, rules), *notes, *left_out])
    return Dataset(title, description, episodes, shelf.files, rules.model_dump(mode="json"), LIMITS)


def under_one_set_of_rules(dataset: Dataset, held_out: Dataset) -> tuple[Dataset, Dataset]:
    """The window and the cautions stay those of the ranked data. Raises DatasetError."""
    ours, theirs = Rules.model_validate(dataset.rules), Rules.model_validate(held_out.rules)
    if ours.shape != theirs.shape:
        raise DatasetError(
            f"The held-out rollouts are {describe(theirs.shape)}, and the rest are "
            f"{describe(ours.shape)}. Import both with one `size` and `horizon`."
        )
    rules = {**dataset.rules, "most_samples": min(ours.most_samples, theirs.most_samples)}
    return replace(dataset, rules=rules), replace(held_out, rules=rules)


def check_apart(dataset: Dataset) -> None:
    """That the sealed split and the rest give away none of each other's futures."""
    sealed_futures, sealed_contexts = set(), set()
    for rollout in _rollouts(dataset, "private"):
        sealed_futures |= secrets_of(rollout)
        sealed_contexts |= fingerprints([rollout.context])
    if any(
        sealed_futures & fingerprints([rollout.context, rollout.truth])
        for rollout in _rollouts(dataset, "dev", "test")
    ) or any(sealed_contexts & secrets_of(rollout) for rollout in _rollouts(dataset, "test")):
        raise DatasetError(
            "The held-out data shares frames with the rest, so one would give away futures of "
            "the other. Keep each episode in one of the two."
        )


def _set_samples_aside(shelf: Shelf, table: Table) -> tuple[Table, Table]:
    """The `dev` split and the rest. No secret chooses, so importing again shows no more."""
    filed = _flat(table)
    longest = max(filed, key=lambda each: each.rollouts)
    runs = len(filed) // len(table)
    if runs < _RUNS_THAT_CAN_SPARE_ONE and longest.rollouts > 1:
        recording = shelf.load(longest)
        sample = shelf.add(replace(recording, rollouts=recording.rollouts[:1]))
        rest = shelf.add(replace(recording, rollouts=recording.rollouts[1:]))
        samples, hidden = [sample], [rest if each == longest else each for each in filed]
    else:
        samples = [each[0] for each in table.values()]
        hidden = [each for each in filed if each not in samples]
    shown = fingerprints(
        clip
        for each in samples
        for rollout in shelf.load(each).rollouts
        for clip in (rollout.context, rollout.truth)
    )
    futures: set[bytes] = set()
    unseen = [kept for each in hidden if (kept := _kept_apart(each, shown, futures, shelf))]
    if not unseen:
        raise DatasetError(
            "The data is too short to hide: once a public sample is set aside, no rollout is "
            "left. Add episodes, set a shorter `horizon`, or import it as public."
        )
    return shelf.table(samples), shelf.table(unseen)


def _kept_apart(filed: Filed, shown: set[bytes], futures: set[bytes], shelf: Shelf) -> Filed | None:
    """Less any rollout whose future is `shown`, or whose context is in `futures`. Both grow."""
    recording, kept = shelf.load(filed), []
    for rollout in recording.rollouts:
        context, future = fingerprints([rollout.context]), secrets_of(rollout)
        if shown.isdisjoint(future) and futures.isdisjoint(context):
            shown |= context
            futures |= future
            kept.append(rollout)
    if len(kept) == filed.rollouts:
        return filed
    shelf.notes["as a hidden future would be handed out"] += filed.rollouts - len(kept)
    return shelf.add(replace(recording, rollouts=tuple(kept))) if kept else None


def _introduce(ranked: Table, rules: Rules) -> str:
    filed, (first, last) = _flat(ranked), rules.ranked_steps
    rollouts = sum(each.rollouts for each in filed)
    return (
        f"Predict {describe(rules.shape)} from a context and its actions: "
        f"{counted(rollouts, 'rollout')} from {counted(len(filed), 'recording')}, ranked by "
        f"SSIM where the scene moves, over steps {first} to {last}."
    )


def _flat(table: Table) -> list[Filed]:
    return [each for runs in table.values() for each in runs]


def _rollouts(dataset: Dataset, *splits: Split) -> Iterator[Rollout]:
    for episode in dataset.episodes:
        if episode.split in splits:
            yield from load_recording(dataset.files[episode.files[0]]).rollouts
