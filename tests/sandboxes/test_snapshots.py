"""Snapshots of a folder that holds all that a program can put there, on every back end."""

import json
from contextlib import closing

from worldboard.limits import Limits
from worldboard.sandboxes._folders import Fittings, Mounted
from worldboard.sandboxes._snapshots import take_snapshot

# It prints when the fixed part is written, and then keeps growing one file and swapping another.
WRITER = r"""
import os, socket, time
os.chdir("/memory")
os.makedirs("tools/empty")
for name in ("tmp", "tools/run", "locked", os.fsdecode(b"caf\xe9\n")):
    open(name, "w").write("kept")
os.chmod("tools/run", 0o4500), os.utime("tmp", (7, 7)), os.chmod("locked", 0)
os.link("tmp", "twin"), os.symlink("tools/run", "inside"), os.symlink("/etc/shadow", "absolute")
os.symlink("../../etc", "tools/out"), os.mkfifo("pipe"), socket.socket(1).bind("socket")
open("sparse", "w").truncate(2**40)
open("holes", "w").truncate(5000)
os.makedirs("/".join(["d" * 250] * 5))
print(flush=True)
while True:
    open("growing", "a").write("x")
    os.symlink("/etc", "next"), os.rename("next", "swapped")
    open("next", "w").close(), os.rename("next", "swapped")
    time.sleep(0.001)
"""
READER = r"""
import json, os, stat
os.chdir("/memory")
found = {}
for folder, folders, files in os.walk("."):
    for path in (os.path.join(folder, name)[2:] for name in folders + files):
        status = os.lstat(path)
        assert status.st_uid == os.getuid()
        link, is_file = stat.S_ISLNK(status.st_mode), stat.S_ISREG(status.st_mode)
        content = os.readlink(path) if link else open(path).read() if is_file else None
        found[path] = [stat.filemode(status.st_mode), content]
assert os.stat("tmp").st_mtime == 7 and os.path.samefile("tmp", "twin")
open("tmp", "w").write("changed"), open("added", "w").close()
print(json.dumps(found))
"""


def as_memory(folder):
    return Fittings([Mounted(folder, "/memory", writable=True)])


def test_copy_has_the_ordinary_files_and_nothing_of_an_earlier_copy(bench):
    backend, command = bench.backend, ["python", "-S", "-c", WRITER]
    with closing(backend.make_folder(1, {})) as folder:
        image, fittings = backend.runtime_image(), as_memory(folder)
        with closing(backend.start(image, Limits(), command, fittings=fittings)) as writer:
            assert writer.read(60).data == b"\n"
            snapshot = take_snapshot(backend, folder, 1)

    def seen():
        with closing(backend.throwaway_folder(1, snapshot.contents)) as copy:
            ran = bench.python(READER, fittings=as_memory(copy))
        assert ran.exit.code == 0, ran.stderr
        return json.loads(ran.stdout)

    first = seen()
    assert seen() == first
    racing = [first.pop(name)[1] for name in ("growing", "next", "swapped") if name in first]
    assert all(each.strip("x") in ("", "/etc") for each in racing)
    plain, folder = ["-rw-r--r--", "kept"], ["drwxr-xr-x", None]
    assert first == {
        **dict.fromkeys(["tmp", "twin", "caf\udce9\n"], plain),
        **dict.fromkeys(["tools", "tools/empty"], folder),
        **{"/".join(["d" * 250] * depth): folder for depth in range(1, 5)},
        "tools/run": ["-rwxr-xr-x", "kept"],
        "holes": ["-rw-r--r--", "\0" * 5000],
        "inside": ["lrwxrwxrwx", "tools/run"],
        "absolute": ["lrwxrwxrwx", "/etc/shadow"],
    }
    assert snapshot.left_out >= 6


def test_full_folder_is_copied_whole_and_a_locked_one_is_empty(quick):
    backend = quick.backend
    with closing(backend.make_folder(1, {"a": bytes(2**19), "b": bytes(2**19)})) as folder:
        full = take_snapshot(backend, folder, 1)
        quick.run(backend.runtime_image(), ["chmod", "0", "/memory"], fittings=as_memory(folder))
        locked = take_snapshot(backend, folder, 1)
    assert ([entry.size for entry, _ in full.contents], full.left_out) == ([2**19] * 2, 0)
    backend.throwaway_folder(1, full.contents).close()
    assert (locked.contents, locked.left_out) == ([], 1)
