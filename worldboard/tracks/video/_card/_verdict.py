"""A card in plain words. Each finding gives the figures that it rests on."""

from collections.abc import Sequence

from worldboard._plurals import counted
from worldboard.tracks import Finding, Point
from worldboard.tracks.video._card._figures import Card, Figure
from worldboard.tracks.video._card._words import share, span
from worldboard.tracks.video._measures import RANKED
from worldboard.tracks.video._window import ENOUGH_RECORDINGS, ENOUGH_ROLLOUTS

_TIE = 0.005
"""A lead in SSIM that is too small to see."""
_FALL = 0.05
"""A loss of SSIM that counts as breaking."""
_FAITHFUL = 0.8
_BLIND = 0.95
"""Of copying's counterfactual divergence, which is that of any model that ignores actions."""
_SSIM = "SSIM where the scene moves"


def verdict(card: Card) -> list[Finding]:
    """The headline comes first."""
    of_model = (_lead, _lost, _break, _weakest, _actions, _failures)
    of_data = (_window, _size, _lengths, _exact, _lossy)
    return [finding for test in (*of_model, *of_data) if (finding := test(card))]


def _lead(card: Card) -> Finding:
    lead, steps = card.lead, span(card.scored_steps)
    if abs(lead.value) < _TIE:
        grounds = f"Over {steps}, the two are within {_TIE} in {_SSIM}."
        return Finding("caution", "The model does no better than copying the last frame.", grounds)
    ahead = lead.value > 0
    grounds = (
        f"Over {steps}, it is {abs(lead.value):.3f} {'ahead' if ahead else 'behind'} in {_SSIM}"
    )
    if lead.ci is None:
        claim = f"The model scores {'above' if ahead else 'below'} copying, which may be chance."
        return Finding("caution", claim, f"{grounds}. There is too little data for an interval.")
    grounds += f" (95% interval {lead.ci[0]:+.3f} to {lead.ci[1]:+.3f})."
    if lead.ci[0] <= 0 <= lead.ci[1]:
        return Finding("caution", "The model cannot be told from copying the last frame.", grounds)
    if ahead:
        return Finding("good", "The model beats copying the last frame.", grounds)
    return Finding("bad", "The model is worse than copying the last frame.", grounds)


def _break(card: Card) -> Finding | None:
    ranked = card.metrics[RANKED]
    assert ranked.model and ranked.copy_last
    curve = ranked.model.curve
    if len(curve) < 2:
        return None
    start, lowest = curve[0].value, min(point.value for point in curve)
    caught = _caught_up(curve, ranked.copy_last.curve)
    tail = f" From step {caught} on, copying does as well." if caught else ""
    if start - lowest < _FALL:
        highest = max(point.value for point in curve)
        grounds = f"{_SSIM} stays between {lowest:.2f} and {highest:.2f}.{tail}"
        if lowest >= _FAITHFUL:
            return Finding("good", f"It holds to step {curve[-1].at}, the last.", grounds)
        return Finding("caution", "It is off from the first step, and gets no worse.", grounds)
    half = next(point for point in curve if point.value <= (start + lowest) / 2)
    grounds = (
        f"{_SSIM} starts at {start:.2f} and is {half.value:.2f} by then, at least halfway to its "
        f"low of {lowest:.2f}.{tail}"
    )
    verb = "slips" if lowest >= _FAITHFUL else "breaks"
    return Finding("plain", f"It {verb} at about step {half.at}.", grounds)


def _caught_up(model: Sequence[Point], still: Sequence[Point]) -> int | None:
    """The step after the last that the model leads at, if it mostly led until then."""
    ahead = [a.at for a, b in zip(model, still, strict=True) if a.value - b.value >= _TIE]
    is_caught = ahead and ahead[-1] < model[-1].at and 2 * len(ahead) >= ahead[-1]
    return ahead[-1] + 1 if is_caught else None


def _weakest(card: Card) -> Finding | None:
    if card.origin != "result" or len(card.ranking) < 2:
        return None
    worst, best = card.ranking[0], card.ranking[-1]
    if best.score - worst.score < _FALL:
        return None
    grounds = f"It averages {worst.score:.2f} there, and {best.score:.2f} in its best."
    return Finding("plain", f"Its lowest scene is {worst.id}.", grounds)


def _actions(card: Card) -> Finding | None:
    ours, blind = _summaries(card, "counterfactual_divergence")
    if not (ours and blind and blind.value):
        return None
    grounds = (
        "Given one context and two sets of actions, it gets their difference wrong by "
        f"{ours.value:.3g}. A model that ignores actions would by {blind.value:.3g}."
    )
    if ours.value >= _BLIND * blind.value:
        return Finding("caution", "It does not predict what actions change.", grounds)
    if ours.ci and ours.ci[1] >= blind.value:
        return Finding("plain", "It is not clear that it predicts what actions change.", grounds)
    amount = "much" if ours.value < blind.value / 2 else "some"
    return Finding("good", f"It predicts {amount} of what actions change.", grounds)


def _failures(card: Card) -> Finding | None:
    ours, _ = _summaries(card, "failure_faithfulness")
    if not (ours and ours.ci and ours.ci[1] < 0):
        return None
    grounds = "Where the truth is a failure, its frames lie nearer to the success that was missed."
    return Finding("caution", "It predicts success where there was none.", grounds)


def _window(card: Card) -> Finding:
    if not card.window:
        grounds = (
            "Copying the last frame shows no steady decay after step 1, so there is no usable "
            f"window, and figures are over {span(card.scored_steps)}. If little moves, use a "
            "longer horizon or a lower frame rate. If all is lost at once, use a higher one."
        )
        return Finding("bad", "This data cannot rank models.", grounds)
    grounds = (
        "Copying the last frame decays there. Models tend to tie at the top before that, and at "
        "the floor after."
    )
    if _size(card):
        return Finding("plain", f"More such data could rank over {span(card.window)}.", grounds)
    return Finding("good", f"This data can rank models over {span(card.window)}.", grounds)


def _size(card: Card) -> Finding | None:
    rollouts = counted(card.rollouts, "rollout")
    if card.recordings == 1 and card.rollouts > 1:
        grounds = (
            f"The {rollouts} are of one recording, so they are not independent and have no bands. "
            f"Use {ENOUGH_RECORDINGS} or more separate recordings."
        )
        return Finding("caution", "One recording is too few.", grounds)
    if card.rollouts < ENOUGH_ROLLOUTS:
        grounds = (
            f"With {rollouts}, other footage may give quite other figures. Use {ENOUGH_ROLLOUTS} "
            "or more, from separate recordings."
        )
        return Finding("caution", "There are too few rollouts.", grounds)
    if card.recordings < ENOUGH_RECORDINGS:
        grounds = (
            f"The {rollouts} come from {card.recordings}, and only whole recordings are "
            f"independent. Use {ENOUGH_RECORDINGS} or more."
        )
        return Finding("caution", "There are too few recordings.", grounds)
    return None


def _lost(card: Card) -> Finding | None:
    if not card.lost:
        return None
    claim = f"It did not finish {card.lost} of {card.lost + card.recordings} recordings."
    return Finding("bad", claim, "They score 0. This card leaves them out, so it flatters.")


def _lengths(card: Card) -> Finding | None:
    shortest, longest = card.horizons
    if shortest == longest:
        return None
    grounds = f"They have {shortest} to {longest} steps, and each step is over those that reach it."
    return Finding("caution", "The rollouts differ in length.", grounds)


def _exact(card: Card) -> Finding | None:
    if not card.exact_frames:
        return None
    grounds = (
        f"{share(card.exact_frames).capitalize()} of the predicted frames equal the truth. Each "
        "counts as 148 dB, which outweighs the rest in an average. Go by SSIM."
    )
    return Finding("caution", "Exact frames swamp PSNR.", grounds)


def _lossy(card: Card) -> Finding | None:
    if not card.lossy:
        return None
    grounds = (
        f"{share(card.lossy).capitalize()} of the rollouts came in a format such as mp4, whose "
        "artefacts count as the model's errors. Use npz or PNG."
    )
    return Finding("caution", "The input is lossy.", grounds)


def _summaries(card: Card, name: str) -> list[Figure | None]:
    """The model's, and copying's."""
    readings = (card.metrics[name].model, card.metrics[name].copy_last)
    return [each.summary if each else None for each in readings]
