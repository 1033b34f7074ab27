import csv
import html
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from tests.servers import worldboard
from tests.web.visits import problem, sign_up, words
from worldboard import Client, stats
from worldboard.app._pages import _axes
from worldboard.schemas import View
from worldboard.store.identity import accounts
from worldboard.store.submitting import submissions
from worldboard.store.versions import lifecycle

API = "/api/v1/benchmarks/maze"
VIEWS = ("compare", "cost", "progress", "agreement", "graph")
PAGES = ["/benchmarks/maze", *(f"/benchmarks/maze/{view}" for view in VIEWS)]
EXPORTS = [f"{API}/{view}{form}" for view in ("leaderboard", *VIEWS) for form in ("", ".csv")]


def rows(response):
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*>{text}</a>', page.text)[1])


def names(entries):
    return [entry["name"] for entry in entries]


def withdraw(stage, id):
    submissions.withdraw(stage.site, accounts.ensure(stage.site, "ada"), id)


@pytest.fixture
def ladder(stage):
    """Three entries, each significantly better than the next."""
    stage.publish("maze", runs=8)
    return [stage.scored(name, score) for name, score in (("top", 1), ("mid", 0.5), ("low", 0))]


@pytest.fixture
def specialists(stage):
    stage.publish("maze", worlds=("ice", "rink"))
    allrounder = stage.scored("allrounder", 0.5)
    return allrounder, stage.scored("planner", lambda episode: episode.family == "planning")


def test_a_filter_reorders_the_board_and_its_links_keep_the_view(client, specialists):
    page = client.get(link(client.get("/benchmarks/maze"), "planning"))
    assert re.search(r"planner .* up 1 from 1.2 .* allrounder .* down 1 from 1.2", words(page))
    assert link(page, "IQM") == "/benchmarks/maze/v2?family=planning&aggregate=iqm"
    assert link(page, "rink") == "/benchmarks/maze/v2?world=rink"
    assert names(rows(client.get(link(page, "CSV")))) == ["planner", "allrounder"]
    assert client.get(link(page, "JSON")).json["view"]["group"] == "family:planning"
    assert client.get(link(page, "Progress")).status_code == 200

    first = client.get(f"{API}/leaderboard?group=family:planning&limit=1").json
    assert names(client.get(first["next"]).json["entries"]) == ["allrounder"]


def test_a_move_is_in_colour_only_between_ranges_that_do_not_overlap(client, stage):
    def clear_moves():
        return client.get("/benchmarks/maze?family=planning").text.count(' clear"')

    stage.publish("maze", runs=8)
    stage.scored("planner", lambda episode: 1.0 if episode.family == "planning" else 0.0)
    stage.scored("rival", lambda episode: 0.0 if episode.family == "planning" else 0.55)
    assert clear_moves() == 0
    stage.scored("rival", lambda episode: 0.0 if episode.family == "planning" else 1.0)
    assert clear_moves() == 2


def test_other_aggregates_come_with_their_cautions(client, specialists):
    gap = words(client.get("/benchmarks/maze?aggregate=optimality_gap"))
    assert re.search(r"Lower is better.* allrounder .* 0\.500 .* planner .* 0\.667", gap)
    assert "the IQM says little" in words(client.get("/benchmarks/maze?aggregate=iqm"))


def test_ticking_two_entries_compares_them_task_by_task(client, specialists):
    allrounder, planner = specialists
    board = client.get("/benchmarks/maze?world=rink")
    assert f'form="pair" name="entry" value="{planner}"' in board.text
    assert '<input type="hidden" name="world" value="rink">' in board.text
    ticked = f"/benchmarks/maze/v2/compare?world=rink&entry={planner}"
    page = client.get(f"{ticked}&entry={allrounder}", follow_redirects=True)
    assert "rink/planning 1.000 0.500 +0.500" in words(page) and "ice/" not in words(page)
    *tasks, overall = rows(client.get(link(page, "CSV")))
    assert (len(tasks), overall["task"], overall["a_name"]) == (3, "", "planner")
    assert float(overall["difference"]) == pytest.approx(-1 / 6)
    assert float(overall["improvement"]) == pytest.approx(1 / 3)
    assert "You ticked 1 entry" in words(client.get(ticked))


