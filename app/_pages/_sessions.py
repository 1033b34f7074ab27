"""Signing up, logging in and logging out."""

from dataclasses import dataclass
from functools import partial

from apiflask import APIBlueprint
from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _errands
from worldboard.app._callers import end_session, start_session, visitor
from worldboard.app._current import current_site
from worldboard.app._problems import status_of
from worldboard.app._security import local_address
from worldboard.errors import InputError
from worldboard.store.identity import accounts, audit, recovery, registration

pages = APIBlueprint("sessions", __name__, enable_openapi=False)


@dataclass(frozen=True)
class Doors:
    """The ways in that pages offer."""

    registration: str
    provider: str | None
    mail: bool

    @property
    def may_sign_up(self) -> bool:
        return self.registration in ("open", "oidc")


def doors() -> Doors:
    settings = current_site().settings
    provider = settings.oidc_name if settings.oidc_issuer else None
    return Doors(settings.registration, provider, mail=settings.smtp_url is not None)


@pages.route("/signup", methods=["GET", "POST"])
def sign_up() -> ResponseReturnValue:
    site, invitation = current_site(), request.args.get("invitation", "")
    try:
        registration.check(site, invitation)
    except InputError as error:
        status = status_of(error) if invitation or request.method == "POST" else 200
        return _render("signup.html", str(error), barred=True), status
    if request.method != "POST":
        return _render("signup.html")
    name, password, team = (request.form.get(key, "") for key in ("username", "password", "team"))
    address = request.form.get("email", "").strip() if site.settings.smtp_url else ""
    try:
        address = address and recovery.clean_address(address)
        account = accounts.sign_up(site, name, password, team, invitation=invitation)
    except InputError as error:
        return _render("signup.html", str(error)), status_of(error)
    if address:
        _errands.start(partial(recovery.offer_address, site, account, address))
    return _enter(account)


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    if request.method != "POST":
        return _render("login.html")
    name, password = (request.form.get(key, "") for key in ("username", "password"))
    try:
        account = accounts.log_in(current_site(), name, password)
    except InputError as error:
        return _render("login.html", str(error)), status_of(error)
    if account is None:
        return _render("login.html", "The user name or the password is wrong. Try again."), 422
    return _enter(account)


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    if account := visitor():
        audit.note(current_site(), "session.logout", account)
    end_session()
    return redirect(url_for("boards.home"), 303)


def _render(template: str, error: str | None = None, *, barred: bool = False) -> str:
    back = local_address(request.args.get("next"))
    return render_template(template, error=error, barred=barred, next=back)


def _enter(account: accounts.Account) -> ResponseReturnValue:
    start_session(account)
    return redirect(local_address(request.args.get("next")) or url_for("boards.home"), 303)
