"""Boards as LaTeX, Markdown, CSV, parquet, frames and score tables."""

import csv
import io
import json
import re
import shutil
import sys
from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt
from sqlmodel import select, update
from typer.testing import CliRunner

from tests.listening import listening
from tests.web.stage import FAMILIES, Stage
from worldboard import Client, stats
from worldboard.app import create_app
from worldboard.app._tables import FORMATS, BoardTable
from worldboard.app._tex import escaped
from worldboard.cli import _boards
from worldboard.client import ApiError
from worldboard.errors import InputError
from worldboard.schemas import HumanRow, SnapshotOrder, View
from worldboard.store import Settings, Site
from worldboard.store.tables import Submission, Version
from worldboard.store.versions import lifecycle, snapshots
from worldboard.tracks import get_track

MARKUP = "[a](b) *c* `d` <i>e</i> |f\\| &amp; ~~g~~ _h_ www.i.org $j$ 5%{#}^"
FORMULA = "=1+1"
PEOPLE = HumanRow(score=0.5, ci=None, families={}, players=1, episodes=2, tasks=2)


def by_run(*scores):
    return lambda episode: scores[episode.run] + FAMILIES.index(episode.family) / 64


@pytest.fixture(scope="module")
def stage(tmp_path_factory, empty_database):
    """One entry leads for real, and two of one name are tied."""
    folder = tmp_path_factory.mktemp("exports")
    shutil.copy(empty_database, folder / "site.db")
    urls = {"database_url": f"sqlite:///{folder / 'site.db'}", "blob_url": str(folder / "blobs")}
    with Site(Settings(**urls)) as site:
        stage = Stage(site)
        stage.publish("maze", sealed=True, runs=5)
        stage.publish("bare")
        stage.scored(MARKUP, by_run(0.91, 0.95, 0.92, 0.94, 0.93), user=FORMULA)
        stage.scored("twin", by_run(0.05, 0.01, 0.04, 0.02, 0.03))
        stage.scored("twin", by_run(0.01, 0.02, 0.03, 0.04, 0.04), user="bo")
        yield stage


@pytest.fixture(scope="module")
def reader(stage):
    with listening(create_app(stage.site)) as host, Client(host, "") as client:
        yield client


def written(suffix, board):
    return FORMATS[suffix].write(BoardTable(board, "http://site/a_b", datetime.now(UTC)))


def rendered(markdown):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown.decode())
    return ElementTree.fromstring(f"<main>{html}</main>")


def test_markdown_shows_names_as_text_with_ranges_and_intervals(reader):
    board, page = reader.leaderboard("maze"), rendered(reader.export("maze", "Markdown"))
    first, second, _ = (["".join(it.itertext()) for it in row] for row in page.find(".//tbody"))
    low, high = board.entries[0].ci
    assert first[:5] == ["1", MARKUP, FORMULA, "0.946", f"[{low:.3f}, {high:.3f}]"]
    assert second[0] == "2\N{EN DASH}3"
    marked = [(it.tag, it.text) for it in page.iterfind(".//td/*")]
    assert marked == [("strong", "0.946")]
    assert board.digest[:12] in page.find("p").text
    assert page.find("p/a").get("href") == f"{reader.url}/benchmarks/maze/v1"


def test_cautions_are_told_wherever_the_order_is_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(type(get_track("worldtest")), "cautions", lambda *_: ["It is too easy."])
    settings = Settings.embedded(tmp_path).model_copy(update={"public_url": "https://board.test"})
    with Site(settings) as site:
        stage, client = Stage(site), create_app(site).test_client()
        stage.publish("easy")
        stage.scored("solver", 1.0, slug="easy")
        for path in ("/", "/methods/profile?team=ada&name=solver", "/benchmarks/easy/ranking.svg"):
            assert "cautions" in client.get(path).text, path
        table = client.get("/api/v1/benchmarks/easy/leaderboard.md?aggregate=iqm")
        assert "has cautions" in table.text and "https://board.test/benchmarks/easy" in table.text
        assert "easy-v1-iqm.md" in table.headers["Content-Disposition"]


