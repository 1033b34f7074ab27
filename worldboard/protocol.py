"""The judge's side of the agent protocol: tools, phases and their budgets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from worldboard.workshop import Workshop

PROTOCOL_VERSION = 1
MAX_SAY_CHARACTERS = 2000

Json = dict[str, Any]


class Arguments(BaseModel):
    """A tool's arguments. Subclass it to declare some."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments] = Arguments

    def describe(self) -> Json:
        schema = self.arguments.model_json_schema()
        properties = {
            name: {key: value for key, value in argument.items() if key != "title"}
            for name, argument in schema["properties"].items()
        }
        parameters = {
            "type": "object",
            "properties": properties,
            "required": schema.get("required", []),
            "additionalProperties": False,
        }
        return {"name": self.name, "description": self.description, "parameters": parameters}


QUIT = Tool("quit", "Give up. The episode ends with the lowest score.")


@dataclass(frozen=True)
class Call:
    """A call that names a tool of the phase, with arguments of the declared types."""

    tool: str
    args: Json
    say: str | None = field(default=None, compare=False)


class AgentQuit(Exception):
    """The agent called `quit`."""


class AgentLost(Exception):
    """The agent crashed or broke a limit, and will not answer."""


class Channel(Protocol):
    """Where messages go: a sandbox when scoring, a record when replaying.

    For a track that uses them, it also has `restart()`, `snapshot()`, `copy(snapshot)` and
    `workshop`. `Agent` says what they do.
    """

    def send(self, message: Json) -> None: ...

    def receive(self) -> Any:
        """The agent's next JSON value. Raises AgentLost."""


class Agent:
    """The agent, as a track's judge talks to it."""

    def __init__(self, channel: Channel, *, track: str, family: str, seed: int) -> None:
        self._channel = channel
        self._identity = {"track": track, "family": family, "seed": seed}
        self._told_of_end = False
        self._snapshots = 0

    def start(self, instructions: str, tools: Sequence[Tool]) -> None:
        """Send the first message. `tools` are those of all phases; `quit` is added."""
        self._channel.send(
            {
                "type": "start",
                "protocol": PROTOCOL_VERSION,
                **self._identity,
                "instructions": instructions,
                "tools": [tool.describe() for tool in (*tools, QUIT)],
            }
        )

    def phase(self, name: str, tools: Sequence[Tool], calls: int) -> "Phase":
        return Phase(self._channel, name, tools, calls)

    def restart(self) -> None:
        """Kill the agent and run it afresh. Only its /memory survives. Call `start` again next."""
        self._offered("restart")()

    def snapshot(self) -> int:
        """Keep /memory as it stands, while the agent runs on. Gives the number for `copy`."""
        self._offered("snapshot")()
        self._snapshots += 1
        return self._snapshots - 1

    def copy(self, snapshot: int | None = None, *, seed: int | None = None) -> None:
        """End the agent's process, even a lost one, and run a fresh one. Call `start` again next.

        Its /memory is a throw-away copy of the snapshot, or empty. It has the limits of a whole
        episode to itself, so it can tell nothing of those before it. `seed` replaces the last.
        """
        if snapshot is not None and not 0 <= snapshot < self._snapshots:
            raise ValueError(f"No snapshot {snapshot} has been taken.")
        start_copy = self._offered("copy")
        self.tell_end()
        start_copy(snapshot)
        if seed is not None:
            self._identity["seed"] = seed
        self._told_of_end = False

    def aside(self, facts: Json) -> None:
        """Write in the transcript, for those who watch a replay. The agent hears nothing of it."""
        if aside := getattr(self._channel, "aside", None):
            aside(facts)

    def tell_end(self) -> None:
        """Send the last message, if it has not gone. A track need not call this."""
        if not self._told_of_end:
            self._told_of_end = True
            self._channel.send({"type": "end"})

    def dismiss(self) -> None:
        """Tell the agent of the end and stop it now, so that the judge goes on alone."""
        self.tell_end()
        if dismiss := getattr(self._channel, "dismiss", None):
            dismiss()

    @property
    def workshop(self) -> Workshop:
        """The agent's clock stands still while a command runs there."""
        workshop: Workshop = self._offered("workshop")
        return workshop

    def _offered(self, name: str) -> Any:
        if not hasattr(self._channel, name):
            raise NotImplementedError(
                f"Track {self._identity['track']} needs `{name}`, which "
                f"{type(self._channel).__name__} lacks. Play it with a program in a sandbox."
            )
        return getattr(self._channel, name)


class Phase:
    """A part of an episode with its own tools and budget of calls."""

    def __init__(self, channel: Channel, name: str, tools: Sequence[Tool], calls: int) -> None:
        self._channel = channel
        self._name = name
        self._tools = {tool.name: tool for tool in (*tools, QUIT)}
        self._error: str | None = None
        self.calls_left = calls

    def ask(self, data: Mapping[str, Any]) -> Call | None:
        """Show `data` until a well-formed call comes. None means that the budget is spent.

        Raises AgentQuit or AgentLost. A track that lets them pass gives the floor score.
        """
        while self.calls_left > 0:
            self._channel.send(
                {
                    "type": "observation",
                    "phase": self._name,
                    "data": data,
                    "tools": list(self._tools),
                    "calls_left": self.calls_left,
                    "error": self._error,
                }
            )
            reply = self._channel.receive()
            self.calls_left -= 1
            self._error = self._objection(reply)
            if self._error is not None:
                continue
            if reply["tool"] == QUIT.name:
                raise AgentQuit
            return Call(reply["tool"], reply.get("args") or {}, reply.get("say"))
        return None

    def refuse(self, why: str) -> None:
        """Turn down the last call. It stays paid for, and the next observation says why."""
        self._error = why

    def _objection(self, reply: Any) -> str | None:
        if not isinstance(reply, dict):
            return (
                'A call is a JSON object, as in {"tool": "quit", "args": {}}. '
                "To log a value, print it to stderr."
            )
        name, args, say = reply.get("tool"), reply.get("args"), reply.get("say")
        if not isinstance(name, str):
            return 'A call needs a "tool" name, as in {"tool": "quit", "args": {}}.'
        if name not in self._tools:
            return (
                f"There is no tool {name[:40]!a} in phase {self._name}. "
                f"Use one of: {', '.join(self._tools)}."
            )
        if say is not None and (not isinstance(say, str) or len(say) > MAX_SAY_CHARACTERS):
            return f'"say" must be text of at most {MAX_SAY_CHARACTERS} characters.'
        if args is not None and not isinstance(args, dict):
            return f'"args" of {name} must be an object, from each argument\'s name to its value.'
        try:
            self._tools[name].arguments.model_validate(args or {})
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))[:40]}: {fault['msg'].lower()}"
                for fault in error.errors()[:3]
            )
            return f"Bad arguments for {name}. {'; '.join(faults)}."
        return None
