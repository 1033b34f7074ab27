"""Agents that play in the judge's own process."""

import contextlib
import importlib.util
import io
import json
import queue
import threading

from worldboard.judge._episode import play
from worldboard.tracks import Case
from worldboard.tracks.embodied import track
from worldboard.tracks.embodied._scenario import Scenario


def call(tool, **args):
    return {"tool": tool, "args": args}


def step(east, north):
    return call("step", east_mm=east, north_mm=north)


def cases(dataset):
    return [
        Case(each, dataset.rules, {name: dataset.files[name] for name in each.files})
        for each in dataset.episodes
    ]


def scenario_of(case):
    return Scenario.model_validate_json(*case.files.values())


def witness(case):
    return [step(*each) for each in scenario_of(case).witness]


class Script:
    """Makes these calls, whatever it hears, and then only looks."""

    def __init__(self, case, *calls):
        self._calls, self.heard = iter(calls), []
        self.outcome = play(track, case, self)
        self.score, self.measures = self.outcome["score"], self.outcome["measures"]
        self.observations = [each for each in self.heard if each["type"] == "observation"]
        self.replies = [each["data"] for each in self.observations[1:]]

    def send(self, message):
        self.heard.append(json.loads(json.dumps(message)))

    def receive(self):
        answer = next(self._calls, call("look"))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def restart(self):
        self.heard.append({"type": "restart"})


class Kit:
    """Runs a kit's `play` on a thread, in turns with the judge."""

    def __init__(self, name):
        folder = next(kit.folder for kit in track.kits if kit.name == name)
        spec = importlib.util.spec_from_file_location(name, folder / "agent.py")
        self._module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self._module)

    def play(self, case):
        self.calls, self._process = [], None
        with contextlib.redirect_stdout(io.StringIO()) as log:
            outcome = play(track, case, self)
        self.log = log.getvalue()
        return outcome

    def send(self, message):
        if message["type"] == "start":
            self._process = _Process(self._module.play)
        else:
            self._process.tell(message)

    def receive(self):
        answer = self._process.calls.get(timeout=60)
        if isinstance(answer, Exception):
            raise answer
        self.calls.append(answer)
        return answer

    def restart(self):
        self._process.tell({"type": "end"})


class _Process:
    """Has what the kits use of `worldboard.agent.Episode`."""

    def __init__(self, program):
        self.calls, self._messages = queue.SimpleQueue(), queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=[program], daemon=True)
        self._thread.start()

    def tell(self, message):
        self._messages.put(message)
        if message["type"] == "end":
            self._thread.join()

    def call(self, tool, say=None, **args):
        self.calls.put({"tool": tool, "args": args, "say": say})
        self._observe()

    def _run(self, program):
        try:
            self._observe()
            program(self)
        except Exception as error:
            self.calls.put(error)

    def _observe(self):
        message = self._messages.get()
        self.running = message["type"] == "observation"
        self.data, self.error = message.get("data", {}), message.get("error")
        self.calls_left = message.get("calls_left", 0)
