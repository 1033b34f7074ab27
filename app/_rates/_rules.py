"""Which rate counts which route. A route that is named nowhere is counted by `REQUESTS`."""

from fnmatch import fnmatchcase
from functools import cache

from worldboard.app._rates._limiter import Rate

REQUESTS = Rate("rate_requests", "requests")
COSTLY_READS = Rate("rate_costly_reads", "downloads, replays and comparisons")
PLAYS = Rate("rate_plays", "moves in the browser")
SUBMISSIONS = Rate("rate_submissions", "submissions")
UPLOAD_PARTS = Rate("rate_upload_parts", "parts of uploads")
SIGN_UPS = Rate("rate_sign_ups", "sign-ups from this address")
PASSWORD_RESETS = Rate("rate_password_resets", "requests for a link by mail")
WRONG_CODES = Rate("rate_wrong_codes", "wrong codes, links or passwords")
FAILED_LOGINS = Rate("rate_failed_logins", "failed log-ins under this name")
FAILED_LOGINS_BY_ADDRESS = Rate("rate_failed_logins_by_address", "failed log-ins from this address")
FAILED_LOGINS_BY_NAME = Rate("rate_failed_logins_by_name", "failed log-ins under this name")

ALL = (
    *(REQUESTS, COSTLY_READS, PLAYS, SUBMISSIONS, UPLOAD_PARTS, SIGN_UPS, PASSWORD_RESETS),
    *(WRONG_CODES, FAILED_LOGINS, FAILED_LOGINS_BY_ADDRESS, FAILED_LOGINS_BY_NAME),
)
BY_ADDRESS = (SIGN_UPS, PASSWORD_RESETS)
"""Even for one who is logged in, as each sign-up would bring a new allowance."""

ALSO_MAILS = "account.offer_address"
"""It checks a password, and then sends mail to any address."""

FREE_PATHS = ("/healthz", "/readyz", "/metrics")

ROUTES: dict[Rate | None, tuple[str, ...]] = {
    None: ("GET static", "GET showcase.asset"),
    FAILED_LOGINS: ("POST sessions.log_in",),
    SIGN_UPS: ("POST sessions.sign_up",),
    PASSWORD_RESETS: ("POST recovery.forgot",),
    WRONG_CODES: (
        "POST account*.join_team",
        "POST account.change_password",
        "POST account.offer_address",
        "POST provider.link",
        "* invitation.*",
        "* recovery.reset",
        "* recovery.confirm_address",
    ),
    SUBMISSIONS: (
        "POST submissions_api.submit",
        "POST submissions.upload",
        "POST *.begin_upload",
        "POST submissions*.add_conditions",
        "POST organising*.order_draft",
    ),
    UPLOAD_PARTS: ("PUT *.put_part",),
    PLAYS: ("POST plays.*", "GET plays.transcript", "POST gallery.roam"),
    COSTLY_READS: (
        "GET handouts_api.*",
        "GET board_views*",
        "GET charts.*",
        "GET methods*",
        "GET exports_api.*",
        "GET submissions_api.get_evidence",
        "GET submissions_api.get_transcript",
        "GET footage.*",
        "GET versions*changes",
    ),
}
"""Patterns of a method and an endpoint. The first that fits decides."""


@cache
def rate_of(method: str, endpoint: str) -> Rate | None:
    route = f"{'GET' if method == 'HEAD' else method} {endpoint}"
    for rate, patterns in ROUTES.items():
        if any(fnmatchcase(route, pattern) for pattern in patterns):
            return rate
    return REQUESTS
