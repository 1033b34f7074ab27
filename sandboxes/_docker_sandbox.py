"""One Docker container, and the stream attached to it."""

import select
import socket
import ssl
import struct
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import docker
from docker.errors import APIError

from worldboard.errors import PlatformError, UnprovidedError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import _confinement
from worldboard.sandboxes._backend import Exit, Output
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._images import host_faults
from worldboard.sandboxes._piped import PIECE_BYTES, PipedSandbox
from worldboard.sandboxes._unpacker.wire import WORKSPACE

if TYPE_CHECKING:
    from worldboard.sandboxes._docker_port import DockerPort

OWNER_LABEL = "worldboard.owner"
_FRAME = struct.Struct(">BxxxI")
_STDOUT = 1
_KILLED, _TERMINATED = 128 + 9, 128 + 15
_CPU_PERIOD = 100_000
_NOT_READY = (BlockingIOError, TimeoutError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def container_config(limits: Limits, access: Access, runtime: str | None) -> dict[str, Any]:
    """In the engine's own terms: the SDK's shorthand would add the host's proxy variables."""
    host: dict[str, Any] = {
        "NetworkMode": "none",
        "Dns": ["127.0.0.1"],  # Else the host's resolv.conf is copied in.
        "DnsSearch": ["."],
        "DnsOptions": ["attempts:1"],
        "IpcMode": "private",
        "ReadonlyRootfs": access is not Access.ROOT,
        "CapDrop": ["ALL"],
        "SecurityOpt": ["no-new-privileges"],
        "Init": True,  # Process 1 ignores signals, and must collect orphans.
        "LogConfig": {"Type": "none"},
        "Memory": limits.memory_mib * MIB,
        "MemorySwap": limits.memory_mib * MIB,
        "CpuPeriod": _CPU_PERIOD,
        "CpuQuota": max(1000, round(limits.cpus * _CPU_PERIOD)),
        "PidsLimit": limits.processes,
        "ShmSize": _confinement.shared_memory_bytes(limits),
        "Ulimits": [
            {"Name": name, "Soft": value, "Hard": value}
            for name, value in (("core", 0), ("nofile", _confinement.OPEN_FILES))
        ],
    }
    if access is not Access.ROOT:
        host["Tmpfs"] = {"/tmp": f"rw,exec,nosuid,nodev,mode=1777,size={limits.scratch_mib}m"}
    if access is Access.WORKSPACE:
        host["Mounts"] = [{"Type": "volume", "Target": WORKSPACE}]
    if runtime:
        host["Runtime"] = runtime
    return {
        "User": f"{access.user_id}:{access.user_id}",
        "Hostname": _confinement.HOSTNAME,
        "Env": [f"{name}={value}" for name, value in _confinement.environment(limits).items()],
        "OpenStdin": True,
        "StdinOnce": True,  # If its owner dies, the program reads the end of its input.
        "HostConfig": host,
    }


def gpu_request(count: int, ours: Sequence[str]) -> dict[str, Any]:
    """As `docker run --gpus` asks. `ours` are those that the worker may grant, or none for any."""
    if 0 < len(ours) < count:
        raise UnprovidedError(
            f"This benchmark grants {count} GPUs, and WORLDBOARD_SANDBOX_GPUS names {len(ours)}. "
            "Name more."
        )
    which = {"DeviceIDs": list(ours[:count])} if ours else {"Count": count}
    return {**which, "Capabilities": [["gpu", "compute", "utility"]]}


class DockerSandbox(PipedSandbox):
    def __init__(
        self, api: docker.APIClient, container: str, limits: Limits, remove: Callable[[], None]
    ) -> None:
        super().__init__()
        self._api = api
        self.container = container
        self.port: DockerPort | None = None
        """It is closed with the sandbox."""
        self._limits = limits
        self._remove = remove
        self._received = bytearray()
        self._closed = False
        # Before the start, so that no output is missed.
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        self._attachment: Any = api.attach_socket(container, streams)
        self._socket: socket.socket = getattr(self._attachment, "_sock", self._attachment)
        try:
            self._socket.setblocking(False)
            api.start(container)
        except BaseException:
            self._detach()
            raise

    def inspect(self) -> Exit:
        self.check()
        with host_faults():
            if self._ended:
                self._api.wait(self.container, timeout=30)
            state = self._state()
            crowded = state["Running"] and self._process_count() >= self._limits.processes
            if state["Running"]:
                return self._exit(None, state["OOMKilled"], crowded)
            code, out_of_memory = state["ExitCode"], state["OOMKilled"]
            if code in (_KILLED, _TERMINATED) and not out_of_memory:
                return self._killed(code)
            return self._exit(code, out_of_memory, False)

    def check(self) -> None:
        if self.port:
            self.port.check()

    def has_ended(self) -> bool:
        """For a program that prints nothing."""
        try:
            self.read(0)
        except EOFError:
            return True
        return False

    def kill(self) -> None:
        # The engine waits for us to read on. To detach would close stdin, which is a warning.
        with host_faults(), ThreadPoolExecutor(1) as aside:
            killing = aside.submit(self._api.kill, self.container)
            with suppress(EOFError):
                while not killing.done():
                    self.read(0.05)
            with suppress(APIError):  # It has ended by itself.
                killing.result()
            self._api.wait(self.container, timeout=30)

    def close(self) -> None:
        if not self._closed:
            self._closed = self._ended = True
            self._remove()
            self._detach()
            self.pins.close()
            if self.port:
                self.port.close()

    def written_bytes(self) -> int:
        found = self._api.containers(all=True, size=True, filters={"id": self.container})
        return sum(item.get("SizeRw", 0) for item in found)

    def export(self) -> Generator[bytes, None, None]:
        yield from self._api.export(self.container, MIB)

    def _state(self) -> dict[str, Any]:
        state: dict[str, Any] = self._api.inspect_container(self.container)["State"]
        if state["Error"] or state["Status"] in ("removing", "dead"):
            raise PlatformError(f"Docker lost a sandbox: {state['Error'] or state['Status']}")
        return state

    def _process_count(self) -> int:
        with suppress(APIError, docker.errors.InvalidVersion):
            stats: Any = self._api.stats(self.container, stream=False, one_shot=True)
            return int(stats.get("pids_stats", {}).get("current", 0))
        return 0

    def _killed(self, code: int) -> Exit:
        """Raises PlatformError if the signal came through the engine, as from `docker stop`."""
        # The engine's clock, since it may be on another machine.
        info = self._api.info()
        soon = int(datetime.fromisoformat(info["SystemTime"]).timestamp()) + 1
        events = self._api.events(1, soon, {"container": self.container}, decode=True)
        with closing(events):
            actions = {event["Action"] for event in events}
        if "kill" in actions:
            raise PlatformError("A sandbox was stopped from outside, through Docker.")
        ending = self._exit(code, "oom" in actions, False)
        explained = ending.out_of_memory or ending.out_of_processes
        # With cgroup v2 the engine can miss the event when the container ends with it.
        if code == _KILLED and info.get("CgroupVersion") == "2" and not explained:
            return replace(ending, out_of_memory=True, presumed=True)
        return ending

    def _send(self, data: bytes) -> int:
        try:
            return self._socket.send(data)
        except _NOT_READY:
            return 0

    def _close_input(self) -> None:
        # A TLS socket's own method would stop decrypting what is still to come.
        socket.socket.shutdown(self._socket, socket.SHUT_WR)

    def _receive(self) -> Output | None:
        while not (output := self._next_frame()) and not self._ended:
            try:
                data = self._socket.recv(PIECE_BYTES)
            except _NOT_READY:
                break
            except OSError:
                data = b""
            self._received += data
            self._ended = not data
        return output

    def _next_frame(self) -> Output | None:
        while len(self._received) >= _FRAME.size:
            stream, size = _FRAME.unpack_from(self._received)
            end = _FRAME.size + size
            if len(self._received) < end:
                break
            data = bytes(self._received[_FRAME.size : end])
            del self._received[:end]
            if data:
                return Output("stdout" if stream == _STDOUT else "stderr", data)
        return None

    def _events(self, writing: bool) -> dict[int, int]:
        return {self._socket.fileno(): select.POLLIN | (select.POLLOUT if writing else 0)}

    def _detach(self) -> None:
        # The SDK leaves the HTTP response open, and with it the connection.
        response = getattr(self._attachment, "_response", None)
        for holder in (response, self._attachment, self._socket):
            with suppress(OSError, ValueError):
                if holder is not None:
                    holder.close()
