"""What the docs name exists. `make manual` also runs their commands."""

import re
from pathlib import Path

import pytest
import typer

from tests.docs.pages import PAGES, ROOT
from worldboard.cli import _app

COMMAND = re.compile(r"(?:^|[\s(])worldboard ([^|&;#>)]*)")
PATH = re.compile(
    r"(?:app|benchmarks|rust_core|sandboxes|templates|tests|tools|worldboard)/[\w/.-]+"
)


def faults_of(command_line):
    command = typer.main.get_command(_app)
    context = typer.Context(command)
    words = command_line.split()
    while hasattr(command, "list_commands") and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        if (command := command.get_command(context, words.pop(0))) is None:
            return ["no such command"]
    known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return sorted(set(re.findall(r"--[a-z][a-z-]*", command_line)) - known - {"--help"})


@pytest.mark.parametrize(
    ("line", "faults"),
    [
        ("benchmark import data --name x [--hidden]", []),
        ("benchmark export data", ["no such command"]),
        ("submit x y --hidden", ["--hidden"]),
    ],
)
def test_a_wrong_command_is_noticed(line, faults):
    assert faults_of(line) == faults


def test_commands_and_their_flags_exist():
    named = {
        (page.name, line)
        for page in PAGES.values()
        for code in page.code()
        for line in COMMAND.findall(code)
    }
    assert len(named) > 100
    assert {each: faults for each in named if (faults := faults_of(each[1]))} == {}


def test_links_lead_somewhere_and_every_page_has_one_from_the_readme():
    dead, linked = [], set()
    for page in PAGES.values():
        for link in page.links():
            if "://" not in link:
                file, _, anchor = link.partition("#")
                target = (page.path.parent / file).resolve() if file else page.path
                if not target.exists() or (anchor and anchor not in PAGES[target].anchors()):
                    dead.append((page.name, link))
                if page.name == "README.md":
                    linked.add(target)
    assert dead == []
    assert PAGES.keys() - linked <= {ROOT / "README.md"}


def test_files_that_are_named_exist():
    named = {
        (page.name, code) for page in PAGES.values() for code in page.code() if PATH.fullmatch(code)
    }
    gym_ids = {each for each in named if each[1].endswith("-v0")}
    assert {each for each in named - gym_ids if not Path(ROOT, each[1]).exists()} == set()
