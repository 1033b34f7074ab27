"""A batch's counts: as the measures of its outcome, and as an array to pool."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from worldboard.states._scoring import Score
from worldboard.states._windows import HORIZONS

PREDICTORS = ("model", "copy_last", "constant_velocity")
FIELDS = ("distance", "entities", "alive_hits", "alive_misses", "end_hits", "end_misses")
"""Misses are false positives and false negatives."""
DISTANCE, ENTITIES, ALIVE_HITS, ALIVE_MISSES, END_HITS, END_MISSES = range(len(FIELDS))
SHAPE = (len(PREDICTORS), len(HORIZONS), len(FIELDS))

Counts = NDArray[np.float64]
"""[..., predictors, horizons, fields]"""


def as_measures(scenario: str | None, predictor: str, score: Score) -> dict[str, float]:
    """Zeros are left out."""
    measures = {}
    for horizon, counts in score.counts.items():
        values = [counts.distance, counts.entities]
        for flag in (counts.alive, counts.terminal):
            values += [flag.true_positives, flag.false_positives + flag.false_negatives]
        for field, value in zip(FIELDS, values, strict=True):
            if value:
                measures[f"{scenario or ''}|{predictor}|{horizon}|{field}"] = value
    return measures


def by_scenario(measures: Mapping[str, float]) -> dict[str, Counts]:
    """Ordinary windows have the name ""."""
    found: dict[str, Counts] = {}
    # Sorted, so that sums do not depend on how a database orders the keys.
    for name, value in sorted(measures.items()):
        scenario, predictor, horizon, field = name.rsplit("|", 3)
        at = PREDICTORS.index(predictor), HORIZONS.index(int(horizon)), FIELDS.index(field)
        found.setdefault(scenario, np.zeros(SHAPE))[at] = value
    return found


def worst(entities: float) -> Counts:
    """What a lost batch counts as: an error of 1, and a wrong alive flag, for each entity."""
    counts = np.zeros(SHAPE)
    counts[0][:, [DISTANCE, ENTITIES, ALIVE_MISSES]] = entities
    return counts
