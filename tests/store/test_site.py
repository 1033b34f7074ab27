import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel

from tests.servers import WORLDBOARD, environment
from worldboard.errors import ConflictError, InputError, PlatformError
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts, teams


def test_migrations_make_the_schema_of_the_models(site):
    with site.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_roles_that_start_together_share_one_new_site(settings):
    variables = environment() | settings.as_environment()
    commands = [[*WORLDBOARD, "admin", "token", f"user {number}"] for number in range(3)]
    processes = [subprocess.Popen(each, env=variables, stdout=subprocess.PIPE) for each in commands]
    tokens = [process.communicate()[0].decode().strip() for process in processes]
    with Site(settings) as site:
        users = [accounts.by_token(site, token).name for token in tokens]
    assert users == ["user 0", "user 1", "user 2"]


def test_database_of_a_later_release_is_left_alone(site, settings):
    with site.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="from a later Worldboard"):
        Site(settings)


def test_data_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "my site? 100% é#1"
    with Site(Settings.embedded(folder)) as first, Site(Settings.embedded(folder)) as second:
        assert first.secret == second.secret
    assert (folder / "worldboard.db").exists()
    assert folder.stat().st_mode & 0o077 == 0


def test_damaged_blob_is_our_fault_and_not_a_score(tmp_path):
    with Site(Settings.embedded(tmp_path)) as site:
        key = site.blobs.put(b"answers")
        site.blobs.path(key).write_bytes(b"answerz")
        with pytest.raises(PlatformError, match="damaged"):
            site.blobs.get(key)


def test_names_that_look_alike_are_one_name(site):
    accounts.sign_up(site, "Ada", "a password")
    with pytest.raises(ConflictError, match="user name"):
        accounts.sign_up(site, " ADA ", "a password")
    with pytest.raises(ConflictError, match="team name"):
        accounts.sign_up(site, "Bo", "a password", team=teams.BASELINES.upper())
    assert accounts.log_in(site, "Bo", "a password") is None
    assert accounts.log_in(site, "ada", "a password").name == "Ada"
    assert accounts.log_in(site, "a\0da", "a password") is None
