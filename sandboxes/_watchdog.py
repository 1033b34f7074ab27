"""Limits a bubblewrap sandbox's memory and CPU by watching it, which needs no cgroup."""

import ctypes
import os
import re
import signal
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from worldboard.limits import MIB, Limits

INTERVAL_SECONDS = 0.04
_LIBC = ctypes.CDLL(None)
_PIDFD_SEND_SIGNAL = 424
_BURST_SECONDS = 0.2
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s+(\d+)", re.M)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.M)
_FILE_COST = 1024
"""About what the kernel spends on each file of a tmpfs, beyond its content."""


class Watchdog:
    """Create it while the sandbox is set up and has yet to run anything."""

    def __init__(self, init: int, limits: Limits, memory_folders: tuple[str, ...]) -> None:
        self.out_of_memory = False
        self.out_of_processes = False
        self._limits = limits
        self._init = os.open(f"/proc/{init}", os.O_RDONLY | os.O_DIRECTORY)
        # The sandbox's own /proc lists exactly its processes.
        self._proc, *self._memory_folders = (
            os.open(f"/proc/{init}/root{folder}", os.O_PATH | os.O_DIRECTORY)
            for folder in ("/proc", *memory_folders)
        )
        # As with a cgroup, what earlier sandboxes wrote is not this one's.
        self._inherited = list(map(_bytes_held, self._memory_folders))
        self._checked_at = time.monotonic()
        self._ticks: dict[str, int] = {}
        self._cpu_debt = 0.0
        self._paused = False

    def check(self) -> None:
        processes = [name for name in self._list("") if name.isdigit()]
        # The fields after the name, which may itself hold brackets and spaces.
        stats = {pid: self._read(f"{pid}/stat").rpartition(b") ")[2].split() for pid in processes}
        stats = {pid: fields for pid, fields in stats.items() if len(fields) > 17}
        if sum(int(fields[17]) for fields in stats.values()) >= self._limits.processes:
            self.out_of_processes = True
        # A process whose first thread has ended shows its memory only under the others.
        holders = [self._live_thread(pid) if stats[pid][0] == b"Z" else pid for pid in stats]
        if self._exceeds_memory(holders):
            self.out_of_memory = True
            self.kill()
        self._throttle({pid: sum(map(int, fields[11:15])) for pid, fields in stats.items()})

    def kill(self) -> None:
        """The end of a namespace's first process is the end of all."""
        _send_signal(self._init, signal.SIGKILL)

    def has_ended(self) -> bool:
        """The first process ends only after all others."""
        try:
            with open("stat", "rb", opener=partial(os.open, dir_fd=self._init)) as status:
                return status.read().rpartition(b") ")[2].startswith((b"Z", b"X"))
        except OSError:
            return True

    def close(self) -> None:
        for descriptor in (self._init, self._proc, *self._memory_folders):
            os.close(descriptor)

    def _exceeds_memory(self, processes: list[str]) -> bool:
        room = self._limits.memory_mib * MIB
        for folder, inherited in zip(self._memory_folders, self._inherited, strict=True):
            room -= max(0, _bytes_held(folder) - inherited)
        resident = {pid: self._total(_RESIDENT, f"{pid}/status") for pid in processes}
        if sum(resident.values()) <= room:
            return False
        # That counts pages shared after a fork many times. The fair count is slower.
        fair = (
            self._total(_PROPORTIONAL, f"{pid}/smaps_rollup")
            or self._total(_RESIDENT, f"{pid}/status")
            for pid in processes
        )
        return sum(fair) > room

    def _throttle(self, ticks: dict[str, int]) -> None:
        now = time.monotonic()
        # A parent takes over the time of a child that it waits for, but not of one it ignores.
        of_survivors = sum(used - self._ticks.get(pid, 0) for pid, used in ticks.items())
        of_ended = sum(used for pid, used in self._ticks.items() if pid not in ticks)
        used = max(0, of_survivors - of_ended) / _TICKS_PER_SECOND
        allowed = (now - self._checked_at) * self._limits.cpus
        self._cpu_debt = max(self._cpu_debt + used - allowed, -_BURST_SECONDS * self._limits.cpus)
        self._ticks, self._checked_at = ticks, now
        if self._cpu_debt > 0 or self._paused:
            self._paused = self._cpu_debt > 0
            for pid in ticks.keys() - {"1"}:
                self._signal(pid, signal.SIGSTOP if self._paused else signal.SIGCONT)

    def _live_thread(self, pid: str) -> str:
        with suppress(OSError):
            threads = self._list(f"{pid}/task")
            return f"{pid}/task/{max(threads, key=lambda thread: thread != pid, default=pid)}"
        return pid

    def _signal(self, pid: str, number: int) -> None:
        with suppress(OSError):
            process = os.open(pid, os.O_RDONLY | os.O_DIRECTORY, dir_fd=self._proc)
            try:
                _send_signal(process, number)
            finally:
                os.close(process)

    def _total(self, pattern: re.Pattern[bytes], path: str) -> int:
        return 1024 * sum(map(int, pattern.findall(self._read(path))))

    def _list(self, path: str) -> list[str]:
        return [entry.name for entry in Path(f"/proc/self/fd/{self._proc}", path).iterdir()]

    def _read(self, path: str) -> bytes:
        """Empty if the process has just ended."""
        try:
            descriptor = os.open(path, os.O_RDONLY, dir_fd=self._proc)
            with os.fdopen(descriptor, "rb", buffering=0) as file:
                return file.read(16384)
        except OSError:
            return b""


def _bytes_held(folder: int) -> int:
    usage = os.fstatvfs(folder)
    files = usage.f_files - usage.f_ffree
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _FILE_COST


def _send_signal(process: int, number: int) -> None:
    """Signal the process with this open /proc folder, if it still runs. Its id may be reused."""
    # Portable builds of Python, such as uv's and conda's, lack signal.pidfd_send_signal.
    _LIBC.syscall(*map(ctypes.c_long, (_PIDFD_SEND_SIGNAL, process, number, 0, 0)))
