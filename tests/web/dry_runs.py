"""A dry run that has succeeded, with no worker."""

from worldboard.publishing import assess
from worldboard.schemas import DryRun, ImportOrder
from worldboard.store.scheduling import leases
from worldboard.store.versions import benchmarks, imports


def finished_dry_run(site):
    """Its report is of the site's `maze`. Gives its id."""
    order = ImportOrder(benchmark="worldtest-mini", shipped=True, dry_run=True)
    ordered = imports.order(site, order)
    with site.reading() as session:
        manifest = benchmarks.manifest_of(site, benchmarks.find_any(session, "maze"))
    found = dict(assess(manifest, [], how_to_play="Play."), limits=manifest.limits)
    report = DryRun(**found, benchmark=order.benchmark, title="Mini", version=1, unchanged=False)
    job = next(job for job in leases.claimable(site) if job.import_id == ordered.id)
    imports.end_dry_run(site, leases.claim(site, job.id, "worker"), report)
    return ordered.id
