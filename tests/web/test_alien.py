"""The alien worlds in a browser: the playgrounds, and the replay of a trajectory."""

import pytest
from playwright.sync_api import expect

from tests.alien.players import Sitting, call, case_of, oracle, version, world_of
from tests.web.test_browser_play import fits_a_phone, press
from tests.web.visits import csrf_token
from worldboard.evidence import Record
from worldboard.protocol import AgentLost
from worldboard.schemas import Outcome
from worldboard.store.scheduling import pipeline, ranking_jobs
from worldboard.store.submitting import episodes
from worldboard.store.versions import benchmarks, lifecycle
from worldboard.tracks.alien import track
from worldboard.tracks.alien._worlds import dev_world

MARKUP = "<img src=x onerror=alert(1)>"


def submitted(stage, dataset, policy_for, slug="alien"):
    benchmarks.publish(stage.site, slug, track, dataset)
    id = stage.submit(slug=slug)
    stage.step(id)
    while (lease := stage.claim(id)).job.kind == "play":
        for position in lease.job.positions:
            episode = dataset.episodes[position]
            case = case_of(dataset, episode.condition, episode.run, episode.split)
            played = Sitting(case, policy_for(case))
            record = Record(position, Outcome(**played.outcome), played.transcript.pack(), b"")
            pipeline.record_episode(stage.site, lease, record)
        pipeline.end_batch(stage.site, lease)
    ranking_jobs.rank_board(stage.site, lease)
    return id


def test_retiring_a_version_shows_its_world_while_another_draw_is_in_use(stage):
    plan = {"world": "logic", "tasks": 1, "rounds": 1, "runs": 1, "copies": 1}
    id = submitted(stage, version(b"a site", **plan), lambda case: oracle(world_of(case)))
    benchmarks.publish(stage.site, "alien", track, version(b"a site", draw=2, **plan))
    assert {each.split for each in episodes.visible(stage.site, None, id)} == {"dev"}
    lifecycle.retire(stage.site, "alien", 1)
    assert {each.split for each in episodes.visible(stage.site, None, id)} == {"dev", "test"}


@pytest.mark.parametrize("name", ["code", "logic"])
def test_playground_keeps_its_answers_until_asked_and_refuses_nonsense(client, name):
    world, address = dev_world(name), f"/worlds/alien/alien-{name}"
    assert f'href="{address}"' in client.get("/worlds").text
    assert {*client.get(f"{address}/preview").json["tasks"][0]} == {"id", "level", "question"}

    def ask(**body):
        return client.post(f"{address}/roam", headers={"X-CSRFToken": csrf_token(client)}, **body)

    task = next(each for each in world.tasks if each.witness)
    verdicts = [ask(json={"task": task.id, "answer": it}).json for it in (task.witness, "", None)]
    assert verdicts == [{"accepted": each} for each in (True, False, False)]
    assert ask(json={"probe": "(" * 20_000}).json == {"feedback": world.probe("(" * 20_000)}
    for body, cause in [
        (b"{", "Send JSON"),
        (b'{"probe": 7}', "Send JSON"),
        (b'{"probe": "\\ud800"}', "Send JSON"),
        (b'{"solution": "none"}', "no task"),
    ]:
        refusal = ask(data=body)
        assert refusal.status_code in (400, 422) and cause in refusal.text


def test_a_person_probes_and_answers_and_a_replay_shows_each_verdict(stage, browser, url):
    dataset = version(world="logic", tasks=3, rounds=1, runs=1, copies=1)
    world = world_of(case_of(dataset))
    answers = iter([call("answer", source=MARKUP), AgentLost("It crashed.")])
    id = submitted(stage, dataset, lambda _: oracle(world, answer=lambda _: next(answers, None)))
    every_level = version(world="logic", tasks=15, rounds=1, runs=1, copies=1)
    submitted(stage, every_level, lambda _: oracle(world), slug="levels")
    complaints = []
    with browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: complaints.append(said.text))

        page.goto("/benchmarks/levels")
        expect(page.get_by_title("Level 5 1.000")).to_be_visible()
        assert page.locator(".scrolls").first.evaluate("it => it.scrollWidth <= it.clientWidth")

        page.goto("/worlds/alien/alien-logic")
        expect(page.get_by_role("region", name="The manual")).to_contain_text("natural deduction")
        page.get_by_label("Your probe", exact=True).fill(MARKUP)
        press(page, "Run the probe").click()
        expect(page.get_by_role("log")).to_contain_text(MARKUP)
        unprovable = next(task for task in world.tasks if task.witness is None)
        page.get_by_label("Task").select_option(unprovable.id)
        press(page, "Answer").click()
        expect(page.get_by_role("status")).to_contain_text("Wrong.")
        press(page, "It is unprovable").click()
        expect(page.get_by_role("status")).to_have_text("Right.")
        page.get_by_text("Reveal all 24 rules").click()
        expect(page.locator(".alien-rules > li")).to_have_count(24)
        assert fits_a_phone(page) and page.locator("main img").count() == 0

        page.goto(f"/submissions/{id}/episodes/0")
        scene = page.locator(".alien-scene")
        expect(scene.locator(".feedback")).to_be_visible()
        press(page, "after round 1").click()
        expect(scene).to_contain_text("It reported 24 of the 24 rules rightly")
        page.get_by_label("Next call").click()
        expect(scene).to_contain_text(f"{MARKUP}Wrong")
        page.get_by_label("Next call").click()
        expect(page.locator("#refused")).to_have_text("It crashed.")
        page.get_by_label("Call", exact=True).fill("6")
        expect(scene).to_contain_text("Right")
        expect(page.locator("#place")).to_contain_text("copy 1, after round 0")
        expect(page.locator("#phases [aria-current]")).to_have_text("after round 0")
        assert fits_a_phone(page) and page.locator("main img").count() == 0

        page.goto(f"/submissions/{id}")
        expect(page.get_by_role("table", name="Copies that did not finish")).to_contain_text(
            "It crashed."
        )
    assert complaints == []
