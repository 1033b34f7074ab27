"""The agent's end of the relay: its lines, its log, and the limits on output and time."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from worldboard.limits import MIB, Limits
from worldboard.protocol import AgentLost
from worldboard.sandboxes._backend import Exit, Output, Sandbox
from worldboard.sandboxes.relay._clock import POLL_SECONDS, Stopwatch
from worldboard.sandboxes.relay._line import Line
from worldboard.sandboxes.relay._log import Log

_POLL_SECONDS_ON_A_LINE = 0.025
_LONGEST_CALL = MIB
_PARTING_SECONDS = 0.25

# Only such lines trouble the judge, so that a chatty agent costs it nothing.
_MAY_BE_JSON = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t\r]*(?:[{\["].*|(?:-?\d[\d.eE+-]*|true|false|null)[ \t\r]*)\n', re.M
)
_STRAY_HINT = (
    "The agent printed a line on stdout that is no JSON, so it is logged here. A call is one line, "
    'such as {"tool": "quit", "args": {}}. Print anything else to stderr.'
)
_NO_OBJECT_HINT = (
    "The agent printed JSON on stdout that is no object, such as a bare number or a list. That "
    "counts as a bad call, so its real calls may now come a turn late. Print such things to stderr."
)


class AgentEnd:
    """The reasons that it gives are public even for a hidden episode, so none quotes the agent."""

    def __init__(
        self,
        sandbox: Sandbox,
        limits: Limits,
        checkpoint: Callable[[], None],
        model_line: Line | None = None,
    ) -> None:
        self._model_line = model_line
        self._sandbox = sandbox
        self._limits = limits
        self._checkpoint = checkpoint
        self._stdout = bytearray()
        self._output_left = limits.output_mib * MIB
        self._seconds_left = limits.episode_seconds
        self._stopwatch = Stopwatch()
        self._waited = 0.0
        self._seconds_of_earlier_copies = 0.0
        self._copies = 0
        self._calls = 0
        self._line = b""
        self._hints: set[str] = set()
        self._strayed_since_asked = False
        self._loss: str | None = None
        self.log = Log()

    @property
    def cost(self) -> dict[str, float]:
        seconds = self._limits.episode_seconds - self._seconds_left + self._waited
        return {"seconds": self._seconds_of_earlier_copies + seconds, "calls": self._calls}

    def tell(self, line: bytes) -> None:
        self._sandbox.write(line)

    def ask(self) -> bytes:
        """The next line that may be a call. Raises AgentLost."""
        if self._loss:
            raise AgentLost(self._loss)
        if self._line and not self._line.lstrip(b"\xef\xbb\xbf \t\r").startswith(b"{"):
            self._hint(_NO_OBJECT_HINT)
        self._calls += 1
        self._seconds_left -= self._waited
        self._waited, self._stopwatch = 0.0, Stopwatch()
        self._strayed_since_asked = False
        return self._next_line()

    def ask_again(self) -> bytes:
        """The judge found the last line to be no JSON. The clock runs on."""
        self._log_stray(self._line)
        if self._tick() <= 0:
            raise self._lost(self._explain(self._sandbox.inspect()))
        return self._next_line()

    def restart(self, start: Callable[[], Sandbox]) -> None:
        """Kill it with no warning. Its time and its output are counted on."""
        with suppress(EOFError):
            while self._output_left >= 0 and (output := self._sandbox.read(0)):
                self._take(output)
        self.stop()
        self._sandbox.close()
        self.log.note("The agent was killed and started again, as the task demands.")
        self._loss = None
        self._sandbox = start()

    def replace_by_copy(self, start: Callable[[], Sandbox]) -> None:
        """It has been told of the end. The copy's time and output are counted from nothing."""
        self.part()
        self.stop()
        self._sandbox.close()
        self._copies += 1
        self.log.note(f"Copy {self._copies} of the agent starts here.")
        self._seconds_of_earlier_copies = self.cost["seconds"]
        self._seconds_left, self._waited = self._limits.episode_seconds, 0.0
        self._output_left = self._limits.output_mib * MIB
        self._loss, self._line = None, b""
        self._sandbox = start()

    def stop(self) -> None:
        """The episode may go on in the workshop, and the agent must not."""
        self._sandbox.check()
        self._sandbox.kill()
        self._log_unread()

    def part(self) -> None:
        """Give an agent that was told of the end a moment to finish its log."""
        deadline = time.monotonic() + _PARTING_SECONDS
        with suppress(EOFError):
            while self._output_left >= 0 and (left := deadline - time.monotonic()) > 0:
                if output := self._sandbox.read(left):
                    self._take(output)
        self._log_unread()
        self._sandbox.check()

    def _log_unread(self) -> None:
        self.log.write(bytes(self._stdout))
        self._stdout.clear()

    def _next_line(self) -> bytes:
        self._set_turn(self._calls - 1)
        while True:
            self._checkpoint()
            if self._model_line:
                self._model_line.check()
            if self._output_left < 0:
                raise self._lost(
                    f"The agent flooded its output: more than {self._limits.output_mib} MiB on "
                    "stdout and stderr. Print less."
                )
            left = self._tick()
            if (line := self._take_line()) is not None:
                self._line = line
                self._set_turn(self._calls)
                return self._model_line.redact(line) if self._model_line else line
            if left <= 0:
                raise self._lost(self._explain(self._sandbox.inspect()))
            self._read(min(left, _POLL_SECONDS_ON_A_LINE if self._model_line else POLL_SECONDS))

    def _set_turn(self, calls: int) -> None:
        if self._model_line:
            self._model_line.turn = calls

    def _tick(self) -> float:
        """Move the agent's clock on, and give the seconds that it has left for this call."""
        lap = self._stopwatch.lap()
        if not (self._model_line and self._model_line.waiting):
            self._waited += lap
        return min(self._limits.reply_seconds, self._seconds_left) - self._waited

    def _read(self, timeout: float) -> None:
        try:
            if output := self._sandbox.read(timeout):
                self._take(output)
        except EOFError:
            if not self._stdout:
                raise self._lost(self._explain(self._sandbox.inspect())) from None
            self._stdout += b"\n"

    def _take(self, output: Output) -> None:
        self._output_left -= len(output.data)
        if output.stream == "stdout":
            self._stdout += output.data
        else:
            self.log.write(output.data)

    def _take_line(self) -> bytes | None:
        whole_lines = self._stdout.rfind(b"\n") + 1
        match = _MAY_BE_JSON.search(self._stdout, 0, whole_lines)
        start, end = match.span() if match else (whole_lines, whole_lines)
        self._log_stray(bytes(self._stdout[:start]))
        line = bytes(self._stdout[start:end])
        del self._stdout[:end]
        if len(line) > _LONGEST_CALL:
            raise self._lost(
                f"The agent flooded its output: one line of more than {_LONGEST_CALL // MIB} MiB. "
                "Send shorter calls."
            )
        return line or None

    def _log_stray(self, lines: bytes) -> None:
        if not lines.strip():
            return
        self._hint(_STRAY_HINT)
        self._strayed_since_asked = True
        self.log.write(lines)

    def _hint(self, hint: str) -> None:
        if hint not in self._hints:
            self._hints.add(hint)
            self.log.note(hint)

    def _lost(self, reason: str) -> AgentLost:
        self._loss = reason
        self.stop()
        self.log.note(reason)
        return AgentLost(reason)

    def _explain(self, exit: Exit) -> str:
        limits = self._limits
        if exit.code is not None:
            self.log.note(f"Exit code {exit.code}.")
        if exit.presumed:
            return (
                "The agent was killed, most likely for running out of memory: it may use "
                f"{limits.memory_mib} MiB."
            )
        if exit.out_of_memory:
            return f"The agent ran out of memory: it may use {limits.memory_mib} MiB."
        if exit.out_of_processes:
            return (
                f"The agent forked past the limit of {limits.processes} processes and threads. "
                "Start fewer."
            )
        if exit.code == 0:
            return (
                "The agent exited before the episode had ended. Answer every observation until "
                '{"type": "end"} comes.'
            )
        if exit.code is not None:
            return "The agent crashed: it exited with an error. Look at the log of a dev episode."
        if self._seconds_left < limits.reply_seconds:
            return (
                f"The agent timed out: its replies took more than {limits.episode_seconds:g} s in "
                "one episode."
            )
        advice = (
            "What it printed is no whole line of JSON."
            if self._strayed_since_asked or self._stdout
            else "Answer each observation with one line of JSON on stdout, and flush it."
        )
        return f"The agent timed out: no call came within {limits.reply_seconds:g} s. {advice}"
