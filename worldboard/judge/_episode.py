"""One episode from start to end, over any channel."""

import base64
import math
from statistics import fmean

from worldboard.limits import MIB
from worldboard.protocol import Agent, AgentLost, AgentQuit, Channel, Json
from worldboard.tracks import Case, Episode, Track, Verdict

_LARGEST_BEQUEST = MIB


def play(track: Track, case: Case, channel: Channel) -> Json:
    """The fields of a `worldboard.schemas.Outcome`."""
    episode, rule = case.episode, track.aggregation
    agent = Agent(channel, track=track.name, family=episode.family, seed=episode.agent_seed)
    try:
        verdict = track.judge(case, agent)
    except AgentQuit:
        verdict = Verdict(rule.floor, "The agent quit.")
    except AgentLost as lost:
        verdict = Verdict(rule.floor, str(lost), fault=str(lost))
    measures = {name: float(value) for name, value in verdict.diagnostics.items()}
    if not all(map(math.isfinite, (verdict.score, *measures.values()))):
        raise ValueError(f"Track {track.name} judged {episode.task} as {verdict}: not finite.")
    if len(verdict.bequest) > _LARGEST_BEQUEST:
        raise ValueError(f"Track {track.name} left a bequest of over 1 MiB in {episode.task}.")
    parts = _parts(track, episode, verdict)
    agent.tell_end()
    outcome: Json = {
        "score": float(verdict.score),
        "note": verdict.note,
        "fault": verdict.fault,
        "measures": measures,
    }
    if parts:
        outcome["parts"] = parts
    if verdict.bequest:
        outcome["bequest"] = base64.b64encode(verdict.bequest).decode()
    return outcome


def _parts(track: Track, episode: Episode, verdict: Verdict) -> list[float]:
    parts = [float(score) for score in verdict.parts] or [float(verdict.score)] * len(episode.parts)
    if len(parts) != len(episode.parts):
        raise ValueError(
            f"Track {track.name} scored {len(parts)} parts of {episode.task}, which has "
            f"{len(episode.parts)}."
        )
    if parts and not math.isclose(fmean(parts), verdict.score, abs_tol=1e-9):
        raise ValueError(
            f"Track {track.name} scored {episode.task} as {verdict.score}, and the mean of its "
            f"parts is {fmean(parts)}."
        )
    return parts
