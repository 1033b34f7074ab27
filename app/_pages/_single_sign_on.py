"""Logging in through the OpenID Connect provider, and linking an account to it."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _provider, _rates
from worldboard.app._callers import login_required, member, start_session, visitor
from worldboard.app._current import current_site
from worldboard.app._pages import _account
from worldboard.app._problems import status_of
from worldboard.app._security import local_address
from worldboard.errors import InputError
from worldboard.store.identity import accounts, audit, identities

pages = APIBlueprint("provider", __name__, enable_openapi=False)

_LONGEST_KEPT = 500
"""Of what waits in the cookie, which browsers drop past 4 KiB."""


@pages.errorhandler(InputError)
@pages.errorhandler(_provider.ProviderError)
def _show_refusal(error: InputError | _provider.ProviderError) -> ResponseReturnValue:
    page = _account.render(error=error) if visitor() else render_template("login.html", error=error)
    return page, status_of(error) if isinstance(error, InputError) else 502


@pages.get("/login/oidc")
def set_out() -> ResponseReturnValue:
    back, invitation = (request.args.get(key, "")[:_LONGEST_KEPT] for key in ("next", "invitation"))
    return redirect(_provider.depart({"next": local_address(back), "invitation": invitation}), 303)


@pages.get("/login/oidc/callback")
def come_back() -> ResponseReturnValue:
    site = current_site()
    try:
        identity, purpose = _provider.arrive()
    except _provider.ProviderError:
        audit.note(site, "session.login", "", "no good token from the provider", refused=True)
        raise
    if "link" not in purpose:
        if not identities.is_known(site, identity):
            _rates.count_sign_up()
        start_session(identities.log_in(site, identity, purpose["invitation"] or ""))
        return redirect(purpose["next"] or url_for("boards.home"), 303)
    account = visitor()
    if account is None or account.login_id != purpose["link"]:
        raise InputError("You have logged out since you asked for the link. Ask again.")
    identities.link(site, account, identity)
    flash(f"You can now log in with {site.settings.oidc_name}.")
    return redirect(url_for("account.overview"), 303)


@pages.post("/account/identity")
@login_required
def link() -> ResponseReturnValue:
    accounts.check_password(current_site(), member(), request.form.get("current", ""))
    address = _provider.depart({"link": member().login_id})
    # The content security policy lets no form's answer redirect to another site. A page may.
    return render_template("accounts/onward.html", address=address)


@pages.post("/account/identity/remove")
@login_required
def unlink() -> ResponseReturnValue:
    identities.unlink(current_site(), member())
    flash("The link is removed. Log in with your password from now on.")
    return redirect(url_for("account.overview"), 303)
