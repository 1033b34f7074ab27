"""Asks something that may hang, without hanging."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Answer = TypeVar("_Answer")


def in_background(question: Callable[[], _Answer]) -> Future[_Answer]:
    """Unlike an executor's, the thread does not keep the process from ending."""
    answer: Future[_Answer] = Future()

    def ask() -> None:
        try:
            answer.set_result(question())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer
