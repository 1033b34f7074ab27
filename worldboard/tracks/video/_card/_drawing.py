"""A card as charts, which a submission's page and the file both draw."""

from collections.abc import Iterator

from worldboard._plurals import counted
from worldboard.tracks import Cell, Chart, CurveChart, Findings, Player, Row, Series, Table
from worldboard.tracks.video._card._figures import WORST_LISTED, Card, Measured, Reading
from worldboard.tracks.video._card._verdict import verdict
from worldboard.tracks.video._card._words import numbers, span
from worldboard.tracks.video._measures import RANKED

_TRACKER = "Objects are blobs on a plain background, so this means little on real footage."
_OWN_SPACE = "A model's latents are its own, so this never ranks."
_MEANINGS = {
    "ssim_dynamic": "Likeness to the truth, over the pixels that change.",
    "ssim": "Over the whole frame, so a still background inflates it.",
    "psnr_dynamic": "Pixel error on a log scale, over the pixels that change.",
    "psnr": "Over the whole frame. An exact frame counts as 148 dB.",
    "ece": "The mean gap between the samples' spread and their error.",
    "mce": "The largest gap between the samples' spread and their error.",
    "counterfactual_divergence": "The error in what differs between two sets of actions.",
    "failure_faithfulness": "Above 0, it is nearer to the real failure than to the missed success.",
    "count_conservation": f"The change in their number since the context. {_TRACKER}",
    "object_permanence": f"The share of true objects that have a predicted one nearby. {_TRACKER}",
    "latent_error": f"Mean squared error to the model's encoding of the truth. {_OWN_SPACE}",
    "action_recoverability": f"R² of a probe from predicted latents to actions. {_OWN_SPACE}",
}
_REACHES = {"ssim_dynamic": (0, 1), "ssim": (1,), "object_permanence": (0, 1)}
_TOP_DB = 60
_COPYING = "Copy last frame"


def draw(card: Card) -> list[Chart]:
    drawn = [name for name, each in card.metrics.items() if each.model and each.model.curve]
    return [
        Findings(title="Verdict", findings=verdict(card), wide=True),
        _curves(card, RANKED),
        _player(card),
        *_worst(card),
        summary(card),
        *(_curves(card, name) for name in drawn if name != RANKED),
    ]


def extent(card: Card) -> str:
    """How much data the card is over, as in "64 rollouts of 48 steps, from 8 recordings"."""
    shortest, longest = card.horizons
    steps = counted(longest, "step") if shortest == longest else f"{shortest} to {longest} steps"
    recordings = counted(card.recordings, "recording")
    return f"{counted(card.rollouts, 'rollout')} of {steps}, from {recordings}"


def _curves(card: Card, name: str) -> Chart:
    metric = card.metrics[name]
    readings = (("Model", metric.model), (_COPYING, metric.copy_last))
    series = [Series(label, each.curve, label == _COPYING) for label, each in readings if each]
    note = f"{meaning(name, metric)} {_direction(metric)}."
    if name == RANKED:
        banded = any(point.ci for each in series for point in each.points)
        if card.recordings > 1:
            note += f" Each curve is the IQM over {card.recordings:,} recordings"
            note += ", with its 95% band." if banded else ", which all agree."
        else:
            note += " One recording gives no bands."
        if card.origin == "rollouts" and card.rollouts > 1:
            note += " Rollouts that share no frames count as separate recordings."
    values = [point.value for each in series for point in each.points]
    is_swamped = name.startswith("psnr") and min(values) < _TOP_DB < max(values)
    if is_swamped:
        note += f" What passes {_TOP_DB} dB is drawn at {_TOP_DB}."
    return CurveChart(
        title=metric.label,
        note=note,
        wide=name == RANKED,
        series=series,
        x_label="Step",
        y_label=metric.label,
        shaded=card.window,
        shaded_label=f"Usable window, {span(card.window)}" if card.window else "",
        includes=_REACHES.get(name, () if name.startswith("psnr") else (0,)),
        top=_TOP_DB if is_swamped else None,
    )


def _player(card: Card) -> Chart:
    if card.origin == "result":
        shown = (
            "The worst rollouts of public recordings, by mean error. Hidden footage never shows."
        )
    else:
        shown = "The worst rollouts, a middling one and the best." * (len(card.ranking) > 1)
    note = f"{shown} Error is the largest difference in a pixel's channels, of 255."
    return Player(title="Prediction, truth and error", note=note.strip(), wide=True)


def _worst(card: Card) -> Iterator[Chart]:
    if card.origin == "rollouts" and len(card.ranking) > 1:
        yield Table(
            title="Worst rollouts",
            note=f"{card.metrics[RANKED].label}, over {span(card.scored_steps)}.",
            wide=True,
            headings=("Rollout", "Model", _COPYING),
            rows=[
                Row(
                    Cell(each.id), [Cell(f"{value:z.3f}") for value in (each.score, each.copy_last)]
                )
                for each in card.ranking[:WORST_LISTED]
            ],
        )


def summary(card: Card) -> Table:
    steps = span(card.scored_steps)
    if card.recordings == 1:
        note = f"The mean of each curve over {steps}."
    elif card.origin == "result":
        note = f"The mean of each curve, and of its 95% band, over {steps}."
    else:
        note = f"The IQM of the recordings' means over {steps}, with its 95% interval."
    metrics = sorted(card.metrics.items(), key=lambda each: each[1].model is None)
    return Table(
        title="Every metric",
        note=note,
        wide=True,
        headings=("Metric", "Model", _COPYING),
        rows=[_row(name, metric) for name, metric in metrics],
    )


def _row(name: str, metric: Measured) -> Row:
    if metric.model is None:
        return Row(Cell(metric.label), instead=f"Not run. {metric.missing}")
    detail = f"{_direction(metric)}."
    if metric.backbone or not metric.model.curve:
        detail += f" {meaning(name, metric)}"
    return Row(Cell(metric.label, detail), [_cell(metric.model), _cell(metric.copy_last)])


def _cell(reading: Reading | None) -> Cell:
    if not (reading and reading.summary):
        return Cell("")
    value, *ends = numbers(reading.summary.value, *(reading.summary.ci or ()))
    return Cell(value, " to ".join(ends))


def meaning(name: str, metric: Measured) -> str:
    if backbone := metric.backbone:
        standing = "comparable" if backbone.comparable else "not comparable"
        return f"On {backbone.name}, which is {standing} with papers. {backbone.note}"
    return _MEANINGS.get(name, "")


def _direction(metric: Measured) -> str:
    return f"{'Higher' if metric.higher_is_better else 'Lower'} is better"
