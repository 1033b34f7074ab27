"""A site with some of everything that a page lists, and a way to add more."""

from tests.web.stage import Stage
from worldboard import schemas
from worldboard.schemas.accounts import SiteInvitationOrder, TeamInvitationOrder
from worldboard.store.identity import accounts, invitations, teams
from worldboard.store.scheduling import leases, workers
from worldboard.store.submitting import submissions, uploads
from worldboard.store.tables import Submission
from worldboard.store.versions import imports, snapshots


class Crowd:
    """`ada` is a member and `root` an admin."""

    def __init__(self, site):
        self.site, self.stage, self.rounds = site, Stage(site), 0
        self.ada, self.root = (
            accounts.ensure(site, "ada"),
            accounts.ensure(site, "root", admin=True),
        )
        self.team = teams.of_user(site, self.ada.id)[0]
        self.stage.publish("maze", runs=2)
        self.entry = self.stage.scored("first", 1.0)
        self.uploads = []
        self.grow()

    def grow(self):
        self.rounds += 1
        site, stage, name = self.site, self.stage, f"new{self.rounds}"
        stage.publish(name, runs=1)
        self.latest = stage.scored(name, 1.0, user=name, slug=name)
        stage.scored(name, 0.0, user=name)
        stage.publish("maze", runs=2, worlds=[name], draft=True)
        self.snapshot = snapshots.take(site, "maze", 1, schemas.SnapshotOrder(label=name)).id

        self.waiting, running, failed = (stage.submit(f"{name} {n}") for n in range(3))
        stage.step(running)
        job = next(each for each in leases.claimable(site) if each.submission_id == running)
        workers.report(site, name)
        leases.claim(site, job.id, name)
        with site.writing() as session:
            row = session.get_one(Submission, failed)
            submissions.fail(site, session, row, "Our fault.", charged=False, site_fault="A bug.")

        other = accounts.ensure(site, name)
        teams.join(site, other.id, self.team.join_code)
        theirs = next(each for each in teams.of_user(site, other.id) if each.name == name)
        invitations.to_team(site, other, theirs.id, TeamInvitationOrder(user="ada"))
        invitations.to_team(site, self.ada, self.team.id, TeamInvitationOrder())
        invitations.to_site(site, self.root, SiteInvitationOrder())
        for account in (self.ada, self.root):
            teams.create(site, account.id, f"{name} of {account.name}")
            accounts.create_token(site, account, name)
            order = schemas.UploadOrder(benchmark="maze", size=self.rounds, fingerprint=name)
            self.uploads.append(uploads.open_one(site, account, order).id)
        with site.blobs.stage() as data:
            data.write(name.encode())
            imports.order(site, schemas.ImportOrder(benchmark=name), data, "data.zip")
