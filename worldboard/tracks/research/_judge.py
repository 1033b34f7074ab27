"""One episode: the agent works, its saved models are scored, and so is the unchanged starter."""

import re

from worldboard.protocol import Agent
from worldboard.states._scoring import Score
from worldboard.tracks import Case, Verdict
from worldboard.tracks.research._data import windows
from worldboard.tracks.research._examination import Examination
from worldboard.tracks.research._laboratory import MODEL, WORKSPACE, Laboratory
from worldboard.tracks.research._programs.changes import HEADING
from worldboard.tracks.research._programs.score import REASONS
from worldboard.tracks.research._rules import MARKS, Rules
from worldboard.tracks.research._session import FOLDER, Session
from worldboard.tracks.research._snapshots import Snapshots
from worldboard.tracks.research._tasks import Task
from worldboard.tracks.research._workspace import Briefing
from worldboard.workshop import Mount

FLOOR = 0.0


def judge(case: Case, agent: Agent) -> Verdict:
    rules, episode = Rules.model_validate(case.rules), case.episode
    task = Task(episode.groups["game"], episode.groups["starter"])
    briefing = Briefing(task, rules, episode.agent_seed)
    laboratory = Laboratory(agent, task, rules)
    session = Session(agent, laboratory, briefing)
    ending = session.play()
    # Left running, it could keep a core busy while the starter trains, and so add to its gain.
    agent.dismiss()
    if not session.has_workspace:
        return _without_a_model(ending, session.lost or REASONS["missing"], {})

    (key,) = case.files.values()
    examination = Examination(laboratory, windows(task.game, "test", rules.windows, key))
    saved = session.snapshots.until(100)
    final = examination.first_sound(saved)
    last = examination.of(saved[0]) if saved else session.snapshots.trouble or REASONS["missing"]
    composite = final.composite if final else FLOOR
    measures = {
        "seconds_spent": session.spent,
        "overran": session.overran,
        "agent_lost": session.lost is not None,
        "fell_back": final is not None and final is not last,
        **_progress(examination, session.snapshots),
        "progress@100": composite,
        **_by_horizon("copy_last", examination.copy_last),
        **_by_horizon("model", final),
    }
    control = _control(laboratory, briefing, examination) if rules.control else None
    if control:
        measures |= {"gain": composite - control.composite, **_by_horizon("starter", control)}
    # Last, as that is where the replay page looks for it.
    measures |= _changes(laboratory, briefing)

    if final is None:
        reason = session.lost if session.lost and not saved else str(last)
        return _without_a_model(ending, reason, measures)
    note = [ending]
    if final is not last:
        note.append(f"Its last model was refused, so an earlier one is scored: {last}")
    elif trouble := session.snapshots.trouble:
        note.append(f"An earlier model is scored: {trouble}")
    if control:
        note.append(f"The unchanged starter scores {control.composite:.3f}.")
    elif rules.control:
        note.append("The unchanged starter left no model that works within this budget.")
    note.append(f"Copying the last frame scores {examination.copy_last.composite:.3f}.")
    return Verdict(composite, " ".join(note), measures)


def _without_a_model(ending: str, reason: str, measures: dict[str, float]) -> Verdict:
    return Verdict(FLOOR, " ".join(dict.fromkeys((ending, reason))), measures, fault=reason)


def _progress(examination: Examination, snapshots: Snapshots) -> dict[str, float]:
    """Until there is a model, copy-last stands in, so that every point has the same episodes."""
    found = {mark: examination.first_sound(snapshots.until(mark)) for mark in MARKS[:-1]}
    return {
        f"progress@{mark}": (score or examination.copy_last).composite
        for mark, score in {0: None, **found}.items()
    }


def _by_horizon(name: str, score: Score | None) -> dict[str, float]:
    if score is None:
        return {}
    curve = {f"{name}@{at}": counts.composite for at, counts in score.counts.items()}
    return curve if name == "model" else {name: score.composite, **curve}


def _control(laboratory: Laboratory, briefing: Briefing, examination: Examination) -> Score | None:
    """In this episode, so on the same worker and under about the same load as the agent."""
    laboratory.furnish("control", briefing.files())
    laboratory.shell("control", briefing.starter_command, laboratory.rules.budget_seconds)
    snapshots = Snapshots(laboratory, "control")
    snapshots.take(100)
    return examination.first_sound(snapshots.kept)


def _changes(laboratory: Laboratory, briefing: Briefing) -> dict[str, float]:
    laboratory.workshop.make("original", 8, briefing.files())
    ran = laboratory.run_ours(
        ("changes.py", MODEL, WORKSPACE), Mount("original", MODEL), Mount(FOLDER, WORKSPACE)
    )
    counted = re.match(rb"%s(\d+)\n" % HEADING.encode(), ran.stdout)
    return {"lines_changed": int(counted[1])} if counted else {}
