import re

import pytest

from tests.web.stage import Stage
from tests.web.visits import send, sign_up, words
from worldboard.app import create_app
from worldboard.store.scheduling import leases, pipeline, workers
from worldboard.store.submitting import intake, status
from worldboard.store.versions import awaiting


def test_home_shows_the_leaders_and_how_to_start(client, stage):
    stage.scored("champion", 0.75)
    shown = words(client.get("/"))
    assert "champion ada 0.750" in shown
    assert "worldboard init worldtest my-agent" in shown
    assert "worldboard login http://localhost" in shown and "submit maze my-agent" in shown


@pytest.mark.parametrize("settings", [{"shipped": "clearing, maze"}])
def test_a_new_site_says_what_it_is_making_and_how_far_its_baselines_are(site):
    client, stage = create_app(site).test_client(), Stage(site)
    assert "no benchmark 'maze'" in words(client.get("/benchmarks/maze")), "Nothing is making it."
    for slug in ("clearing", "maze"):
        awaiting.announce(site, slug)
    assert "still making" in client.get("/api/v1/benchmarks/maze/leaderboard").json["detail"]
    shown = words(client.get("/"))
    assert "still making 2 benchmarks: clearing, maze." in shown and "benchmark import" in shown
    assert "still making clearing" in words(client.get("/benchmarks/clearing"))
    assert "no benchmark 'nothing'" in words(client.get("/benchmarks/nothing"))

    stage.publish("maze")
    assert "still making 1 benchmark: clearing." in words(client.get("/"))
    with site.blobs.stage() as upload:
        upload.write(b"print('kit')")
        intake.accept_baseline(site, "maze", 1, "kit", upload)
    assert "0 of 12 episodes played. No worker is running" in words(client.get("/"))
    [baseline] = status.recent(site)
    workers.report(site, "worker")
    stage.step(baseline.id)
    stage.step(baseline.id)
    shown = words(client.get("/"))
    assert "1 baseline to score: 6 of 12 episodes" in shown and "No worker" not in shown
    stage.finish(baseline.id)
    assert "to score" not in words(client.get("/"))


def test_an_empty_board_says_what_to_do_or_what_is_coming(client, stage):
    assert "Be the first" in words(client.get("/benchmarks/maze"))
    stage.submit("on its way")
    shown = words(client.get("/benchmarks/maze"))
    assert "In progress No worker is running" in shown and "on its way ada" in shown


def test_bars_are_drawn_where_the_figures_say(client, stage):
    stage.baseline("random", lambda episode: episode.run / 4)
    [entry] = client.get("/api/v1/benchmarks/maze/leaderboard").json["entries"]
    page = client.get("/benchmarks/maze")
    low, high = entry["ci"]
    assert f"0.250 {low:.3f} to {high:.3f}" in words(page)
    assert f'x1="{low:.2%}" x2="{high:.2%}"' in page.text and 'cx="25.00%"' in page.text
    assert "random baseline" in words(page)


def test_single_runs_give_no_figure_for_the_runs_needed(client, stage):
    stage.publish("maze", runs=1)
    stage.scored("one", 0.5)
    stage.scored("two", lambda episode: 0.6 if episode.family == "planning" else 0.5)
    shown = words(client.get("/benchmarks/maze"))
    assert "cannot rank its entries" in shown
    assert "would tell the first" not in shown and "all score the same" not in shown


def test_noise_is_never_shown_as_a_lead(client, stage):
    stage.publish("maze", runs=10)
    stage.scored("one", lambda episode: episode.run % 2)
    close = stage.scored("two", lambda episode: episode.run < 6)
    for address in ("/", "/benchmarks/maze"):
        shown = words(client.get(address))
        assert re.search(r"cannot rank its entries.* About \d+ more runs of each task", shown)
        assert re.search(r"1\N{EN DASH}2 (tied )?two", shown) and "tied" in shown
    assert "Rank 1\N{EN DASH}2 The data allow" in words(client.get(f"/submissions/{close}"))

    stage.publish("maze", runs=11)
    stage.scored("poor", 0.0)
    stage.scored("perfect", 1.0)
    shown = words(client.get("/benchmarks/maze"))
    assert "perfect leads. The lead is larger than the noise" in shown and "2 tied" not in shown

    stage.scored("perfect too", 1.0)
    for address in ("/", "/benchmarks/maze"):
        assert "No clear leader. The top 2 entries are tied" in words(client.get(address))


def test_public_data_and_a_missing_interval_are_pointed_out(client, stage):
    stage.publish("open", hidden=False, runs=1)
    id = stage.scored(slug="open")
    assert "0.500 too little data" in words(client.get("/benchmarks/open"))
    assert "No interval: there were too few runs" in words(client.get(f"/submissions/{id}"))
    assert "data is public" in words(client.get("/benchmarks/open"))
    assert "data is public" not in words(client.get("/benchmarks/maze"))


