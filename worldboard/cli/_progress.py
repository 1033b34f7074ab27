"""Progress on stderr: a bar on a terminal, and elsewhere a line now and then."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from worldboard._plurals import counted

_QUIET_SECONDS = 3
"""Between lines, and before the first, so that quick work says nothing."""
_LONGEST_SILENCE_SECONDS = 30


def progress_bar() -> Progress:
    """Draws nothing unless stderr is a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


class Meter:
    """Call it with how much is done, and the total."""

    def __init__(self, bar: Progress, what: str, in_bytes: bool) -> None:
        self._bar, self._what = bar, what
        self._amount = decimal if in_bytes else str
        self._task = bar.add_task(what, total=None, visible=False)
        self._first: tuple[float, int] | None = None
        self._told_at, self._told = monotonic(), 0
        self._states = {""}
        self.seconds_left: float | None = None
        """At the pace so far."""

    def __call__(self, done: int, total: int) -> None:
        now = monotonic()
        # The first piece also pays for setting up, so the pace is taken from its end.
        if self._first is None and done:
            self._first = now, done
        since, before = self._first or (now, done)
        line = f"{self._what}: {self._amount(done)} of {self._amount(total)}"
        self.seconds_left = None
        if before + 1 < done < total and now - since > _QUIET_SECONDS:
            self.seconds_left = (total - done) * (now - since) / (done - before)
            line += f", about {duration(self.seconds_left)} left"
        self._bar.update(self._task, description=line, completed=done, total=total, visible=True)
        is_a_stride = 10 * done // max(total, 1) > 10 * self._told // max(total, 1)
        pause = _QUIET_SECONDS if is_a_stride else _LONGEST_SILENCE_SECONDS
        if self._bar.disable and done > self._told and now - self._told_at > pause:
            self._told_at, self._told = now, done
            print(line, file=sys.stderr)

    def state(self, words: str) -> None:
        """What is happening instead, while nothing can be counted."""
        self._bar.update(self._task, description=words, visible=True)
        if self._bar.disable and words not in self._states:
            self._states.add(words)
            print(words, file=sys.stderr)


@contextmanager
def progress_of(what: str, *, in_bytes: bool = False) -> Iterator[Meter]:
    with progress_bar() as bar:
        yield Meter(bar, what, in_bytes)


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:.1f} hours"
