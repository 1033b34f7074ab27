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
from collections.abc import Iterator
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
LONGEST_SAY = 2000
OUT_OF_BUDGET = 402
BLOB = re.compile(r"[A-Za-z0-9+/=]{256,}")
THINKING = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
TOO_LONG = re.compile(r"context|too long|too many tokens", re.IGNORECASE)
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
class Turn:
    """One answer of the model, and what each of its calls brought."""

    message: Json
    """As it came, since providers want their thinking back."""
    words: str
    calls: list[Call]
    results: list[str] = field(default_factory=list)


class Refused(Exception):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"The gateway answered {status}: {body}")
        self.status, self.body = status, body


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
            for call, result in zip(turn.calls, turn.results, strict=True):
                role = {"role": "tool", "tool_call_id": call.id} if call.id else {"role": "user"}
                messages.append(role | {"content": result})
        key = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY')}"}
        answer = post("OPENAI_BASE_URL", "/chat/completions", key, request | {"messages": messages})
        message = {name: value for name, value in answer["choices"][0]["message"].items() if value}
        calls = [
            Call(each["function"]["name"], parsed(each["function"]["arguments"]), each["id"])
            for each in message.get("tool_calls", [])
        ]
        content = message.get("content", "")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        return Turn({"role": "assistant", "content": ""} | message, content, calls)


class Anthropic:
    def __init__(self, settings: Json) -> None:
        self.settings = {"max_tokens": 4096} | settings

    def ask(self, system: str, opening: str, turns: list[Turn], tools: list[Json]) -> Turn:
        messages: list[Json] = [{"role": "user", "content": opening}]
        for turn in turns:
            results = [
                {"type": "tool_result", "tool_use_id": call.id, "content": result}
                if call.id
                else {"type": "text", "text": result}
                for call, result in zip(turn.calls, turn.results, strict=True)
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
        blocks = post("ANTHROPIC_BASE_URL", "/v1/messages", headers, request)["content"]
        return Turn(
            {"role": "assistant", "content": blocks or "(no answer)"},
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            [Call(it["name"], it["input"], it["id"]) for it in blocks if it["type"] == "tool_use"],
        )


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
            return Call(str(tool), parsed(found.get("args") or found.get("arguments")))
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


class Player:
    def __init__(self, episode: Episode, settings: Json) -> None:
        own = {name: settings.pop(name, usual) for name, usual in USUAL.items()}
        is_anthropic = (own["api"] or settings["model"]).startswith(("anthropic", "claude"))
        self.model = (
            Anthropic(settings) if is_anthropic else OpenAI(settings, own["calls"] == "json")
        )
        self.episode, self.notation = episode, Notation()
        self.system = "\n".join(filter(None, (episode.instructions, MANUAL, own["prompt"])))
        self.room: int = own["context_characters"]
        self.keeps_turns = own["memory"] == "transcript"
        # A module beside this file, whose Memory has observe(episode) and recall() -> str.
        self.memory = importlib.import_module("memory").Memory() if own["memory"] == "own" else None
        self.calls_per_phase: int = own["calls_per_phase"]
        self.phase: str | None = None
        self.calls_left = self.granted = 0
        self.turns: list[Turn] = []
        self.latest = self.opening = self.observe()

    def play(self) -> None:
        misses = 0
        while self.episode.running and misses < MOST_MISSES and self.calls_left:
            turn = self.ask()
            words = THINKING.sub("", turn.words).strip()
            if not turn.calls and (written := call_in(words)):
                turn.calls, words = [written], ""
            misses = 0 if turn.calls else misses + 1
            turn.results = list(self.carry_out(turn.calls, words))
            if not turn.calls:
                turn.calls, turn.results = [Call("", {})], ["That was no call. Call a tool."]
            self.turns = [*self.turns, turn] if self.keeps_turns else []
        self.give_up("The model calls no tool." if misses else "calls_per_phase is used up.")

    def ask(self) -> Turn:
        tools = [each for each in self.episode.tool_schemas if each["name"] in self.episode.tools]
        if self.calls_left == 1 < self.episode.calls_left:
            tools = [each for each in tools if each["name"] in ENDINGS] or tools
        while True:
            self.forget_oldest()
            opening = self.opening if self.keeps_turns else self.latest
            if self.memory:
                opening = f"What you remember:\n{self.memory.recall()}\n\nLatest:\n{opening}"
            try:
                return self.model.ask(self.system, self.fitted(opening), self.turns, tools)
            except Refused as refusal:
                if refusal.status not in (400, 413) or not TOO_LONG.search(refusal.body):
                    raise
                self.room = min(self.room, self.size()) // 2
                if self.room < 200:
                    raise
                for turn in self.turns:
                    turn.results = list(map(self.fitted, turn.results))

    def carry_out(self, calls: list[Call], words: str) -> Iterator[str]:
        """In order, until one fails or the phase ends."""
        episode, phase, stopped = self.episode, self.episode.phase, False
        for number, call in enumerate(calls):
            if stopped:
                yield "Not carried out, as things changed with the call before it."
                continue
            say = words[:LONGEST_SAY] if number == 0 and words else None
            args = self.notation.read(call.args) if isinstance(call.args, dict) else call.args
            episode.send({"tool": call.tool, "args": args, **({"say": say} if say else {})})
            self.latest = self.observe()
            stopped = bool(episode.error) or episode.phase != phase or self.calls_left <= 1
            yield self.fitted(self.latest)

    def observe(self) -> str:
        if self.memory and self.episode.running:
            self.memory.observe(self.episode)
        # A phase whose calls do not count down has begun afresh, under the same name.
        goes_on = self.episode.phase == self.phase and self.episode.calls_left < self.granted
        own_limit = self.calls_left - 1 if goes_on else self.calls_per_phase
        self.phase, self.granted = self.episode.phase, self.episode.calls_left
        self.calls_left = min(own_limit, self.granted)
        return self.notation.write(self.episode, self.calls_left)

    def forget_oldest(self) -> None:
        """Many turns at once, so that a provider's cache of the prompt mostly holds."""
        if self.size() > self.room:
            while len(self.turns) > 1 and self.size() > self.room * 2 // 3:
                del self.turns[0]

    def size(self) -> int:
        said = (len(json.dumps(turn.message)) + sum(map(len, turn.results)) for turn in self.turns)
        return len(self.fitted(self.opening if self.keeps_turns else self.latest)) + sum(said)

    def fitted(self, text: str) -> str:
        half = self.room // 4
        return text if len(text) <= 2 * half else f"{text[:half]} [cut] {text[-half:]}"

    def give_up(self, why: str) -> None:
        """By `finish` where that claims nothing, as `quit` would throw away what is done."""
        if not self.episode.running:
            return
        print(why)
        needs = {it["name"]: it["parameters"]["required"] for it in self.episode.tool_schemas}
        can_finish = "finish" in self.episode.tools and not needs["finish"]
        self.episode.call("finish" if can_finish else "quit", say=why[:LONGEST_SAY])


def main() -> None:
    settings = json.loads(Path(__file__).with_name("settings.json").read_bytes())
    if not settings.get("model"):
        sys.exit('settings.json names no model. Add one, as in {"model": "NAME"}.')
    player = Player(Episode(), settings)
    try:
        player.play()
    except Refused as refusal:
        if refusal.status != OUT_OF_BUDGET:
            sys.exit(str(refusal))
        player.give_up(str(refusal))


if __name__ == "__main__":
    main()
