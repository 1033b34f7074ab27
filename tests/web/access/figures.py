from tests.web.access._calls import ANYONE, DRAFT, PRIVATE, get

BOARDS = """
    board_views.ranking_svg board_views.compare_svg board_views.cost_svg board_views.progress_svg
    board_views.graph_svg
"""
RESULT = "charts.diagnostic charts.score charts.tasks"
METHOD = "methods.profile methods.profile_svg methods_api.get_method"

CALLS = [
    *get(BOARDS, ANYONE),
    *get(BOARDS, DRAFT, version=2),
    *get("board_views.agreement_svg", ANYONE, other="maze"),
    *get("board_views.agreement_svg", DRAFT, version=2, other="maze", other_version=2),
    *get("charts.changes", ANYONE, old=1, new=1),
    *get("charts.changes", DRAFT, old=2, new=2),
    *get("charts.snapshot", ANYONE, id="{snapshot}"),
    *get(RESULT, ANYONE),
    *get(RESULT, PRIVATE, id="{private}"),
    *get("methods.index methods_api.list_methods", ANYONE),
    *get(METHOD, ANYONE, team="ada", name="public"),
]
