"""Agents that play in the judge's own process."""

import importlib.util
import json
import queue
import sys
import threading
from dataclasses import dataclass, field
from functools import cache

from worldboard.judge._episode import play
from worldboard.judge._transcript import Transcript, encode
from worldboard.protocol import AgentLost
from worldboard.results import summarise
from worldboard.schemas import Outcome
from worldboard.tracks import Case, Manifest
from worldboard.tracks.alien import track
from worldboard.tracks.alien._benchmark import build
from worldboard.tracks.alien._plan import Plan
from worldboard.tracks.alien._worlds import world_class


def call(tool, **args):
    return {"tool": tool, "args": args}


@cache
def version(secret=None, **settings):
    return build(Plan(**settings), secret)


def case_of(dataset, condition=None, run=0, split="dev", inheritance=b""):
    wanted = (condition, run, split)
    [episode] = (it for it in dataset.episodes if (it.condition, it.run, it.split) == wanted)
    files = {name: dataset.files[name] for name in episode.files}
    return Case(episode, dataset.rules, files, inheritance)


def world_of(case):
    return _load(case.rules["world"], *case.files.values())


@cache
def _load(name, frozen):
    return world_class(name).load(frozen)


def result_of(dataset, outcome_of, conditions=()):
    """`outcome_of(case)` plays one episode."""
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    split = manifest.ranked_split
    outcomes = {
        at: Outcome(**outcome_of(case_of(dataset, each.condition, each.run, split)))
        for at, each in enumerate(manifest.episodes)
        if each.split == split and each.condition in (None, *conditions)
    }
    return summarise(manifest, outcomes, conditions=conditions).result


@dataclass
class Process:
    snapshot: int | None
    start: dict | None = None
    heard: list = field(default_factory=list)
    ended: bool = False

    @property
    def opening(self):
        return self.heard[0]["data"]

    @property
    def tasks(self):
        return [each["data"]["task"] for each in self.heard if each["phase"] == "answer"]


class Sitting:
    """One episode. `policy(process)` gives the call for its last observation, or an AgentLost."""

    def __init__(self, case, policy):
        self._policy, self.processes, self.snapshots = policy, [Process(None)], []
        self.transcript = Transcript()
        self.outcome = play(track, case, self)
        self.score, self.measures = self.outcome["score"], self.outcome["measures"]

    def send(self, message):
        self.transcript.add("world", encode(message))
        process, message = self.processes[-1], json.loads(encode(message))
        assert not process.ended
        if message["type"] == "start":
            process.start = message
        elif message["type"] == "end":
            process.ended = True
        else:
            process.heard.append(message)

    def receive(self):
        answer = self._policy(self.processes[-1])
        if isinstance(answer, AgentLost):
            self.transcript.add("lost", encode(str(answer)))
            raise answer
        self.transcript.add("agent", encode(answer))
        return json.loads(encode(answer))

    def snapshot(self):
        self.transcript.add("snapshot", b"null")
        self.snapshots.append(self.processes[-1].heard[-1]["data"])

    def copy(self, snapshot):
        self.transcript.add("copy", encode(snapshot))
        self.processes.append(Process(snapshot))

    def aside(self, facts):
        self.transcript.add("aside", encode(facts))


def oracle(world, **instead):
    """Probes once a round, and knows all. `instead` has other policies, by phase."""
    witnesses = {json.dumps(task.question): task.witness for task in world.tasks}

    def policy(process):
        phase, data = (process.heard[-1][key] for key in ("phase", "data"))
        if phase in instead and (other := instead[phase](process)) is not None:
            return other
        if phase == "explore":
            if data["probes_left"] and data["feedback"] is None and _is_new_round(process):
                return call("probe", source=world.rules[data["round"]].shown_by) | {"say": "Try."}
            return call("end_round") | {"say": f"Done with {data['round']}."}
        if phase == "remember":
            return call("remember", notes="Noted.")
        if phase == "report":
            return call("report", rules={rule.id: rule.value for rule in world.rules})
        witness = witnesses.get(json.dumps(data["task"]), "")
        return call("unprovable") if witness is None else call("answer", source=witness)

    return policy


def _is_new_round(process):
    rounds = [each["data"]["round"] for each in process.heard[-2:]]
    return len(rounds) == 1 or rounds[0] != rounds[1]


def kit(name):
    """A policy that runs the kit's `play` on a thread for each process."""
    module, threads = _kit_module(name), {}

    def policy(process):
        if id(process) not in threads:
            threads[id(process)] = _Episode(module.play, process.start)
        return threads[id(process)].answer(process.heard[-1])

    return policy


@cache
def _kit_module(name):
    chosen = track.kit(name)
    sys.path.append(str(chosen.base or chosen.folder))
    spec = importlib.util.spec_from_file_location(name, chosen.folder / "agent.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Episode:
    """Has what the kits use of `worldboard.agent.Episode`. Its thread waits on at the end."""

    def __init__(self, program, start):
        self.tool_schemas = start["tools"]
        self._calls, self._messages = queue.SimpleQueue(), queue.SimpleQueue()
        threading.Thread(target=self._run, args=[program], daemon=True).start()

    def answer(self, observation):
        self._messages.put(observation)
        if isinstance(answer := self._calls.get(timeout=120), Exception):
            raise answer
        return answer

    def call(self, tool, **args):
        self._calls.put(call(tool, **args))
        self._observe()

    def _run(self, program):
        try:
            self._observe()
            program(self)
        except Exception as error:
            self._calls.put(error)

    def _observe(self):
        message = self._messages.get()
        self.phase, self.data, self.tools = message["phase"], message["data"], message["tools"]
