"""Reads from a clip's path which rollout it is of, and what part of that it is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum

from worldboard.errors import SubmissionError
from worldboard.tracks._uploads._arrays import StoredArray
from worldboard.tracks._uploads._kinds import Kind
from worldboard.tracks._uploads._refusals import some
from worldboard.tracks.video._reading._axes import check_samples
from worldboard.tracks.video._reading._clips import Clip, Words


class Role(Enum):
    """Each with the names that it goes by, the usual one first."""

    PREDICTION = "prediction predictions predicted pred preds generated samples output outputs"
    TRUTH = "truth ground_truth groundtruth gt target targets"
    CONTEXT = "context contexts"
    ACTIONS = "actions action"
    SUCCESS = "success success_reference"
    LATENTS = "latents latent predicted_latents pred_latents"
    TRUE_LATENTS = "true_latents truth_latents gt_latents"
    IDS = "ids rollout_ids"
    CONTEXT_ID = "context_id"
    IS_FAILURE = "is_failure"


_ROLES = {name: role for role in Role for name in role.value.split()}
_PLAIN = ("frames", "video", "videos")
"""These mark a prediction, unless another word says whose frames they are."""
_NUMBERED_SAMPLE = r"(?:sample|seed)[-_ ]?\d{1,9}"
_SAMPLE = re.compile(_NUMBERED_SAMPLE, re.IGNORECASE)
_TAG = "|".join([*sorted([*_ROLES, *_PLAIN], key=len, reverse=True), _NUMBERED_SAMPLE])
_TAG_AFTER = re.compile(rf"(?P<rest>.+?)[-_. ](?P<tag>{_TAG})", re.IGNORECASE)
_TAG_BEFORE = re.compile(rf"(?P<tag>{_TAG})[-_. ](?P<rest>.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Labelled:
    clip: Clip
    owner: Words
    """What is left of its path, which names the rollout."""
    role: Role
    is_named: bool
    """Whether its path says the role. A clip that says none is taken for a prediction."""
    sample: int | None

    @property
    def is_explicit(self) -> bool:
        """Whether its path says the role in a word that could mean nothing else."""
        return any(word.lower() in _ROLES for word in self.clip.words[-2:])


def labelled(clips: Sequence[Clip], ids: Collection[str] = ()) -> list[Labelled]:
    # A folder around everything says nothing, whatever it is called.
    wrapping = wrapping_folders([clip.words for clip in clips])
    return [_label(clip, wrapping, ids) for clip in clips]


def wrapping_folders(paths: Sequence[Words]) -> int:
    levels = list(zip(*(path[:-1] for path in paths), strict=False))
    return next((depth for depth, names in enumerate(levels) if len(set(names)) > 1), len(levels))


def predictions_among(parts: Sequence[Labelled]) -> list[Labelled]:
    """Those that say they are, or else all that could be."""
    found = [each for each in parts if each.role is Role.PREDICTION]
    if found[1:]:
        found = [each for each in found if not is_note(each.clip)] or found
    return [each for each in found if each.is_named] or found


def is_note(clip: Clip) -> bool:
    """An array with too few axes for frames, such as a seed or a list of names."""
    try:
        return clip.kind is Kind.ARRAY and len(StoredArray.of(clip.members[0]).shape) < 3
    except SubmissionError:
        return False


def samples_among(parts: Sequence[Labelled]) -> list[Clip]:
    """The clips of one rollout's prediction, in order. Raises if they are rivals."""
    found = predictions_among(parts)
    numbers = {each.sample for each in found}
    if found[1:] and (None in numbers or len(numbers) < len(found)):
        raise SubmissionError(
            f"Any of {some(each.clip.name for each in found)} could be the prediction. Keep one, "
            "or name them sample_0, sample_1 and so on."
        )
    if found:
        check_samples(len(found))
    return [each.clip for each in sorted(found, key=lambda each: each.sample or 0)]


def only(parts: Sequence[Labelled], role: Role) -> Clip | None:
    found = sorted((each for each in parts if each.role is role), key=lambda e: e.sample or 0)
    if found[1:] and found[0].sample == found[1].sample:
        raise SubmissionError(
            f"Any of {some(each.clip.name for each in found)} could be the {role.name.lower()}. "
            "Keep one."
        )
    return found[0].clip if found else None


def _label(clip: Clip, wrapping: int, ids: Collection[str]) -> Labelled:
    words = list(clip.words[:wrapping])
    says_role = any(word.lower() in _ROLES for word in clip.words[wrapping:])
    for place, word in enumerate(clip.words[wrapping:], wrapping + 1):
        peeled = _peeled(word, ids)
        is_tagged = peeled[0] in ids or (place == len(clip.words) and not says_role)
        words += peeled if is_tagged else [word]
    # `true_frames` is no prediction, and a video may be only a preview of an array.
    rest, *tags = _peeled(clip.words[-1], ids) if clip.words else [""]
    is_doubtful = clip.kind is Kind.VIDEO or (bool(tags) and rest not in ids)
    role, sample, is_named = None, None, False
    owner: list[str] = []
    for word in reversed(words[wrapping:]):
        if word in ids:
            owner.append(word)
        elif role is None and word.lower() in _ROLES:
            role, is_named = _ROLES[word.lower()], True
        elif word.lower() in _PLAIN:
            is_named |= not is_doubtful
        elif sample is None and _is_sample(word, role, ids):
            sample = int(re.sub(r"\D", "", word))
        else:
            owner.append(word)
    named = (*words[:wrapping], *reversed(owner))
    return Labelled(clip, named, role or Role.PREDICTION, is_named or sample is not None, sample)


def _is_sample(word: str, role_further_in: Role | None, ids: Collection[str]) -> bool:
    """With no ids to go by, `sample_3/truth` is a rollout and `prediction/sample_3` a sample."""
    return bool(_SAMPLE.fullmatch(word)) and (bool(ids) or role_further_in is None)


def _peeled(word: str, ids: Collection[str]) -> list[str]:
    """`ep_1_latents` as `ep_1` and `latents`."""
    tags: list[str] = []
    while word not in ids and word.lower() not in _ROLES and len(tags) < 2:
        if not (tagged := _TAG_AFTER.fullmatch(word) or _TAG_BEFORE.fullmatch(word)):
            break
        word, tags = tagged["rest"], [tagged["tag"], *tags]
    return [word, *tags]
