"""The replay of one of a submission's episodes."""

from apiflask import APIBlueprint
from flask import render_template

from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages._showcase._tracks import showcase_of
from worldboard.store.submitting import episodes, status
from worldboard.store.versions import benchmarks

pages = APIBlueprint("replays", __name__, enable_openapi=False)


@pages.get("/submissions/<id>/episodes/<int:position>")
def replay(id: str, position: int) -> str:
    site = current_site()
    episode = episodes.get(site, visitor(), id, position)
    submission = status.get(site, id, visitor())
    benchmark = benchmarks.get(site, submission.benchmark, submission.version, visitor())
    showcase_of(benchmark.track)
    return render_template(
        "replay.html", submission=submission, benchmark=benchmark, episode=episode
    )
