"""What every back end promises about the one port that a sandbox may be granted."""

import socket
import threading
from contextlib import closing

import pytest

from tests.relay.lines import echo
from tests.sandboxes.test_contract import report
from worldboard.errors import PlatformError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import Fittings
from worldboard.sandboxes._port import ADDRESS, MOST_CONNECTIONS, Connections

CONNECT = f"import socket, threading\nconnect = lambda: socket.create_connection({ADDRESS}, 30)\n"


def serving(answer):
    return Fittings(admit=Connections(answer).admit)


def test_the_port_carries_whole_streams_and_nothing_else_is_reached(bench):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        code = f"""
def echoed(data):
    with connect() as end:
        threading.Thread(target=lambda: (end.sendall(data), end.shutdown(socket.SHUT_WR))).start()
        return end.makefile("rb").read() == data
from concurrent.futures import ThreadPoolExecutor
print(json.dumps([
    list(ThreadPoolExecutor(3).map(echoed, [os.urandom({2 * MIB}), b"x", b""])),
    attempt(lambda: socket.create_connection({ours.getsockname()!r}, 5)),
    open("/proc/net/route").readlines()[1:],
    [line.split()[1] for line in open("/proc/net/tcp") if line.split()[3] == "0A"],
    socket.gethostname(),
]))"""
        listening = [f"0100007F:{ADDRESS[1]:X}"]
        expected = [[True] * 3, "ECONNREFUSED", [], listening, "sandbox"]
        assert report(bench, CONNECT + code, fittings=serving(echo)) == expected


def test_connections_and_what_they_hold_are_bounded_and_a_stuck_one_blocks_no_other(bench):
    done = threading.Event()

    def greet(connection):
        connection.sendall(b"hi")
        done.wait(60)

    code = f"""
stuck, sent = connect(), 0
stuck.settimeout(0.5)
try:
    while sent < {256 * MIB}: sent += stuck.send(bytes(65536))
except TimeoutError:
    pass
held = [connect() for _ in range({MOST_CONNECTIONS + 9})]
print(json.dumps([sent, sum(end.recv(2) == b"hi" for end in held)]))"""
    try:
        sent, served = report(bench, CONNECT + code, fittings=serving(greet))
    finally:
        done.set()
    assert sent < 4 * MIB
    assert served == MOST_CONNECTIONS - 1


def test_server_learns_that_the_agent_has_hung_up_on_a_stream(bench):
    cut = threading.Event()

    def stream(connection):
        try:
            while True:
                connection.sendall(bytes(4096))
        except OSError:
            cut.set()

    command = ["python", "-c", CONNECT + "connect().recv(1); input()"]
    image = bench.backend.runtime_image()
    with closing(bench.backend.start(image, Limits(), command, fittings=serving(stream))):
        assert cut.wait(60)


def test_port_that_docker_loses_is_our_fault(open_bench):
    backend = open_bench("docker", sandbox_runtime="runc").backend
    image = backend.runtime_image()
    with closing(backend.start(image, Limits(), ["cat"], fittings=serving(echo))) as sandbox:
        sandbox.check()
        backend.api.kill(sandbox.port._companion.container)
        sandbox.port._thread.join(60)
        with pytest.raises(PlatformError, match="port was closed"):
            sandbox.check()
