"""Tells the audit log where a request comes from, and logs any change that the store did not."""

import logging
from contextlib import ExitStack
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from sqlalchemy.exc import SQLAlchemyError

from worldboard.app._current import current_site
from worldboard.store.identity import audit
from worldboard.store.identity.roles import Account

READING_METHODS = ("GET", "HEAD", "OPTIONS")

# These come by the thousand, and change nothing that others see.
_UNLOGGED = frozenset(
    {
        "uploads_api.put_part",
        "submissions.put_part",
        "plays.begin",
        "plays.add_calls",
        "gallery.roam",
    }
)
# For what the store did not record, such as a refusal. Any other route is logged under its
# endpoint's name, without `_api`.
_ACTIONS = {
    "submissions.submit": "submission.create",
    "submissions.upload": "submission.create",
    "submissions.add_conditions": "submission.conditions",
    "submissions.cancel": "submission.cancel",
    "submissions.cancel_submission": "submission.cancel",
    "submissions.publish": "submission.publish",
    "submissions.publish_submission": "submission.publish",
    "submissions.withdraw": "submission.withdraw",
    "submissions.withdraw_submission": "submission.withdraw",
    "submissions.begin_upload": "upload.begin",
    "uploads.begin_upload": "upload.begin",
    "uploads.discard_upload": "upload.discard",
    "operations.retry": "submission.retry",
    "operations.retry_submission": "submission.retry",
    "operations.run_job": "job.run",
    "operations.run_job_now": "job.run",
    "organising.order_draft": "version.import",
    "organising.draft_from_dry_run": "version.import",
    "organising.set_terms": "version.terms",
    "organising.publish_draft": "version.publish",
    "organising.discard_draft": "version.discard",
    "organising.close_version": "version.close",
    "organising.retire_version": "version.retire",
    "organising.rerun": "version.rerun",
    "organising.rerun_submissions": "version.rerun",
    "organising.take_snapshot": "version.snapshot",
    "webhooks.add_webhook": "webhook.add",
    "webhooks.test_webhook": "webhook.test",
    "webhooks.remove_webhook": "webhook.remove",
    "gateway.set_key": "key.set",
    "keys.set_key": "key.set",
    "gateway.remove_key": "key.remove",
    "keys.remove_key": "key.remove",
}
# A key may have been typed in place of an upstream's name.
_UNQUOTED_PARTS = ("upstream", "step")

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_log_the_rest)
    app.teardown_request(_end)


def acting(account: Account) -> None:
    if "audit_origin" in g:
        g.audit_origin.actor = account


def describe(*, target: str = "", detail: str = "") -> None:
    """For a view whose address does not say enough. Give no secret."""
    g.audit_words = target, detail


def origin() -> audit.Origin:
    via = "api" if request.path.startswith("/api/") else "page"
    return audit.Origin(via, request.remote_addr or "")


def _begin() -> None:
    g.audit_scope = ExitStack()
    g.audit_origin = g.audit_scope.enter_context(audit.coming_from(origin()))


def _end(_: BaseException | None) -> None:
    if scope := g.pop("audit_scope", None):
        scope.close()


def _log_the_rest(response: Response) -> Response:
    if request.method in READING_METHODS or request.endpoint in (None, *_UNLOGGED):
        return response
    came = g.get("audit_origin")
    if came is None or came.actor is None:
        return response
    refused = response.status_code == 403
    if refused or (response.status_code < 400 and not came.recorded):
        target, detail = g.get("audit_words", ("", ""))
        target, detail = target or _target(), detail or _made(response)
        try:
            audit.note(current_site(), _action(), target, detail, refused=refused)
        except SQLAlchemyError:
            # The act is done, so its caller must not be told that it failed.
            log.exception("The audit log lacks %s of %r by %r", _action(), target, came.actor.name)
    return response


def _action() -> str:
    endpoint = (request.endpoint or "").replace("_api.", ".")
    if step := (request.view_args or {}).get("step"):
        return f"version.{step}"
    return _ACTIONS.get(endpoint, endpoint)


def _target() -> str:
    return " ".join(
        f"v{value}" if name == "version" else str(value)
        for name, value in (request.view_args or {}).items()
        if name not in _UNQUOTED_PARTS
    )


def _made(response: Response) -> str:
    """The address of what it made, unless it only leads back."""
    path = urlsplit(response.location or "").path
    leads_back = request.path.startswith(path) or path == _referring_path()
    return "" if response.status_code not in (201, 202) and leads_back else path


def _referring_path() -> str:
    try:
        return urlsplit(request.referrer or "").path
    except ValueError:
        return ""
