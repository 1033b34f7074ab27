"""A site that has one of everything, and that can be put back as it was after each call."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.web import playing
from tests.web.dry_runs import finished_dry_run
from tests.web.filmed import Filmed
from tests.web.stage import FAMILIES, Stage
from tests.web.visits import PASSWORD, browser_of, csrf_token, reconfigure
from worldboard import schemas
from worldboard.app import create_app
from worldboard.schemas import accounts as shapes
from worldboard.schemas.webhooks import WebhookOrder
from worldboard.store import webhooks
from worldboard.store.identity import accounts, identities, invitations, people, recovery, teams
from worldboard.store.models import model_keys
from worldboard.store.submitting import submissions, uploads
from worldboard.store.tables import Job, now
from worldboard.store.versions import benchmarks, imports, snapshots
from worldboard.tracks import Condition, Dataset, Episode, get_track
from worldboard.tracks.video._measures import copy_last

CALLERS = ("anonymous", "another team", "owner", "organiser", "admin")
PART = b"print('in parts')\n"
PART_SHA256 = hashlib.sha256(PART).hexdigest()
KEY = "sk-" + "0" * 20
WEBHOOK_HOST = "https://hooks.example.org"
"""No worker runs, so nothing is sent."""
GATEWAY = """
[upstreams.openai]
api = "openai"
url = "https://models.example.org"
[upstreams.openai.models.small]
input_price = 1
output_price = 1
"""


class Town:
    """All that has an owner is ada's. `names` holds what addresses and forms call each thing."""

    def __init__(self, site, sample_folder, provider, mailbox):
        reconfigure(site, webhook_hosts=WEBHOOK_HOST)
        self.site, self.app, self.stage = site, create_app(site), Stage(site)
        self.provider, self.names = provider, {}
        self._add_people(mailbox)
        self._add_boards()
        self._add_the_rest(sample_folder)
        path = Path(site.settings.database_url.removeprefix("sqlite:///"))
        self._live, self._saved = sqlite3.connect(path), sqlite3.connect(":memory:")
        self._live.backup(self._saved)
        self._version, self._rows = self._data_version(), self._all_rows()

    def caller(self, name):
        """A new browser that is logged in, its CSRF token, and an API token."""
        client = self.app.test_client()
        cookie, csrf, token = self._credentials[name]
        client.set_cookie(cookie.key, cookie.value)
        return client, csrf, token

    def undo(self):
        """Put the site back. Gives the tables that had changed."""
        if self._data_version() == self._version:
            return set()
        rows = self._all_rows()
        self._saved.backup(self._live)
        self._version = self._data_version()
        return {table for table in rows if rows[table] != self._rows[table]}

    def close(self):
        self._live.close()
        self._saved.close()

    def _data_version(self):
        return self._live.execute("PRAGMA data_version").fetchone()

    def _all_rows(self):
        with closing(self._live.cursor()) as cursor:
            tables = cursor.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall()
            return {name: cursor.execute(f'SELECT * FROM "{name}"').fetchall() for [name] in tables}

    def _add_people(self, mailbox):
        site, self._credentials = self.site, {}
        ada, bo, cy = (accounts.ensure(site, name) for name in ("ada", "bo", "cy"))
        accounts.ensure(site, "root", admin=True)
        people.add(site, shapes.PersonOrder(name="olga", role="organiser"))
        for caller, name in zip(CALLERS, (None, "eve", "ada", "olga", "root"), strict=True):
            client, token = self.app.test_client(), None
            if name is not None:
                account = accounts.set_password(site, accounts.ensure(site, name), PASSWORD)
                identities.link(site, account, identities.Identity(self.provider.issuer, name))
                recovery.offer_address(site, account, f"{name}@example.org")
                recovery.confirm_address(site, _code(mailbox.link(f"{name}@example.org")))
                client, token = browser_of(self.app, account), self._token(account)
            csrf = csrf_token(client)
            cookie = client.get_cookie(self.app.config["SESSION_COOKIE_NAME"])
            self._credentials[caller] = cookie, csrf, token
        self.read_only = self._token(people.account(site, "root"), scope="read")
        self.ada = ada

        [own], [of_cy] = teams.of_user(site, ada.id), teams.of_user(site, cy.id)
        teams.join(site, bo.id, own.join_code)
        link, by_name = shapes.TeamInvitationOrder(), shapes.TeamInvitationOrder(user="ada")
        sent = invitations.to_team(site, ada, own.id, link)
        recovery.offer_address(site, cy, "cy@example.org")
        self.names |= {
            "team_id": own.id,
            "user_id": bo.id,
            "ada": ada.id,
            "token_id": accounts.tokens(site, ada)[0].id,
            "join_code": of_cy.join_code,
            "sent": sent.id,
            "received": invitations.to_team(site, cy, of_cy.id, by_name).id,
            "to_site": invitations.to_site(site, None, shapes.SiteInvitationOrder()).id,
            "team_link": _code(invitations.to_team(site, cy, of_cy.id, link).link),
            "reset_link": _code(recovery.make_link(site, "cy").link),
            "email_link": _code(mailbox.link("cy@example.org")),
        }

    def _token(self, account, **terms):
        token = accounts.create_token(self.site, account, "tests", **terms)
        # Its first use is written down, and that is no change by a call.
        accounts.by_token(self.site, token)
        return token

    def _add_boards(self):
        site, stage = self.site, self.stage
        episodes = [
            Episode(
                split=split, task=family, family=family, run=run, agent_seed=run, files=(split,)
            )
            for split in ("dev", "test")
            for family in FAMILIES
            for run in range(2)
        ]
        episodes += [each.model_copy(update={"condition": "blind"}) for each in episodes]
        blind = Condition(name="blind", title="Blind", description="It sees nothing.")
        for edition in (1, 2):
            files = {"dev": b"public", "test": b"hidden"}
            dataset = Dataset(
                "Maze", "", episodes, files, {"edition": edition}, conditions=(blind,)
            )
            benchmarks.publish(site, "maze", get_track("worldtest"), dataset, draft=edition == 2)
        for score in (0.25, 0.75):
            stage.finish(stage.submit(f"trial {score}", user="root", number=2), score)
        stage.scored("rival", 0.25, user="cy")
        filmed = Filmed(stage, 2).play(copy_last)
        self.names |= {f"film_{split}": at for split, at in filmed.positions.items()}
        self.names |= {
            "public": stage.scored("public", 0.75),
            "private": stage.finish(stage.submit("private", private=True)),
            "snapshot": snapshots.take(site, "maze", 1, schemas.SnapshotOrder(label="cited")).id,
            "film": filmed.id,
            "queued": stage.submit("queued"),
            "failed": stage.submit("failed"),
        }
        with site.writing() as session:
            failed = submissions.lock(session, self.names["failed"])
            submissions.fail(site, session, failed, "The store was away.", charged=False)
            paused = Job(kind="rank", version_id=1, submission_id=None)
            paused.not_before = now().replace(year=9000)
            session.add(paused)
        self.names["job_id"] = paused.id

    def _add_the_rest(self, sample_folder):
        site, ada = self.site, self.ada
        for slug in ("tiny", "unplayed"):
            playing.publish(site, sample_folder, slug)
        for order in ({"team": "ada"}, {"organiser": True}):
            setter = people.account(site, "ada" if "team" in order else "root")
            model_keys.put(site, setter, "openai", schemas.KeyOrder(key=KEY, **order))
        shipped = schemas.ImportOrder(benchmark="worldtest-mini", shipped=True)
        upload = schemas.UploadOrder(benchmark="maze", size=len(PART))
        self.names |= {
            "webhook": webhooks.add(site, ada, WebhookOrder(url=f"{WEBHOOK_HOST}/ada")).id,
            "import_id": imports.order(site, shipped).id,
            "dry_run_id": finished_dry_run(site),
            "upload": uploads.open_one(site, ada, upload).id,
            "play": playing.Tab(self.caller("owner")[0]).address.rpartition("/")[2],
            "digest_1": benchmarks.get_any(site, "maze", 1).digest,
            "digest_2": benchmarks.get_any(site, "maze", 2).digest,
        }


def _code(link):
    return link.partition("=")[2]
