"""What counting adds to a request, against an empty Flask route that is called with no server."""

import argparse
import tempfile
import timeit
from pathlib import Path
from wsgiref.types import WSGIApplication

from flask import Flask
from werkzeug.test import create_environ

from benchmarks.harness import figures
from worldboard.app.traffic import Traffic


def microseconds(app: WSGIApplication, requests: int) -> float:
    environ = create_environ()

    def ask() -> None:
        list(app(environ.copy(), lambda *_: print))

    return 1e6 * min(timeit.repeat(ask, number=requests, repeat=7)) / requests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=3000)
    requests = parser.parse_args().requests
    empty = Flask(__name__)
    empty.add_url_rule("/", "empty", lambda: "")
    with tempfile.TemporaryDirectory() as folder:
        bare, counted = (microseconds(it, requests) for it in (empty, Traffic(empty, Path(folder))))
    figures.say(
        f"A request takes {counted:.0f} µs, which is {counted / bare:.2f} times as long as without."
    )


if __name__ == "__main__":
    main()
