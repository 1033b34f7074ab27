import csv
import io
import platform
import sysconfig
import zipfile

import pytest

from tests.web.visits import problem, sign_up
from worldboard.store.identity import accounts
from worldboard.store.scheduling import workers


def walk(client, address, key):
    pages = []
    while address:
        page = client.get(address).json
        pages.append(page[key])
        address = page["next"]
    return pages


def test_health_counts_live_workers(client, site):
    assert client.get("/healthz").json == {"status": "ok", "live_workers": 0}
    workers.report(site, "one")
    assert client.get("/healthz").json["live_workers"] == 1


def test_a_submission_goes_from_upload_to_the_board_in_the_contracts_shapes(client, stage):
    form = {"benchmark": "maze", "name": "mine", "file": (io.BytesIO(b"pass"), "agent.py")}
    accepted = client.post("/api/v1/submissions", data=form, headers=stage.bearer())
    assert (accepted.status_code, accepted.json["status"]) == (202, "queued")
    stage.finish(accepted.json["id"], lambda episode: float(episode.family == "planning"))

    done = client.get(accepted.headers["Location"]).json
    assert (done["id"], done["status"], done["error"]) == (accepted.json["id"], "succeeded", None)
    assert done["result"].keys() == {"score", "ci", "tasks", "diagnostics"}
    assert {"task": "ice/planning", "family": "planning", "score": 1} in done["result"]["tasks"]

    board = client.get("/api/v1/benchmarks/maze/leaderboard").json
    [entry] = board["entries"]
    assert (board["version"], board["next"]) == (1, None)
    assert (entry["submission"], entry["name"], entry["team"]) == (done["id"], "mine", "ada")
    assert (entry["rank"], entry["rank_ci"]) == (1, [1, 1])
    assert entry["ci"][0] < entry["score"] == pytest.approx(1 / 3) and entry["ci"][1] > 1 / 3


def test_old_versions_stay_at_their_addresses(client, stage):
    stage.scored()
    second = stage.publish("maze", runs=2)
    [listed] = client.get("/api/v1/benchmarks").json["items"]
    assert (listed["slug"], listed["track"], listed["version"]) == ("maze", "worldtest", 2)
    assert listed["digest"] == second.digest
    assert client.get("/api/v1/benchmarks/maze?version=1").json["digest"] != second.digest
    assert client.get("/api/v1/benchmarks/maze/leaderboard").json["total"] == 0
    assert client.get("/api/v1/benchmarks/maze/leaderboard?version=1").json["total"] == 1


def test_following_next_gives_every_item_once(client, stage):
    for slug in "abc":
        stage.publish(slug)
    ids = [stage.submit() for _ in range(3)]
    stage.submit(slug="a")

    pages = walk(client, "/api/v1/benchmarks?limit=2", "items")
    assert [[each["slug"] for each in page] for page in pages] == [["a", "b"], ["c", "maze"]]
    pages = walk(client, "/api/v1/submissions?benchmark=maze&limit=2", "items")
    assert [each["id"] for page in pages for each in page] == ids[::-1]


def test_a_boards_next_page_stays_on_its_version(client, stage):
    stage.scored("first", 0.9)
    stage.scored("second", 0.1)
    next_page = client.get("/api/v1/benchmarks/maze/leaderboard?limit=1").json["next"]
    stage.publish("maze", runs=2)
    [[entry]] = walk(client, next_page, "entries")
    assert entry["name"] == "second"


def test_me_tells_who_and_how_much(client, stage):
    assert client.get("/api/v1/me", headers=stage.bearer("root", admin=True)).json == {
        "name": "root",
        "admin": True,
        "role": "admin",
        "scope": "admin",
        "teams": ["root"],
        "max_upload_bytes": 2 * 1024 * 1024,
        "python": sysconfig.get_python_version(),
        "machine": platform.machine(),
    }


@pytest.mark.parametrize("header", ["Bearer wb_wrong", "Bearer", "wb_bare", "Bearer é"])
def test_a_wrong_token_is_refused_even_where_none_is_needed(client, header):
    response = client.get("/api/v1/benchmarks", headers={"Authorization": header})
    assert "account page" in problem(response, 401)
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


def test_a_proxys_password_is_not_taken_for_a_token(client):
    assert client.get("/api/v1/benchmarks", auth=("lab", "door")).status_code == 200


def test_a_cookie_changes_nothing_through_the_api(client, stage):
    sign_up(client)
    id = stage.submit()
    for address in ("", f"/{id}/cancel", f"/{id}/withdraw"):
        assert "needs an API token" in problem(client.post(f"/api/v1/submissions{address}"), 401)


