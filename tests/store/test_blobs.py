"""The contract of a blob store, and then what only S3 has."""

import hashlib
import os
import random
import resource
import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.servers import free_ports
from worldboard.errors import InputError, PlatformError
from worldboard.store._settings import StorageSettings
from worldboard.store.blobs import MissingBlob, _s3, open_blobs
from worldboard.store.blobs._address import S3Address

LARGE = random.Random(0).randbytes(9 << 20)
NOWHERE = "endpoint=http://127.0.0.1:1"


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WORLDBOARD_BLOB_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(params=["folder", "s3"])
def address(request, s3, tmp_path):
    return s3.new_store() if request.param == "s3" else (tmp_path / "my blobs").as_uri()


@pytest.fixture
def blobs(address):
    return open_blobs(address)


def elsewhere(address, folder, **settings):
    """As on another machine."""
    return open_blobs(address, StorageSettings(blob_cache_dir=folder, **settings))


def damage(blobs, key):
    with blobs.stage() as staged:
        staged.write(b"?" * blobs.size(key))
        staged.flush()
        blobs._delete(f"{key[:2]}/{key}")
        blobs._store(staged, f"{key[:2]}/{key}")


@contextmanager
def no_file_larger_than(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_what_one_machine_keeps_another_reads(blobs, address, tmp_path):
    other = elsewhere(address, tmp_path / "other")
    blobs.check()
    sizes = {}
    for data in (b"", b"small", LARGE):
        key = blobs.put(data)
        assert key == blobs.put(data) == hashlib.sha256(data).hexdigest()
        assert other.path(key).read_bytes() == other.get(key) == b"".join(other.chunks(key)) == data
        sizes[key] = other.size(key)
        assert sizes[key] == len(data)
    with blobs.stage() as staged:
        staged.write(b"never kept")
    assert not list(staged.path.parent.iterdir())
    assert {each.name: each.size for each in other.kept()} == sizes


def test_threads_may_keep_one_blob_at_once(blobs):
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: blobs.get(blobs.put(b"same")), range(12))) == {b"same"}


def test_missing_or_damaged_blob_is_an_error_until_it_is_stored_again(blobs):
    for key in ("0" * 64, "../outside", ""):
        for read in (blobs.get, blobs.path, blobs.size):
            with pytest.raises(MissingBlob, match="is not in"):
                read(key)
    key = blobs.put(b"answers")
    damage(blobs, key)
    with pytest.raises(MissingBlob, match="damaged"):
        blobs.get(key)
    assert blobs.get(blobs.put(b"answers")) == b"answers"


def test_blob_in_the_trash_is_read_until_it_is_deleted(blobs):
    key = blobs.put(b"doubtful")
    (kept,) = blobs.kept()
    # S3 tells times in whole seconds, and the grace period starts with the move.
    time.sleep(1.05)
    blobs.move_to_trash(key)
    (trashed,) = blobs.trashed()
    assert (list(blobs.kept()), trashed.name) == ([], key)
    assert trashed.written > kept.written
    assert list(blobs.chunks(key)) == [blobs.path(key).read_bytes()] == [b"doubtful"]
    blobs.take_from_trash(key)
    assert ([each.name for each in blobs.kept()], blobs.trashed()) == ([key], [])
    for step in (blobs.move_to_trash, blobs.delete_from_trash) * 2:
        step(key)
    with pytest.raises(MissingBlob):
        list(blobs.chunks(key))


def test_full_local_disk_is_our_fault_and_leaves_nothing(blobs):
    with blobs.stage() as staged:
        staging = staged.path.parent
    for write in (lambda: blobs.put(b"buffered"), lambda: blobs.put(LARGE), blobs.check):
        with pytest.raises(PlatformError, match="takes no blobs"), no_file_larger_than(2):
            write()
    assert (list(staging.iterdir()), list(blobs.kept())) == ([], [])


def test_only_old_staging_files_are_discarded(blobs):
    with blobs.stage() as old, blobs.stage() as new:
        os.utime(old.path, (0, 0))
        blobs.discard_abandoned()
        assert (old.path.exists(), new.path.exists()) == (False, True)


def test_only_our_old_multipart_uploads_are_aborted(s3, monkeypatch):
    address = s3.new_store()
    blobs, prefix = open_blobs(address), S3Address.parse(address).prefix
    bucket = blobs._bucket
    names = {f"{prefix}/aa/{'a' * 64}", f"{prefix}/report.pdf", f"{prefix}2/aa/{'a' * 64}"}
    for name in names:
        reply = bucket.request("POST", name, {"uploads": ""}).raise_for_status()
        upload_id = reply.text.partition("<UploadId>")[2].partition("<")[0]
        part = {"uploadId": upload_id, "partNumber": "1"}
        bucket.request("PUT", name, part, b"part").raise_for_status()
    blobs.discard_abandoned()
    assert {name for name, *_ in bucket.unfinished_uploads()} == names
    monkeypatch.setattr(_s3, "ABANDONED_AFTER_SECONDS", -5)
    blobs.discard_abandoned()
    assert names - {name for name, *_ in bucket.unfinished_uploads()} == {f"{prefix}/aa/{'a' * 64}"}


