import copy
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlmodel import col, select, update

from tests.uploads.counter import noise, sha256
from tests.web.visits import problem
from worldboard.app import create_app
from worldboard.limits import MIB
from worldboard.store import Site
from worldboard.store.submitting import uploads
from worldboard.store.tables import Upload, UploadPart, now
from worldboard.store.versions import lifecycle


def backdate(site, upload_id, **ago):
    with site.writing() as session:
        moments = {name: now() - timedelta(minutes=minutes) for name, minutes in ago.items()}
        session.exec(update(Upload).where(col(Upload.id) == upload_id).values(moments))


def stored_parts(site, upload_id):
    with site.reading() as session:
        return len(session.exec(select(UploadPart).filter_by(upload_id=upload_id)).all())


def test_an_upload_goes_on_where_it_stopped_and_is_joined_unchanged(ada):
    content = noise()
    upload = ada.begin(content, sha256=sha256(content).upper()).json
    assert (upload["part_bytes"], upload["missing"]) == (MIB, [0, 1, 2])
    with ThreadPoolExecutor(3) as pool:
        repeats = pool.map(lambda _: ada.put(upload, 1, content).status_code, range(3))
    assert list(repeats) == [200] * 3
    assert "lacks 2 of its 3 parts" in problem(ada.submit(upload=upload["id"]), 409)

    found = ada.begin(content, sha256=sha256(content)).json
    assert (found["id"], found["missing"]) == (upload["id"], [0, 2])
    assert found["parts"] == [{"position": 1, "sha256": sha256(content[MIB : 2 * MIB])}]
    receipt = ada.submit(upload=ada.upload(content, sha256=sha256(content)))
    assert (receipt.json["name"], receipt.json["arrived"]) == ("agent.tar", False)

    joined = ada.gathered(receipt)
    assert (joined["arrived"], joined["size"]) == (True, len(content))
    assert ada.site.blobs.get(joined["sha256"]) == content
    assert stored_parts(ada.site, upload["id"]) == 0

    again = ada.begin(content, sha256=sha256(content), benchmark="other").json
    assert again["missing"] == []
    elsewhere = ada.submit(upload=again["id"], benchmark="other").json
    assert (elsewhere["arrived"], elsewhere["sha256"]) == (True, sha256(content))


def test_a_bad_part_is_named_and_spoils_nothing(ada, eve):
    content = noise()
    upload = ada.begin(content, fingerprint="a\0 file", file_name="a\0\n.tar").json
    assert "SHA-256" in problem(ada.put(upload, 0, content, sha256(b"other")), 400)
    assert "and 5 came" in problem(ada.put(upload, 0, b"short"), 400)
    assert "and more came" in problem(ada.put(upload, 2, noise(3)), 400)
    assert "are 0 to 2" in problem(ada.put(upload, 3, content), 404)
    assert "64 hexadecimal" in problem(ada.put(upload, 0, content, "abc"), 422)
    assert ada.call("GET", f"uploads/{upload['id']}").json["parts"] == []

    ada.put(upload, 0, content)
    assert "the file has changed" in problem(ada.put(upload, 0, noise()), 409)
    for answer in (
        eve.put(upload, 1, content),
        eve.submit(upload=upload["id"]),
        eve.call("GET", f"uploads/{upload['id']}"),
        eve.call("DELETE", f"uploads/{upload['id']}"),
        ada.submit(upload="\0"),
    ):
        assert "You have no upload" in problem(answer, 404)
    assert eve.begin(content, fingerprint="a\0 file").json["parts"] == []
    assert ada.begin(content, fingerprint="a\0 file").json["missing"] == [1, 2]
    assert ada.begin(content, fingerprint="a\0 file", restart=True).json["missing"] == [0, 1, 2]


def test_a_refusal_comes_before_the_bytes(ada, shared, configure):
    configure(daily_submissions=1)
    content = noise(1.5)
    assert "limit of 16 MiB" in problem(ada.begin(content, size=10**30), 413)
    assert "empty" in problem(ada.begin(b""), 422)
    assert "no benchmark" in problem(ada.begin(content, benchmark="\0"), 404)
    assert "no version" in problem(ada.begin(content, version=10**30), 404)
    assert "no team" in problem(ada.begin(content, team="theirs"), 403)
    assert "Shorten it" in problem(ada.begin(content, name="x" * 101), 422)
    assert "blind" in problem(ada.begin(content, condition="blind"), 422)
    shared[1].publish("closing")
    lifecycle.close(ada.site, "closing", 1)
    assert "closed on" in problem(ada.begin(content, benchmark="closing"), 409)

    first = ada.submit(content).json
    assert "The next is free" in problem(ada.begin(noise(2)), 429)
    assert "The next is free" in problem(ada.begin(content, sha256=sha256(b"other")), 429)
    for known_at_first in ({}, {"sha256": sha256(content)}):
        again = ada.submit(upload=ada.upload(content, **known_at_first), sha256=sha256(content))
        assert (again.json["id"], again.json["duplicate"]) == (first["id"], True)