def test_frames_and_tables_of_a_view_that_is_being_ranked_come_with_a_warning(reader, stage):
    def shift_revision(by):
        with stage.site.writing() as session:
            session.exec(update(Version).values(board_revision=Version.board_revision + by))

    shift_revision(1)
    try:
        for read in (reader.leaderboard_frame, reader.task_frame, reader.score_tables):
            with pytest.warns(UserWarning, match="being ranked again"):
                read("maze")
    finally:
        shift_revision(-1)


def test_latex_has_one_cell_for_each_column_and_says_where_it_is_from(reader):
    view = View.of(family="change_detection", aggregate="optimality_gap")
    table = reader.export("maze", "tex", view=view, top=2).decode()
    rows = table.partition("\\midrule\n")[2].partition("\\bottomrule")[0].splitlines()
    assert [len(re.split(r"(?<!\\)&", row)) for row in rows] == [5, 5]
    assert rows[1].startswith("1--3 & twin & ada & 0.970 & {[}") and "textbf" not in table
    assert reader.export("maze", "tex").count(rb"\textbf{0.946}") == 1
    for words in ("maze v1.", "Lower is better", "first 2 of 3 entries", r"change\_detection"):
        assert words in table


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("*[a]\n\nb", "{*}{[}a{]} b"),
        ("a--b,,''!`", r"a-\/-b,\/,'\/'!\textasciigrave{}"),
        ('"a', r"\texttt{\char34}a"),
        ("Mu\u0308ß-β²", r"M{\"{u}}{\ss}-\ensuremath{\beta}\textsuperscript{2}"),
        ("世界!", r"{\ifdefined\Umathcode 世界\else[U+4E16][U+754C]\fi}!"),
        ("\0", "{[U+0000]}"),
    ],
)
def test_what_tex_would_misread_or_refuse_is_spelt_out(text, latex):
    assert escaped(text) == latex


def test_nothing_is_bold_without_a_real_lead_and_no_row_falls_off_the_page(reader):
    board = reader.leaderboard("maze")
    first, tied, _ = board.entries
    for change in (
        {"entries": [first.model_copy(update={"rank_ci": (1, 2)}), tied]},
        {"entries": [first], "total": 1},
        {"stale": True},
    ):
        assert b"textbf" not in written("tex", board.model_copy(update=change))
    long = written("tex", board.model_copy(update={"entries": [tied] * 70, "total": 70}))
    assert [part.count(b"twin") for part in long.split(b"\\begin{table}")[1:]] == [32, 32, 6]


def test_parquet_has_the_csvs_columns_with_types_and_nulls(reader):
    board = reader.leaderboard("maze").model_copy(update={"humans": PEOPLE})
    table = pq.ParquetFile(io.BytesIO(written("parquet", board))).read()
    sheet = list(csv.DictReader(io.StringIO(written("csv", board).decode("utf-8-sig"))))
    assert table.column_names == list(sheet[0])
    assert (table["team"][0].as_py(), sheet[0]["team"]) == (FORMULA, f"'{FORMULA}")
    assert table["rank"].to_pylist() == [1, 2, 3, None]
    assert table["score"].to_pylist() == [float(row["score"]) for row in sheet]
    assert table["submitted_at"][0].as_py() == board.entries[0].submitted_at
    assert (table["group"].type, table["baseline"].type) == (pa.string(), pa.bool_())
    metadata = table.schema.metadata
    assert (metadata[b"version"], metadata[b"digest"]) == (b"1", board.digest.encode())


def test_frames_hold_the_board_its_tasks_and_its_submissions_even_when_empty(reader, monkeypatch):
    board, tasks = reader.leaderboard_frame("maze"), reader.task_frame("maze")
    assert list(board["name"]) == [MARKUP, "twin", "twin"] and board["rank"].dtype == "Int64"
    means = tasks.pivot(index="task", columns="entry", values="score").mean()
    assert list(means[[MARKUP, "twin (ada)", "twin (bo)"]]) == pytest.approx(list(board["score"]))
    submissions = reader.submission_frame("maze")
    assert list(submissions["submission"]) == list(board["submission"])[::-1]
    assert submissions["sealed_score"].isna().all() and submissions["cost_calls"][0] == 10
    for frame in (reader.leaderboard_frame, reader.task_frame, reader.submission_frame):
        assert frame("bare").empty and frame("bare")["score"].dtype == "float64"

    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=re.escape("pip install 'worldboard[frames]'")):
        reader.task_frame("maze")


