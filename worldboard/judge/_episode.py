"""One episode from start to end, over any channel."""

import math

from worldboard.protocol import Agent, AgentLost, AgentQuit, Channel, Json
from worldboard.tracks import Case, Track, Verdict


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
    agent.tell_end()
    return {
        "score": float(verdict.score),
        "note": verdict.note,
        "fault": verdict.fault,
        "measures": measures,
    }