def test_a_cited_board_keeps_its_meaning(client, stage):
    stage.scored("old hand")
    cited = re.search(r"To cite (\S+)", words(client.get("/benchmarks/maze")))[1]
    stage.publish("maze", runs=2)
    assert "old hand" not in words(client.get("/benchmarks/maze"))
    for address in (cited, "/benchmarks/maze?version=1"):
        page = client.get(address)
        assert "old hand" in words(page) and "The latest is version 2" in words(page)
        assert "leaderboard.csv?version=1" in page.text


def test_a_long_board_has_pages_and_one_whole_csv(client, stage):
    stage.publish("long", hidden=False, runs=1)
    for number in range(101):
        stage.scored(f"agent-{number}", number / 100, user=f"user{number % 2}", slug="long")
    first = client.get("/benchmarks/long")
    second = client.get(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    assert len(re.findall(r"agent-\d+", words(first))) == 100
    assert re.findall(r"agent-\d+", words(second)) == ["agent-0"]
    assert "101 tied, 1 of them on this page" in words(second)
    assert client.get("/benchmarks/long?page=3").status_code == 404
    assert client.get("/api/v1/benchmarks/long/leaderboard.csv").text.count("agent-") == 101


def test_a_waiting_submission_shows_its_place_progress_and_heartbeat(client, stage):
    stage.submit()
    id = stage.submit()
    shown = words(client.get(f"/submissions/{id}"))
    assert "Position 2 in the queue" in shown and "No worker is running" in shown

    workers.report(stage.site, "worker")
    stage.step(id)
    stage.step(id)
    shown = words(client.get(f"/submissions/{id}"))
    assert re.search(r"running .* 6 of 12 episodes · 1 worker alive · last heartbeat \d+ s", shown)
    assert "public thinking" in shown
    assert "No worker" not in shown and "trying again" not in shown

    leases.retry_later(stage.site, stage.claim(id))
    assert "we are trying again" in words(client.get(f"/submissions/{id}"))


def test_a_failure_shows_its_reason_and_its_fix(client, stage):
    id = stage.submit()
    reason = "The archive has no <agent.py>. Put one at its top."
    pipeline.refuse(stage.site, stage.claim(id), reason)
    page = client.get(f"/submissions/{id}")
    assert reason in words(page)
    assert "data-refresh" not in page.text


def test_a_result_shows_its_tasks_its_losses_and_the_end_of_a_lost_log(client, stage):
    id = stage.scored(
        score=lambda episode: episode.family != "planning",
        fault="It ran out of memory.",
        log="chatter " * 10_000 + "MemoryError",
    )
    shown = words(client.get(f"/submissions/{id}"))
    assert "Score 0.667" in shown and "ice/planning 0.000" in shown
    assert "It ran out of memory.3 of 9" in shown
    assert re.search(r"Log of (\S+),", shown)[1] == "ice/planning"
    assert "MemoryError" in shown and len(shown) < 20_000


def test_a_beaten_attempt_points_to_the_teams_best(client, stage):
    best, beaten = stage.scored(score=0.9), stage.scored(score=0.1)
    page = client.get(f"/submissions/{beaten}")
    assert f"/submissions/{best}" in page.text and "Rank" not in words(page)


def test_only_the_team_cancels_and_withdraws(app, client, stage):
    sign_up(client)
    eve = sign_up(app.test_client(), "eve")
    for action, id, outcome in [
        ("withdraw", stage.scored(), "withdrawn It is off the board"),
        ("cancel", stage.submit(), "cancelled It was stopped"),
    ]:
        address = f"/submissions/{id}/{action}"
        assert address not in eve.get(f"/submissions/{id}").text
        assert send(eve, address).status_code == 403
        assert address in client.get(f"/submissions/{id}").text
        assert outcome in words(send(client, address))


def test_users_text_stays_text_on_every_page(client, stage):
    text = '<script>"{{7*7}}" & `x`</script>'
    sign_up(client, text)
    send(client, "/account/tokens", label=text)
    stage.publish("maze", runs=2, title=text, about="<script>")
    id = stage.scored(text, 0.0, user=text, fault=text, log=text)
    stage.submit(text, user=text)
    addresses = [
        "/",
        "/benchmarks/maze",
        "/benchmarks/maze/card",
        "/benchmarks/maze/submit",
        f"/submissions/{id}",
        "/account",
    ]
    for address in addresses:
        page = client.get(address)
        assert text in words(page)
        assert "<script>" not in page.text
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
