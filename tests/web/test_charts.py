import gzip
import html
import re

import pytest

from tests.web.stage import FAMILIES
from worldboard.app._pages._charts import charts_of
from worldboard.app._pages._figures import of_chart
from worldboard.evidence import Record
from worldboard.schemas import Outcome
from worldboard.store.scheduling import pipeline
from worldboard.store.submitting import status
from worldboard.store.versions import benchmarks
from worldboard.tracks import CurveChart, Dataset, Episode, Point, Series, get_track
from worldboard.tracks.worldtest._measures import measure

WORLDS = {"ice": "deterministic", "moss": "deterministic", "<b>bees</b>": "stochastic"}
UNSAID = r'<title>.*?</title>|<a class="download".*?</a>|<[^>]*>'
REPEATS = ["up", "up", "left", "noop"] * 2 + ["reset"] + ["up", "up", "left", "noop"] * 2


def explored(score, actions):
    measures = {"explore_resets": actions.count("reset"), **measure(actions)}
    return Outcome(score=score, note="Played.", measures=measures)


def scored(stage, outcome_of, worlds=WORLDS):
    episodes = [
        Episode(
            split="dev",
            task=f"{world}/{family}",
            family=family,
            run=run,
            agent_seed=run,
            files=(),
            groups={"world": world, "chance": chance},
        )
        for world, chance in worlds.items()
        for family in FAMILIES
        for run in range(3)
    ]
    dataset = Dataset("Many", "Ours.", episodes, files={}, rules={})
    benchmarks.publish(stage.site, "many", get_track("worldtest"), dataset)
    submission = stage.submit(slug="many")
    stage.step(submission)
    unplayed = len(episodes)
    while unplayed:
        lease = stage.claim(submission)
        for position in lease.job.positions:
            record = Record(position, outcome_of(episodes[position]), gzip.compress(b""), b"")
            pipeline.record_episode(stage.site, lease, record)
            unplayed -= 1
        pipeline.end_batch(stage.site, lease)
    return stage.finish(submission)


def figures(client, submission):
    """The words of each chart, by its title."""
    page = client.get(f"/submissions/{submission}").text
    return {
        re.search("<h3>(.*)</h3>", figure)[1]: " ".join(
            html.unescape(re.sub(UNSAID, "", figure, flags=re.DOTALL)).split()
        )
        for figure in re.findall(r"<figure.*?</figure>", page, re.DOTALL)
    }


def mixed(episode):
    if episode.groups["world"] == "moss":
        return Outcome(score=0, note="The agent quit.")
    return explored(1, REPEATS) if episode.groups["world"] == "ice" else explored(0.5, ["up"] * 3)


def test_page_gives_scores_by_family_world_and_chance_as_the_api_does(stage, client):
    submission = scored(stage, mixed)
    shown = figures(client, submission)
    groups = client.get(f"/api/v1/submissions/{submission}").json["result"]["diagnostics"]["groups"]
    low, high = groups["family"]["planning"]["ci"]
    assert f"Planning 9 episodes 0.500 {low:.3f} to {high:.3f}" in shown["Score by family"]
    assert "Deterministic 18 episodes 0.500" in shown["Stochastic against deterministic worlds"]
    assert re.search(r"ice 1.000 .* <b>bees</b> 0.500 .* moss 0.000", shown["Score by world"])


def test_charts_say_which_episodes_they_are_over(stage, client):
    shown = figures(client, scored(stage, mixed))
    shares = shown["Share of resets among actions"]
    assert "18 of 27 episodes. All actions 2.9% Unique actions 3.8%" in shares
    assert "9 of 27 episodes. LCS ratio 1.000" in shown["Likeness of actions around resets"]
    assert "Left out: 1 where" in shown["Worlds with no reset"]
    assert "1 of 2 <b>bees</b> Context" in shown["Worlds with no reset"]
    perplexity = measure(REPEATS)
    curve = shown[f"Normalised perplexity: {perplexity['perplexity']:.3f}"]
    assert "9 of 27 episodes" in curve
    assert curve.endswith(f"100 {perplexity['perplexity@100']:.3f}")


def test_agent_that_always_quits_is_shown_as_not_measured(stage, client):
    shown = figures(client, scored(stage, lambda _: Outcome(score=0, note="The agent quit.")))
    assert "Worlds with no reset" not in shown
    assert sum("Not measured" in words for words in shown.values()) == 3


@pytest.mark.parametrize("figure", ["0.935", "12.5%", "0.827"])
def test_figures_of_the_paper_appear_only_as_context(stage, client, figure):
    page = client.get(f"/submissions/{scored(stage, mixed)}").text
    (line,) = (html.unescape(line) for line in page.splitlines() if figure in line)
    assert re.search(r"Context only.*paper's own worlds.*not comparable", line)


def test_long_chart_keeps_every_row(stage, client):
    worlds = {f"world{number}": "stochastic" for number in range(14)}
    shown = figures(client, scored(stage, lambda _: explored(1, REPEATS), worlds))
    assert re.findall(r"world\d+", shown["Score by world"]) == sorted(worlds)


def test_result_of_a_track_that_is_gone_has_no_charts(stage, app):
    result = status.get(stage.site, stage.scored()).result
    benchmark = benchmarks.get(stage.site, "maze")
    with app.app_context():
        assert charts_of(benchmark, result)
        assert not charts_of(benchmark.model_copy(update={"track": "removed"}), result)


def plotted(points, **more):
    return of_chart(CurveChart(title="", x_label="", series=[Series("", points)], **more))


def test_curves_fit_round_axes_and_shade_whole_steps():
    points = [Point(1, 30.0, (28.0, 41.0)), Point(2, 20.0, (12.0, 22.0)), Point(4, 10.0)]
    plot = plotted(points, shaded=(2, 3))
    assert list(plot.y.ticks.values()) == ["10", "20", "30", "40", "50"]
    assert plot.stretch == (0.25, 0.75)
    assert [line.drawn(100, 100) for line in plot.lines] == ["M12.5,50 37.5,75 87.5,100"]
    assert [area.drawn(100, 100) for area in plot.areas] == ["M12.5,22.5 37.5,70 37.5,95 12.5,55"]
    assert [(step.left, step.right) for step in plot.steps] == [
        (0, 0.25),
        (0.25, 0.625),
        (0.625, 1),
    ]


def test_curve_of_one_point_is_a_dot_and_of_none_is_not_drawn():
    plot = plotted([Point(1, 0.0)])
    assert ([mark.place for mark in plot.marks], plot.areas) == ([(0.5, 1)], [])
    assert plotted([]) is None
