import hashlib
import http.client
import io
import json
import os
import resource
import tracemalloc
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.servers import eventually
from tests.web.visits import csrf_token, problem, send, sign_up, words
from worldboard.limits import MIB
from worldboard.store.submitting import status

LIMIT = 2 * MIB
MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}
HEAD = (
    b'--edge\r\nContent-Disposition: form-data; name="benchmark"\r\n\r\nmaze\r\n'
    b'--edge\r\nContent-Disposition: form-data; name="file"; filename="agent.tar"\r\n\r\n'
)
TAIL = b"\r\n--edge--\r\n"


@pytest.fixture
def post(client, stage):
    def post(content=b"pass", file_name="agent.py", **fields):
        form = {"benchmark": "maze", "file": (io.BytesIO(content), file_name)} | fields
        form = {name: value for name, value in form.items() if value is not None}
        response = client.post(
            "/api/v1/submissions",
            data=form,
            headers=stage.bearer(),
            content_type="multipart/form-data",
        )
        assert stage.staged_files() == []
        return response

    return post


@pytest.mark.parametrize(
    "make",
    [os.urandom, bytes, lambda size: b"\r" + bytes(size - 1), lambda size: b"\r\n" * (size // 2)],
    ids=["noise", "zeros", "one line break", "all line breaks"],
)
def test_a_file_of_exactly_the_stated_size_is_stored_unchanged(post, site, make):
    content = make(LIMIT)
    accepted = post(content).json
    assert accepted["sha256"] == hashlib.sha256(content).hexdigest()
    assert site.blobs.get(accepted["sha256"]) == content


@pytest.mark.parametrize("size", [LIMIT + 1, 3 * LIMIT])
def test_a_larger_file_is_told_the_limit(post, size):
    assert "limit of 2 MiB" in problem(post(bytes(size)), 413)


@pytest.mark.parametrize("settings", [{"max_upload_mib": 64}])
def test_an_upload_never_sits_in_memory(client, stage):
    body, headers = io.BytesIO(HEAD + bytes(48 * MIB) + TAIL), stage.bearer() | MULTIPART
    tracemalloc.start()
    try:
        response = client.post("/api/v1/submissions", input_stream=body, headers=headers)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert response.json["size"] == 48 * MIB
    assert peak < 8 * MIB


def test_the_name_defaults_to_the_files(post):
    assert post(file_name="Zoë 模型.tar.gz").json["name"] == "Zoë 模型.tar.gz"
    assert post(b"2", file_name="build/agent.py", name=" ").json["name"] == "agent.py"
    assert post(b"3", file_name="x" * 200).json["name"] == "x" * 100


def test_each_slip_in_the_form_is_named(post, site):
    assert "'benchmark'" in problem(post(benchmark=None), 422)
    assert "Use one of: maze" in problem(post(benchmark="mace"), 404)
    assert "'file'" in problem(post(file=None), 422)
    assert "'file'" in problem(post(file="agent.py"), 422)
    assert "sent as text" in problem(post(file="x" * MIB), 413)
    assert "empty" in problem(post(b""), 422)
    assert "Give true or false" in problem(post(private="secret"), 422)
    assert "Give a number" in problem(post(version="v1"), 422)
    assert "no version 7" in problem(post(version="7"), 404)
    assert "Shorten it" in problem(post(name="x" * 101), 422)
    assert "no team called 'theirs'" in problem(post(team="theirs"), 403)
    assert "more than one file" in problem(post(other=(io.BytesIO(b"x"), "other.py")), 422)
    assert status.recent(site) == []


def test_a_body_that_is_no_whole_form_is_named(client, stage):
    def answer(body, headers):
        return client.post("/api/v1/submissions", data=body, headers=stage.bearer() | headers)

    assert "multipart" in problem(answer("{}", {"Content-Type": "application/json"}), 415)
    assert "cut short" in problem(answer(HEAD + b"half a fi", MULTIPART), 400)
    latin = HEAD.replace(b"agent", b"caf\xe9") + b"x" + TAIL
    assert "not UTF-8" in problem(answer(latin, MULTIPART), 422)
    assert stage.staged_files() == []


@pytest.mark.parametrize("settings", [{"daily_submissions": 1}])
def test_past_the_quota_the_wait_is_told(post):
    assert post().status_code == 202
    assert "The next is free in" in problem(post(b"another"), 429)


@pytest.mark.parametrize("settings", [{"daily_submissions": 1}])
def test_the_same_file_again_gives_its_earlier_result(post, stage):
    first = post().json
    stage.finish(first["id"], 0.25)
    again = post(name="a new name")
    assert (again.status_code, first["duplicate"], again.json["duplicate"]) == (202, False, True)
    assert (again.json["id"], again.json["result"]["score"]) == (first["id"], 0.25)


def test_a_disk_that_takes_no_more_is_507(client, stage):
    body, headers = io.BytesIO(HEAD + bytes(LIMIT) + TAIL), stage.bearer() | MULTIPART
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, usual[1]))
    try:
        response = client.post("/api/v1/submissions", input_stream=body, headers=headers)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "disk is full" in problem(response, 507) and response.headers["Retry-After"]
    assert stage.staged_files() == []


