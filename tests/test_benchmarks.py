"""`python -m benchmarks` runs every script, and changes nothing in the docs but its blocks."""

import importlib

import pytest

from benchmarks.harness.peers import OPENCV, PEERS
from benchmarks.runner import machine
from benchmarks.runner.catalogue import BENCHMARKS, Benchmark
from benchmarks.runner.command import execute
from benchmarks.runner.pages import HEADLINES, Pages
from benchmarks.runner.run import ROOT

SCRIPTS = {path.stem for path in ROOT.glob("benchmarks/[!_]*.py")}
SCRIPT = """
import pathlib, sys
from benchmarks.harness import figures

print("A server's chatter")
figures.table(["Size", "Time"], [[sys.argv[1:], r"\\1 µs"]])
figures.headline("Speed", "Twice as fast")
"""
PAGE = """# Page

## The `first` one

Before.

<!-- figures: first -->
Old first.
<!-- /figures -->

Between.

<!-- figures: second -->
Old second.
<!-- /figures -->
"""
CATALOGUE = [Benchmark("first", 1, "--tiny"), Benchmark("second", 1, "")]


@pytest.fixture
def pages(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/page.md").write_text(PAGE)
    (tmp_path / "README.md").write_text("# Us\n\n<!-- figures: headlines -->\n<!-- /figures -->\n")
    for name in ("first", "second"):
        (tmp_path / f"{name}.py").write_text(SCRIPT)

    def arguments(benchmark, *, smoke):
        return [str(tmp_path / f"{benchmark.name}.py"), *[benchmark.smoke] * smoke]

    monkeypatch.setattr(Benchmark, "arguments", arguments)
    for peer in PEERS:
        monkeypatch.delenv(peer.variable, raising=False)
    return Pages(tmp_path)


def test_no_script_is_left_out():
    run = {each.arguments()[1].removeprefix("benchmarks.") for each in BENCHMARKS}
    assert run == SCRIPTS


def test_no_report_of_coverage_is_left_out():
    from benchmarks.coverage_of_intervals import REPORTS

    assert {f"coverage_of_{name}" for name in REPORTS} <= {each.name for each in BENCHMARKS}


def test_every_script_still_imports():
    # That one imports PyTorch, which takes seconds and may be absent.
    for name in SCRIPTS - {"starter_memory"}:
        assert callable(importlib.import_module(f"benchmarks.{name}").main)


def test_each_has_one_block_and_the_readme_repeats_their_headlines():
    pages, names = Pages(ROOT), [each.name for each in BENCHMARKS]
    assert sorted(block.name for block in pages.blocks()) == sorted([HEADLINES, *names])
    assert pages.block(HEADLINES).inside.strip() == pages.headlines(names)


def test_figures_replace_their_own_block_and_keep_an_edit_made_meanwhile(pages):
    page = pages.root / "docs/page.md"
    edit = f"page = pathlib.Path({str(page)!r}); page.write_text(page.read_text() + 'After.')"
    (pages.root / "first.py").write_text(SCRIPT + edit)
    assert execute(["first"], pages, CATALOGUE) == 0

    inside = pages.block("first").inside
    assert "| [] | \\1 µs |" in inside and machine.hardware() in inside
    assert "chatter" not in inside
    assert page.read_text().replace(inside, "Old first.\n") == PAGE + "After."
    assert "| [Speed](docs/page.md#the-first-one) | Twice as fast |" in pages.headlines(["first"])
    assert pages.block(HEADLINES).inside.strip() == pages.headlines(["first"])


def test_a_failure_keeps_its_block_and_the_rest_run_and_resuming_tries_only_it(pages):
    (pages.root / "first.py").write_text(SCRIPT + "sys.exit('A promise is broken.')")
    assert execute([], pages, CATALOGUE) == 1
    assert pages.block("first").inside == "Old first.\n"
    assert "µs" in pages.block("second").inside

    (pages.root / "first.py").write_text(SCRIPT)
    (pages.root / "second.py").write_text("raise SystemExit(1)")
    assert execute(["--resume"], pages, CATALOGUE) == 0
    assert "µs" in pages.block("first").inside
    assert execute(["second"], pages, CATALOGUE) == 1


def test_one_that_lacks_its_peer_is_skipped_aloud(pages, capsys):
    catalogue = [Benchmark("first", 1, "", needs=(OPENCV,))]
    assert execute([], pages, catalogue) == 0
    assert "SKIPPED. Give --opencv, or set OPENCV_PATH" in capsys.readouterr().out
    assert pages.block("first").inside == "Old first.\n"

    (pages.root / "first.py").write_text(
        SCRIPT + "import os; figures.say(os.environ['OPENCV_PATH'])"
    )
    assert execute(["--opencv", str(pages.root / "docs")], pages, catalogue) == 0
    assert str(pages.root / "docs") in pages.block("first").inside


def test_a_lost_marker_costs_no_prose(pages, capsys):
    broken = PAGE.replace("<!-- /figures -->\n", "", 1)
    (pages.root / "docs/page.md").write_text(broken)
    assert execute(["first"], pages, CATALOGUE) == 1
    assert "0 blocks for first" in capsys.readouterr().out
    assert (pages.root / "docs/page.md").read_text() == broken


def test_smoke_figures_stay_out_of_the_docs(pages):
    assert execute(["--smoke", "first"], pages, CATALOGUE) == 0
    assert (pages.root / "docs/page.md").read_text() == PAGE
    assert "--tiny" in Pages(pages.cache / "smoke").block("first").inside


def test_the_readme_names_each_machine_where_they_differ(pages):
    for name, hardware in (("first", "one"), ("second", "another, busy with other work")):
        pages.write_figures(name, f"<!-- headline: {name} | 2 s -->", hardware, "command")
    table = pages.headlines(["first", "second"])
    assert "| 2 s | one |" in table and "| 2 s | another, busy with other work |" in table
