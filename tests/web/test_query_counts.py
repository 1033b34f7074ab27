import threading
from collections import defaultdict

import pytest
from sqlalchemy import event

from tests.web import walk
from tests.web.crowd import Crowd
from worldboard.app import create_app

LISTS = {
    *("boards.home", "boards.board", "board_views.graph", "versions.history", "gallery.gallery"),
    *("account.overview", "organising.overview", "operations.overview", "submissions.submission"),
    *("benchmarks_api.list_benchmarks", "benchmarks_api.get_leaderboard"),
    *("submissions_api.list_submissions", "submissions_api.list_episodes"),
    *("versions_api.list_versions", "organising_api.list_imports"),
}


@pytest.mark.parametrize("settings", [{"board_cache_mib": 0}])
def test_no_route_asks_more_queries_as_its_rows_grow(site):
    crowd, app, statements = Crowd(site), create_app(site), []
    ours = threading.current_thread()

    @event.listens_for(site.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *rest):
        # Readiness is probed on other threads, and only if its last answer is a second old.
        if threading.current_thread() is ours:
            statements.append(statement)

    known = {"slug": ["maze"], "version": [1], "position": [0], "step": ["close"]}
    values = defaultdict(lambda: [1], known, team_id=[crowd.team.id], user_id=[crowd.ada.id])
    ada, root = (walk.visitor(app, site, name, admin=name == "root") for name in ("ada", "root"))
    for client in (ada, root):
        # A token's first use is written down.
        client.get("/api/v1/me")

    def count(submission):
        ids = {"id": [submission, crowd.snapshot]}
        asked = walk.addresses(app, values | ids, {})
        asked = (each for each in asked if each[0] not in ("openapi.spec", "reference.api"))
        counts = {}
        for turn, (endpoint, address) in enumerate(asked):
            for client in (ada, root):
                statements.clear()
                status = client.get(f"{address}?other=maze", buffered=True).status_code
                if status != 403:
                    break
            if status == 200:
                counts[endpoint, turn] = len(statements)
        return counts

    # It has half the episodes of the other.
    few = count(crowd.latest)
    for _ in range(2):
        crowd.grow()
    many = count(crowd.entry)
    assert {endpoint for endpoint, _ in few.keys() & many.keys()} >= LISTS
    assert all(many[key] for key in many if key[0] in LISTS)
    grown = {key: (few[key], many[key]) for key in few.keys() & many.keys() if many[key] > few[key]}
    assert not grown
