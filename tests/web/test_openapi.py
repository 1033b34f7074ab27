import io
import re

from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from tests.web.visits import words


def test_the_document_is_valid_and_lists_every_route(app, client):
    document = client.get("/api/v1/openapi.json").json
    validate(document)
    routes = {re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule) for rule in app.url_map.iter_rules()}
    in_api = {route for route in routes if route.startswith("/api/")} - {"/api/v1/openapi.json"}
    assert document["paths"].keys() == in_api | {"/healthz"}


def test_every_operation_answers_as_the_document_says(client, stage):
    document = client.get("/api/v1/openapi.json").json
    known = {"slug": "maze", "id": stage.scored(), "position": 0}
    unknown = {"slug": "nowhere", "id": "nothing", "position": 0}
    rest = {"version": 1, "import_id": 1, "upstream": "openai"}
    rest |= dict.fromkeys(("team_id", "user_id", "token_id", "invitation_id", "job_id"), 999)
    known, unknown = (names | rest for names in (known, unknown))
    owner, seen = stage.bearer(), set()
    callers = (owner, stage.bearer("eve"), {"Authorization": "Bearer wrong"}, {})

    def check(path, method, operation, names, headers, query):
        form = {"benchmark": names["slug"], "file": (io.BytesIO(b"pass"), "agent.py")}
        body = {"data": form} if "requestBody" in operation else {}
        address = path.format(**names) + query
        with client.open(address, method=method, headers=headers, **body) as response:
            seen.add(response.status_code)
            described = operation["responses"][str(response.status_code)]["content"]
            schema = described[response.mimetype]["schema"]
            if response.is_json:
                OAS31Validator(schema | {"components": document["components"]}).validate(
                    response.json
                )
            if not headers:
                needs_token = {} not in operation.get("security", [{}])
                assert (response.status_code == 401) == needs_token

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            for headers in callers:
                check(path, method, operation, known, headers, "")
            check(path, method, operation, unknown, owner, "")
            check(path, method, operation, known, owner, "?limit=x&version=x")
    assert seen == {200, 202, 401, 403, 404, 409, 422}


def test_the_reference_page_shows_the_whole_document(client):
    document = client.get("/api/v1/openapi.json").json
    text = words(page := client.get("/docs/api"))
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            assert f"{method.upper()} {path}" in text
            assert operation["summary"].partition("`")[0] in text
    assert "benchmark string, required" in text
    targets = set(re.findall(r'href="#([^"]+)"', page.text))
    assert "shape-Entry" in targets
    assert targets <= set(re.findall(r'id="([^"]+)"', page.text))
