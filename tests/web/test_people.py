"""Scopes, roles, registration and the audit log, as pages, the API and commands show them."""

import io
import json
import re
from datetime import timedelta

import pytest
from sqlalchemy import event
from sqlmodel import update
from typer.testing import CliRunner

from tests.listening import listening
from tests.web.visits import (
    PASSWORD,
    browser_of,
    logged_in,
    new_link,
    problem,
    reconfigure,
    send,
    words,
)
from worldboard.app import create_app
from worldboard.app._callers import member
from worldboard.cli import _organising
from worldboard.client import ApiError, Client
from worldboard.errors import InputError
from worldboard.schemas.accounts import (
    AuditFilter,
    PersonChange,
    SiteInvitationOrder,
    TeamInvitationOrder,
)
from worldboard.store.identity import accounts, audit, invitations, people, teams
from worldboard.store.tables import ApiToken, now

API = "/api/v1"


@pytest.fixture
def settings():
    return {"rate_limits": False}


def holding(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_token_does_no_more_than_its_scope_and_its_owners_role(app, client, site, stage):
    root, theirs = accounts.ensure(site, "root", admin=True), stage.submit(user="bo")
    accounts.ensure(site, "deputy", admin=True)
    page = browser_of(app, root)
    tokens = {
        scope: holding(re.search(r"wb_\w+", send(page, "/account/tokens", scope=scope).text)[0])
        for scope in ("read", "submit", "organise", "admin", "")
    }

    def may(scope):
        calls = [("GET", "/teams"), ("POST", "/teams"), ("GET", "/imports"), ("GET", "/people")]
        answers = (client.open(API + at, method=how, headers=tokens[scope]) for how, at in calls)
        return sum(answer.status_code != 403 for answer in answers)

    assert [may(scope) for scope in tokens] == [1, 2, 3, 4, 4]
    refused = client.post(f"{API}/submissions/{theirs}/cancel", headers=tokens["submit"])
    assert "scope 'organise', and this one has 'submit'" in problem(refused, 403)
    assert client.get(f"{API}/teams", headers=tokens["read"]).json["items"][0]["join_code"] is None

    people.change(site, "root", PersonChange(role="member"))
    assert [may(scope) for scope in tokens] == [1, 2, 2, 2, 2]
    assert "past the role" in words(send(page, "/account/tokens", scope="organise"))
    for days in ("0", "-1", "9" * 30):
        assert send(page, "/account/tokens", days=days).status_code == 422

    def cause(scope):
        return problem(client.get(f"{API}/me", headers=tokens[scope]), 401)

    with site.writing() as session:
        past = now() - timedelta(seconds=1)
        session.exec(update(ApiToken).where(ApiToken.scope == "read").values(expires_at=past))
    assert "expired on" in cause("read") and "expired" in words(page.get("/account"))
    client.delete(f"{API}/tokens/2", headers=tokens["submit"])
    assert "was revoked on" in cause("submit")
    people.change(site, "root", PersonChange(suspended=True))
    assert "suspended" in cause("") and not logged_in(page)


def test_registration_takes_an_admins_invitation_and_not_a_members(app, site):
    def sign_up(name, link=""):
        address = f"/signup?invitation={link.partition('=')[2]}"
        return send(app.test_client(), address, username=name, password=PASSWORD)

    ada, root = accounts.ensure(site, "ada"), accounts.ensure(site, "root", admin=True)
    member, admin = browser_of(app, ada), browser_of(app, root)
    of_team = new_link(send(member, "/account/teams/1/invitations"))
    reconfigure(site, registration="invitation")
    assert "Sign up" not in app.test_client().get("/").text
    assert "takes an invitation" in words(sign_up("bo"))
    assert "This one is from a team" in words(sign_up("bo", of_team))

    link = new_link(send(admin, "/admin/people/invitations", role="organiser"))
    assert "role of organiser" in words(app.test_client().get(link))
    assert "is taken" in words(sign_up("ada", link))
    assert sign_up("bo", link).status_code == 200 and people.get(site, "bo").role == "organiser"
    assert "has been used" in words(sign_up("cy", link))
    sign_up("cy", new_link(send(admin, "/account/teams/2/invitations")))
    assert teams.of_user(site, root.id)[0].members == ["cy", "root"]
    assert "You have joined ada" in words(send(admin, of_team))

    link = new_link(send(admin, "/admin/people/invitations"))
    reconfigure(site, registration="closed")
    assert "Registration is closed" in words(sign_up("di", link))
    first = new_link(send(admin, "/admin/people", name="di"))
    assert words(send(app.test_client(), first, password=PASSWORD)).startswith("Account di")
    assert [each.name for each in people.listed(site)] == ["ada", "bo", "cy", "di", "root"]


def test_the_audit_log_has_each_act_once_with_its_source_and_no_secret(stage, site, tmp_path):
    app = create_app(site)

    @app.post("/account/widgets/<name>")
    def added_later(name):
        return member().name

    admin, submission = stage.bearer("root", admin=True), stage.submit(user="bo")
    [last], _ = audit.read(site, AuditFilter(limit=1))
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = "192.0.2.7"
    send(client, "/login", username=PASSWORD, password="")
    send(client, "/signup", username="ada", password=PASSWORD)
    token = re.search(r"wb_\w+", send(client, "/account/tokens", label="cron", days="7").text)[0]
    send(client, "/account/widgets/one%0A")
    send(client, "/logout")
    send(client, "/login", username="ada", password="a wrong one")
    send(client, "/account/tokens")
    for headers in (holding(token), admin):
        client.post(f"{API}/submissions/{submission}/cancel", headers=headers)
    client.patch(f"{API}/benchmarks/maze/versions/1", json={"daily_quota": 3}, headers=admin)
    link = client.post(f"{API}/people/3/password-link", headers=admin).json["link"]

    events, address = [], f"{API}/audit?limit=4"
    while address:
        page = client.get(address, headers=admin).json
        events, address = events + page["items"], page["next"]
    events = [each for each in reversed(events) if each["id"] > last.id]
    fields = ("actor", "action", "target", "via", "refused")
    assert [tuple(each[field] for field in fields) for each in events] == [
        (None, "session.login", "", "page", True),
        ("ada", "account.create", "ada", "page", False),
        ("ada", "token.create", "ada", "page", False),
        ("ada", "added_later", "one\ufffd", "page", False),
        ("ada", "session.logout", "ada", "page", False),
        (None, "session.login", "ada", "page", True),
        ("ada", "submission.cancel", submission, "api", True),
        ("root", "submission.cancel", submission, "api", False),
        ("root", "version.terms", "maze v1", "api", False),
        ("root", "password.link", "ada", "api", False),
    ]
    assert {each["address"] for each in events} == {"192.0.2.7"}
    assert [each["token_id"] for each in events[-4:]] == [2, 1, 1, 1]
    for secret in (PASSWORD, "a wrong one", token[3:], link.partition("=")[2]):
        assert secret not in json.dumps(events)

    reader = browser_of(app, people.account(site, "root"))
    shown = words(reader.get("/admin/audit?user=ADA&action=session&refused=true&since=2020-01-01"))
    assert shown.count("session.login") == 1 and "wrong password" in shown
    assert "no date and time" in words(reader.get("/admin/audit?since=yesterday"))


def test_queries_do_not_grow_with_rows_and_a_token_in_use_writes_nothing(app, site, stage):
    root, headers = accounts.ensure(site, "root", admin=True), stage.bearer("root")
    client, statements = browser_of(app, root), []
    pages = ["/account", "/account/teams/1", "/admin/people", "/admin/people/1", "/admin/audit"]
    pages += ["/organise", *(f"{API}/{each}" for each in ("teams", "people", "audit", "tokens"))]
    event.listen(site.engine, "before_cursor_execute", lambda *given: statements.append(given[2]))

    def grow(numbers):
        for number in numbers:
            stage.publish(f"maze-{number}")
            stage.submit(user="root")
            other = accounts.ensure(site, f"user {number}")
            teams.create(site, root.id, f"team {number}")
            teams.join(site, other.id, teams.own(site, root.id, 1).join_code)
            theirs = teams.of_user(site, other.id)[1].id
            invitations.to_team(site, other, theirs, TeamInvitationOrder(user="root"))
            invitations.to_team(site, root, 1, TeamInvitationOrder())
            invitations.to_site(site, root, SiteInvitationOrder())
            accounts.create_token(site, root, "more")

    def count(page):
        statements.clear()
        assert client.get(page, headers=headers).status_code == 200
        assert not any(each.startswith(("UPDATE", "INSERT")) for each in statements)
        return len(statements)

    assert accounts.tokens(site, root)[0].last_used_at is None
    assert client.get(f"{API}/tokens", headers=headers).json["items"][0]["last_used_at"]
    grow([0])
    few = {page: count(page) for page in pages}
    grow(range(1, 4))
    assert {page: count(page) for page in pages} == few


def test_commands_manage_people_and_are_logged(site, stage, client, monkeypatch):
    monkeypatch.setenv("WORLDBOARD_DATABASE_URL", site.settings.database_url)
    monkeypatch.setenv("WORLDBOARD_BLOB_URL", site.settings.blob_url)

    def run(line, group=_organising.admin):
        done = CliRunner().invoke(group, line.split(), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout.strip()

    run("token root --admin")
    token = holding(run("token ada --scope read --days 2 --label cron"))
    assert client.get(f"{API}/me", headers=token).json["scope"] == "read"
    assert re.search(r"2 +cron +read +(\S+ \S+ +){2}\d", run("tokens ada"))
    assert run("role ada organiser") == "ada: organiser, active."
    assert "root" not in run("people --role organiser")
    assert "For ada" in words(client.get(run("reset ada")))
    link = run("invite --note grace")
    assert "grace" in run("invitations") and "grace" not in run("invitations --revoke 1")
    assert "has been revoked" in words(client.get(link))
    run("revoke ada --all")
    problem(client.get(f"{API}/me", headers=token), 401)
    assert run("suspend ada").endswith("suspended.") and run("reinstate ada").endswith("active.")
    run("close maze 1 --yes", _organising.benchmark)
    for line, cause in [
        ("suspend root", "only admin"),
        ("role nobody admin", "no user 'nobody'"),
        ("role ada king", "member, organiser, admin"),
        ("revoke ada", "either"),
        ("invite --days 0", "from 1 to 90"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(line)
    logged = json.loads(run("audit --json --limit 3"))["items"]
    assert [(each["action"], each["via"]) for each in logged] == [
        (action, "cli") for action in ("version.close", "account.reinstate", "account.suspend")
    ]
    assert "from member to organiser" in run("audit --user ada --action account.role")


def test_every_answer_forbids_foreign_code_and_framing(client):
    for address in ("/", "/login", "/nowhere", "/static/base.css", f"{API}/benchmarks"):
        with client.get(address) as response:
            headers = response.headers
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert set(policy.values()) == {"'none'", "'self'"}
        assert {policy[name] for name in ("default-src", "base-uri", "frame-ancestors")} == {
            "'none'"
        }
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "Strict-Transport-Security" not in headers
    assert "max-age" in client.get("https://localhost/").headers["Strict-Transport-Security"]


def test_a_script_manages_teams_tokens_and_people_with_the_client(app, site):
    users = [accounts.ensure(site, name, admin=name == "root") for name in ("root", "bo")]
    tokens = [accounts.create_token(site, user, "script") for user in users]
    bo_id = users[1].id
    with (
        listening(app) as host,
        Client(host, tokens[0]) as root,
        Client(host, tokens[1]) as bo,
    ):
        assert (root.me().role, bo.me().scope) == ("admin", "submit")
        lab = root.create_team("lab")[0]
        assert bo.decline_invitation(root.invite_to_team(lab.id, "bo").id).received == []
        link = root.invite_to_team(lab.id, days=1, note="cy")
        assert link.link and [each.note for each in root.invitations().sent] == ["cy"]
        assert root.revoke_invitation(link.id).sent == []
        assert bo.accept_invitation(root.invite_to_team(lab.id, "bo").id)[0].name == "lab"
        assert root.remove_member(lab.id, bo_id)[0].members == ["root"]
        assert not bo.join_team(root.renew_join_code(lab.id)[0].join_code)[0].owned
        root.make_owner(lab.id, bo_id)
        assert bo.teams()[0].owned and [team.name for team in bo.leave_team(lab.id)] == ["bo"]

        cy = root.add_person("cy", role="organiser").person
        assert root.people(role="organiser") == root.people("CY") == [root.person(cy.id)]
        assert "/password/reset" in root.password_link(cy.id).link
        assert root.change_person(cy.id, suspended=True).role == "organiser"
        invited = root.invite_to_site(role="admin")
        assert [each.role for each in root.site_invitations()] == ["admin"]
        assert root.revoke_site_invitation(invited.id) == []
        [suspension] = root.audit(AuditFilter(action="account.suspend")).items
        assert (suspension.actor, suspension.target) == ("root", "cy")

        [token] = bo.tokens()
        assert [each.id for each in root.tokens(user_id=bo_id)] == [token.id]
        assert root.revoke_token(token.id, user_id=bo_id) == []
        with pytest.raises(ApiError, match="revoked"):
            bo.me()


def test_an_act_is_answered_and_logged_whatever_page_it_is_said_to_come_from(client, stage):
    form = {"benchmark": "maze", "file": (io.BytesIO(b"print()"), "agent.py")}
    headers = stage.bearer() | {"Referer": "http://[half"}
    sent = client.post(f"{API}/submissions", data=form, headers=headers)
    assert sent.status_code == 202
    [logged], _ = audit.read(stage.site, AuditFilter(action="submission.create"))
    assert sent.json["id"] in logged.detail