def test_blob_too_large_for_one_copy_still_reaches_the_trash(s3, monkeypatch):
    monkeypatch.setattr(_s3, "_LARGEST_COPY_BYTES", 1)
    blobs = open_blobs(s3.new_store())
    key = blobs.put(LARGE)
    blobs.move_to_trash(key)
    assert (list(blobs.kept()), blobs.get(key)) == ([], LARGE)


def test_cache_is_bounded_and_keeps_what_is_in_use(s3, tmp_path):
    blobs = elsewhere(s3.new_store(), tmp_path / "small", blob_cache_mib=1)
    contents = [bytes([number]) * 300_000 for number in range(8)]
    keys = [blobs.put(each) for each in contents]
    handed_out = blobs.path(keys[0])
    assert [blobs.get(key) for key in keys] == contents
    assert {each.name for each in handed_out.parent.iterdir()} == {keys[0], *keys[-2:]}
    handed_out.with_name(keys[-2]).write_bytes(b"rot")
    assert blobs.get(keys[-2]) == contents[-2]
    blobs._delete(f"{keys[-1][:2]}/{keys[-1]}")
    assert blobs.get(keys[-1]) == contents[-1]
    damage(blobs, keys[1])
    with pytest.raises(MissingBlob, match="damaged"):
        blobs.path(keys[1])
    assert not handed_out.with_name(keys[1]).exists()


def test_keys_may_come_from_the_environment_and_the_address_outranks_it(s3, monkeypatch):
    address = s3.new_store()
    key = open_blobs(address.replace("endpoint=", "endpoint_url=")).put(b"shared")
    given = {"ACCESS_KEY_ID": s3.KEY, "SECRET_ACCESS_KEY": s3.SECRET, "ENDPOINT_URL": s3.endpoint}
    for name, value in given.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    place = address.partition("@")[2].partition("?")[0]
    assert open_blobs(f"s3://{place}").size(key) == 6
    for name in (*given, "SESSION_TOKEN", "ENDPOINT_URL_S3"):
        monkeypatch.setenv(f"AWS_{name}", "http://127.0.0.1:1")
    assert open_blobs(f"s3://{s3.KEY}:{s3.SECRET}@{place}?endpoint={s3.endpoint}").size(key) == 6


def test_missing_bucket_is_made_or_the_error_says_how(s3):
    address = s3.new_store(bucket="made-by-us")
    open_blobs(address)._bucket.make()
    open_blobs(address)._bucket.request("HEAD").raise_for_status()
    with pytest.raises(PlatformError, match="aws s3 mb s3://not-ours"):
        open_blobs(s3.new_store(bucket="not-ours", key="guest")).check()


def test_bucket_is_made_where_a_write_does_not_make_it():
    """SeaweedFS makes one by itself, so this takes a stand-in."""
    paths = []

    class Strict(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            paths.append("check" if "/checks/" in self.path else self.path)
            body = b"" if "/new" in paths else b"<Error><Code>NoSuchBucket</Code></Error>"
            self.send_response(404 if body else 200)
            self.send_header("ETag", '"tag"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Strict) as server, ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve_forever, 0.01)
        try:
            blobs = open_blobs(f"s3://me:hush@new?endpoint=http://127.0.0.1:{server.server_port}")
            blobs.check()
        finally:
            server.shutdown()
    assert paths == ["check", "/new", "check"]


def test_failing_store_names_the_cause_and_no_secret(s3):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ports = {"refused": free_ports(1)[0], "did not answer in time": silent.getsockname()[1]}
        faults = {
            cause: f"s3://me:hush-hush@bucket?endpoint=http://127.0.0.1:{port}&timeout=0.1"
            for cause, port in ports.items()
        } | {"403 Forbidden.*Check the keys": s3.new_store(secret="hush-hush")}
        for cause, address in faults.items():
            blobs = open_blobs(address)
            for use, *arguments in (
                (blobs.check,),
                (blobs.put, LARGE[: 2 << 20]),
                (blobs.get, "0" * 64),
                (blobs.sites,),
            ):
                with pytest.raises(PlatformError, match=cause) as caught:
                    use(*arguments)
                assert not isinstance(caught.value, MissingBlob)
                assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_wrong_address_is_explained_without_its_secret():
    for rest, cause in {
        f"?{NOWHERE}": "names no bucket",
        "storage:8333/bucket": "A host goes in `endpoint`",
        f"bucket/../up?{NOWHERE}": "prefix",
        f"bucket?{NOWHERE}&secret=hush": "unknown option",
        "bucket?endpoint=storage:8333": "endpoint must be",
        "bucket?endpoint=http://127.0.0.1:99999": "endpoint must be",
        f"bucket?{NOWHERE}&timeout=soon": "seconds",
    }.items():
        with pytest.raises(InputError, match=cause) as caught:
            open_blobs(f"s3://me:hush@{rest}")
        assert "hush" not in str(caught.value)
    # Else obstore would ask the machine's metadata address for keys.
    with pytest.raises(InputError, match="has no keys"):
        S3Address.parse("s3://bucket")
    assert not S3Address.parse(f"s3://bucket?{NOWHERE}").uses_role


def test_forked_child_is_refused_rather_than_left_hanging(s3, monkeypatch):
    blobs = open_blobs(s3.new_store())
    monkeypatch.setattr(_s3, "_first_process", os.getppid)
    with pytest.raises(PlatformError, match="must exec before it forks"):
        blobs.check()