def test_a_pair_that_differs_only_by_itself_is_not_called_a_lead(client, stage):
    stage.publish("maze", runs=8)
    ahead, behind = stage.scored("ahead", 0.6), stage.scored("behind", 0.4)
    for name in "abc":
        stage.scored(name, 0.5)
    page = words(client.get(f"{PAGES[1]}?a={ahead}&b={behind}"))
    assert "cannot tell these two apart" in page and "interval below excludes zero" in page


def test_leads_chain_even_through_a_withdrawn_entry(client, stage, ladder):
    top, mid, low = ladder
    graph = client.get(f"{API}/graph").json
    assert (graph["leads"], graph["layers"]) == ([[top, mid], [mid, low]], [[top], [mid], [low]])
    assert client.get(f"{API}/graph?top=2").json["leads"] == [[top, mid]]
    assert [row["better_than"] for row in rows(client.get(f"{API}/graph.csv"))] == [mid, low, ""]
    assert client.get("/benchmarks/maze/graph").text.count('<path class="lead') == 2
    assert "top is significantly better than low" in words(client.get(f"{PAGES[1]}?a={low}"))

    withdraw(stage, mid)
    assert client.get(f"{API}/graph").json["leads"] == [[top, low]]
    assert client.get(f"{API}/compare").json["better"] == top
    assert "being ranked again" in words(client.get("/benchmarks/maze?family=planning"))


def test_the_front_holds_what_nothing_beats_for_the_price(client, stage):
    entries = {"free": (0.2, 0), "twin": (0.2, 0), "worse": (0.1, 0), "dear": (0.2, 3)}
    for name, (score, seconds) in (entries | {"best": (0.9, 50)}).items():
        stage.scored(name, score, seconds=seconds)
    for aggregate in ("mean", "optimality_gap"):
        page = client.get(f"/benchmarks/maze/cost?aggregate={aggregate}")
        assert "3 of 5 entries are on the Pareto front" in words(page)
        front = [row for row in rows(client.get(link(page, "CSV"))) if row["on_front"] == "True"]
        assert names(front) == ["free", "twin", "best"]
        assert "1 of 5 entries is" in words(client.get(link(page, "calls")))


def test_cost_view_says_in_which_worlds_spending_more_helps(client, stage):
    stage.publish("maze", worlds=("ice", "mud", "sand"))
    for price in range(1, 7):
        scores = {"ice": price / 10, "mud": 1 - price / 10, "sand": price % 2}
        stage.scored(f"p{price}", lambda each, of=scores: of[each.groups["world"]], seconds=price)
    worlds = client.get(f"{API}/cost").json["worlds"]
    verdicts = [(each["world"], each["verdict"]) for each in worlds]
    assert verdicts == [("ice", "helps"), ("sand", "cannot tell"), ("mud", "hurts")]
    assert (worlds[0]["cheapest"], worlds[0]["dearest"]) == pytest.approx((0.1, 0.6))
    assert "score higher in 1 of 3 worlds" in words(client.get("/benchmarks/maze/cost"))
    assert client.get(f"{API}/cost?cost=calls").json["worlds"] == []


def test_progress_counts_bettered_submissions_too(client, stage):
    for score in (0.3, 0.2, 0.3, 0.6):
        stage.scored(score=score)
    shown = client.get(f"{API}/progress").json["submissions"]
    assert [each["record"] for each in shown] == [True, False, False, True]
    assert "best score so far is 0.600" in words(client.get("/benchmarks/maze/progress"))


