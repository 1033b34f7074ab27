"""What a judge's workshop promises, on every back end."""

import secrets
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from worldboard.errors import PlatformError, UnprovidedError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import SandboxSettings, open_backend
from worldboard.sandboxes._work_folder import WorkFolder
from worldboard.sandboxes.relay import Interrupted, _workshop
from worldboard.workshop import Command, Mount

HERE = [Mount("work", "/workspace", writable=True)]


class Provider:
    name, scorer_version = "provider", 1

    def __init__(self):
        self.asked = []
        self.fails = False

    def provide(self, name, rules, folder):
        self.asked.append(name)
        (folder / "inner").mkdir(mode=0o700)
        (folder / "inner/facts").write_text(rules["facts"])
        (folder / "inner/facts").chmod(0o600)
        if self.fails:
            raise RuntimeError("half way")


@pytest.fixture(scope="module", params=["docker", "bubblewrap"])
def backend(request):
    settings = SandboxSettings(sandbox=request.param)
    with closing(open_backend(f"test/{secrets.token_hex(4)}", settings)) as backend:
        yield backend


def open_workshop(backend, checkpoint=lambda: None):
    manifest = SimpleNamespace(track="provider", rules={"facts": "public"})
    return closing(_workshop.WorkshopEnd(backend, manifest, checkpoint))


@pytest.fixture
def workshop(backend):
    with open_workshop(backend) as workshop:
        yield workshop


def shell(line, mounts=(), directory="/", stdin=b"", keep_bytes=None, packages=(), **limits):
    argv = ["sh", "-c", line]
    return Command(argv, Limits(**limits), mounts, directory, stdin, packages, keep_bytes)


def test_only_writable_folders_keep_what_a_command_wrote(workshop):
    workshop.make("work", 4, {"a/é.txt": b"first\n"})
    workshop.make("other", 1, {})
    mounts = [*HERE, Mount("other", "/model")]
    line = "cat >> a/é.txt; echo x > /tmp/x; touch /model/x; (sleep 1; touch late) & exit 3"
    ran = workshop.run(shell(line, mounts, "/workspace", stdin=bytes(MIB)))
    assert (ran.code, ran.stopped) == (3, None)
    assert b"Read-only" in ran.stderr
    line = "sleep 1; find /workspace /tmp /model -type f; cat /workspace/a/*"
    ran = workshop.run(shell(line, mounts))
    assert ran.stdout == "/workspace/a/é.txt\nfirst\n".encode() + bytes(MIB)
    assert ran.seconds > 0.5


def test_a_full_or_locked_folder_fails_only_the_command_and_is_removed(backend, workshop, tmp_path):
    (tmp_path / "precious").touch()
    workshop.make("work", 2, {})
    line = f"ln -s {tmp_path} link; mkdir shut; touch shut/x; chmod 0 shut .; cat /dev/zero >&3"
    ran = workshop.run(shell(f"exec 3> big; {line}", HERE, "/workspace"))
    assert (ran.code, ran.stopped) == (None, "disk")
    assert workshop.run(shell("true", HERE, "/workspace")).code not in (0, None)
    workshop.close()
    backend.close()
    assert leftovers(backend) == []
    assert (tmp_path / "precious").exists()


def leftovers(backend):
    if backend.name == "docker":
        return backend.api.volumes({"label": f"worldboard.owner={backend.owner}"})["Volumes"] or []
    owners = backend.cache.glob("work/*/owner")
    return [each for each in owners if WorkFolder(each.parent).owner() == backend.owner]


def test_folder_that_the_sweep_took_is_our_fault_and_never_an_empty_one(backend, workshop):
    workshop.make("work", 1, {"model": b"weights"})
    assert leftovers(backend)
    backend.sweep(lambda owner: owner == backend.owner)
    assert leftovers(backend) == []
    with pytest.raises(PlatformError, match="removed from outside"):
        workshop.run(shell("ls /workspace", HERE))


@pytest.mark.parametrize(
    ("line", "limits", "stop"),
    [
        ("trap '' TERM; echo begun; sleep 600", {"episode_seconds": 1.5}, "time"),
        ("echo begun; yes", {"output_mib": 1}, "output"),
        ("echo begun; exec tail /dev/zero", {"memory_mib": 32}, "memory"),
        ("echo begun; while :; do sleep 600 & done", {"processes": 8}, "processes"),
    ],
)
def test_command_past_a_limit_is_stopped_and_keeps_its_first_words(workshop, line, limits, stop):
    ran = workshop.run(shell(line, keep_bytes=100, **limits))
    assert (ran.code, ran.stopped) == (None, stop)
    assert ran.stdout.startswith(b"begun\n")
    assert len(ran.stdout) < 200


@pytest.mark.parametrize("line", ["echo \0", f"echo {'é' * 70_000}"], ids=["nul", "long"])
def test_line_that_no_system_can_run_fails_as_a_command(workshop, line):
    ran = workshop.run(shell(line))
    assert ran.code == 126
    assert ran.stderr.startswith(b"A command")


def test_a_pause_of_the_worker_is_not_the_commands_time_and_a_stop_ends_it(backend):
    def stop():
        raise Interrupted

    backend.workshop_image(())
    steps = iter([lambda: time.sleep(2), *[lambda: None] * 2, stop])
    with open_workshop(backend, lambda: next(steps)()) as workshop, pytest.raises(Interrupted):
        workshop.run(shell("sleep 600", episode_seconds=1.9))


@pytest.mark.parametrize("engine_sees_cache", [True, False])
def test_provided_folder_is_made_once_whole_and_read_only(
    backend, workshop, monkeypatch, tmp_path, engine_sees_cache
):
    if backend.name == "docker":
        assert backend._sees_cache
        monkeypatch.setattr(backend, "_sees_cache", engine_sees_cache)
    provider, name = Provider(), secrets.token_hex(8)
    monkeypatch.setattr(_workshop, "get_track", lambda name: provider)
    monkeypatch.setattr(backend, "_shared", tmp_path)
    provider.fails = True
    with pytest.raises(RuntimeError):
        workshop.provide(name)
    provider.fails = False
    workshop.provide(name)
    workshop.provide(name)
    assert provider.asked == [name, name]
    ran = workshop.run(shell("cat /data/inner/facts; touch /data/x", [Mount(name, "/data")]))
    assert ran.stdout == b"public"
    assert b"Read-only" in ran.stderr
    with pytest.raises(ValueError, match="read-only"):
        workshop.run(shell("true", [Mount(name, "/data", writable=True)]))
    if backend.name == "docker" and not engine_sees_cache:
        backend.close()
        [folder] = (each for each in tmp_path.iterdir() if each.is_dir())
        backend.api.remove_volume(f"worldboard-shared-{folder.name}")


def test_a_command_has_the_packages_it_names_and_never_the_core(workshop):
    code = (
        "import importlib.util as u, pyarrow.parquet as p; "
        "print(bool(u.find_spec('worldboard._core')), bool(u.find_spec('flask')), p.__cached__)"
    )
    line = f'ls $(python -I -c "{code}" | tee /dev/stderr | cut -d" " -f3)'
    ran = workshop.run(shell(line, packages=["pyarrow", "worldboard"]))
    assert (ran.code, ran.stderr.split()[:2]) == (0, [b"False", b"False"]), ran


def test_what_the_worker_lacks_is_refused_with_the_fix(workshop):
    with pytest.raises(UnprovidedError, match="pip install no_such_package"):
        workshop.run(shell("true", packages=["no_such_package"]))
    with pytest.raises(UnprovidedError, match="NVIDIA Container Toolkit"):
        workshop.run(shell("true", gpus=64))
