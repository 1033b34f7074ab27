"""OpenAI's chat completions, which most local servers speak too."""

from worldboard.gateway._apis._api import Api, Assembly, Role, extend, names
from worldboard.gateway._config import Upstream
from worldboard.gateway._json import Json, count_at, object_at, objects_at
from worldboard.gateway._metering import Usage

_SAID_ONCE = names("role id type name format")


class Chat(Api):
    kind = "openai"
    path = "/chat/completions"
    fields = names(
        """model messages stream stream_options tools tool_choice parallel_tool_calls functions
        function_call response_format prediction n seed stop temperature top_p frequency_penalty
        presence_penalty logit_bias logprobs top_logprobs reasoning_effort verbosity
        top_k min_p repetition_penalty repeat_penalty chat_template_kwargs reasoning
        reasoning_format thinking think enable_thinking"""
    )
    limit_fields = ("max_completion_tokens", "max_tokens")
    answer_field = "choices"

    def additions(self, body: Json, upstream: Upstream, output_tokens: int) -> Json:
        added: Json = {"max_tokens": output_tokens}
        if upstream.is_openai_itself:
            added = {"max_completion_tokens": output_tokens, "store": False}
        if body.get("stream"):
            added["stream_options"] = object_at(body, "stream_options") | {"include_usage": True}
        return added

    def assembly(self) -> Assembly:
        return _Chunks()

    def usage(self, answer: Json) -> Usage:
        usage = object_at(answer, "usage")
        prompt, details = (
            count_at(usage, "prompt_tokens"),
            object_at(usage, "prompt_tokens_details"),
        )
        return Usage(
            prompt,
            # Some providers count reasoning in the total alone.
            max(count_at(usage, "completion_tokens"), count_at(usage, "total_tokens") - prompt),
            cached=count_at(details, "cached_tokens") or count_at(usage, "prompt_cache_hit_tokens"),
            written=count_at(details, "cache_write_tokens"),
            reasoning=count_at(object_at(usage, "completion_tokens_details"), "reasoning_tokens"),
        )


class _Chunks(Assembly):
    def __init__(self) -> None:
        self._head: Json = {}
        self._choices: dict[int, Json] = {}

    def add(self, event: Json) -> Role:
        self._head |= {key: value for key, value in event.items() if value}
        choices = objects_at(event, "choices")
        role = Role.USAGE if event.get("usage") and not choices else Role.PREAMBLE
        for choice in choices:
            index, delta = count_at(choice, "index"), object_at(choice, "delta")
            whole = self._choices.setdefault(index, {"index": index, "message": {}})
            _merge(whole["message"], delta)
            whole["finish_reason"] = choice.get("finish_reason") or whole.get("finish_reason")
            if whole["finish_reason"] or any(delta[key] for key in delta if key != "role"):
                role = Role.CONTENT
        return role

    def answer(self) -> Json:
        return self._head | {"object": "chat.completion", "choices": list(self._choices.values())}

    @property
    def finished(self) -> bool:
        return bool(self._choices) and all(each["finish_reason"] for each in self._choices.values())


def _merge(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if isinstance(value, dict):
            whole[key] = object_at(whole, key)
            _merge(whole[key], value)
        elif isinstance(value, list):
            whole[key] = items = objects_at(whole, key)
            for item in objects_at(delta, key):
                index = item.get("index")
                begun = [each for each in items if index is not None and each.get("index") == index]
                if not begun:
                    items.append({})
                _merge(begun[0] if begun else items[-1], item)
        elif isinstance(value, str) and key not in _SAID_ONCE:
            extend(whole, key, value)
        elif value is not None and value != "":
            whole[key] = value
