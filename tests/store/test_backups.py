import io
import itertools
import json
import tarfile
import threading
from datetime import UTC, datetime

import pytest
from sqlalchemy import Text, cast, insert, null, select, update
from sqlmodel import SQLModel

from tests.servers import eventually, worldboard
from tests.store.desk import TRACK, Desk, dataset
from tests.store.test_collection import fill
from worldboard.errors import ConflictError, InputError, PlatformError
from worldboard.store import Settings, Site, backups
from worldboard.store._vault import Vault
from worldboard.store.backups import _rows
from worldboard.store.leaderboards import boards
from worldboard.store.scheduling import leases
from worldboard.store.tables import Job, ModelKey, Submission, Version, now
from worldboard.store.versions import benchmarks

OTHER_KIND = {"sqlite": "postgresql", "postgresql": "sqlite"}


def backup_of(settings, **how):
    output = io.BytesIO()
    backups.take(settings, output, **how)
    return output.getvalue()


def restore(settings, backup):
    return backups.restore(settings, io.BytesIO(backup))


def rows_of(site):
    """JSON as its text, so that `null` is not NULL."""
    found = {}
    with site.engine.connect() as connection:
        for name, table in SQLModel.metadata.tables.items():
            columns = [cast(each, Text) if _rows._is_json(each) else each for each in table.c]
            found[name] = sorted(map(repr, connection.execute(select(*columns))))
    return found


def blobs_of(site):
    return {each.name: b"".join(site.blobs.chunks(each.name)) for each in site.blobs.kept()}


def rewritten(backup, change):
    """`change` gives a member's new content, or None to leave it out."""
    output = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(backup)) as old, tarfile.open(None, "w", output) as new:
        for member in old:
            if (data := change(member.name, old.extractfile(member).read())) is not None:
                member.size = len(data)
                new.addfile(member, io.BytesIO(data))
    return output.getvalue()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    """A stopped site with awkward values in it."""
    settings = Settings.embedded(tmp_path_factory.mktemp("embedded"))
    (settings.config_dir / "gateway.toml").write_text("# No upstream yet.\n")
    with Site(settings) as site:
        desk = Desk(site)
        fill(desk)
        desk.scored(1 / 3, user="Zoë 🌍", name="a \\ 'name' %s", content=b"large" * 300_000)
        key = {"owner": "organiser", "upstream": "one", "origin": "https://example.org"}
        key |= {"sealed": Vault(settings).seal("a key", []), "set_by": 1, "set_at": now()}
        with site.writing() as session:
            session.exec(insert(ModelKey).values(key))
            odd = {"z": "é\n", "a": 2**70}
            session.exec(update(Submission).values(size=5 << 30, cost=null(), provenance=odd))
            moment = datetime(2999, 3, 30, 1, 30, 0, 123456, UTC)
            session.exec(update(Version).values(closes_at=moment))
    return settings


@pytest.fixture(scope="module")
def backup(embedded):
    return backup_of(embedded)


def test_site_moves_to_postgresql_and_back_unchanged(embedded, backup, new_settings, tmp_path):
    with Site(embedded) as site:
        expected = rows_of(site), blobs_of(site), boards.read(site, "bench")
        with site.engine.connect() as connection:
            last_job = _rows.last_id(connection, Job.__table__)
    assert last_job > 5
    production, home = new_settings("postgresql", migrated=False), Settings.embedded(tmp_path)
    warnings = "\n".join(restore(production, backup).warnings)
    assert "WORLDBOARD_VAULT_KEY to the output of `tar" in warnings
    assert "WORLDBOARD_GATEWAY" in warnings
    assert "which is not in the backup" not in warnings
    restore(home, backup_of(production))
    for settings in (production, home):
        with Site(settings) as site:
            assert (rows_of(site), blobs_of(site), boards.read(site, "bench")) == expected
            submission = Desk(site).submit(user="newcomer")
            with site.reading() as session:
                assert session.scalar(select(Job.id).filter_by(submission_id=submission)) > last_job


def test_text_that_postgresql_cannot_hold_does_not_stop_a_move(new_settings):
    source, target = new_settings("sqlite"), new_settings("postgresql", migrated=False)
    with Site(source) as site:
        submission = Desk(site).submit()
        with site.writing() as session:
            session.exec(update(Submission).values(error="a\0b"))
    assert "NUL" in restore(target, backup_of(source)).warnings[0]
    with Site(target) as site, site.reading() as session:
        assert session.get_one(Submission, submission).error == "a\ufffdb"


