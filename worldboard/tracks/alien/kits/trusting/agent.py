"""Solves each task as if the manual were right. It ignores the examples, and never probes.

It shows what not exploring earns. Try it with `worldboard run alien-code .`
"""

from laboratory import answer_tasks, new_scientist  # type: ignore[import-not-found]

from worldboard.agent import Episode


def play(episode: Episode) -> None:
    scientist = new_scientist(episode)
    while episode.phase == "explore":
        episode.call("end_round")
    if episode.phase == "remember":
        episode.call("remember", notes="")
    answer_tasks(episode, scientist)


if __name__ == "__main__":
    play(Episode())
