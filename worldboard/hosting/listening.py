"""The web role's socket. It listens only once the site takes submissions."""

import errno
import socket
import time

from worldboard.errors import InputError


def reserve(host: str, port: int) -> socket.socket:
    """Bind the address before anything slow starts, so that a clash is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise _refusal(error, host, port) from None
    return listener


def listen(listener: socket.socket) -> None:
    """Two that start together can both reserve one port. Raises InputError in the slower."""
    try:
        listener.listen()
    except OSError as error:
        raise _refusal(error, *listener.getsockname()[:2]) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def await_listening(descriptor: int) -> None:
    """Until the process that handed this socket down has made it listen."""
    with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as copy:
        while not copy.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
            time.sleep(0.02)


def _refusal(error: OSError, host: str, port: int) -> InputError:
    if error.errno == errno.EADDRINUSE:
        return InputError(f"Port {port} is in use. Choose another with --port.")
    return InputError(
        f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
    )
