"""One user's calls to the API, and a worker's first step on what they hand in."""

import hashlib
import io
import secrets

from sqlmodel import func, select

from worldboard.limits import MIB
from worldboard.sandboxes import PLATFORM
from worldboard.store.scheduling import arrivals, leases
from worldboard.store.tables import Job, Submission, User


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def noise(mib=2.5):
    return secrets.token_bytes(int(mib * MIB))


def claim(site, submission_id):
    with site.reading() as session:
        job = session.exec(select(Job.id).where(Job.submission_id == submission_id)).one()
    return leases.claim(site, job, "worker")


class Counter:
    def __init__(self, app, stage):
        self.app, self.site, self.name = app, stage.site, f"user-{secrets.token_hex(3)}"
        self.bearer = stage.bearer(self.name)

    def call(self, method, path, key=None, **options):
        headers = self.bearer | ({} if key is None else {"Idempotency-Key": key})
        client = self.app.test_client()
        return client.open(f"/api/v1/{path}", method=method, headers=headers, **options)

    def begin(self, content, key=None, **order):
        usual = {"benchmark": "maze", "size": len(content), "file_name": "agent.tar"}
        return self.call("POST", "uploads", key, json=usual | order)

    def put(self, upload, position, content, checksum=None):
        part = content[position * MIB : (position + 1) * MIB]
        path = f"uploads/{upload['id']}/parts/{position}?sha256={checksum or sha256(part)}"
        return self.call("PUT", path, data=part)

    def upload(self, content, **order):
        upload = self.begin(content, **order).json
        for position in reversed(upload["missing"]):
            assert self.put(upload, position, content).status_code == 200
        return upload["id"]

    def submit(self, file=None, key=None, **fields):
        form = {"benchmark": "maze"} | fields
        if file is not None:
            form["file"] = (io.BytesIO(file), "agent.tar")
        return self.call("POST", "submissions", key, data=form, content_type="multipart/form-data")

    def gathered(self, receipt):
        """The submission, once a worker has joined or pulled it."""
        id = receipt if isinstance(receipt, str) else receipt.json["id"]
        arrivals.gather(self.site, claim(self.site, id), PLATFORM, lambda: None)
        return self.call("GET", f"submissions/{id}").json

    def charged(self):
        own = select(func.count()).select_from(Submission).join(User)
        with self.site.reading() as session:
            return session.exec(own.where(User.name == self.name, Submission.charged)).one()
