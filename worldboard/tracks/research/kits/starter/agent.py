"""Trains the starter unchanged, as the judge's own control does. Its gain is chance alone."""

from worldboard.agent import Episode


def main() -> None:
    episode = Episode()
    episode.call("shell", command=episode.data["starter_command"])
    if episode.running:
        episode.call("finish")


if __name__ == "__main__":
    main()
