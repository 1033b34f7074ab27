"""Probes an alien world systematically, and answers by the rules that it has found.

The experiments and the solvers are in alien_code/ and alien_logic/. They know the public catalogue
of what can be wrong, and nothing of any draw. Try it with `worldboard run alien-code .`
"""

import json
from typing import Any

from laboratory import answer_tasks, new_scientist  # type: ignore[import-not-found]

from worldboard.agent import Episode


def play(episode: Episode) -> None:
    known = episode.data
    scientist = new_scientist(episode)
    if "notes" in known:
        scientist.adopt(json.loads(known["notes"] or "{}"))
    for seen in (*known["examples"], *known.get("transcript", ())):
        scientist.observe(seen["source"], seen["feedback"])
    if "rules" in known:
        scientist.adopt(known["rules"])
    while episode.phase == "explore":
        play_round(episode, scientist)
    if episode.phase == "remember":
        episode.call(
            "remember", notes=as_notes(scientist.report(), episode.data["max_notes_bytes"])
        )
    answer_tasks(episode, scientist)


def play_round(episode: Episode, scientist: Any) -> None:
    for seen in episode.data.get("shown", ()):
        scientist.observe(seen["source"], seen["feedback"])
    while left := episode.data["probes_left"]:
        if (source := scientist.next_probe(episode.data["round"], left)) is None:
            break
        episode.call("probe", source=source)
        scientist.observe(source, episode.data["feedback"])
    episode.call("end_round")


def as_notes(rules: dict[str, Any], most_bytes: int) -> str:
    """As many rules as fit."""
    while rules and len(json.dumps(rules, separators=(",", ":"))) > most_bytes:
        rules = dict(list(rules.items())[:-1])
    return json.dumps(rules, separators=(",", ":")) if rules else ""


if __name__ == "__main__":
    play(Episode())
