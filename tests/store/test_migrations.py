import io

import pytest
from sqlalchemy import MetaData, select

from tests.store import stored_folders
from tests.store.desk import Desk
from worldboard.app import create_app
from worldboard.evidence import verify
from worldboard.schemas import View
from worldboard.store import Settings, Site, _database, _schema, backups
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import boards
from worldboard.store.operating import inspection
from worldboard.store.scheduling import leases

REVISIONS = sorted(_schema.revisions())


def copy_into_schema(revision, source, address):
    """Every row of the source, as far as that schema has columns for it."""
    engine, old, new = _database.connect(address), MetaData(), MetaData()
    with engine.begin() as target, source.engine.connect() as rows:
        _schema.upgrade(target, revision)
        old.reflect(target)
        new.reflect(rows)
        for table in old.sorted_tables:
            columns = [new.tables[table.name].c[column.name] for column in table.c]
            for row in rows.execute(select(*columns)) if table.name != "alembic_version" else ():
                target.execute(table.insert().values(row._asdict()))
    engine.dispose()


def test_a_board_from_before_views_is_whole_once_a_worker_has_run(settings, tmp_path):
    with Site(settings.model_copy(update={"database_url": f"sqlite:///{tmp_path}/new.db"})) as site:
        desk = Desk(site)
        expected = [desk.scored(1.0), desk.scored(0.5, user="bo")]
        copy_into_schema("0002", site, settings.database_url)
    with Site(settings) as site:
        Desk(site).work()
        for view in (View(), View(aggregate="iqm")):
            board = boards.read(site, "bench", view=view)
            assert (board.stale, [entry.submission for entry in board.entries]) == (False, expected)


def as_far_as(earlier, answer):
    """Later releases may say more."""
    if isinstance(earlier, dict) and isinstance(answer, dict):
        return {name: as_far_as(earlier[name], answer[name]) for name in earlier if name in answer}
    if isinstance(earlier, list) and isinstance(answer, list) and len(earlier) == len(answer):
        return list(map(as_far_as, earlier, answer))
    # A board that is ranked again may differ in a score's last digit.
    return pytest.approx(answer, rel=1e-14, abs=0) if isinstance(answer, float) else answer


def check_whole(site, earlier, tmp_path):
    client = create_app(site).test_client()

    def get(path, user="root"):
        token = earlier["tokens"][user]
        reply = client.get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})
        assert reply.status_code == 200, reply.text
        return reply

    users = [accounts.by_token(site, token) for token in earlier["tokens"].values()]
    assert {user.name: user.is_admin for user in users} == {"ada": False, "bo": False, "root": True}
    assert accounts.log_in(site, "ada", stored_folders.PASSWORD).name == "ada"
    desk = Desk(site)
    desk.work(kinds=("rank", "views"))
    board = get("benchmarks/tiny/leaderboard").json
    assert len(board["entries"]) == 2
    entries = earlier["board"]["entries"]
    assert as_far_as(entries, board["entries"]) == entries
    for user, submission in zip(("ada", "bo"), earlier["scored"], strict=True):
        path = f"submissions/{submission['id']}"
        del submission["progress"]["live_workers"]
        assert as_far_as(submission, get(path).json) == submission
        assert client.get(f"/{path}").status_code == 200
        (tmp_path / "evidence.zip").write_bytes(get(f"{path}/evidence", user).data)
        replayed = verify(tmp_path / "evidence.zip")
        assert (replayed.episodes, replayed.faults) == (9, [])
    while jobs := [job for job in leases.claimable(site) if job.submission_id == earlier["queued"]]:
        desk.finish(leases.claim(site, jobs[0].id, "one"), 1.0)
    assert get(f"submissions/{earlier['queued']}").json["status"] == "succeeded"


@pytest.mark.parametrize("revision", REVISIONS)
def test_data_folder_of_each_schema_is_read_whole(revision, tmp_path):
    assert (stored_folders.FOLDER / f"{revision}.tar.xz").exists(), (
        f"Store a data folder of schema {revision}: python -m tests.store.stored_folders"
    )
    earlier = stored_folders.unpack(revision, tmp_path)
    settings = Settings.embedded(tmp_path / "data")
    with inspection.connected(settings) as engine, engine.connect() as connection:
        assert _schema.revision_of(connection) == revision
    with Site(settings) as site:
        check_whole(site, earlier, tmp_path)


def test_backup_of_the_first_schema_restores_on_postgresql(new_settings, tmp_path):
    earlier, backup = stored_folders.unpack("0001", tmp_path), io.BytesIO()
    assert backups.take(Settings.embedded(tmp_path / "data"), backup).start.revision == "0001"
    settings = new_settings("postgresql", migrated=False)
    backups.restore(settings, io.BytesIO(backup.getvalue()))
    with Site(settings) as site:
        check_whole(site, earlier, tmp_path)
