"""The agent's part of an episode: its calls, carried out within the budget."""

from typing import Annotated

from pydantic import Field

from worldboard.protocol import Agent, AgentLost, Arguments, Call, Json, Tool
from worldboard.tracks.research._laboratory import WORKSPACE, Laboratory
from worldboard.tracks.research._rules import FAMILY
from worldboard.tracks.research._snapshots import Snapshots
from worldboard.tracks.research._workspace import Briefing
from worldboard.workshop import Mount, Ran

FOLDER = "workspace"
_LEAST_SECONDS = 0.05
# Either is an argument of a program, which can hold no NUL and at most 128 KiB.
_Argument = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class _Shell(Arguments):
    command: _Argument = Field(max_length=30_000, description="Run by sh in /workspace.")
    seconds: float | None = Field(
        default=None, gt=0, description="Stop it after so long. By default, all that is left."
    )


class _WriteFile(Arguments):
    path: _Argument = Field(max_length=1000, description="Within /workspace.")
    text: str = Field(max_length=200_000)


SHELL = Tool("shell", "Run a command, and wait for it. Its time comes off the budget.", _Shell)
WRITE_FILE = Tool("write_file", "Write a text file, and its folders. It costs no time.", _WriteFile)
FINISH = Tool("finish", "End the research. The last saved model is scored.")
TOOLS = (SHELL, WRITE_FILE, FINISH)


class Session:
    def __init__(self, agent: Agent, laboratory: Laboratory, briefing: Briefing) -> None:
        self._agent = agent
        self._laboratory = laboratory
        self._briefing = briefing
        self._budget = laboratory.rules.budget_seconds
        self.snapshots = Snapshots(laboratory, FOLDER)
        self.has_workspace = False
        self.spent = 0.0
        self.overran = False
        self.lost: str | None = None

    def play(self) -> str:
        """How it ended, in a sentence. Raises AgentQuit."""
        self._agent.start(self._briefing.instructions(), TOOLS)
        phase = self._agent.phase(FAMILY, TOOLS, self._laboratory.rules.calls)
        result, model = None, "None is saved."
        while self._left >= _LEAST_SECONDS:
            try:
                call = phase.ask(self._observation(result, model))
            except AgentLost as lost:
                self.lost = str(lost)
                return self.lost
            if call is None:
                return "The agent ran out of calls."
            if call.tool == FINISH.name:
                return f"The agent finished after {self.spent:.1f} s."
            result = _as_json(self._carry_out(call))
            model = self.snapshots.take(100 * (self.spent / self._budget))
        self.overran = True
        return f"The agent was stopped at the end of its {self._budget:g} s."

    @property
    def _left(self) -> float:
        return self._budget - self.spent

    def _observation(self, result: Json | None, model: str) -> Json:
        briefing = self._briefing
        return {
            "game": briefing.task.game,
            "starter": briefing.task.starter,
            "preset": briefing.terms.preset,
            "starter_command": briefing.starter_command,
            "budget_seconds": self._budget,
            "seconds_left": round(self._left, 2),
            "model": model,
            "result": result,
        }

    def _carry_out(self, call: Call) -> Ran:
        if not self.has_workspace:
            self._laboratory.furnish(FOLDER, self._briefing.files())
            self.has_workspace = True
        if call.tool == WRITE_FILE.name:
            return self._laboratory.run_ours(
                ("write.py", WORKSPACE, call.args["path"]),
                Mount(FOLDER, WORKSPACE, writable=True),
                stdin=call.args["text"].encode(),
            )
        seconds = min(self._left, call.args.get("seconds") or self._left)
        ran = self._laboratory.shell(FOLDER, call.args["command"], seconds)
        self.spent = min(self._budget, self.spent + ran.seconds)
        return ran


def _as_json(ran: Ran) -> Json:
    return {
        "exit_code": ran.code,
        "stopped": ran.stopped,
        "seconds": round(ran.seconds, 2),
        "stdout": ran.stdout.decode(errors="replace"),
        "stderr": ran.stderr.decode(errors="replace"),
    }
