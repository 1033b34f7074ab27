"""schemathesis against the site's own OpenAPI document, in one process and with no network.

    python -m tests.web.fuzzing [--examples 100] [--seed N] [--postgresql]

No worker runs, and no registry, mail server or provider is set, so no request leads anywhere.
"""

import argparse
import logging
import random
import secrets
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack

import hypothesis
import schemathesis
from hypothesis import strategies
from schemathesis import GenerationMode
from sqlmodel import select, update

from tests.servers import running_postgres
from tests.web.crowd import Crowd
from worldboard.app import create_app
from worldboard.app._problems import MEDIA_TYPE
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
from worldboard.store.tables import Submission, User

CALLERS = (None, "ada", "root")
# What a database or an encoder may choke on, and what generators seldom hit.
AWKWARD = ("\0", "a\0b", "\ud800", "9" * 30, "x" * 3000, "%", "../..", "\r\nX: y", "", "\u0130")


class Fuzzer:
    def __init__(self, site, seed):
        self.site, self.seed, self.crowd = site, seed, Crowd(site)
        self.app, self._chance = create_app(site), random.Random(seed)
        self._client = self.app.test_client(use_cookies=False)
        self.schema = schemathesis.openapi.from_dict(self._client.get("/api/v1/openapi.json").json)
        self.statuses = defaultdict(Counter)
        self.faults = {}
        self._tokens = {}
        crowd = self.crowd
        with site.reading() as session:
            submissions = session.exec(select(Submission.id).order_by(Submission.submitted_at))
            self._ids = {"submissions": list(submissions)}
        self._ids |= {"snapshots": [crowd.snapshot], "uploads": crowd.uploads}
        slugs, numbers = ["maze", "maze", "new1"], [1, 1, 2]
        self._real = {
            **dict.fromkeys(("slug", "benchmark", "other"), slugs),
            **dict.fromkeys(("version", "other_version", "old", "new"), numbers),
            **dict.fromkeys(("a", "b"), self._ids["submissions"]),
            "position": [0, 0, 7],
            "user": ["ada", "new1"],
            "team": ["ada"],
            "code": [crowd.team.join_code],
            "family": ["planning"],
            "aggregate": ["iqm", "optimality_gap"],
            "cost": ["calls"],
            "size": [1, 10**7],
        }

    def run(self, examples):
        """Each case is sent by each caller. Reads go first, while there is most to read."""
        operations = [each.ok() for each in self.schema.get_all_operations()]
        for operation in sorted(operations, key=lambda each: each.method.upper() != "GET"):
            self._fuzz(operation, examples)
        return self.faults

    def _fuzz(self, operation, examples):
        modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            max_examples=examples,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            database=None,
            deadline=None,
        )
        @hypothesis.given(strategies.one_of(modes))
        def send(case):
            self._mix_in(case)
            for caller in CALLERS:
                self._send(case, caller)

        send()

    def _mix_in(self, case):
        chance, collection = self._chance, case.path.replace("/admin", "").split("/")[3:4]
        real = self._real | {"id": self._ids.get("".join(collection), ["0"])}
        for name in case.path_parameters or {}:
            if chance.random() < 0.85:
                case.path_parameters[name] = chance.choice(real.get(name, [1, 2, 3]))
            elif chance.random() < 0.5:
                case.path_parameters[name] = chance.choice(["%00", "%ff", "9" * 9, "9" * 30])
        for fields in (case.query, case.body):
            in_json = fields is case.body and case.media_type == "application/json"
            for name in list(fields) if isinstance(fields, dict) else ():
                if name in real and chance.random() < 0.8:
                    fields[name] = chance.choice(real[name])
                elif chance.random() < 0.3:
                    # Of many odd fields, the first would hide the others.
                    del fields[name]
                elif isinstance(fields[name], str) and chance.random() < 0.4:
                    awkward = chance.choice(AWKWARD)
                    fields[name] = awkward if in_json else awkward.encode(errors="replace").decode()
                elif type(fields[name]) is int and chance.random() < 0.4:
                    fields[name] = chance.choice([-1, 0, 2**31, 2**63, 10**30])
        is_form = case.media_type == "multipart/form-data" and isinstance(case.body, dict)
        if is_form and chance.random() < 0.7:
            case.body["file"] = f"print({chance.random()})".encode()

    def _send(self, case, caller):
        case.headers = {k: v for k, v in (case.headers or {}).items() if k != "Authorization"}
        if caller is not None:
            case.headers["Authorization"] = f"Bearer {self._token_of(caller)}"
        response = case.call(app=self.app)
        status, label = response.status_code, case.operation.label
        self.statuses[label][status] += 1
        if status == 401 or (status == 403 and caller == "root"):
            self._tokens.pop(caller, None)
        kind = "".join(response.headers.get("content-type", ()))
        if status >= 500 or (status >= 400 and kind != MEDIA_TYPE):
            sent = (caller, case.path_parameters, case.query, case.body)
            self.faults.setdefault(label, f"{status} {kind} for {ascii(sent)[:500]}")

    def _token_of(self, name):
        """A new one, after the fuzzer has revoked it or suspended its owner."""
        if name not in self._tokens:
            with self.site.writing() as session:
                restored = {"suspended_at": None, "is_admin": name == "root"}
                session.exec(update(User).where(User.name == name).values(restored))
            account = accounts.ensure(self.site, name)
            self._tokens[name] = accounts.create_token(self.site, account, "fuzzing")
        return self._tokens[name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="For each operation.")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--postgresql", action="store_true", help="On a server of its own.")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = f"sqlite:///{folder}/site.db"
        if options.postgresql:
            database = stack.enter_context(running_postgres()).new_database()
        settings = Settings(
            database_url=database,
            blob_url=f"{folder}/blobs",
            config_dir=folder,
            rate_limits=False,
            image_registries="",
            smtp_url=None,
            oidc_issuer=None,
            redis_url=None,
            gateway=None,
        )
        fuzzer = Fuzzer(stack.enter_context(Site(settings)), options.seed)
        faults = fuzzer.run(options.examples)
    for label, statuses in fuzzer.statuses.items():
        print(label, dict(sorted(statuses.items())))
    sent = sum(each.total() for each in fuzzer.statuses.values())
    print(f"Seed {options.seed}: {sent:,} requests to {len(fuzzer.statuses)} operations.")
    for label, fault in faults.items():
        print(f"FAULT {label}: {fault}")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