@pytest.mark.parametrize("aggregate", stats.AGGREGATES)
@pytest.mark.parametrize("family", [None, "planning"])
def test_a_score_table_gives_the_boards_score(reader, aggregate, family):
    view = View.of(family=family, aggregate=aggregate)
    tables = reader.score_tables("maze", view=view)
    assert list(tables) == [MARKUP, "twin (ada)", "twin (bo)"]
    assert {table.shape for table in tables.values()} == {(5, 1 if family else 3)}
    values = [stats.estimate(table, aggregate, reps=1).value for table in tables.values()]
    board = reader.leaderboard("maze", view=view)
    assert values == pytest.approx([entry.score for entry in board.entries], abs=1e-12)


def test_no_hidden_score_can_be_matched_to_its_episode(reader, stage):
    def turn_the_runs_around():
        with stage.site.writing() as session:
            for submission in session.exec(select(Submission)):
                submission.scores = submission.scores[::-1]

    with Client(reader.url, stage.bearer("root", admin=True)["Authorization"][7:]) as organiser:
        public, exact = reader.scores("maze"), organiser.scores("maze")
        turn_the_runs_around()
        assert reader.scores("maze") == public and organiser.scores("maze") != exact
        turn_the_runs_around()
        with pytest.raises(ApiError, match="until it closes"):
            organiser.scores("maze", view=View(sealed=True))
    assert (public.arrangement, exact.arrangement) == ("shuffled", "exact")
    assert [run[0] for run in exact.entries[0].scores] == [0.91, 0.95, 0.92, 0.94, 0.93]
    # One order for all would pass for a correlation between entries.
    assert len({np.argsort(entry.scores, axis=0).tobytes() for entry in public.entries[:2]}) == 2


def test_the_command_writes_each_format_of_a_board_and_of_a_snapshot(reader, stage, tmp_path):
    def run(*arguments, slug="maze"):
        asked = [slug, *map(str, arguments)]
        runner = CliRunner(env={"WORLDBOARD_URL": reader.url})
        return runner.invoke(_boards.commands, asked, catch_exceptions=False).stdout_bytes

    assert run("--format", "latex", "--top", 1) == reader.export("maze", "tex", top=1)
    assert run("--output", tmp_path / "board.PARQUET") == b""
    assert pq.ParquetFile(tmp_path / "board.PARQUET").metadata.num_rows == 3
    assert len(json.loads(run("--json", "--top", 2))["entries"]) == 2

    id = snapshots.take(stage.site, "maze", 1, SnapshotOrder(label="Then")).id
    page = rendered(run("--snapshot", id, "--format", "md", "--top", 2))
    assert len(page.find(".//tbody")) == 2 and page.find("p/a").text.endswith(f"/snapshots/{id}")
    assert run("--snapshot", id, "--format", "csv") == reader.export("maze", "csv")

    for arguments, cause in [
        (("--format", "xlsx"), "no format 'xlsx'"),
        (("--output", tmp_path / "board"), "names no format"),
        (("--json", "--format", "md"), "disagree"),
        (("--snapshot", id, "--family", "planning"), "one view of one version"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(*arguments)
    with pytest.raises(InputError, match="is of maze"):
        run("--snapshot", id, slug="bare")


def test_closing_shows_sealed_tables_and_retiring_keeps_back_a_shared_order(reader, stage):
    stage.publish("cup", sealed=True)
    stage.scored(score=lambda episode: episode.run / 4 * (episode.split == "private"), slug="cup")
    lifecycle.close(stage.site, "cup", 1)
    sealed = reader.scores("cup", view=View(sealed=True))
    assert (sealed.arrangement, sealed.entries[0].task_scores) == ("shuffled", [0.25] * 3)
    lifecycle.retire(stage.site, "cup", 1)
    # The other benchmarks share its episodes, and are still in use.
    assert reader.scores("cup").arrangement == "shuffled"
