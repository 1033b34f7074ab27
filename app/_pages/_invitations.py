"""Where an invitation's link leads. Opening it does not spend it."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app._callers import login_required, member
from worldboard.app._current import current_site
from worldboard.app._problems import status_of
from worldboard.errors import InputError
from worldboard.store.identity import invitations

pages = APIBlueprint("invitation", __name__, url_prefix=invitations.PATH, enable_openapi=False)


@pages.errorhandler(InputError)
def _show_refusal(error: InputError) -> ResponseReturnValue:
    return render_template("accounts/dead_link.html", error=error), status_of(error)


@pages.get("")
def show() -> str:
    code = request.args.get("code", "").strip()
    invitation = invitations.behind(current_site(), code)
    back = url_for(".show", code=code)
    return render_template("accounts/invitation.html", invitation=invitation, code=code, next=back)


@pages.post("")
@login_required
def accept() -> ResponseReturnValue:
    name = invitations.join(current_site(), member(), request.args.get("code", ""))
    flash(f"You have joined {name}, which is now your default team.")
    return redirect(url_for("account.overview"), 303)
