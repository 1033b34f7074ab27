import os
import shutil
import time

import pytest

from tests.servers import worldboard
from tests.store.desk import Desk
from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas import ImportOrder, SnapshotOrder
from worldboard.store import Settings, Site, _collection_lock
from worldboard.store.blobs import MissingBlob
from worldboard.store.operating import collection
from worldboard.store.scheduling import pieces
from worldboard.store.tables import Submission
from worldboard.store.versions import imports, snapshots


@pytest.fixture
def days_later(monkeypatch):
    """Collects as if all that is stored had outlived the grace period."""

    def collect(site, **how):
        with monkeypatch.context() as patch:
            patch.setattr(collection, "_store_time", lambda _: time.time() + 25 * 3600)
            return collection.collect(site, **how)

    return collect


def names(found):
    return {each.name for each in found}


def fill(desk):
    """With each kind of blob that a row needs."""
    site, submission = desk.site, desk.scored(1.0)
    snapshots.take(site, "bench", 1, SnapshotOrder(label="First"))
    listing = pieces.keep(site, [(0, b"piece"), (1, b"another piece")])
    with site.writing() as session:
        session.get_one(Submission, submission).pieces = listing
    with site.blobs.stage() as upload:
        upload.write(b"a data set")
        imports.order(site, ImportOrder(benchmark="imported"), upload)
    return listing


def test_only_what_nothing_needs_goes_and_only_after_two_grace_periods(desk, site, days_later):
    fill(desk)
    blobs = site.blobs
    needed, garbage = names(blobs.kept()), blobs.put(b"garbage")
    strangers = ["aa/notes.txt", f"aa/{'b' * 64}", f"inner/{'a' * 64}", "trash/notes.txt"]
    for name in strangers:
        blobs._mark(name)
    assert collection.collect(site).trashed == []
    assert names(days_later(site, dry_run=True).trashed) == {garbage}
    assert blobs.trashed() == []
    assert names(days_later(site).trashed) == {garbage}
    assert collection.collect(site).deleted == []
    assert blobs.size(garbage) == 7
    assert names(days_later(site).deleted) == {garbage}
    assert (names(blobs.kept()), blobs.trashed()) == (needed, [])
    for name in strangers:
        blobs._size(name)


def test_upload_whose_row_comes_during_a_collection_survives(desk, site, days_later, monkeypatch):
    key, read_rows = site.blobs.put(b"sent again"), collection._needed

    def then_submit(site):
        needed = read_rows(site)
        desk.submit(content=b"sent again")
        return needed

    with monkeypatch.context() as patch:
        patch.setattr(collection, "_needed", then_submit)
        assert names(days_later(site).trashed) == {key}
    assert list(site.blobs.chunks(key)) == [b"sent again"]
    done = days_later(site)
    assert (names(done.recovered), done.deleted, site.blobs.trashed()) == ({key}, [], [])
    assert key in names(site.blobs.kept())


def test_nothing_goes_while_what_is_needed_is_in_doubt(desk, site, days_later):
    listing = fill(desk)
    for hold in (_collection_lock.for_backing_up, _collection_lock.for_collecting):
        with hold(site.engine), pytest.raises(ConflictError, match="is running"):
            days_later(site)
    site.blobs._delete(f"{listing[:2]}/{listing}")
    with pytest.raises(MissingBlob):
        days_later(site)
    assert site.blobs.trashed() == []


def test_sites_that_share_a_store_collect_nothing(desk, site, new_settings, kind, days_later):
    def beside(settings):
        return Site(settings.model_copy(update={"blob_url": site.settings.blob_url}))

    with beside(new_settings(kind)) as copy:
        # As a copy of the database would have.
        copy.id = site.id
        for each in (copy, site):
            with pytest.raises(collection.SharedStore, match="--forget") as caught:
                days_later(each)
    assert site.blobs.trashed() == []
    other = str(caught.value).rpartition(" ")[2].rstrip("`.")
    (own,) = site.blobs.sites() - {other}
    with pytest.raises(NotFoundError, match=other):
        collection.forget_site(site, own)
    collection.forget_site(site, other)
    assert days_later(site).needed == 2


def test_unnamed_blobs_belong_only_to_the_database_that_came_with_them(tmp_path, days_later):
    with Site(Settings.embedded(tmp_path / "old")) as site:
        Desk(site)
        garbage = site.blobs.put(b"garbage")
    shutil.rmtree(tmp_path / "old/blobs/sites")
    shutil.copytree(tmp_path / "old/blobs", tmp_path / "fresh/blobs")
    with Site(Settings.embedded(tmp_path / "fresh")) as site:
        Desk(site)
        with pytest.raises(collection.SharedStore, match="unknown"):
            days_later(site)
    with Site(Settings.embedded(tmp_path / "old")) as site:
        assert names(days_later(site).trashed) == {garbage}
    with Site(Settings.embedded((tmp_path / "old").rename(tmp_path / "moved"))) as site:
        assert names(days_later(site).deleted) == {garbage}


def test_workers_collect_once_a_round_and_the_command_at_once(tmp_path):
    def old_garbage(data):
        key = site.blobs.put(data)
        os.utime(site.blobs.path(key), (0, 0))
        return key

    with Site(Settings.embedded(tmp_path)) as site, Site(Settings.embedded(tmp_path)) as second:
        first = old_garbage(b"first")
        collection.collect_if_due(site).join()
        assert collection.collect_if_due(site) is None
        later = old_garbage(b"later")
        collection.collect_if_due(second).join()
        assert names(site.blobs.trashed()) == {first}
    planned = worldboard("collect", "--dry-run", "--data", tmp_path).stdout
    assert f"Would move to the trash: 1 blob (0.0 MiB)\n  {later} 5\n" in planned
    assert names(site.blobs.trashed()) == {first}
