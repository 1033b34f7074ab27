"""A language model plays any track, from the instructions and tool schemas that it is sent.

settings.json names the model. Requests go to the site's gateway, which holds the key.
"""

import importlib
import json
import os
import re
import string
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from worldboard.agent import Episode

Json = dict[str, Any]

USUAL = {
    "api": None,
    "calls": "tools",
    "memory": "transcript",
    "context_characters": 200_000,
    "calls_per_phase": 10**9,
    "prompt": "",
}
"""The settings that the agent reads. All others go into each request as they are."""
MOST_MISSES = 5
ENDINGS = ("go_to_test", "choose", "report_change", "end_round", "finish")
"""The tools that are still offered for the last of `calls_per_phase`."""
PASSES = ("finish", "end_round", "remember", "report", "answer")
"""The tools that claim nothing, if all that they need is text or objects and those are empty."""
BLANKS = {"string": "", "object": {}}
LONGEST_SAY = 2000
LEAST_ROOM = 200
OUT_OF_BUDGET = 402
BLOB = re.compile(r"[A-Za-z0-9+/=]{256,}")
THINKING = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
TOO_LONG = re.compile(r"context|too long|too large|too many tokens", re.IGNORECASE)
NOT_MADE = "Not carried out, as things changed with the call before it."
MANUAL = """
Act by calling a tool. Each call is answered by an observation, in JSON. A grid is shown as rows of
letters, with a key. Long binary data is shown as a name such as <blob 3>, which you can give as an
argument in its place."""


@dataclass
class Call:
    tool: str
    args: Any
    id: str = ""


@dataclass
class Result:
    call_id: str
    """Empty where the provider knows of no call."""
    text: str


@dataclass
class Turn:
    """One answer of the model, and what each of its calls brought."""

    message: Json
    """With its thinking, which providers want back."""
    words: str
    calls: list[Call]
    results: list[Result] = field(default_factory=list)


class Refused(Exception):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"The gateway answered {status}: {body}")
        self.status = status
        self.is_too_long = status == 413 or (status == 400 and bool(TOO_LONG.search(body)))


class OpenAI:
    """Chat completions, which most local servers speak too."""

    def __init__(self, settings: Json, as_json: bool) -> None:
        self.settings, self.as_json = settings, as_json

    def ask(self, system: str, opening: str, turns: list[Turn], tools: list[Json]) -> Turn:
        request = dict(self.settings)
        if self.as_json:
            listing = "\n".join(f"{each['name']}: {each['description']}" for each in tools)
            system += f'\nAnswer only with {{"tool": NAME, "args": {{...}}}}. Tools:\n{listing}'
            schema = {"name": "call", "schema": {"anyOf": list(map(call_schema, tools))}}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        else:
            request["tools"] = [{"type": "function", "function": each} for each in tools]
        messages = [{"role": "system", "content": system}, {"role": "user", "content": opening}]
        for turn in turns:
            messages.append(turn.message)
            messages += [
                {"role": "tool", "tool_call_id": result.call_id, "content": result.text}
                if result.call_id
                else {"role": "user", "content": result.text}
                for result in turn.results
            ]
        key = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY')}"}
        answer = post("OPENAI_BASE_URL", "/chat/completions", key, request | {"messages": messages})
        return self.read(answer["choices"][0]["message"])

    def read(self, answer: Json) -> Turn:
        message = {name: value for name, value in answer.items() if value}
        calls = []
        for each in message.get("tool_calls", []):
            function, args = each["function"], parsed(each["function"].get("arguments"))
            calls.append(Call(function["name"], args, each.get("id") or uuid.uuid4().hex[:9]))
            # Some servers write calls that they then refuse to read: cut short, or with no id.
            each["id"] = calls[-1].id
            if not (isinstance(args, dict) and function.get("arguments")):
                function["arguments"] = "{}"
        content = message.get("content", "")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        return Turn({"role": "assistant", "content": ""} | message, content, calls)


