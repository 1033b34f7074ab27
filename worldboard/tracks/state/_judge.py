"""Asks a model about one batch, and counts how it and the baselines did."""

from worldboard.protocol import Agent
from worldboard.states._scoring import Score, constant_velocity, copy_last, score
from worldboard.tracks import Case, Verdict
from worldboard.tracks.state._counts import PREDICTORS, as_measures
from worldboard.tracks.state._protocol import INSTRUCTIONS, TOOLS, ask_for
from worldboard.tracks.state._storage import load


def judge(case: Case, agent: Agent) -> Verdict:
    episode = case.episode
    agent.start(INSTRUCTIONS, TOOLS)
    if not episode.files:
        return Verdict(0.0, "This task has fewer windows than runs. An empty batch does not count.")
    windows = load(case.files[episode.files[0]])
    answer = ask_for(episode.family, windows, agent, quoting=episode.split == "dev")
    measures: dict[str, float] = {}
    totals: dict[str, Score] = {}
    for scenario in dict.fromkeys(windows.scenarios):
        rows = [row for row, name in enumerate(windows.scenarios) if name == scenario]
        part, own = windows.take(rows), {name: array[rows] for name, array in answer.items()}
        predictions = own, copy_last(part.inputs()), constant_velocity(part.inputs())
        for predictor, prediction in zip(PREDICTORS, predictions, strict=True):
            found = score(prediction, part)
            measures |= as_measures(scenario, predictor, found)
            totals[predictor] = totals[predictor] + found if predictor in totals else found
    model, still, steady = (totals[predictor].composite for predictor in PREDICTORS)
    note = (
        f"The composite of this batch is {model:.3f}. Copy-last gives {still:.3f}, and constant "
        f"velocity {steady:.3f}."
    )
    return Verdict(min(1.0, model), note, measures)