@pytest.mark.parametrize("hours", [0, 1, 30, 24 * 70, 24 * 400, 24 * 4000])
def test_a_time_axis_has_a_few_labels_whatever_it_spans(hours):
    first = datetime(2026, 3, 14, 9, 26, tzinfo=UTC)
    axis = _axes.of_times([first, first + timedelta(hours=hours)])
    assert 2 <= len(axis.ticks) <= 6 and all(0 <= axis.share(tick) <= 1 for tick in axis.ticks)


def test_agreement_matches_entries_by_team_and_folded_name(client, stage):
    stage.publish("empty")
    stage.publish("other")
    for name, here, there in (("a", 0.9, 0.7), ("b", 0.7, 0.9), ("c", 0.5, 0.5), ("d", 0.1, 0.1)):
        stage.scored(name, here)
        stage.scored(name.upper(), there, slug="other")
    stage.scored("a", 0.0, user="eve", slug="other")
    for view in ("", "&aggregate=optimality_gap"):
        found = client.get(f"{API}/agreement?other=other{view}").json
        assert (len(found["matches"]), found["spearman"]["value"]) == (4, pytest.approx(0.8))
    page = client.get("/benchmarks/maze/agreement")
    assert "do not show whether the two boards agree" in words(page) and "0.800" in words(page)
    assert [row["other_rank"] for row in rows(client.get(link(page, "CSV")))] == list("2134")
    assert "cannot be measured" in words(client.get(link(page, "empty v1")))


def test_every_page_and_its_exports_hold_with_no_one_or_two_entries(client, stage):
    stage.publish("maze", runs=1)
    for name in ("first", "second", None):
        for address in PAGES:
            page = client.get(address)
            assert page.status_code == 200 and "style=" not in page.text
            for form in ("CSV", "JSON") if "Export this view" in page.text else ():
                assert client.get(link(page, form)).status_code == 200
            assert name or "Export this view" in page.text
        if name:
            stage.scored(name, seconds=0)


def test_no_view_resamples_or_writes(client, site, ladder, monkeypatch):
    for name in ("estimate", "probability_of_improvement", "rank", "standings"):
        monkeypatch.delattr(stats, name)
    statements = []
    event.listen(site.engine, "before_cursor_execute", lambda *args: statements.append(args[2]))
    for address in ("/", *PAGES, *EXPORTS, f"/api/v1/submissions/{ladder[0]}/badge.svg"):
        assert client.get(f"{address}?other=maze").status_code == 200
    assert {each.split()[0] for each in statements} <= {"SELECT", "BEGIN"}


def test_private_and_withdrawn_submissions_show_in_no_view_even_to_their_team(client, stage):
    sign_up(client)
    stage.scored("one", 0.1)
    stage.scored("two", 0.2)
    private = stage.finish(stage.submit("unseen private", private=True), 0.9)
    withdrawn = stage.scored("unseen withdrawn", 1.0)
    stage.submit("unseen waiting", private=True)
    withdraw(stage, withdrawn)
    for address in ("/", *PAGES, *EXPORTS):
        text = client.get(f"{address}?other=maze").text
        assert not re.search(f"unseen (private|withdrawn|waiting)|{private}|{withdrawn}", text)
    for id in (private, withdrawn):
        assert "has no entry" in problem(client.get(f"{API}/compare?a={id}"), 404)


def test_sealed_scores_come_out_at_closing_and_the_plain_address_keeps_its_meaning(client, stage):
    stage.publish("maze", sealed=True)
    stage.scored("tuned", lambda episode: 0.125 if episode.split == "private" else 0.75)
    stage.scored("honest", 0.5)
    admin = stage.bearer("root", admin=True)
    for address in (*PAGES, *EXPORTS):
        assert client.get(f"{address}?other=maze&sealed=true", headers=admin).status_code == 403
        assert "0.125" not in client.get(f"{address}?other=maze").text

    lifecycle.close(stage.site, "maze", 2)
    plain = client.get("/benchmarks/maze/v2")
    assert re.search(r"closed on .* tuned .* 0\.750 .* honest", words(plain))
    assert "0.125" not in words(plain) and "Submit an agent" not in plain.text
    final = client.get(link(plain, "See the final standings"))
    assert re.search(r"honest .* up 1 from 1.2 .* tuned .* 0\.125", words(final))
    assert "is -1.000" in words(client.get(link(final, "Agreement")))
    for address in EXPORTS:
        assert "0.125" in client.get(f"{address}?other=maze&sealed=true").text