def test_a_claimed_checksum_gives_nothing_of_another_teams_and_costs_nothing(ada, eve):
    secret = noise()
    theirs = ada.gathered(ada.submit(upload=ada.upload(secret, sha256=sha256(secret))))
    assert eve.begin(secret, sha256=theirs["sha256"]).json["missing"] == [0, 1, 2]

    receipt = eve.submit(upload=eve.upload(noise(), sha256=theirs["sha256"]))
    assert not receipt.json["duplicate"]
    failed = eve.gathered(receipt)
    assert (failed["status"], failed["arrived"]) == ("failed", False)
    assert f"and not {theirs['sha256']} as stated" in failed["error"]
    assert eve.begin(secret, sha256=theirs["sha256"]).json["missing"] == [0, 1, 2]

    one_part = eve.upload(b"small", sha256=theirs["sha256"])
    assert "as stated" in problem(eve.submit(upload=one_part), 422)
    assert "as stated" in problem(eve.submit(b"small", sha256=theirs["sha256"]), 422)
    assert "began with" in problem(eve.submit(upload=one_part, sha256=sha256(b"small")), 422)
    assert eve.charged() == 0


def test_the_same_file_is_scored_once_however_it_comes(ada):
    content = noise(1.5)
    doomed = ada.submit(upload=ada.upload(content), sha256=sha256(b"wrong"))
    first = ada.submit(upload=ada.upload(content), sha256=sha256(content))
    assert not first.json["duplicate"]
    assert ada.gathered(doomed)["status"] == "failed"
    for _ in ("before it is joined", "and after"):
        for again in (ada.submit(content), ada.submit(upload=ada.upload(content))):
            assert (again.json["id"], again.json["duplicate"]) == (first.json["id"], True)
        if not again.json["arrived"]:
            ada.gathered(first)

    # With no checksum and no parts to compare, only the worker can tell.
    content = noise(1.5)
    whole = ada.submit(content).json
    late = ada.gathered(ada.submit(upload=ada.upload(content)))
    assert late["status"] == "failed" and whole["id"] in late["error"]
    assert ada.charged() == 2


def test_unfinished_uploads_are_bounded_and_expire_but_one_that_waits_for_a_worker_stays(
    ada, configure
):
    configure(open_uploads=2)
    content = noise(1.5)
    waiting = ada.upload(content)
    receipt = ada.submit(upload=waiting)
    idle, busy = ada.upload(content), ada.upload(content)
    assert "limit of 2 unfinished uploads" in problem(ada.begin(content), 409)
    backdate(ada.site, idle, used_at=11)
    newest = ada.begin(content).json["id"]
    assert ada.call("GET", f"uploads/{idle}").status_code == 404
    assert ada.call("DELETE", f"uploads/{newest}").status_code == 204
    assert ada.call("GET", f"uploads/{newest}").status_code == 404

    assert stored_parts(ada.site, busy) == 2
    for upload in (busy, waiting):
        backdate(ada.site, upload, expires_at=1)
    assert "expired" in problem(ada.submit(upload=busy), 404)
    uploads.expire(ada.site)
    assert [stored_parts(ada.site, each) for each in (idle, busy, waiting)] == [0, 0, 2]
    assert ada.gathered(receipt)["sha256"] == sha256(content)


@pytest.mark.parametrize("shared", ["production"], indirect=True)
def test_parts_may_reach_machines_that_share_no_disk(ada, tmp_path):
    content, elsewhere = noise(1.5), copy.copy(ada)
    with Site(ada.site.settings.model_copy(update={"blob_cache_dir": tmp_path})) as elsewhere.site:
        elsewhere.app = create_app(elsewhere.site)
        upload = ada.begin(content).json
        ada.put(upload, 0, content)
        elsewhere.put(upload, 1, content)
        joined = elsewhere.gathered(ada.submit(upload=upload["id"]))
    assert ada.site.blobs.get(joined["sha256"]) == content
