"""Drafts from uploads: the web role keeps the file, and a worker's job opens it."""

import io
import tarfile
import zipfile
from datetime import timedelta

import pytest
from sqlmodel import select, update

from tests.web.visits import problem
from tests.worldtest.sample import PROGRAM
from worldboard.limits import MIB
from worldboard.store.scheduling import leases
from worldboard.store.submitting import status
from worldboard.store.tables import DataImport, now
from worldboard.store.versions import imports, lifecycle
from worldboard.worker._importing import make_draft


def files_in(folder, prefix=""):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {f"{prefix}{path.relative_to(folder)}": path.read_bytes() for path in found}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, mode="w:gz"):
    """Text in place of bytes makes a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def imported(client, stage):
    admin = stage.bearer("root", admin=True)

    def order(content, name="data.zip", **fields):
        form = {"benchmark": "mine", "file": (io.BytesIO(content), name), **fields}
        response = client.post("/api/v1/imports", data=form, headers=admin)
        assert (response.status_code, response.json["status"]) == (202, "queued")
        make_draft(stage.site, stage.claim(None), lambda: None)
        assert leases.claimable(stage.site) == []
        return client.get(response.location, headers=admin).json

    return order


def test_a_zip_or_tar_becomes_a_draft_once(imported, client, stage, sample_folder):
    files = files_in(sample_folder, "My data/")
    from_windows = {name.replace("/", "\\"): content for name, content in files.items()}
    first = imported(zipped(from_windows | {"__MACOSX/._My data": b"x"}), runs="2", cpus="0.5")
    assert (first["status"], first["version"], first["unchanged"]) == ("succeeded", 1, False)
    again = imported(tarred(files), "data.tgz", runs="2", cpus="0.5", title="")
    assert (again["version"], again["unchanged"]) == (1, True)
    problem(client.get("/api/v1/benchmarks/mine/versions"), 404)
    listed = client.get("/api/v1/benchmarks/mine/versions", headers=stage.bearer("root"))
    [draft] = listed.json["items"]
    assert (draft["state"], draft["runs"], draft["limits"]["cpus"]) == ("draft", 2, 0.5)


def test_an_order_for_a_draft_puts_no_baseline_on_a_public_board(imported, stage, sample_folder):
    archive = zipped(files_in(sample_folder))
    imported(archive)
    lifecycle.publish(stage.site, "mine", 1)
    assert imported(archive, baselines="true")["unchanged"]
    assert status.recent(stage.site) == []


def test_a_folder_of_the_archive_is_held_out_and_sealed(imported, client, stage, sample_folder):
    held_out = {
        name.replace("walker", "unheard"): content.replace(b"(Position 0 0)", b"(Position 1 0)")
        for name, content in files_in(sample_folder, "all/held out/").items()
    }
    archive = zipped(files_in(sample_folder, "all/") | held_out)
    assert "has no folder 'nope'" in imported(archive, sealed_from="nope")["error"]
    assert "leaves the archive" in imported(archive, sealed_from="..")["error"]
    assert "cannot be drawn afresh" in imported(archive, seal="true")["error"]
    assert imported(archive, sealed_from="held out/")["error"] is None
    admin = stage.bearer("root")
    version = client.post("/api/v1/benchmarks/mine/versions/1/publish", headers=admin)
    assert (version.json["tasks"], version.json["sealed_tasks"]) == (3, 3)
    assert "unheard" not in version.text


def test_a_bad_upload_fails_once_and_says_why(imported, sample_folder):
    files = files_in(sample_folder)
    for content, name, reason in (
        (b"hello", "notes.txt", "notes.txt is in no format"),
        (PROGRAM[:-4].encode(), "walker.sexp", "walker.sexp"),
        (zipped({}), "data.zip", "data.zip is in no format"),
        (zipped(files)[:-40], "data.zip", "damaged"),
        (tarred(files)[:-40], "data.tgz", "damaged"),
        (tarred(files, "w")[:1024], "data.tar", "damaged"),
        (zipped(files | {"../out": b""}), "data.zip", "'../out' leaves the archive"),
        (tarred({"/out": b""}), "data.tgz", "'/out' leaves the archive"),
        (tarred({"programs": "elsewhere"}), "data.tgz", "is a link"),
        (zipped({"a": b"", "a/b": b""}), "data.zip", "in the archive twice"),
        (zipped({"big": bytes(3 * MIB)}), "data.zip", "unpacks to more than 2 MiB"),
        (zipped(files | {"answers/walker_mfp.json": b"{"}), "d.zip", "d.zip/answers/walker_mfp"),
    ):
        failed = imported(content, name)
        assert (failed["status"], failed["version"]) == ("failed", None)
        assert reason in failed["error"]
        assert "worldboard-import" not in failed["error"]


def test_a_wrong_order_is_refused_at_once(client, stage):
    admin = stage.bearer("root", admin=True)

    def refusal(status, content=b"PK", **fields):
        form = {"benchmark": "mine", **fields}
        if content is not None:
            form["file"] = (io.BytesIO(content), "data.zip")
        sent = {"data": form, "headers": admin, "content_type": "multipart/form-data"}
        return problem(client.post("/api/v1/imports", **sent), status)

    assert "cannot name a benchmark" in refusal(422, benchmark="My Data")
    assert "'hiden': there is no such field" in refusal(422, hiden="true")
    assert "'hidden'" in refusal(422, hidden="maybe")
    assert "'memory_mib'" in refusal(422, memory_mib="1")
    assert "not both" in refusal(422, seal="true", sealed_from="x")
    assert "empty" in refusal(422, b"")
    assert "No file" in refusal(422, None)
    assert "no shipped benchmark 'mine'" in refusal(404, None, shipped="true")
    assert leases.claimable(stage.site) == stage.staged_files() == []


def test_an_upload_that_made_no_version_is_let_go_after_a_month(imported, stage, sample_folder):
    def kept():
        imports.expire(stage.site)
        with stage.site.reading() as session:
            return [bool(row.order["blob"]) for row in session.exec(oldest_first)]

    oldest_first = select(DataImport).order_by(DataImport.id)
    imported(zipped(files_in(sample_folder)))
    imported(zipped({"notes.txt": b"No data."}))
    assert kept() == [True, True]
    with stage.site.writing() as session:
        session.exec(update(DataImport).values(ended_at=now() - timedelta(days=31)))
    assert kept() == [True, False]
