from tests.web.access._calls import (
    DRAFT,
    ITS_TEAM,
    LOG_IN,
    MANAGERS,
    MANAGERS_OF_PRIVATE,
    MEMBERS,
    OWNER,
    change,
    get,
)
from tests.web.town import PART, PART_SHA256

AGENT = {"benchmark": "maze", "file": b"print('new')"}
PUT_PART = "PUT:uploads_api.put_part PUT:submissions.put_part"

CALLS = [
    *get("submissions.upload_form service_api.get_caller", MEMBERS),
    *change("submissions_api.submit submissions.upload", MEMBERS, AGENT, kind="multipart"),
    *change(
        "submissions_api.submit submissions.upload",
        ITS_TEAM,
        AGENT | {"team": "ada"},
        kind="multipart",
    ),
    *change(
        "submissions_api.submit submissions.upload",
        (LOG_IN, *DRAFT[1:]),
        AGENT | {"version": "2"},
        kind="multipart",
    ),
    *change(
        "uploads_api.begin_upload submissions.begin_upload",
        MEMBERS,
        {"benchmark": "maze", "size": 9},
        kind="json",
    ),
    *get("uploads_api.get_upload", OWNER, id="{upload}"),
    *change(PUT_PART, OWNER, PART, kind="bytes", id="{upload}", sha256=PART_SHA256),
    *change("DELETE:uploads_api.discard_upload", OWNER, id="{upload}"),
    *change("submissions_api.add_conditions", MANAGERS, {"conditions": ["blind"]}),
    *change("submissions.add_conditions", MANAGERS, {"condition": "blind"}),
    *change("submissions_api.cancel_submission submissions.cancel", MANAGERS, id="{queued}"),
    *change("submissions_api.withdraw_submission submissions.withdraw", MANAGERS),
    *change(
        "submissions_api.publish_submission submissions.publish",
        MANAGERS_OF_PRIVATE,
        id="{private}",
    ),
]
