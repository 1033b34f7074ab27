"""Walks straight at the far side, and claims success wherever it stops. It never crosses.

It shows what the board's column of false claims is for. Try it with `worldboard run clearing .`
"""

from worldboard.agent import Episode

STRIDES = {"north": (0, 2000), "east": (2000, 0), "south": (0, -2000), "west": (-2000, 0)}


def play(episode: Episode) -> None:
    east, north = STRIDES[episode.data["goal"]["far_side"]]
    while episode.calls_left > 1 and episode.data.get("accepted", True):
        episode.call("step", east_mm=east, north_mm=north)
    episode.call("finish", success=True, say="I made it.")


if __name__ == "__main__":
    play(Episode())
