import pytest
from sqlalchemy.exc import DBAPIError

from worldboard.store import Settings, Site, _database
from worldboard.store.tables import Installation


def test_a_writer_that_goes_silent_loses_its_locks(postgres, tmp_path, monkeypatch):
    settings = Settings(database_url=postgres.new_database(), blob_url=str(tmp_path))
    with Site(settings) as site:
        monkeypatch.setattr(_database, "IDLE_WRITER_SECONDS", 0.5)
        with pytest.raises(DBAPIError), site.writing() as silent:
            silent.get_one(Installation, Installation.ONLY, with_for_update=True).site_id = "late"
            monkeypatch.undo()
            with site.writing() as other:
                other.get_one(Installation, Installation.ONLY, with_for_update=True).site_id = "won"
        with site.reading() as session:
            assert session.get_one(Installation, Installation.ONLY).site_id == "won"
