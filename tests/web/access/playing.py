from tests.web.access._calls import ANYONE, PLAYER, change, get

CALLS = [
    *get("gallery.gallery gallery.world gallery.preview", ANYONE),
    *change("gallery.roam", ANYONE, {"variant": 0, "actions": []}, kind="json", writes=False),
    *get("plays.lobby", ANYONE, slug="tiny"),
    *change("plays.begin", ANYONE, slug="unplayed"),
    *get("plays.play plays.transcript", PLAYER, id="{play}"),
    *change(
        "plays.add_calls",
        PLAYER,
        {"after": 0, "calls": [{"tool": "noop"}]},
        kind="json",
        id="{play}",
    ),
]
