"""The parts of a start and a stop that need no site."""

import os
import subprocess
import sys

import pytest

from worldboard.errors import InputError
from worldboard.hosting import listening
from worldboard.hosting._children import Child


@pytest.mark.parametrize("code", [0, 1])
def test_a_child_that_runs_once_is_reaped_and_told_of_only_if_it_failed(code, caplog):
    child = Child("Making maze", ["sh", "-c", f"exit {code}"], once=True)
    pid = child._process.pid
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    for _ in range(3):
        child.keep_alive()
    with pytest.raises(ChildProcessError):
        os.waitpid(pid, os.WNOHANG)
    assert caplog.messages == code * [
        "Making maze ended with code 1, and waits for the next start."
    ]


def test_of_two_that_reserve_one_port_together_the_slower_is_told():
    with listening.reserve("127.0.0.1", 0) as first:
        port = first.getsockname()[1]
        with listening.reserve("127.0.0.1", port) as second:
            listening.listen(first)
            with pytest.raises(InputError, match=f"Port {port} is in use"):
                listening.listen(second)


@pytest.mark.parametrize(
    ("work", "code", "said"),
    [
        ("atexit.register(print, 'cleared up', flush=True)", 0, "cleared up"),
        ("sys.exit(3)", 3, ""),
        ("threading.Thread(target=time.sleep, args=[1000]).start()", 1, "Timeout"),
    ],
    ids=["success", "failure", "stuck thread"],
)
def test_a_worker_that_is_done_goes_whatever_it_left_behind(work, code, said):
    script = f"""
import atexit, sys, threading, time
from worldboard.hosting.exiting import prompt_exit

class SlowToClearUp:
    def __del__(self, sleep=time.sleep):
        sleep(1000)

if {code} == 0:
    kept = SlowToClearUp()
with prompt_exit(1 if {code} == 1 else 60):
    {work}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == code
    assert said in done.stdout + done.stderr
