from tests.web.access._calls import ANYONE, DRAFT, HIDDEN, PRIVATE, get

BOARDS = """
    benchmarks_api.get_benchmark benchmarks_api.get_leaderboard
    board_views_api.get_comparison board_views_api.export_comparison board_views_api.get_costs
    board_views_api.export_costs board_views_api.get_progress board_views_api.export_progress
    board_views_api.get_graph board_views_api.export_graph boards.board board_views.compare
    board_views.cost board_views.progress board_views.graph
"""
AGREEMENT = "board_views_api.get_agreement board_views_api.export_agreement board_views.agreement"
SUBMISSION = """
    submissions_api.get_submission submissions_api.list_episodes submissions_api.get_evidence
    submissions.submission
"""
EPISODE = "submissions_api.get_log submissions_api.get_transcript replays.replay"
CITATION = """
    citations_api.get_citation citations_api.get_bibtex citations_api.export_citation
    citations_api.get_badge citations.citation
"""
CHANGES = "versions_api.get_changes versions.changes"

CALLS = [
    *get("static showcase.asset openapi.spec reference.api boards.home", ANYONE),
    *get("probe.get_health monitoring.get_readiness", ANYONE),
    *get("benchmarks_api.list_benchmarks submissions_api.list_submissions", ANYONE),
    *get("versions_api.list_versions versions.history", ANYONE),
    *get(BOARDS, ANYONE),
    *get(BOARDS, DRAFT, version=2),
    *get(AGREEMENT, ANYONE, other="maze"),
    *get(AGREEMENT, DRAFT, other="maze", other_version=2),
    *get(CHANGES, ANYONE, old=1, new=1),
    *get(CHANGES, DRAFT, old=1, new=2),
    *get("versions_api.get_snapshot", ANYONE, id="{snapshot}"),
    *get("versions.snapshot", ANYONE, id="{snapshot}"),
    *get("handouts_api.get_inputs handouts_api.get_dev_split", ANYONE, slug="desks"),
    *get(f"{SUBMISSION} {EPISODE} {CITATION}", ANYONE),
    *get(f"{SUBMISSION} {EPISODE}", PRIVATE, id="{private}"),
    *get(EPISODE, HIDDEN, position=6),
    *get("footage.lines", ANYONE, id="{film}", position="{film_dev}"),
    *get("footage.lines", HIDDEN, id="{film}", position="{film_test}"),
]
