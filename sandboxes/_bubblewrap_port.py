"""A listening socket that is made in a sandbox's network namespace, and kept by the worker."""

import errno
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from worldboard.errors import PlatformError
from worldboard.sandboxes._multiplexer import listen
from worldboard.sandboxes._port import ADDRESS

# In a process of its own, as one with threads cannot enter a user namespace.
_MAKE_SOCKET = """
import _socket, ctypes, fcntl, sys
network, back = map(int, sys.argv[1:])
NS_GET_USERNS = 0xB701
libc = ctypes.CDLL(None, use_errno=True)
for namespace in fcntl.ioctl(network, NS_GET_USERNS), network:
    if libc.setns(namespace, 0):
        raise OSError(ctypes.get_errno(), "setns")
made = _socket.socket()
rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, made.fileno().to_bytes(4, sys.byteorder)
_socket.socket(fileno=back).sendmsg([b"."], [rights])
"""


class BubblewrapPort:
    def __init__(self, init: int, admit: Callable[[socket.socket], None]) -> None:
        self.fault: OSError | None = None
        self._listener = _socket_beside(init)
        try:
            listen(self._listener, ADDRESS)
        except BaseException:
            self._listener.close()
            raise
        self._thread = threading.Thread(target=self._accept, args=[admit], daemon=True)
        self._thread.start()

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def _accept(self, admit: Callable[[socket.socket], None]) -> None:
        while True:
            try:
                admit(self._listener.accept()[0])
            except ConnectionError:
                continue
            except OSError as error:
                self.fault = None if error.errno == errno.EINVAL else error  # It was shut down.
                return


def _socket_beside(process: int) -> socket.socket:
    ours, theirs = socket.socketpair()
    with ours, theirs, Path(f"/proc/{process}/ns/net").open("rb") as network:
        passed = [network.fileno(), theirs.fileno()]
        line = [sys.executable, "-I", "-S", "-c", _MAKE_SOCKET, *map(str, passed)]
        result = subprocess.run(line, pass_fds=passed, capture_output=True, text=True)
        if result.returncode:
            raise PlatformError(f"A sandbox's port could not be made: {result.stderr.strip()}")
        [made] = socket.recv_fds(ours, 1, 1)[1]
    os.set_inheritable(made, False)
    return socket.socket(fileno=made)