class Anthropic:
    def __init__(self, settings: Json) -> None:
        self.settings = {"max_tokens": 16_384} | settings

    def ask(self, system: str, opening: str, turns: list[Turn], tools: list[Json]) -> Turn:
        messages: list[Json] = [{"role": "user", "content": opening}]
        for turn in turns:
            results = [
                {"type": "tool_result", "tool_use_id": result.call_id, "content": result.text}
                if result.call_id
                else {"type": "text", "text": result.text}
                for result in turn.results
            ]
            messages += [turn.message, {"role": "user", "content": results}]
        described = [
            {"name": it["name"], "description": it["description"], "input_schema": it["parameters"]}
            for it in tools
        ]
        request = self.settings | {"system": system, "tools": described, "messages": messages}
        headers = {
            "x-api-key": os.environ.get("ANTHROPIC_API_KEY", ""),
            "anthropic-version": "2023-06-01",
        }
        return self.read(post("ANTHROPIC_BASE_URL", "/v1/messages", headers, request)["content"])

    def read(self, answer: list[Json]) -> Turn:
        # The API writes blank text, and answers that end in mid-thought, but takes neither back.
        blocks = [it for it in answer if it["type"] != "text" or it["text"].strip()]
        words = "".join(it["text"] for it in blocks if it["type"] == "text")
        calls = [Call(b["name"], b["input"], b["id"]) for b in blocks if b["type"] == "tool_use"]
        content = blocks if words or calls else "(no answer)"
        return Turn({"role": "assistant", "content": content}, words, calls)


def post(variable: str, path: str, headers: dict[str, str], body: Json) -> Any:
    """Once, and with no time limit: the gateway does the waiting and the retrying."""
    if variable not in os.environ:
        sys.exit("There is no model gateway here. List an upstream, as docs/gateway.md describes.")
    request = urllib.request.Request(
        os.environ[variable].rstrip("/") + path,
        json.dumps(body).encode(),
        {"Content-Type": "application/json", **headers},
    )
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise Refused(error.code, error.read().decode(errors="replace")[:1000]) from None


def call_schema(tool: Json) -> Json:
    return {
        "type": "object",
        "properties": {"tool": {"const": tool["name"]}, "args": tool["parameters"]},
        "required": ["tool", "args"],
        "additionalProperties": False,
    }


def parsed(arguments: Any) -> Any:
    """What is no JSON is passed on as it is, and the world says what is wrong with it."""
    with suppress(TypeError, ValueError):
        return json.loads(arguments or "{}")
    return arguments


def call_in(words: str) -> Call | None:
    """For models that write a call into their text."""
    for brace in re.finditer(r"\{", words):
        with suppress(ValueError, KeyError, RecursionError):
            found, _ = json.JSONDecoder().raw_decode(words, brace.start())
            tool = found.get("tool") or found["name"]
            args = found.get("args") or found.get("arguments") or found.get("parameters")
            return Call(str(tool), parsed(args))
    return None


class Notation:
    """Writes observations in few tokens, with the same letter for a colour throughout."""

    def __init__(self) -> None:
        self.letters: dict[str, str] = {}
        self.blobs: dict[str, str] = {}

    def write(self, episode: Episode, calls_left: int) -> str:
        shown = {"phase": episode.phase, "calls_left": calls_left}
        shown |= {"error": episode.error} if episode.error else {}
        return json.dumps(
            shown | {"data": self.shorten(episode.data)}, ensure_ascii=False, separators=(",", ":")
        )

    def shorten(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.shorten(each) for name, each in value.items()}
        if isinstance(value, list):
            return self.grid(value) or [self.shorten(each) for each in value]
        if isinstance(value, str) and BLOB.fullmatch(value):
            return self.blobs.setdefault(value, f"<blob {len(self.blobs)}>")
        return value

    def grid(self, rows: list[Any]) -> Json | None:
        if len(rows) < 3 or not all(isinstance(it, list) and len(it) == len(rows) for it in rows):
            return None
        if not all(isinstance(cell, str) and cell.isalpha() for row in rows for cell in row):
            return None
        names = dict.fromkeys(cell for row in rows for cell in row)
        if len(self.letters | names) > len(string.ascii_letters):
            return None
        for name in (name for name in names if name not in self.letters):
            free = (it for it in name + string.ascii_letters if it not in self.letters.values())
            self.letters[name] = next(free)
        return {
            "key": {self.letters[name]: name for name in names},
            "rows": ["".join(self.letters[cell] for cell in row) for row in rows],
        }

    def read(self, args: Json) -> Json:
        by_name = {name: blob for blob, name in self.blobs.items()}
        return {key: by_name.get(it, it) if isinstance(it, str) else it for key, it in args.items()}


