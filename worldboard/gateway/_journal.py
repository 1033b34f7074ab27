"""What is kept of an episode's requests, and what is kept out."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from worldboard.gateway._apis import Api
from worldboard.gateway._errand import Errand
from worldboard.gateway._faults import Refusal
from worldboard.gateway._json import Json, encode, text_at, texts_in, with_texts
from worldboard.gateway._redaction import Redactor
from worldboard.schemas import Exchange

_SAMPLING = frozenset(
    """temperature top_p top_k min_p seed n stop stop_sequences frequency_penalty presence_penalty
    repetition_penalty repeat_penalty max_tokens max_completion_tokens max_output_tokens reasoning
    reasoning_effort verbosity thinking think enable_thinking chat_template_kwargs output_config
    tool_choice parallel_tool_calls""".split()  # noqa: SIM905
)
_LONGEST_SETTING = 500
_MEDIA = frozenset({"data", "file_data", "url", "image_url"})
_MOST_UNSENT = 100
"""Requests that went nowhere cost nothing, so no budget bounds them."""


@dataclass(frozen=True)
class Asked:
    turn: int
    api: Api
    data: bytes
    body: Json


class Journal:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._redactor = Redactor()
        self._under_way: dict[Errand, object] = {}
        self._unsent = 0
        self.exchanges: list[Exchange] = []

    @property
    def cost(self) -> dict[str, float]:
        sent = [each for each in self.exchanges if each.upstream is not None]
        if not sent:
            return {}
        read = sum(each.input_tokens for each in sent)
        written = sum(each.output_tokens for each in sent)
        return {
            "requests": len(sent),
            "input_tokens": read,
            "output_tokens": written,
            "tokens": read + written,
            "usd": sum(each.usd for each in sent),
            "model_seconds": sum(each.seconds for each in sent),
        }

    def redact(self, data: bytes) -> bytes:
        self._catch_up()
        return self._redactor.redact(data)

    @contextmanager
    def following(self, errand: Errand) -> Iterator[None]:
        """Meanwhile, thinking is known as soon as the agent could print it."""
        self._catch_up()
        self._redactor.note_prompt(texts_in(errand.request.body, _MEDIA))
        with self._lock:
            self._under_way[errand] = object()
        try:
            yield
        finally:
            with self._lock:
                self._note(errand, self._under_way.pop(errand))

    def record_unsent(self, asked: Asked, refusal: Refusal) -> None:
        with self._lock:
            self._unsent += 1
            if self._unsent > _MOST_UNSENT:
                return
        self._add(asked, upstream=None, status=refusal.status, attempts=0)

    def record(self, asked: Asked, errand: Errand, refusal: Refusal | None) -> None:
        request, attempt = errand.request, errand.attempt
        usage = attempt.usage()
        response = None
        if refusal is None or attempt.passed_on:
            response = with_texts(attempt.parted().public, lambda text: errand.scrub(_valid(text)))
        sampling = {
            name: value
            for name, value in errand.sent.items()
            if name in _SAMPLING and len(encode(value)) <= _LONGEST_SETTING
        }
        self._add(
            asked,
            upstream=request.route.name,
            served_model=self._storable(attempt.served_as("model")),
            build=request.model.build or self._storable(attempt.served_as("system_fingerprint")),
            sampling=self._storable(sampling),
            status=refusal.status if refusal else 200,
            response=response,
            input_tokens=usage.input,
            output_tokens=usage.output,
            cached_tokens=usage.cached,
            reasoning_tokens=usage.reasoning,
            estimated=usage.estimated,
            usd=request.spend(usage).usd,
            seconds=attempt.seconds,
            attempts=errand.attempts,
        )

    def _add(self, asked: Asked, **outcome: Any) -> None:
        self.exchanges.append(
            Exchange(
                turn=asked.turn,
                api=asked.api.kind,
                path=f"/v1{asked.api.path}",
                model=self._storable(text_at(asked.body, "model")[:200]),
                request_sha256=hashlib.sha256(asked.data).hexdigest(),
                **outcome,
            )
        )

    def _storable(self, value: Any) -> Any:
        """For what may quote a request, and with it earlier thinking."""
        return with_texts(value, lambda text: _valid(self._redactor.redact_text(text)))

    def _catch_up(self) -> None:
        with self._lock:
            for errand, name in self._under_way.items():
                self._note(errand, name)

    def _note(self, errand: Errand, name: object) -> None:
        parted = errand.attempt.parted()
        self._redactor.note_answer(name, parted.thoughts, parted.said)


def _valid(text: str) -> str:
    """A stream may cut a surrogate pair in two, and only whole ones can be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
