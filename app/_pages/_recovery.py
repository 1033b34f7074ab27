"""Resetting a password, and confirming the address for it. Opening a link does not spend it."""

from functools import partial

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _errands
from worldboard.app._callers import start_session
from worldboard.app._current import current_site
from worldboard.app._problems import status_of
from worldboard.errors import InputError
from worldboard.store.identity import account_links, recovery

pages = APIBlueprint("recovery", __name__, enable_openapi=False)


@pages.errorhandler(InputError)
def _show_refusal(error: InputError) -> ResponseReturnValue:
    return render_template("accounts/dead_link.html", error=error), status_of(error)


@pages.route("/password/forgot", methods=["GET", "POST"])
def forgot() -> str:
    site = current_site()
    asked = request.method == "POST" and site.settings.smtp_url is not None
    if asked:
        _errands.start(partial(recovery.mail_link, site, request.form.get("who", "")))
    return render_template("accounts/forgot.html", asked=asked)


@pages.route(account_links.PATHS["password"], methods=["GET", "POST"])
def reset() -> ResponseReturnValue:
    site, code = current_site(), request.args.get("code", "")
    name = recovery.owner_of(site, code, "password")
    if request.method != "POST":
        return render_template("accounts/reset.html", name=name)
    password, revoke = request.form.get("password", ""), "revoke_tokens" in request.form
    try:
        start_session(recovery.reset(site, code, password, revoke_tokens=revoke))
    except InputError as error:
        return render_template("accounts/reset.html", name=name, error=error), status_of(error)
    flash("Your password is set, and your other browsers are logged out.")
    return redirect(url_for("account.overview"), 303)


@pages.route(account_links.PATHS["email"], methods=["GET", "POST"])
def confirm_address() -> str:
    site, code = current_site(), request.args.get("code", "")
    name = recovery.owner_of(site, code, "email")
    if confirmed := request.method == "POST":
        recovery.confirm_address(site, code)
    return render_template("accounts/confirm.html", name=name, confirmed=confirmed)
