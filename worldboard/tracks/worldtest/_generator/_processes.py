"""Fills orders on every core.

The workers are fresh interpreters on pipes. `multiprocessing` would either fork a caller that may
have threads, or run the caller's script again in each worker.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from worldboard._cores import usable_cores
from worldboard.errors import DatasetError, PlatformError
from worldboard.tracks import Progress
from worldboard.tracks.worldtest._generator._order import Order

_ORDERS_WORTH_A_WORKER = 16
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def fill_all(orders: Sequence[Order], progress: Progress) -> list[bytes]:
    """Each order's file. Raises the DatasetError of the first order that has one."""
    count = min(usable_cores(), len(orders) // _ORDERS_WORTH_A_WORKER)
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def fill_elsewhere(order: Order) -> bytes:
        worker = idle.get()
        try:
            return worker.fill(order)
        finally:
            idle.put(worker)

    files: list[bytes] = []
    progress(0, len(orders))
    with ExitStack() as stack:
        filled = (order.fill() for order in orders)
        if count > 1:
            threads = ThreadPoolExecutor(count)
            stack.callback(threads.shutdown, cancel_futures=True)
            for _ in range(count):
                stack.callback((worker := _Worker()).stop)
                idle.put(worker)
            filled = (
                future.result() for future in [threads.submit(fill_elsewhere, o) for o in orders]
            )
        for file in filled:
            files.append(file)
            progress(len(files), len(orders))
    return files


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is the parent's to handle.
            process_group=0,
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._files = self._process.stdin, self._process.stdout

    def fill(self, order: Order) -> bytes:
        try:
            pickle.dump(order, self._orders)
            self._orders.flush()
            reply: bytes | DatasetError = pickle.load(self._files)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise PlatformError(
                f"The process that was drawing a task of {order.world.name} ended with status "
                f"{self._process.wait()}. Check that the machine has memory to spare."
            ) from None
        if isinstance(reply, DatasetError):
            raise reply
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._files.close()
        with suppress(BrokenPipeError):
            self._orders.close()


def serve() -> None:
    """A worker's life. It ends as soon as its input does, so it never outlives the parent."""
    orders: SimpleQueue[Order] = SimpleQueue()

    def listen() -> None:
        try:
            # Not sys.stdin, whose lock this thread would hold while the interpreter shuts down.
            with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
                while True:
                    orders.put(pickle.load(pipe))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        reply: bytes | DatasetError
        try:
            reply = orders.get().fill()
        except DatasetError as error:
            reply = error
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()