class Conversation:
    """What the model is shown: an observation and the turns since, in `room` characters."""

    def __init__(self, opening: str, room: int) -> None:
        self.opening, self.room = opening, room
        self.turns: list[Turn] = []
        self.doorway: tuple[Turn, Result] | None = None
        """Where the present phase was first shown."""

    def ask_afresh(self, text: str) -> None:
        """A phase that begins again takes its own place, so that its questions do not pile up."""
        if self.doorway:
            turn, result = self.doorway
            result.text = text
            while self.turns and self.turns[-1] is not turn:
                self.turns.pop()
            self.turns = self.turns or [turn]

    def size(self) -> int:
        said = sum(len(json.dumps(turn.message)) for turn in self.turns)
        heard = sum(len(result.text) for turn in self.turns for result in turn.results)
        return len(self.cut(self.opening)) + said + heard

    def cut(self, text: str) -> str:
        end = self.room // 4
        return text if len(text) <= 2 * end else f"{text[:end]} [cut] {text[-end:]}"

    def forget_oldest(self) -> None:
        """Many turns at once, so that a provider's cache of the prompt mostly holds."""
        if self.size() <= self.room:
            return
        while len(self.turns) > 1 and self.size() > self.room * 2 // 3:
            del self.turns[0]
        # One answer may hold many calls, and each must keep a result.
        for turn in self.turns:
            seen = [result for result in turn.results if result.text != NOT_MADE]
            for result in seen[:-1]:
                if self.size() > self.room:
                    result.text = "[cut]"

    def halve(self) -> None:
        self.room = min(self.room, self.size()) // 2
        for turn in self.turns:
            for result in turn.results:
                result.text = self.cut(result.text)


