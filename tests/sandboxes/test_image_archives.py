"""Submissions that are images."""

import gzip
import json
import uuid
from contextlib import closing

import docker
import pytest
import zstandard

from tests.archives import docker_save_archive
from tests.sandboxes.uploads import Layout, ShellImage, Symlink, gzipped, shell_layer, tar
from worldboard.sandboxes._unpacker.config import PLATFORM


def multi_platform(*platforms):
    """A nested index as BuildKit writes it, with an attestation and a platform left unsaved."""
    layout = Layout()
    images = [ShellImage(f"echo {name}", platform=name) for name in (*platforms, "unknown/unknown")]
    unsaved = {"digest": f"sha256:{'0' * 64}", "platform": {"os": "linux", "architecture": "386"}}
    manifests = [unsaved, *(image.add_to(layout) for image in images)]
    return layout.archive([layout.add_document("index", manifests=manifests)])


@pytest.fixture(scope="module")
def saved_by_docker(tmp_path_factory):
    agent = "import numpy, os; print(numpy.arange(4).sum(), os.environ['MODE'])"
    path = tmp_path_factory.mktemp("saved") / "agent.tar"
    return docker_save_archive(agent, path, "ENV MODE=greedy").read_bytes()


def test_what_docker_saves_runs(bench, saved_by_docker):
    assert bench.prints(saved_by_docker) == "6 greedy"


def test_docker_25s_layout_loads(quick):
    assert quick.prints(ShellImage().docker_25()) == "ready"


def test_manifest_json_is_enough_when_the_index_is_empty(quick):
    files = ShellImage().classic_files() | {"index.json": '{"manifests": null}', "oci-layout": "{}"}
    assert quick.prints(tar(files)) == "ready"


def test_a_plain_tar_and_a_compressed_one_both_load(quick):
    archive = ShellImage().classic()
    assert quick.prints(archive) == quick.prints(gzip.compress(archive, 1)) == "ready"


@pytest.mark.parametrize("compress", [gzipped, zstandard.compress, bytes])
def test_an_oci_archive_needs_no_manifest_json(quick, compress):
    assert quick.prints(ShellImage().oci(compress)) == "ready"


def test_a_nested_index_gives_this_machines_platform(quick):
    assert quick.prints(multi_platform("linux/s390x", PLATFORM, "windows/amd64")) == PLATFORM


def test_with_no_image_for_this_machine_the_error_names_the_flag(quick):
    for upload in (multi_platform("linux/s390x"), ShellImage(platform="linux/s390x").classic()):
        reason = quick.refusal(upload)
        assert f"--platform {PLATFORM}" in reason
        assert "only for 'linux/s390x'" in reason


def test_later_layers_replace_and_delete_earlier_files(quick):
    layers = [
        tar({"a/kept": "", "a/gone": "", "b/old": "", "c/folder/x": "", "d": Symlink("/a")}),
        tar({"a/.wh.gone": "", "b/new": "", "b/.wh..wh..opq": "", "c/folder": "", "d/via": ""}),
    ]
    image = ShellImage("echo /a/* /b/* /b/.w* /c/* /c/*/*", layers)
    assert quick.prints(image.oci()) == "/a/kept /a/via /b/new /b/.w* /c/folder /c/*/*"


def test_the_images_entry_point_folder_and_variables_are_used(bench):
    layer = tar({"root/app/play": 'echo "$1 $PWD $MODE $PYTHONUNBUFFERED"'}, mode=0o600)
    image = ShellImage(
        layers=[layer],
        Entrypoint=["sh", "play"],
        Cmd=["first"],
        WorkingDir="/root/app",
        Env=["MODE=a b=c", "PYTHONUNBUFFERED="],
    )
    assert bench.prints(image.classic()) == "first /root/app a b=c 1"


def test_variables_may_be_empty_or_long(quick):
    image = ShellImage('echo "[${EMPTY-unset}]" ${#LONG}', Env=["EMPTY=", f"LONG={'x' * 90_000}"])
    assert quick.prints(image.classic()) == "[] 90000"


