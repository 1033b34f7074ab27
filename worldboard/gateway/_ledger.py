"""What a submission has spent, over all the episodes that are played at once."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from worldboard.gateway._keys import Payer
from worldboard.gateway._metering import Spend


@dataclass(frozen=True)
class Source:
    upstream: str
    payer: Payer


@dataclass(frozen=True)
class Balance:
    spent: Spend = Spend()  # noqa: RUF009
    held: Spend = Spend()  # noqa: RUF009
    """The most that the requests under way can add."""


class Tab(Protocol):
    """One attempt at one episode, in its submission's ledger. Threads share it."""

    def hold(self, source: Source, decide: Callable[[Balance], Spend | None]) -> Spend | None:
        """Set aside what `decide` makes of the submission's balance, under its lock."""

    def settle(self, source: Source, held: Spend, spent: Spend, lost: Spend) -> None:
        """End a hold. `lost` went on attempts that failed, and counts against no budget."""

    def replays(self) -> int:
        """How many earlier attempts at the episode an outage has ended."""

    def void(self) -> None:
        """An outage has ended this one, so none of its spending counts."""


class MemoryLedger:
    """For a submission that one process plays."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.balance = Balance()
        self.lost = Spend()
        self.voided: Counter[int] = Counter()

    def tab(self, position: int = 0) -> Tab:
        return _MemoryTab(self, position)


class _MemoryTab:
    def __init__(self, ledger: MemoryLedger, position: int) -> None:
        self._ledger = ledger
        self._position = position
        self._spent = Spend()

    def hold(self, source: Source, decide: Callable[[Balance], Spend | None]) -> Spend | None:
        with self._ledger.lock:
            if (held := decide(self._ledger.balance)) is not None:
                self._move(Spend(), held)
            return held

    def settle(self, source: Source, held: Spend, spent: Spend, lost: Spend) -> None:
        with self._ledger.lock:
            self._move(spent, Spend() - held)
            self._ledger.lost += lost

    def replays(self) -> int:
        return self._ledger.voided[self._position]

    def void(self) -> None:
        with self._ledger.lock:
            self._ledger.voided[self._position] += 1
            self._ledger.lost += self._spent
            self._move(Spend() - self._spent, Spend())

    def _move(self, spent: Spend, held: Spend) -> None:
        before = self._ledger.balance
        self._ledger.balance = Balance(before.spent + spent, before.held + held)
        self._spent += spent
