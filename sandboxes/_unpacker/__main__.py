"""Unpacks one upload. The arguments are the most bytes and files that it may hold."""

import sys
import tempfile

from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.storage import MIB, Budget
from worldboard.sandboxes._unpacker.submission import unpack
from worldboard.sandboxes._unpacker.wire import WORKSPACE, Refusal
from worldboard.sandboxes._unpacker.worker import Worker


def main() -> None:
    max_bytes, max_files = map(int, sys.argv[1:])
    tempfile.tempdir = WORKSPACE
    with open(sys.stdout.fileno(), "wb", buffering=MIB, closefd=False) as requests:
        worker = Worker(sys.stdin.buffer, requests)
        upload = worker.receive()
        budget = Budget(max_bytes, max_files, upload.size)
        try:
            result, root = unpack(upload, budget, worker)
            worker.send(result, root, budget)
        except SubmissionError as error:
            worker.ask(Refusal(str(error)))


if __name__ == "__main__":
    main()