class Player:
    def __init__(self, episode: Episode, settings: Json) -> None:
        own = {name: settings.pop(name, usual) for name, usual in USUAL.items()}
        is_anthropic = (own["api"] or settings["model"]).startswith(("anthropic", "claude"))
        self.model = (
            Anthropic(settings) if is_anthropic else OpenAI(settings, own["calls"] == "json")
        )
        self.episode, self.notation = episode, Notation()
        self.system = "\n".join(filter(None, (episode.instructions, MANUAL, own["prompt"])))
        self.keeps_turns = own["memory"] == "transcript"
        # A module beside this file, whose Memory has observe(episode) and recall() -> str.
        self.memory = importlib.import_module("memory").Memory() if own["memory"] == "own" else None
        self.calls_per_phase: int = own["calls_per_phase"]
        self.phase: str | None = None
        self.calls_left = self.granted = 0
        self.goes_on = False
        self.refusal = ""
        """Why the model can be asked no more."""
        self.conversation = Conversation(self.observe(), own["context_characters"])

    def play(self) -> None:
        misses = 0
        while self.episode.running:
            if misses == MOST_MISSES or not self.calls_left or self.refusal:
                why = "The model calls no tool." if misses else "calls_per_phase is used up."
                self.give_up(self.refusal or why)
                misses = 0
                continue
            try:
                misses = 0 if self.take_turn() else misses + 1
            except Refused as refusal:
                if refusal.status != OUT_OF_BUDGET:
                    raise
                self.refusal = str(refusal)

    def take_turn(self) -> bool:
        """False if the model made no call."""
        turn = self.ask()
        words = THINKING.sub("", turn.words).strip()
        if not turn.calls and (written := call_in(words)):
            turn.calls, words = [written], ""
        self.conversation.turns.append(turn)
        if turn.calls:
            self.carry_out(turn, words[:LONGEST_SAY])
        else:
            turn.results.append(Result("", "That was no call. Call a tool."))
        return bool(turn.calls)

    def ask(self) -> Turn:
        tools = [each for each in self.episode.tool_schemas if each["name"] in self.episode.tools]
        if self.calls_left == 1 < self.episode.calls_left:
            tools = [each for each in tools if each["name"] in ENDINGS] or tools
        shown = self.conversation
        while True:
            shown.forget_oldest()
            opening = shown.opening
            if self.memory:
                opening = f"What you remember:\n{self.memory.recall()}\n\nLatest:\n{opening}"
            try:
                return self.model.ask(self.system, shown.cut(opening), shown.turns, tools)
            except Refused as refusal:
                shown.halve()
                if not refusal.is_too_long or shown.room < LEAST_ROOM:
                    raise

    def carry_out(self, turn: Turn, words: str) -> None:
        """Its calls in order, until one fails or the phase ends."""
        phase = self.episode.phase
        for number, call in enumerate(turn.calls):
            say = {"say": words} if words and number == 0 else {}
            args = self.notation.read(call.args) if isinstance(call.args, dict) else call.args
            self.episode.send({"tool": call.tool, "args": args, **say})
            latest = self.observe()
            turn.results.append(Result(call.id, self.conversation.cut(latest)))
            if self.episode.error or not self.goes_on or self.calls_left <= 1:
                break
        if self.episode.phase != phase:
            self.conversation.doorway = turn, turn.results[-1]
        elif not self.goes_on:
            self.conversation.ask_afresh(turn.results[-1].text)
        turn.results += [Result(call.id, NOT_MADE) for call in turn.calls[len(turn.results) :]]
        if not self.keeps_turns:
            self.conversation = Conversation(latest, self.conversation.room)

    def observe(self) -> str:
        if self.memory and self.episode.running:
            self.memory.observe(self.episode)
        # A phase whose calls do not count down has begun afresh, under the same name.
        self.goes_on = self.episode.phase == self.phase and self.episode.calls_left < self.granted
        own_limit = max(0, self.calls_left - 1) if self.goes_on else self.calls_per_phase
        self.phase, self.granted = self.episode.phase, self.episode.calls_left
        self.calls_left = min(own_limit, self.granted)
        return self.notation.write(self.episode, self.calls_left)

    def give_up(self, why: str) -> None:
        """By a call that claims nothing, if there is one, as `quit` throws away what is to come."""
        print(why)
        call = Call("quit", {})
        for tool in self.episode.tool_schemas:
            takes = tool["parameters"]
            args = {it: BLANKS.get(takes["properties"][it].get("type")) for it in takes["required"]}
            is_offered = tool["name"] in PASSES and tool["name"] in self.episode.tools
            if is_offered and None not in args.values():
                call = Call(tool["name"], args)
        written = json.dumps({"tool": call.tool, "args": call.args})
        turn = Turn({"role": "assistant", "content": written}, "", [call])
        self.conversation.turns.append(turn)
        self.carry_out(turn, why[:LONGEST_SAY])


def main() -> None:
    settings = json.loads(Path(__file__).with_name("settings.json").read_bytes())
    if not settings.get("model"):
        sys.exit('settings.json names no model. Add one, as in {"model": "NAME"}.')
    player = Player(Episode(), settings)
    try:
        player.play()
    except Refused as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main()