def test_a_draft_is_for_admins_alone(app, client, stage):
    stage.publish("maze", runs=2, draft=True)
    stage.publish("unborn", draft=True)
    admin = sign_up(app.test_client(), "root")
    accounts.ensure(stage.site, "root", admin=True)
    for address in (*PAGES, *EXPORTS):
        assert client.get(f"{address}?other=maze&version=2").status_code == 404
        assert admin.get(f"{address}?other=maze&version=2").status_code in (200, 409)
    assert client.get(f"{API}/agreement?other=maze&other_version=2").status_code == 404
    assert not re.search("unborn|maze v2", client.get("/benchmarks/maze/agreement").text)
    assert "This version is a draft" in words(admin.get("/benchmarks/unborn/v1"))


def test_a_bad_parameter_gets_its_cause_and_its_fix(client, stage):
    id = stage.scored()
    stage.scored("another")
    for view, query, status, advice in [
        ("leaderboard", "family=cooking", 404, "family:planning"),
        ("leaderboard", "group=%00", 404, "world:ice"),
        ("leaderboard", "family=planning&world=ice", 422, "only one of"),
        ("leaderboard", "aggregate=mode", 422, "optimality_gap"),
        ("leaderboard", "sealed=perhaps", 422, "'sealed'"),
        ("leaderboard", "sealed=true", 404, "no sealed split"),
        ("compare", f"a={id}&b={id}", 422, "two different"),
        ("compare", "a=%00", 404, "has no entry"),
        ("cost", "cost=dollars", 422, "seconds, calls"),
        ("progress", "family=planning", 422, "Leave out the filter"),
        ("agreement", "other=nowhere", 404, "Use one of: maze"),
        ("graph", "top=0", 422, "'top'"),
    ]:
        assert advice in problem(client.get(f"{API}/{view}?{query}"), status)
        page = client.get(f"/benchmarks/maze/{view}?{query}".replace("/leaderboard", ""))
        assert page.status_code == status and advice in words(page)


def test_names_are_plain_text_in_every_view(client, stage):
    stage.publish("maze", runs=8)
    stage.scored("=1+1", 1.0, user="<script>")
    stage.scored("<script>", 0.0, user="=1+1")
    for address in ("/", *PAGES):
        page = client.get(f"{address}?other=maze")
        assert "<script>" in words(page) and "<script>" not in page.text
    for address in EXPORTS[1::2]:
        cells = {cell for row in rows(client.get(f"{address}?other=maze")) for cell in row.values()}
        assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_client_and_the_command_read_the_views(url, specialists):
    allrounder, planner = specialists
    planning = View.of(family="planning")
    with Client(url, token="") as client:
        assert client.leaderboard("maze", view=planning).entries[0].submission == planner
        assert client.compare("maze", planner, allrounder, view=planning).difference.value == 0.5
        assert client.costs("maze", "calls").front == [allrounder]
        assert [each.record for each in client.progress("maze").submissions] == [True, False]
        assert client.agreement("maze", "maze", view=planning).spearman.value == -1
        assert client.graph("maze", 1).layers == [[allrounder]]
        assert client.citation(planner).url == f"{url}/submissions/{planner}"

    view = ("--world", "rink", "--aggregate", "optimality_gap")
    shown = worldboard("leaderboard", "maze", *view, url=url).stdout
    assert "optimality_gap of 3 tasks in world:rink. Lower is better" in shown
    assert re.search(r"1 tied +1 to 2 +allrounder", shown)
    assert re.search(r"cannot rank its entries.* About \d+ runs of each task", shown)
    assert "no sealed split" in worldboard("leaderboard", "maze", "--sealed", url=url).stderr
