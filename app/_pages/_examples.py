"""The shortest call of an API operation, with curl and in Python."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

_JSON, _FORM, _BYTES = "application/json", "multipart/form-data", "application/octet-stream"


@dataclass(frozen=True)
class Example:
    operation: Mapping[str, Any]
    """As in the OpenAPI document, with its `path` and its `method`."""
    root: str
    known: Mapping[str, str]
    """Real values of parameters. Any other is shown as its name in capitals."""

    @property
    def needs_token(self) -> bool:
        return {} not in self.operation.get("security", [{}])

    @property
    def curl(self) -> str:
        method, (kind, fields) = self.operation["method"], self._body
        options = ['-H "Authorization: Bearer $WORLDBOARD_TOKEN"'] * self.needs_token
        if kind == _FORM:
            options += [f"-F {shlex.quote(f'{name}={value}')}" for name, value in fields.items()]
            options.append("-F file=@FILE")
        elif kind:
            data = "@FILE" if kind == _BYTES else shlex.quote(json.dumps(fields))
            options += [f"-H 'Content-Type: {kind}'", f"--data-binary {data}"]
        flags = f"-X {method} " if method != "GET" else "-OJ " * (self._answer == "bytes")
        return " \\\n  ".join([f"curl {flags}{shlex.quote(self._address)}", *options])

    @property
    def python(self) -> str:
        kind, fields = self._body
        token = """headers={"Authorization": f"Bearer {os.environ['WORLDBOARD_TOKEN']}"}"""
        arguments = [json.dumps(self._address), *[token] * self.needs_token]
        if kind == _FORM:
            arguments += [f"data={json.dumps(fields)}"] * bool(fields)
            arguments.append('files={"file": open("FILE", "rb")}')
        elif kind == _JSON:
            arguments.append(f"json={json.dumps(fields)}")
        elif kind:
            arguments.append('content=open("FILE", "rb").read()')
        inside = "".join(f"\n    {each}," for each in arguments) + "\n"
        call = f'request("{self.operation["method"]}", {inside})'
        if self.operation["method"] != "DELETE" or not kind:
            call = (
                f"{self.operation['method'].lower()}({inside if arguments[1:] else arguments[0]})"
            )
        use = {"json": "json()", "text": "text", "bytes": "content", None: "status_code"}
        return (
            f"{'import os, httpx' if self.needs_token else 'import httpx'}\n\n"
            f"response = httpx.{call}\n"
            f"answer = response.raise_for_status().{use[self._answer]}"
        )

    @property
    def _address(self) -> str:
        needed = [each for each in self.operation["parameters"] if each.get("required")]
        values = {
            place: {it["name"]: self._value(it["name"]) for it in needed if it["in"] == place}
            for place in ("path", "query")
        }
        path = self.operation["path"].format(**values["path"])
        return f"{self.root}{path}?{urlencode(values['query'])}".removesuffix("?")

    @property
    def _body(self) -> tuple[str | None, dict[str, object]]:
        """Its media type, and the fields that it needs."""
        for kind, body in self.operation.get("requestBody", {}).get("content", {}).items():
            schema = body["schema"]
            needed = (name for name in schema.get("required", ()) if name != "file")
            return kind, {name: self._field(name, schema["properties"][name]) for name in needed}
        return None, {}

    @property
    def _answer(self) -> str | None:
        _, success = min(self.operation["responses"].items())
        for kind in success.get("content", {}):
            is_text = kind.startswith("text/") or kind.endswith("ndjson")
            return "json" if kind == _JSON else "text" if is_text else "bytes"
        return None

    def _field(self, name: str, schema: Mapping[str, Any]) -> object:
        samples = {"integer": 1, "number": 1, "array": [self._value(name)]}
        return samples.get(schema.get("type", ""), self._value(name))

    def _value(self, name: str) -> str:
        return self.known.get(name, name.upper())
