"""What an admin watches and retries. Every call needs an admin's token."""

from apiflask import APIBlueprint

from worldboard.app._api._openapi import NEEDS_TOKEN, Responses, problems
from worldboard.app._callers import administrator
from worldboard.app._current import current_site
from worldboard.app._monitoring import current_probes
from worldboard.schemas.operations import Hastened, Retried, SiteOverview
from worldboard.store.operating import operations, retries

api = APIBlueprint("operations_api", __name__, tag="Operations")


def _refusals(causes: dict[int, str]) -> Responses:
    return problems({403: "The token is no admin's."} | causes)


@api.get("/admin/overview")
@api.output(SiteOverview, description="What the admin page shows.")
@api.doc(security=NEEDS_TOKEN, responses=_refusals({}))
def get_site_overview() -> SiteOverview:
    """See the queues, the workers, the failures and the site's checks"""
    administrator()
    return operations.overview(current_site(), current_probes().report(with_causes=True))


@api.post("/admin/submissions/<id>/retry")
@api.output(Retried, status_code=202, description="It is queued, or was under way already.")
@api.doc(
    security=NEEDS_TOKEN,
    responses=_refusals(
        {
            404: "There is no such submission.",
            409: "It did not fail, its version has closed, or its upload was submitted again.",
        }
    ),
)
def retry_submission(id: str) -> Retried:
    """Run a failed submission again

    It keeps its id and its finished episodes, and costs no quota. Safe to repeat.
    """
    return retries.retry(current_site(), administrator(), id)


@api.post("/admin/jobs/<int:job_id>/run")
@api.output(Hastened, status_code=202, description="The job is due, or running.")
@api.doc(security=NEEDS_TOKEN, responses=_refusals({404: "There is no such job, or it has ended."}))
def run_job_now(job_id: int) -> Hastened:
    """End the pause that follows a job's failed attempt"""
    return retries.run_now(current_site(), administrator(), job_id)