@pytest.mark.parametrize(
    ("address", "answer"),
    [("/api/v1/submissions", 401), ("/benchmarks/maze/submit", 303), ("/signup", 413)],
)
def test_a_strangers_large_body_is_not_parsed(client, address, answer):
    body = io.BytesIO(HEAD + bytes(MIB) + TAIL)
    assert client.post(address, input_stream=body, headers=MULTIPART).status_code == answer
    assert body.tell() == 0


def test_the_upload_page_works_without_scripts(client, stage):
    sign_up(client, team="Lab")
    file = (io.BytesIO(bytes(LIMIT)), "agent.tar")
    page = send(client, "/benchmarks/maze/submit", name="mine", team="Lab", file=file)
    [submission] = status.recent(stage.site)
    assert page.request.path == f"/submissions/{submission.id}"
    assert (submission.name, submission.team, submission.size) == ("mine", "Lab", LIMIT)


def test_the_upload_page_keeps_what_was_typed(client, stage):
    sign_up(client, team="First")
    send(client, "/account/teams", new_team="Second")
    file = (io.BytesIO(b""), "agent.py")
    page = send(client, "/benchmarks/maze/submit", name='"mine"', team="First", file=file)
    assert page.status_code == 422 and "The file is empty" in words(page)
    assert 'value="&#34;mine&#34;"' in page.text and 'value="First" selected' in page.text

    page = send(client, "/benchmarks/maze/submit", file=(io.BytesIO(bytes(3 * LIMIT)), "big.tar"))
    assert page.status_code == 413 and "limit of 2 MiB" in words(page)


def test_the_upload_page_needs_its_csrf_token(app, client, stage):
    sign_up(client)
    form = {"file": (io.BytesIO(b"pass"), "a.py"), "csrf_token": csrf_token(app.test_client())}
    assert client.post("/benchmarks/maze/submit", data=form).status_code == 400
    assert status.recent(stage.site) == stage.staged_files() == []


def test_a_client_that_is_still_sending_gets_its_answer(gunicorn_url, stage):
    def chunks(size):
        yield HEAD
        yield from (bytes(MIB) for _ in range(size // MIB))
        yield TAIL

    def answer(headers, content):
        """By a client that, like most, reads nothing until it has sent all."""
        connection = http.client.HTTPConnection(urlsplit(gunicorn_url).netloc, timeout=60)
        with closing(connection):
            connection.request("POST", "/api/v1/submissions", content, headers | MULTIPART)
            response = connection.getresponse()
            return response.status, json.load(response)

    huge = 64 * MIB
    for whole in (iter, b"".join):
        assert answer({}, whole(chunks(huge)))[0] == 401
        code, refusal = answer(stage.bearer(), whole(chunks(huge)))
        assert code == 413 and "limit of 2 MiB" in refusal["detail"]
        code, accepted = answer(stage.bearer(), whole(chunks(LIMIT)))
        assert (code, accepted["size"]) == (202, LIMIT)
    eventually(lambda: not stage.staged_files(), 20)


def test_a_client_that_breaks_off_leaves_nothing(gunicorn_url, stage):
    for framing in ({"Content-Length": LIMIT}, {"Transfer-Encoding": "chunked"}):
        connection = http.client.HTTPConnection(urlsplit(gunicorn_url).netloc)
        with closing(connection):
            connection.putrequest("POST", "/api/v1/submissions")
            for header in (stage.bearer() | MULTIPART | framing).items():
                connection.putheader(*header)
            connection.endheaders(b"%x\r\n" % LIMIT if "Transfer-Encoding" in framing else None)
            connection.send(HEAD + bytes(MIB))
            eventually(stage.staged_files, 20)
        eventually(lambda: not stage.staged_files(), 20)
    assert status.recent(stage.site) == []
