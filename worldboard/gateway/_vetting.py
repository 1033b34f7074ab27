"""Refuses whatever would have a provider reach the internet, or keep state between episodes.

It lists what is allowed, since providers add features faster than anyone lists them.
"""

import re
from collections.abc import Collection
from typing import Any

from worldboard.gateway._faults import Refusal
from worldboard.gateway._json import Json, object_at, objects_at, text_at

_STATE = "would keep or read state at the provider. Send the whole conversation each time"
_INTERNET = "would have the provider run tools or reach the internet. Use tools of your own"
_REMOTE = "names content that the provider would fetch. Send it inline, as base64"
_PRICE = "would change the price. Leave it out"
_UNKNOWN = "is not a field that the gateway passes on. Leave it out, or ask the organiser"

_REASONS = {
    **dict.fromkeys(("store", "previous_response_id", "conversation", "background"), _STATE),
    **dict.fromkeys(("prompt", "container", "diagnostics"), _STATE),
    **dict.fromkeys(("web_search_options", "mcp_servers", "plugins"), _INTERNET),
    **dict.fromkeys(("service_tier", "speed", "inference_geo", "audio"), _PRICE),
}
# They change no answer. Some would show an episode's text in the provider's dashboard, and the
# others only tune a cache that works without them.
_DROPPED = frozenset(
    """metadata user safety_identifier prompt_cache_key prompt_cache_retention
    prompt_cache_options""".split()  # noqa: SIM905
)
_IDLE_VALUES: tuple[object, ...] = (
    None,
    False,
    [],
    "auto",
    "default",
    "standard",
    "standard_only",
    ["text"],
)

_AGENTS_TOOL = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|(bash|text_editor|memory|computer)_\d{8}"
)
_PART_TYPES = frozenset(
    """message text input_text output_text refusal image image_url input_image input_audio file
    input_file document search_result base64 content function custom tool_use tool_result
    function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
    local_shell_call_output shell_call shell_call_output apply_patch_call apply_patch_call_output
    thinking redacted_thinking reasoning reasoning_text summary_text""".split()  # noqa: SIM905
)
# Nothing under these keys is fetched, and they may have any shape.
_OPAQUE = frozenset(
    """input arguments parsed parsed_arguments action operation outcome annotations citations
    logprobs cache_control caller reasoning_details""".split()  # noqa: SIM905
)
_BYTES_OF_MEDIA_FOR_ONE_OF_TEXT = 25
_BETAS = re.compile(
    r"(interleaved-thinking|thinking-[a-z-]+|structured-outputs|prompt-caching|token-counting"
    r"|token-efficient-tools|fine-grained-tool-streaming|output-\d+k|computer-use|pdfs|effort"
    r"|extended-cache-ttl|context-management|model-context-window-exceeded|task-budgets)-[\d-]{10}"
)


def vetted(body: Json, fields: Collection[str]) -> Json:
    """The fields to pass on. Raises Refusal."""
    for name, value in body.items():
        if name not in fields and name not in _DROPPED and value not in _IDLE_VALUES:
            raise _refused(name, _REASONS.get(name, _UNKNOWN))
    if object_at(body, "reasoning").get("experimental"):
        raise _refused("reasoning.experimental", _STATE)
    for edit in objects_at(object_at(body, "context_management"), "edits"):
        # Compaction is sampled apart, and left out of the usage that is metered.
        if not text_at(edit, "type").startswith("clear_"):
            raise _refused(f"The edit {edit.get('type')!s:.40}", _PRICE)
    _check_tools(body.get("tools"))
    choice = object_at(body, "tool_choice")
    _check_tools(choice.get("tools"))
    if choice.get("type") not in ("auto", "any", "none", "tool", "allowed_tools"):
        _check_tools([choice])
    return {name: value for name, value in body.items() if name in fields}


def media_discount(node: Any, place: str) -> int:
    """Checks a conversation, and gives the bytes by which inline media overstate its tokens."""
    if isinstance(node, list):
        return sum(media_discount(child, f"{place}[{i}]") for i, child in enumerate(node))
    if not isinstance(node, dict):
        return 0
    if node.get("id") and not (node.get("type") or node.get("role") or node.get("function")):
        raise _refused(place, _STATE)
    discount = 0
    for spelt, value in node.items():
        # Servers written in Go match keys in any case.
        key, here = spelt.casefold(), f"{place}.{spelt}"
        if value is None or key in _OPAQUE:
            continue
        if key == "type" and str(value) not in _PART_TYPES:
            reasons = {"url": _REMOTE, "item_reference": _STATE}
            raise _refused(f"{here} = {value!r:.40}", reasons.get(str(value), _INTERNET))
        if key in ("file_id", "container_id"):
            raise _refused(here, _REMOTE)
        if key == "tools":
            _check_tools(value)
        elif not isinstance(value, str):
            discount += media_discount(value, here)
        elif key.endswith("url") or (key in ("data", "file_data") and node.get("type") != "text"):
            if not value.startswith("data:") and (key.endswith("url") or ":" in value):
                raise _refused(here, _REMOTE)
            discount += len(value) - len(value) // _BYTES_OF_MEDIA_FOR_ONE_OF_TEXT
    return discount


def anthropic_headers(given: dict[str, str]) -> dict[str, str]:
    """The only two of an agent's headers that are read."""
    version = given.get("anthropic-version", "")
    dated = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", version)
    headers = {"anthropic-version": version if dated else "2023-06-01"}
    if betas := given.get("anthropic-beta", "").replace(",", " ").split():
        for beta in betas:
            if not (beta.isascii() and _BETAS.fullmatch(beta)):
                raise _refused(f"The beta {beta}", "is not one that the gateway passes on")
        headers["anthropic-beta"] = ",".join(betas)
    return headers


def _check_tools(tools: Any) -> None:
    if tools is None:
        return
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise _refused("tools", "must be a list of objects")
    for tool in tools:
        for kind in (value for key, value in tool.items() if key.casefold() == "type"):
            local = kind == "shell" and object_at(tool, "environment").get("type") == "local"
            if not (kind is None or local or _AGENTS_TOOL.fullmatch(str(kind))):
                raise _refused(f"The tool {kind!s:.40}", _INTERNET)
        _check_tools(tool.get("tools"))


def _refused(what: str, why: str) -> Refusal:
    return Refusal(400, "not_allowed", f"{what[:120]} {why}.")