def test_volume_user_and_healthcheck_do_not_escape_the_limits(bench):
    line = """
        while read name value rest; do [ $name = Uid: ] && echo $value; done < /proc/self/status
        (echo > /data/new) 2> /dev/null || echo read-only
    """
    health = {"Test": ["CMD-SHELL", "echo"], "Interval": 10**6}
    config = {"User": "root", "Volumes": {"/data": {}}, "Healthcheck": health}
    upload = ShellImage(line, [tar({"data/x": ""}, mode=0o6777)], **config).classic()
    image = bench.prepare(upload)
    assert bench.run(image).stdout.split() == ["65532", "read-only"]
    if bench.backend.name == "docker":
        with closing(docker.from_env()) as client:
            assert not any(map(client.images.get(image.id).attrs["Config"].get, config))


def test_an_images_links_never_reach_the_host(bench, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    links = {name: Symlink(str(outside)) for name in ("door", "tmp", "proc", "dev")}
    layers = [tar({"door": Symlink(f"/../..{outside}")}), tar({"door/planted": ""}), tar(links)]
    assert bench.prints(ShellImage("echo x > /tmp/new && echo ready", layers).oci()) == "ready"
    assert not list(outside.iterdir())


def test_an_upload_cannot_take_or_make_a_tag(open_bench):
    bench = open_bench("docker")
    runtime, fresh = bench.backend.runtime_image(), f"worldboard-test-{uuid.uuid4().hex}"
    with closing(docker.from_env()) as client:
        for tag in ("worldboard-runtime:latest", f"{fresh}:latest"):
            bench.prepare(ShellImage().classic(tag))
        assert client.images.get("worldboard-runtime:latest").id == runtime.id
        assert client.images.list(fresh) == []


def altered(change):
    files = ShellImage().classic_files()
    layer = next(name for name in files if name.endswith("layer.tar"))
    return tar({name: data for name, data in (files | change(layer)).items() if data is not None})


def two_images():
    layout = Layout()
    return layout.archive([ShellImage(f"echo {n}").add_to(layout) for n in range(2)])


def script(text, mode=0o755):
    return ShellImage(layers=[tar({"play": text}, mode)], Cmd=["/play"]).classic()


REFUSED = {
    "no command": (lambda: ShellImage(Cmd=None).classic(), "has no command"),
    "no program": (lambda: ShellImage(Cmd=["python agent.py"]).classic(), "no program"),
    "not executable": (lambda: script("#!/bin/sh\n", 0o644), "COPY --chmod=755"),
    "CRLF script": (lambda: script("#!/bin/sh\r\n"), "Windows line endings"),
    "marked script": (lambda: script("\ufeff#!/bin/sh\n"), "byte-order mark"),
    "no interpreter": (lambda: script("#!/bin/bash\n"), "needs '/bin/bash'"),
    "no loader": (
        lambda: ShellImage(layers=[tar({".wh.lib": "", ".wh.lib64": ""})]).classic(),
        "Link it statically",
    ),
    "agent in scratch": (
        lambda: ShellImage("sh /tmp/play", [tar({"tmp/play": ""})]).classic(),
        "empty /tmp",
    ),
    "two images": (two_images, "holds 2 images"),
    "missing layer": (lambda: altered(lambda layer: {layer: None}), "lacks"),
    "changed layer": (lambda: altered(lambda layer: {layer: shell_layer()[:-512]}), "its digest"),
    "bad manifest": (
        lambda: altered(lambda _: {"manifest.json": json.dumps({"Layers": 1})}),
        "manifest is damaged",
    ),
    "bad command": (lambda: ShellImage(Cmd=[1]).classic(), "manifest is damaged"),
    "NUL in a variable": (lambda: ShellImage(Env=["A=\0"]).classic(), "plain text"),
    "half a character": (lambda: ShellImage(WorkingDir="/\ud800").classic(), "not valid text"),
    "path out of a layer": (lambda: ShellImage(layers=[tar({"../x": ""})]).oci(), "leaves the"),
    "truncated": (lambda: ShellImage().classic()[:-20_000], "truncated"),
}


@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=REFUSED)
def test_an_image_that_cannot_run_is_refused_with_its_cause(quick, make, cause):
    assert cause in quick.refusal(make())
