"""The admin's page: queues, workers and failures."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from worldboard.app._callers import administrator
from worldboard.app._current import current_site
from worldboard.app._monitoring import current_probes
from worldboard.app._pages._wording import counted
from worldboard.store.operating import operations, retries

pages = APIBlueprint("operations", __name__, url_prefix="/admin", enable_openapi=False)


@pages.get("")
def overview() -> str:
    administrator()
    readiness = current_probes().report(with_causes=True)
    return render_template("admin/overview.html", at=operations.overview(current_site(), readiness))


@pages.post("/submissions/<id>/retry")
def retry(id: str) -> ResponseReturnValue:
    retried = retries.retry(current_site(), administrator(), id)
    state = "is queued again" if retried.queued else "is under way"
    kept = counted(retried.episodes_kept, "finished episode")
    flash(f"Submission {retried.submission} {state}, and keeps {kept}.")
    return redirect(url_for(".overview"), 303)


@pages.post("/jobs/<int:job_id>/run")
def run_job(job_id: int) -> ResponseReturnValue:
    retries.run_now(current_site(), administrator(), job_id)
    flash(f"Job {job_id} is due now.")
    return redirect(url_for(".overview"), 303)
