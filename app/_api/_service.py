"""What a script asks before real work: whether the site is up, and whose its token is."""

import platform
import sysconfig

from apiflask import APIBlueprint

from worldboard.app._api._openapi import NEEDS_TOKEN, problems
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.schemas.accounts import Caller
from worldboard.schemas.operations import Health
from worldboard.store.identity import teams
from worldboard.store.scheduling import workers

api = APIBlueprint("service_api", __name__, tag="Service")
probe = APIBlueprint("probe", __name__, tag="Service")


@api.get("/me")
@api.output(Caller, description="The token's owner.")
@api.doc(security=NEEDS_TOKEN)
def get_caller() -> Caller:
    """Check a token, and learn the size limit"""
    site, account = current_site(), bearer()
    return Caller(
        name=account.name,
        admin=account.is_admin,
        role=account.role,
        scope=account.scope,
        teams=[team.name for team in teams.of_user(site, account.id)],
        max_upload_bytes=site.settings.max_upload_bytes,
        python=sysconfig.get_python_version(),
        machine=platform.machine(),
    )


@probe.get("/healthz")
@probe.output(Health, description="Submissions are accepted.")
@probe.doc(responses=problems({503: "The database does not answer."}))
def get_health() -> Health:
    """Check that the site is up"""
    return Health(status="ok", live_workers=workers.live(current_site()))
