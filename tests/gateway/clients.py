"""The stock SDKs on a line, reached over loopback as from a sandbox."""

import json
import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import anthropic
import httpx
import openai

ASKED = [{"role": "user", "content": "What now?"}]
# Loading the system's certificates for each client would be most of the tests' time.
NO_TLS = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False}
WAYS = [f"{api} {how}" for api in ("chat", "responses", "messages") for how in ("whole", "stream")]
STREAMS = [way for way in WAYS if "stream" in way]
STATUS_ERRORS = (openai.APIStatusError, anthropic.APIStatusError)
API_ERRORS = (openai.APIError, anthropic.APIError)


@dataclass
class Heard:
    text: str
    thinking: str
    call: tuple[str, dict] | None


class Plugged:
    def __init__(self, line):
        self.line, self.connections = line, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.environment = line.environment(self.url)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError), self._listener:
            while connection := self._listener.accept()[0]:
                self.connections += 1
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.line.serve, args=(connection,), daemon=True).start()

    def close(self):
        self.line.close()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _client(self, sdk, kind, prefix):
        url, key = (self.environment[f"{prefix}_{name}"] for name in ("BASE_URL", "API_KEY"))
        return kind(base_url=url, api_key=key, http_client=sdk.DefaultHttpxClient(**NO_TLS))

    @cached_property
    def openai(self):
        return self._client(openai, openai.OpenAI, "OPENAI")

    @cached_property
    def anthropic(self):
        return self._client(anthropic, anthropic.Anthropic, "ANTHROPIC")

    @cached_property
    def http(self):
        return httpx.Client(base_url=self.url, timeout=60, **NO_TLS)

    def ask(self, way="chat whole", **more):
        api, how = way.split()
        return getattr(self, f"_{api}")(how == "stream", {"model": "small"} | more)

    def _chat(self, streams, given):
        given = {"messages": ASKED} | given
        if streams:
            with self.openai.chat.completions.stream(**given) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = self.openai.chat.completions.create(**given).choices[0].message
        calls = [
            (c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()
        ]
        return Heard(message.content, getattr(message, "reasoning_content", ""), *calls or [None])

    def _responses(self, streams, given):
        given = {"input": ASKED} | given
        if streams:
            with self.openai.responses.stream(**given) as stream:
                response = stream.get_final_response()
        else:
            response = self.openai.responses.create(**given)
        items = {item.type: item for item in response.output}
        thought, call = items.get("reasoning"), items.get("function_call")
        return Heard(
            response.output_text,
            thought.summary[0].text if thought else "",
            call and (call.name, json.loads(call.arguments)),
        )

    def _messages(self, streams, given):
        given = {"messages": ASKED, "max_tokens": 2000} | given
        if streams:
            with self.anthropic.messages.stream(**given) as stream:
                message = stream.get_final_message()
        else:
            message = self.anthropic.messages.create(**given)
        blocks = {block.type: block for block in message.content}
        thought, call = blocks.get("thinking"), blocks.get("tool_use")
        return Heard(
            blocks["text"].text,
            thought.thinking if thought else "",
            call and (call.name, call.input),
        )
