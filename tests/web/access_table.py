"""What each caller gets from each route. A new route needs a line here.

A value in braces is one of the town's `names`.
"""

from dataclasses import dataclass, field

from tests.web.town import KEY, PART, PART_SHA256
from tests.web.visits import PASSWORD

OK, LOG_IN = "ok", "asked to log in"

# Anonymous, another team, owner, organiser, admin.
ANYONE = (OK, OK, OK, OK, OK)
MEMBERS = (LOG_IN, OK, OK, OK, OK)
ORGANISERS = (LOG_IN, 403, 403, OK, OK)
ADMINS = (LOG_IN, 403, 403, 403, OK)
OWNER = (LOG_IN, 404, OK, 404, 404)
ITS_TEAM = (LOG_IN, 403, OK, 403, 403)
MANAGERS = (LOG_IN, 403, OK, OK, OK)
MANAGERS_OF_PRIVATE = (LOG_IN, 404, OK, OK, OK)
PRIVATE = (404, 404, OK, OK, OK)
DRAFT = (404, 404, 404, OK, OK)
HIDDEN = (404, 404, 404, OK, OK)
PLAYER = (404, 404, OK, 404, 404)

USUAL_PARTS = {
    "slug": "maze",
    "version": 1,
    "id": "{public}",
    "position": 0,
    "upstream": "openai",
    "track": "worldtest",
    "name": "rink",
    "file": "showcase.js",
    "filename": "base.css",
    **{name: f"{{{name}}}" for name in ("team_id", "user_id", "token_id", "import_id", "job_id")},
}


@dataclass(frozen=True)
class Call:
    method: str
    endpoint: str
    expected: tuple
    parts: dict
    """Of the path. Those that it lacks go in the query."""
    body: dict | bytes = field(default_factory=dict)
    """A page gets it as a form, and the API as JSON, unless `kind` says otherwise."""
    kind: str | None = None
    writes: bool = False


def get(endpoints, expected, **parts):
    return [Call("GET", endpoint, expected, parts) for endpoint in endpoints.split()]


def change(routes, expected, body=None, *, kind=None, writes=True, **parts):
    """A route is an endpoint that takes POST, or METHOD:endpoint."""
    pairs = (route.rpartition(":")[::2] for route in routes.split())
    return [
        Call(method or "POST", endpoint, expected, parts, body or {}, kind, writes)
        for method, endpoint in pairs
    ]


BOARDS = """
    benchmarks_api.get_benchmark benchmarks_api.get_leaderboard benchmarks_api.export_leaderboard
    board_views_api.get_comparison board_views_api.export_comparison board_views_api.get_costs
    board_views_api.export_costs board_views_api.get_progress board_views_api.export_progress
    board_views_api.get_graph board_views_api.export_graph boards.board board_views.compare
    board_views.cost board_views.progress board_views.graph
"""
AGREEMENT = "board_views_api.get_agreement board_views_api.export_agreement board_views.agreement"
SUBMISSION = """
    submissions_api.get_submission submissions_api.list_episodes submissions_api.get_evidence
    submissions.submission
"""
EPISODE = "submissions_api.get_log submissions_api.get_transcript replays.replay"
CITATION = """
    citations_api.get_citation citations_api.get_bibtex citations_api.export_citation
    citations_api.get_badge citations.citation
"""
CHANGES = "versions_api.get_changes versions.changes"
AGENT = {"benchmark": "maze", "file": b"print('new')"}
PUT_PART = "PUT:uploads_api.put_part PUT:submissions.put_part"
CURRENT = {"current": PASSWORD}

