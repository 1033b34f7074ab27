from tests.web.access._calls import ANYONE, DRAFT, get

SUFFIXES = ("csv", "tex", "md", "parquet")
BOARDS = " ".join(f"exports_api.export_leaderboard_{each}" for each in (*SUFFIXES, "json"))
SNAPSHOTS = " ".join(f"exports_api.export_snapshot_{each}" for each in SUFFIXES)

CALLS = [
    *get(f"{BOARDS} exports_api.get_scores", ANYONE),
    *get(f"{BOARDS} exports_api.get_scores", DRAFT, version=2),
    *get(SNAPSHOTS, ANYONE, id="{snapshot}"),
]
