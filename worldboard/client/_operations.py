"""Whether a site is up, and what its admins watch and retry."""

from worldboard.client._connection import Connection, route
from worldboard.schemas.operations import Hastened, Health, Retried, SiteOverview


class OperationCalls(Connection):
    """All but `health` need an admin's token."""

    def health(self) -> Health:
        return self._get(Health, "/healthz")

    def overview(self) -> SiteOverview:
        """The queues, the workers, the failures and the site's checks."""
        return self._get(SiteOverview, route("admin", "overview"))

    def retry_submission(self, submission_id: str) -> Retried:
        """Run a failed submission again, at no cost in quota."""
        return self._call(Retried, "POST", route("admin", "submissions", submission_id, "retry"))

    def run_job(self, job_id: int) -> Hastened:
        """End the pause that follows a job's failed attempt."""
        return self._call(Hastened, "POST", route("admin", "jobs", str(job_id), "run"))
