"""The clearing in a browser: a replay with the truth beside it, and a person's play."""

import io

import pytest
from playwright.sync_api import expect

from tests.embodied.players import call, cases, scenario_of, step, witness
from tests.web.playing import lines_of
from tests.web.test_browser_play import fits_a_phone, press
from tests.web.visits import sign_up
from worldboard import judge
from worldboard.errors import InputError
from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.scheduling import pipeline, ranking_jobs
from worldboard.store.versions import benchmarks
from worldboard.tracks.embodied import Rules, draw_dataset, track

MARKUP = "<img src=x onerror=alert(1)>"
BOAST = [
    *(call("look"), step(0, 1000), step(2000, 2000), step(0, 2000), {"tool": "step", "args": 7}),
    call("finish", success=True, felled_by=MARKUP),
]


def submitted(stage, dataset, calls_for):
    benchmarks.publish(stage.site, "glade", track, dataset)
    id = stage.submit(slug="glade")
    stage.step(id)
    while (lease := stage.claim(id)).job.kind == "play":
        for position in lease.job.positions:
            case = cases(dataset)[position]
            judged = judge.resume(track, case, calls_for(case))
            record = Record(position, Outcome(**judged.outcome), judged.transcript, b"")
            pipeline.record_episode(stage.site, lease, record)
        pipeline.end_batch(stage.site, lease)
    ranking_jobs.rank_board(stage.site, lease)
    return id


def test_a_hidden_episode_gives_its_truth_to_nobody(stage, client):
    hidden = draw_dataset(["single"], ["north"], [0], secret=b"hidden")
    address = f"/submissions/{submitted(stage, hidden, lambda _: BOAST)}/episodes/0/footage"
    assert client.get(address).status_code == 404
    sign_up(client, "root")
    stage.bearer("root", admin=True)
    assert lines_of(client.get(address)) == []


def test_a_last_step_that_is_none_is_refused():
    [case] = cases(draw_dataset(["single"], ["north"], [0]))
    for part, words in {"north": "no step", "1e3,0": "no step", "2000,2000": "too long"}.items():
        with pytest.raises(InputError, match=words):
            list(track.showcase().footage(case, io.BytesIO(), part))


def test_replays_put_the_claim_beside_the_truth_and_a_person_can_play(stage, browser, url):
    dataset = draw_dataset(["single"], ["north"], [0, 1], rules=Rules(calls=25))
    boaster, walker = cases(dataset)
    # The walker crosses with its very last call, to which the transcript has no reply.
    late = [*[call("look")] * (25 - len(witness(walker))), *witness(walker)]
    id = submitted(stage, dataset, lambda case: BOAST if case == boaster else late)
    complaints = []
    with browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: complaints.append(said.text))
        claims = page.locator(".clearing-claims td")

        page.goto(f"/submissions/{id}/episodes/0")
        expect(claims).to_have_text(["Yes", "No", MARKUP, scenario_of(boaster).feller])
        expect(page.locator("#key")).to_contain_text("1 refusal")
        page.get_by_label("Call", exact=True).fill("3")
        expect(page.locator(".clearing-reply")).to_contain_text("Refused: fallen trunk t-")
        assert page.locator("svg > .path").get_attribute("points") == "0,0 0,-1000"
        assert fits_a_phone(page)

        page.goto(f"/submissions/{id}/episodes/1")
        expect(claims).to_have_text(["No claim", "Yes", "No claim", scenario_of(walker).feller])
        route, path = (page.locator(kind) for kind in ("svg > .route", ".to-come .path"))
        assert path.get_attribute("points") == route.get_attribute("points")

        page.goto("/benchmarks/glade/play")
        press(page, "Start").click()
        expect(page.get_by_text("25 calls left")).to_be_visible()
        page.keyboard.press("l")
        press(page, "Examine").click()
        expect(page.get_by_role("status")).to_contain_text("felled by")
        page.get_by_role("application").click(position={"x": 250, "y": 5})
        expect(page.get_by_text("22 calls left")).to_be_visible()
        assert fits_a_phone(page)
        press(page, "I am on the far side").click()
        expect(page.get_by_text("Claimed success, but was not on the far side.")).to_be_visible()
        expect(claims).to_have_text(["Yes", "No claim"])
    assert complaints == []