READING = [
    *get("static showcase.asset openapi.spec reference.api boards.home", ANYONE),
    *get("probe.get_health monitoring.get_readiness", ANYONE),
    *get("benchmarks_api.list_benchmarks submissions_api.list_submissions", ANYONE),
    *get("versions_api.list_versions versions.history", ANYONE),
    *get(BOARDS, ANYONE),
    *get(BOARDS, DRAFT, version=2),
    *get(AGREEMENT, ANYONE, other="maze"),
    *get(AGREEMENT, DRAFT, other="maze", other_version=2),
    *get(CHANGES, ANYONE, old=1, new=1),
    *get(CHANGES, DRAFT, old=1, new=2),
    *get("versions_api.get_snapshot versions_api.export_snapshot", ANYONE, id="{snapshot}"),
    *get("versions.snapshot", ANYONE, id="{snapshot}"),
    *get("handouts_api.get_inputs handouts_api.get_dev_split", ANYONE, slug="desks"),
    *get(f"{SUBMISSION} {EPISODE} {CITATION}", ANYONE),
    *get(f"{SUBMISSION} {EPISODE}", PRIVATE, id="{private}"),
    *get(EPISODE, HIDDEN, position=6),
    *get("footage.lines", ANYONE, id="{film}", position="{film_dev}"),
    *get("footage.lines", HIDDEN, id="{film}", position="{film_test}"),
]
PLAYING = [
    *get("gallery.gallery gallery.world gallery.preview", ANYONE),
    *change("gallery.roam", ANYONE, {"variant": 0, "actions": []}, kind="json", writes=False),
    *get("plays.lobby", ANYONE, slug="tiny"),
    *change("plays.begin", ANYONE, slug="unplayed"),
    *get("plays.play plays.transcript", PLAYER, id="{play}"),
    *change(
        "plays.add_calls",
        PLAYER,
        {"after": 0, "calls": [{"tool": "noop"}]},
        kind="json",
        id="{play}",
    ),
]
SUBMITTING = [
    *get("submissions.upload_form service_api.get_caller", MEMBERS),
    *change("submissions_api.submit submissions.upload", MEMBERS, AGENT, kind="multipart"),
    *change(
        "submissions_api.submit submissions.upload",
        ITS_TEAM,
        AGENT | {"team": "ada"},
        kind="multipart",
    ),
    *change(
        "submissions_api.submit submissions.upload",
        (LOG_IN, *DRAFT[1:]),
        AGENT | {"version": "2"},
        kind="multipart",
    ),
    *change(
        "uploads_api.begin_upload submissions.begin_upload",
        MEMBERS,
        {"benchmark": "maze", "size": 9},
        kind="json",
    ),
    *get("uploads_api.get_upload", OWNER, id="{upload}"),
    *change(PUT_PART, OWNER, PART, kind="bytes", id="{upload}", sha256=PART_SHA256),
    *change("DELETE:uploads_api.discard_upload", OWNER, id="{upload}"),
    *change("submissions_api.add_conditions", MANAGERS, {"conditions": ["blind"]}),
    *change("submissions.add_conditions", MANAGERS, {"condition": "blind"}),
    *change("submissions_api.cancel_submission submissions.cancel", MANAGERS, id="{queued}"),
    *change("submissions_api.withdraw_submission submissions.withdraw", MANAGERS),
    *change(
        "submissions_api.publish_submission submissions.publish",
        MANAGERS_OF_PRIVATE,
        id="{private}",
    ),
]
KEYS = [
    *get("gateway_api.list_upstreams keys.overview", MEMBERS),
    *get("gateway_api.get_spending", ADMINS),
    *change("PUT:gateway_api.set_key", ITS_TEAM, {"key": KEY, "team": "ada"}),
    *change("PUT:gateway_api.set_key", ADMINS, {"key": KEY, "organiser": True}),
    *change("DELETE:gateway_api.remove_key", ITS_TEAM, {"team": "ada"}),
    *change("DELETE:gateway_api.remove_key", ADMINS, {"organiser": True}),
    *change("keys.set_key keys.remove_key", ITS_TEAM, {"key": KEY, "owner": "team:ada"}),
    *change("keys.set_key keys.remove_key", ADMINS, {"key": KEY, "owner": "organiser"}),
]
ACCOUNTS = [
    *get("sessions.sign_up sessions.log_in provider.set_out recovery.forgot", ANYONE),
    *change("sessions.sign_up", ANYONE, {"username": "new", "password": PASSWORD}),
    *change("sessions.log_in", ANYONE, {"username": "ada", "password": PASSWORD}, writes=False),
    *change("sessions.log_out", ANYONE, writes=False),
    *change("recovery.forgot", ANYONE, {"who": "nobody"}, writes=False),
    Call("GET", "provider.come_back", ANYONE, {}, kind="from the provider", writes=True),
    *get("provider.come_back", (422,) * 5, code="guessed", state="guessed"),
    *get("recovery.reset", ANYONE, code="{reset_link}"),
    *change("recovery.reset", ANYONE, {"password": PASSWORD}, code="{reset_link}"),
    *get("recovery.confirm_address", ANYONE, code="{email_link}"),
    *change("recovery.confirm_address", ANYONE, code="{email_link}"),
    *change("recovery.reset recovery.confirm_address", (404,) * 5, {"password": PASSWORD}),
    *get("account.overview accounts_api.list_tokens", MEMBERS),
    *change("account.create_token account.forget_address provider.unlink", MEMBERS),
    *change("account.change_password", MEMBERS, CURRENT | {"new": PASSWORD}),
    *change("account.offer_address", MEMBERS, CURRENT | {"email": "new@example.org"}),
    *change("provider.link", MEMBERS, CURRENT, writes=False),
    *change("account.revoke_token", OWNER, id="{token_id}"),
    *change("DELETE:accounts_api.revoke_token", OWNER),
]
TEAMS = [
    *get("accounts_api.list_teams accounts_api.list_invitations", MEMBERS),
    *get("team.overview", OWNER),
    *change("account.create_team", MEMBERS, {"new_team": "New"}),
    *change("accounts_api.create_team", MEMBERS, {"name": "New"}),
    *change("account.join_team accounts_api.join_team", MEMBERS, {"code": "{join_code}"}),
    *change("account.choose_team", ITS_TEAM, {"team": "ada"}, writes=False),
    *get("invitation.show", ANYONE, code="{team_link}"),
    *change("invitation.accept", MEMBERS, code="{team_link}"),
    *change("team.invite team.renew_code team.remove_member team.make_owner team.leave", OWNER),
    *change("accounts_api.invite_to_team accounts_api.renew_join_code", OWNER),
    *change("accounts_api.make_owner accounts_api.leave_team", OWNER),
    *change("DELETE:accounts_api.remove_member", OWNER),
    *change(
        "team.revoke_invitation DELETE:accounts_api.revoke_invitation",
        OWNER,
        invitation_id="{sent}",
    ),
    *change(
        """account.accept_invitation accounts_api.accept_invitation
        account.decline_invitation accounts_api.decline_invitation""",
        OWNER,
        invitation_id="{received}",
    ),
]
ORGANISING = [
    *get("organising.overview organising.draft_form organising.version", ORGANISERS),
    *get("organising_api.list_imports organising_api.get_import", ORGANISERS),
    *get("organising_api.preview_retirement", ORGANISERS),
    *get("organising.confirm", ORGANISERS, step="close"),
    *change(
        "organising.order_draft organising_api.order_draft",
        ORGANISERS,
        {"benchmark": "mine", "file": b"a data set"},
        kind="multipart",
    ),
    *change("organising.set_terms PATCH:organising_api.set_terms", ORGANISERS, {"daily_quota": 3}),
    *change("organising.take_step", ORGANISERS, {"digest": "{digest_1}"}, step="close"),
    *change(
        "organising.take_step", ORGANISERS, {"digest": "{digest_2}"}, step="publish", version=2
    ),
    *change("organising_api.publish_draft organising_api.discard_draft", ORGANISERS, version=2),
    *change("organising_api.close_version", ORGANISERS),
    *change("organising_api.retire_version", ORGANISERS, {"confirm": True}),
    *change("organising.rerun organising_api.rerun_submissions", ORGANISERS, version=2),
    *change("organising.take_snapshot organising_api.take_snapshot", ORGANISERS, {"label": "new"}),
]
ADMINISTERING = [
    *get("operations.overview operations_api.get_site_overview monitoring.get_metrics", ADMINS),
    *change("operations.retry operations_api.retry_submission", ADMINS, id="{failed}"),
    *change("operations.run_job operations_api.run_job_now", ADMINS),
    *get("people.overview people.person people.audit_log accounts_api.read_audit_log", ADMINS),
    *get("accounts_api.list_people accounts_api.get_person accounts_api.list_tokens_of", ADMINS),
    *get("accounts_api.list_site_invitations", ADMINS),
    *change("people.add accounts_api.add_person", ADMINS, {"name": "new"}),
    *change(
        "people.change PATCH:accounts_api.change_person", ADMINS, {"role": "admin"}, user_id="{ada}"
    ),
    *change("people.make_password_link accounts_api.make_password_link", ADMINS),
    *change("people.revoke_token DELETE:accounts_api.revoke_token_of", ADMINS, user_id="{ada}"),
    *change("people.invite accounts_api.invite_to_site", ADMINS),
    *change(
        "people.revoke_invitation DELETE:accounts_api.revoke_site_invitation",
        ADMINS,
        invitation_id="{to_site}",
    ),
]
CALLS = [*READING, *PLAYING, *SUBMITTING, *KEYS, *ACCOUNTS, *TEAMS, *ORGANISING, *ADMINISTERING]