def test_only_the_team_or_an_admin_cancels(client, stage):
    for owner in (stage.bearer("ada"), stage.bearer("root", admin=True)):
        cancel = f"/api/v1/submissions/{stage.submit()}/cancel"
        problem(client.post(cancel, headers=stage.bearer("eve")), 403)
        assert client.post(cancel, headers=owner).json["status"] == "cancelled"
    ended = client.post(f"/api/v1/submissions/{stage.scored()}/cancel", headers=owner)
    assert "withdrawn" in problem(ended, 409)


def test_unscored_never_ranks_and_withdrawing_brings_back_the_teams_next(client, stage):
    def on_board():
        entries = client.get("/api/v1/benchmarks/maze/leaderboard").json["entries"]
        return [entry["submission"] for entry in entries]

    worse, better = stage.scored(score=0.2), stage.scored(score=0.8)
    stage.submit("unscored")
    assert on_board() == [better]
    response = client.post(f"/api/v1/submissions/{better}/withdraw", headers=stage.bearer())
    assert response.json["withdrawn"]
    stage.finish(None)
    assert on_board() == [worse]


def all_that_is_told(client, id, headers):
    base = f"/api/v1/submissions/{id}"
    addresses = [f"/submissions/{id}", f"{base}/episodes"]
    told = [client.get(address, headers=headers).data for address in addresses]
    logs = (client.get(f"{base}/episodes/{n}/log", headers=headers).data for n in range(18))
    with client.get(f"{base}/evidence", headers=headers) as evidence:
        assert evidence.content_length == len(evidence.data)
        bundle = zipfile.ZipFile(io.BytesIO(evidence.data))
    return [*told, b"".join(logs), b"".join(map(bundle.read, bundle.namelist()))]


def test_hidden_episodes_are_for_admins_alone(app, stage):
    id = stage.scored()
    for headers in ({}, stage.bearer("ada")):
        for told in all_that_is_told(app.test_client(), id, headers):
            assert b"public" in told and b"SECRET" not in told

    by_token = all_that_is_told(app.test_client(), id, stage.bearer("root", admin=True))
    assert all(b"SECRET" in told for told in by_token[1:])
    browser = sign_up(app.test_client(), "organiser")
    accounts.ensure(stage.site, "organiser", admin=True)
    assert all(b"SECRET" in told for told in all_that_is_told(browser, id, {}))


def test_a_log_is_served_as_plain_text(client, stage):
    id = stage.scored(log="<script>é</script>")
    response = client.get(f"/api/v1/submissions/{id}/episodes/0/log")
    assert response.text == "public <script>é</script>"
    assert response.content_type == "text/plain; charset=utf-8"
    assert response.headers["X-Content-Type-Options"] == "nosniff"


def exported(client, slug="maze"):
    data = client.get(f"/api/v1/benchmarks/{slug}/leaderboard.csv").data
    assert data.startswith(b"\xef\xbb\xbf") and data.endswith(b"\r\n")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_the_csv_holds_all_that_the_board_does(client, stage):
    stage.scored('Zoë, "the" 模型', lambda episode: episode.run / 2)
    board = client.get("/api/v1/benchmarks/maze/leaderboard").json
    [entry], [row] = board["entries"], exported(client)
    assert row.pop("submitted_at")[:19] == entry.pop("submitted_at")[:19]
    entry["ci_low"], entry["ci_high"] = entry.pop("ci")
    entry["rank_best"], entry["rank_worst"] = entry.pop("rank_ci")
    entry["board_rank_best"], entry["board_rank_worst"] = entry.pop("board_rank_ci")
    entry |= {f"family_{family}": mean for family, mean in entry.pop("families").items()}
    entry |= {f"cost_{unit}": amount for unit, amount in entry.pop("cost").items()}
    assert entry.pop("measures") == {}
    entry |= {key: board[key] for key in ("benchmark", "version", "digest", "hidden")}
    entry |= {"aggregate": "mean", "group": "", "sealed": False}
    assert row == {key: str(value) for key, value in entry.items()}


def test_the_csv_runs_no_formula_and_leaves_a_missing_interval_empty(client, stage):
    stage.publish("once", runs=1)
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\N{FULLWIDTH EQUALS SIGN}1"]
    for name in names:
        stage.scored(name, user="=team()", slug="once")
    rows = exported(client, "once")
    assert {row["name"] for row in rows} == {f"'{name}" for name in names}
    assert {(row["team"], row["ci_low"]) for row in rows} == {("'=team()", "")}
