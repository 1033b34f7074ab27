from concurrent.futures import ThreadPoolExecutor

from tests.uploads.counter import claim, noise, sha256
from tests.web.visits import problem
from worldboard.store.scheduling import pipeline
from worldboard.store.versions import lifecycle


def test_the_same_key_and_request_gives_the_same_submission_whatever_became_of_it(
    ada, eve, shared, configure
):
    configure(daily_submissions=1)
    shared[1].publish("brief")

    def repeat():
        answer = ada.submit(b"agent", '"key"', benchmark="brief")
        assert (answer.status_code, answer.json["duplicate"]) == (202, False)
        return answer.json["id"], answer.json["status"]

    with ThreadPoolExecutor(6) as pool:
        [(id, _)] = set(pool.map(lambda _: repeat(), range(6)))
    assert eve.submit(b"agent", "key", benchmark="brief").json["id"] != id

    pipeline.refuse(ada.site, claim(ada.site, id), "It does not run.")
    lifecycle.close(ada.site, "brief", 1)
    assert repeat() == (id, "failed")
    in_parts = ada.upload(b"agent", key="key", benchmark="brief")
    how = {"benchmark": "brief", "name": "agent.tar", "sha256": sha256(b"agent")}
    assert ada.submit(key="key", upload=in_parts, **how).json["id"] == id
    assert ada.charged() == 1


def test_a_key_is_refused_for_another_request(ada):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda number: ada.submit(b"%d" % number, "race"), range(4)))
    assert sorted(answer.status_code for answer in answers) == [202, 422, 422, 422]

    first = ada.submit(b"agent", "key").json["id"]
    for change in ({"name": "x"}, {"private": "true"}, {"benchmark": "other"}, {"version": "1"}):
        assert f"gave submission {first}" in problem(ada.submit(b"agent", "key", **change), 422)
    for bad in ("", "x" * 256, "caf\xe9"):
        assert "printable ASCII" in problem(ada.submit(b"agent", bad), 422)
    assert ada.charged() == 2


def test_a_refusal_spends_no_key_and_a_duplicate_keeps_its_own(ada):
    assert ada.submit(b"agent", "key", team="theirs").status_code == 403
    first = ada.submit(b"agent", "key").json["id"]
    assert ada.submit(b"agent", "second").json["duplicate"]
    ada.call("POST", f"submissions/{first}/cancel")
    again = ada.submit(b"agent", "second").json
    assert (again["id"], again["duplicate"], again["status"]) == (first, True, "cancelled")
    assert ada.submit(b"agent", "third").json["id"] != first

    upload = ada.upload(noise(1.5))
    id = ada.submit(key="parts", upload=upload).json["id"]
    ada.call("DELETE", f"uploads/{upload}")
    assert ada.submit(key="parts", upload=upload).json["id"] == id
