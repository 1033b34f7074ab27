"""The rounds of one process that explores, and the notes that it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from worldboard.protocol import Agent, AgentLost, Call, Json
from worldboard.tracks.alien import _bequest
from worldboard.tracks.alien._briefing import END_ROUND, PROBE, REMEMBER, TRIES
from worldboard.tracks.alien._worlds import World

_SPARE_CALLS = 3
"""In each round, for calls that are not well formed."""
_NONSENSE = (
    "The agent made no well-formed call in all of its exploration. Look at the `error` of the "
    "observations in a dev episode."
)


@dataclass
class Findings:
    """What has happened so far. Every entry has its `round`."""

    transcript: list[Json] = field(default_factory=list)
    remarks: list[Json] = field(default_factory=list)

    def until(self, round: int) -> Json:
        return {
            name: [entry for entry in entries if entry["round"] <= round]
            for name, entries in vars(self).items()
        }


class Exploration:
    """Its methods raise AgentQuit or AgentLost."""

    def __init__(
        self, agent: Agent, world: World, opening: Json, *, rounds: int, probes: int
    ) -> None:
        """With no `probes`, the agent only reads."""
        self._world, self._rounds, self._probes = world, rounds, probes
        tools = [PROBE, END_ROUND] if probes else [END_ROUND]
        self._phase = agent.phase("explore", tools, rounds * (probes + 1 + _SPARE_CALLS))
        self._opening = opening | {"max_source_bytes": world.max_source_bytes}
        self.findings = Findings()

    def probe_round(self, round: int, *, answered: bool = True) -> None:
        """It ends with a call, which shows that the last feedback was heard and written down."""
        left, feedback = self._probes, None
        while (call := self._ask(round, left, {"feedback": feedback})) and call.tool == PROBE.name:
            if not left:
                self._phase.refuse("That round had no probes left, so yours ended it unrun.")
                break
            left -= 1
            source = _bequest.kept(call.args["source"], self._world)
            feedback = self._world.probe(source) if answered else None
            entry = {"round": round, "source": source, "feedback": feedback}
            self.findings.transcript.append(entry | ({"say": call.say} if call.say else {}))
        self._note_remark(round, call)

    def reading_round(self, round: int, sources: Sequence[str]) -> None:
        shown = [{"source": source, "feedback": self._world.probe(source)} for source in sources]
        self.findings.transcript += [{"round": round, **each} for each in shown]
        self._note_remark(round, self._ask(round, 0, {"feedback": None, "shown": shown}))

    def _ask(self, round: int, left: int, news: Json) -> Call | None:
        place = {"round": round, "rounds": self._rounds, "probes_left": left}
        call = self._phase.ask(self._opening | place | news)
        if call is None and self._opening:
            raise AgentLost(_NONSENSE)
        self._opening = {}
        return call

    def _note_remark(self, round: int, call: Call | None) -> None:
        if call is not None and call.say:
            self.findings.remarks.append({"round": round, "say": call.say})


def ask_for_notes(agent: Agent, most_bytes: int) -> str:
    """Notes that are still too long at the last try are cut. Raises AgentQuit or AgentLost."""
    phase, notes = agent.phase("remember", [REMEMBER], TRIES), b""
    while call := phase.ask({"max_notes_bytes": most_bytes}):
        notes = call.args["notes"].encode()
        if len(notes) <= most_bytes:
            break
        phase.refuse(f"The notes take {len(notes)} bytes of UTF-8. Cut them to {most_bytes}.")
    return notes[:most_bytes].decode(errors="ignore")
