"""A track that restarts its agent and runs its command, and its installation as a package."""

import shutil

from worldboard.limits import Limits
from worldboard.protocol import AgentLost, Arguments, Tool
from worldboard.tracks import Aggregation, Track, Verdict
from worldboard.workshop import Command, Mount


class Order(Arguments):
    command: str


TOOLS = [Tool("order", "Name a command.", Order)]


class Errands(Track):
    name, scorer_version, aggregation = "errands", 1, Aggregation("mean", 0, 1)

    def provide(self, name, rules, folder):
        (folder / "given").write_bytes(b"given \xff")

    def judge(self, case, agent):
        commands = []
        try:
            for life in range(2):
                if life:
                    agent.restart()
                agent.start("Name a command.", TOOLS)
                commands.append(agent.phase("work", TOOLS, 1).ask({}).args["command"])
        except AgentLost:
            pass
        agent.dismiss()
        agent.workshop.make("work", 1, {"made": b"made "})
        agent.workshop.provide("facts")
        mounts = [Mount("work", "/workspace"), Mount("facts", "/data")]
        order = Command(["sh", "-c", ";".join(commands)], Limits(), mounts, stdin=b"sent ")
        printed = agent.workshop.run(order).stdout
        return Verdict(float(printed == b"sent made given \xff"), printed.decode("latin-1"))


track = Errands()


def install(folder):
    shutil.copy(__file__, folder / "errands_track.py")
    record = folder / "errands_track-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: errands-track\nVersion: 1\n")
    (record / "RECORD").write_text("errands_track.py,,\n")
    (record / "entry_points.txt").write_text("[worldboard.tracks]\nerrands = errands_track:track\n")
