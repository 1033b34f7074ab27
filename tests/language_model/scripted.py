"""A model whose answers a test writes, behind both APIs on a port of its own."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def in_openai_form(calls, words):
    made = [
        {"id": f"c{n}", "type": "function", "function": {"name": tool, "arguments": json.dumps(by)}}
        for n, (tool, by) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": words, "tool_calls": made or None}
    usage = {"prompt_tokens": 10, "completion_tokens": 2}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}


def in_anthropic_form(calls, words):
    used = [
        {"type": "tool_use", "id": f"c{n}", "name": tool, "input": by}
        for n, (tool, by) in enumerate(calls)
    ]
    thought = {"type": "thinking", "thinking": "In private.", "signature": "signed"}
    return {"content": [thought, {"type": "text", "text": words}, *used]}


@contextmanager
def scripted(answer):
    """`answer(request)` gives (calls, words) or (status, error). Yields its URL and requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            calls, words = answer(requests[-1])
            form = in_anthropic_form if self.path.endswith("/messages") else in_openai_form
            refused = isinstance(calls, int)
            body = json.dumps({"error": {"message": words}} if refused else form(calls, words))
            self.send_response(calls if refused else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
