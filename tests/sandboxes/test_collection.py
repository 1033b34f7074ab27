"""What is collected. Others share the engine, so each test chooses only what it made."""

import io
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from docker.errors import NotFound
from filelock import FileLock

from worldboard.errors import PlatformError
from worldboard.limits import Limits
from worldboard.sandboxes import Fittings, Mounted, _turns
from worldboard.sandboxes._images import OWN_LAUNCH
from worldboard.sandboxes._recipes import digest_of
from worldboard.sandboxes._unpacker.wire import Entry

AT_ONCE = {"keep_agent_hours": 1e-9, "keep_cache_hours": 1e-9}


def store(backend, name, base=None):
    files = [(Entry("mark", "file", 8), iter([secrets.token_hex(4).encode()]))]
    return backend.store(name, iter(files), OWN_LAUNCH, base)


def fill(folder):
    (folder / "data").write_text("whole")


@pytest.mark.parametrize("kind", ["docker", "bubblewrap"])
def test_only_what_is_old_and_unused_goes(open_bench, kind):
    user, collector = open_bench(kind).backend, open_bench(kind, **AT_ONCE).backend
    shared = secrets.token_hex(8)
    key = digest_of(shared)
    name = f"worldboard-agent:{key}"

    def chosen(each):
        return key in each

    image = store(user, name, user.runtime_image())
    fittings = Fittings([Mounted(user.shared_folder(shared, fill), "/data")])
    assert user.collect(chosen) == []
    with closing(user.start(image, Limits(), ["cat"], fittings=fittings)):
        assert collector.collect(chosen) == []
    user.close()
    assert sorted(collector.collect(chosen)) == [name, f"worldboard-shared:{key}"]
    assert user.find(name) is None
    with pytest.raises(PlatformError):
        user.start(image, Limits(), ["cat"])


def test_users_images_stay_and_a_twin_of_ours_goes(open_bench):
    backend, key = open_bench("docker", **AT_ONCE).backend, secrets.token_hex(16)
    api, name = backend.api, f"worldboard-agent:{key}"

    def build_on(base, tag=None):
        recipe = io.BytesIO(f"FROM {base}\nENV OWN={secrets.token_hex(4)}".encode())
        reports = api.build(fileobj=recipe, tag=tag, rm=True, decode=True)
        return next(each["aux"]["ID"] for each in list(reports) if "aux" in each)

    def exists(image_id):
        with suppress(NotFound):
            return bool(api.inspect_image(image_id))
        return False

    twin, ours = store(backend, name).id, store(backend, name).id
    tagged, untagged = build_on(name, f"own-{key}"), build_on(name)
    pulled, users_pull = (store(backend, f"public-{key}:{n}").id for n in (1, 2))
    try:
        backend._keeping.touch_base(pulled, is_new=True)
        backend._keeping.touch_base(users_pull, is_new=False)
        api.remove_image(f"public-{key}:1")
        api.tag(users_pull, "worldboard-base", f"own-{key}")
        keys = (key, pulled[7:39], users_pull[7:39])
        backend.collect(lambda each: any(key in each for key in keys))
        assert backend.find(name) is None
        assert not any(map(exists, (twin, pulled)))
        assert all(map(exists, (tagged, untagged, users_pull)))
        assert exists(f"worldboard-base:own-{key}")
    finally:
        for image_id in (tagged, untagged, ours, twin, pulled, users_pull):
            with suppress(NotFound):
                api.remove_image(image_id, force=True)


def test_workers_that_share_only_an_engine_never_see_half_a_volume(open_bench, tmp_path):
    benches = [open_bench("docker", sandbox_cache=tmp_path / each, **AT_ONCE) for each in "ab"]
    shared = secrets.token_hex(8)
    for bench in benches:
        bench.backend._sees_cache = False
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(lambda bench: bench.backend.shared_folder(shared, fill), benches))
    user, collector = benches[0], benches[1].backend
    fittings = Fittings([Mounted(folders[0], "/data")])
    reading = (user.backend.runtime_image(), ["cat", "/data/data"])

    def collect():
        user.backend.removals.join()
        return collector.collect(lambda each: digest_of(shared) in each)

    assert user.run(*reading, fittings=fittings).stdout == "whole"
    assert folders[0].name in collect()
    with pytest.raises(PlatformError, match="removed from Docker"):
        user.run(*reading, fittings=fittings)
    assert collect() == [folders[0].name]


def test_paused_maker_of_a_folder_is_not_waited_for(open_bench, tmp_path, monkeypatch):
    backend = open_bench("bubblewrap", sandbox_cache=tmp_path).backend
    monkeypatch.setattr(_turns, "SILENT_SECONDS", 0.1)
    with FileLock(tmp_path / "shared" / f"{digest_of('data')}.lock"):
        assert (backend.shared_folder("data", fill).path / "data").read_text() == "whole"