def test_backup_under_load_is_one_moment_and_its_work_goes_on(
    desk, site, kind, new_settings, monkeypatch
):
    stop, steps = threading.Event(), []

    def keep_busy():
        for number in itertools.count():
            desk.submit(user=f"user {number}")
            steps.append(None)
            while jobs := leases.claimable(site):
                if stop.is_set():
                    return
                desk.finish(leases.claim(site, jobs[0].id, "one"), 0.25)
                steps.append(None)

    def dump_after_a_step(connection, table, output):
        if table.name in ("team", "account", "submission", "job", "episode_result", "entry"):
            seen = len(steps)
            eventually(lambda: len(steps) > seen, 30, every=0.005)
        return dump(connection, table, output)

    desk.scored(1.0)
    held = desk.submit(user="held up")
    desk.first_batch()
    dump, busy = _rows.dump, threading.Thread(target=keep_busy)
    monkeypatch.setattr(_rows, "dump", dump_after_a_step)
    busy.start()
    try:
        backup = backup_of(site.settings)
    finally:
        stop.set()
        busy.join()
    desk.work(0.25)
    target = new_settings(OTHER_KIND[kind], migrated=False)
    restore(target, backup)
    with Site(target) as restored:
        blobs = blobs_of(restored)
        assert blobs.items() < blobs_of(site).items()
        leases.release_expired(restored)
        eventually(lambda: leases.claimable(restored))
        Desk(restored).work(0.25)
        with restored.reading() as session:
            rows = session.scalars(select(Submission)).all()
        assert {(row.status, row.episodes_done) for row in rows} == {("succeeded", 6)}
        assert all(row.blob in blobs for row in rows)
        scores = {entry.submission: entry.score for entry in Desk(restored).board()}
    assert scores.keys() == {row.id for row in rows}
    assert scores.pop(held) == 0.25
    assert scores.items() < {entry.submission: entry.score for entry in desk.board()}.items()


def test_only_an_unused_and_stopped_site_is_replaced(settings, embedded, backup, monkeypatch):
    with Site(settings) as started:
        benchmarks.publish(started, "shipped", TRACK, dataset(content=b"own"), edition=1)
        with pytest.raises(ConflictError, match="Stop `serve`"):
            restore(settings, backup)
        before = rows_of(started)

    def interrupt(connection, table, last):
        if table.name == "submission":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_rows, "continue_ids", interrupt)
        restore(settings, backup)
    with Site(settings) as site:
        assert rows_of(site) == before
    assert not any("--forget" in each for each in restore(settings, backup).warnings)
    with pytest.raises(ConflictError, match=r"not empty \(users: 2.*restored already"):
        restore(settings, backup)
    with Site(settings) as site, Site(embedded) as original:
        assert rows_of(site) == rows_of(original)


def test_damaged_or_later_backup_is_refused_by_name(backup, tmp_path):
    def with_start(**facts):
        return lambda name, data: (
            json.dumps(json.loads(data) | facts).encode() if name == "backup.json" else data
        )

    changes = {
        "blob .* does not match": lambda _, data: b"piecE" if data == b"piece" else data,
        "it does not match": lambda _, data: None if data == b"piece" else data,
        "not match its checksum": lambda name, data: data + b"!" * ("account" in name),
        "cut short": lambda name, data: None if name == "end.json" else data,
        "schema 9999, from a later Worldboard": with_start(revision="9999"),
        "format 2, from Worldboard 7.0": with_start(format=2, release="7.0"),
    }
    files = {cause: rewritten(backup, change) for cause, change in changes.items()}
    files |= {"was cut short": backup[: len(backup) // 2], "no backup": b"text", "is no back": b""}
    settings = Settings.embedded(tmp_path)
    for cause, file in files.items():
        with pytest.raises(InputError, match=cause):
            restore(settings, file)
        with pytest.raises(InputError, match=cause):
            backups.check(io.BytesIO(file))
    with pytest.raises(InputError, match="no site to back up"):
        backup_of(settings)
    assert not (tmp_path / "vault.key").exists()


def test_lost_blob_leaves_no_backup_unless_that_is_allowed(backup, tmp_path):
    settings, path = Settings.embedded(tmp_path / "data"), tmp_path / "backups/site.tar"
    restore(settings, backup)
    with Site(settings) as site:
        lost, rotten = site.blobs.put(b"piece"), site.blobs.put(b"large" * 300_000)
        site.blobs.path(lost).unlink()
        site.blobs.path(rotten).write_bytes(b"LARGE" * 300_000)
    with pytest.raises(PlatformError, match=r"needed for submission\..*--allow-missing"):
        backups.take_to_file(settings, path)
    assert list(path.parent.iterdir()) == []
    backups.take_to_file(settings, path, allow_missing=True, with_vault_key=False)
    with pytest.raises(InputError, match="exists"):
        backups.take_to_file(settings, path)
    summary = restore(Settings.embedded(tmp_path / "new"), path.read_bytes())
    assert set(summary.missing) == {lost, rotten}
    assert "which is not in the backup" in summary.warnings[0]


def test_commands_carry_the_secrets_privately(embedded, tmp_path):
    taken = worldboard("backup", tmp_path, "--data", embedded.config_dir)
    (file,) = tmp_path.iterdir()
    assert (taken.returncode, taken.stdout) == (0, f"{file}\n")
    (tmp_path / "new").mkdir()
    (tmp_path / "new/gateway.toml").write_text("# Mine.\n")
    restored = worldboard("restore", file, "--data", tmp_path / "new")
    assert restored.returncode == 0
    assert restored.stderr.startswith(taken.stderr.replace("Backed up", "Restored"))
    assert [each.read_text() for each in tmp_path.glob("new/*.old")] == ["# Mine.\n"]
    for name in ("vault.key", "gateway.toml"):
        assert (tmp_path / "new" / name).read_text() == (embedded.config_dir / name).read_text()
    assert {each.stat().st_mode & 0o777 for each in (file, tmp_path / "new/vault.key")} == {0o600}
