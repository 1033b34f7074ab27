"""Runs each page's commands and examples, in order, in an empty folder: `make manual`."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, ROOT
from tests.docs.setting import GIVEN, NOT_RUN, REPLACED
from tests.servers import environment, eventually, serving, worldboard
from worldboard.tracks import shipped_benchmarks

AGENTS = {"protocol.md": "worldtest-mini", "state.md": "state-arcade", "video.md": "video-arcade"}

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With the baselines of worldtest-mini. The others would keep the workers for long."""
    folder = tmp_path_factory.mktemp("site")
    with serving(folder, "--workers", 2, shipped="all", sandbox="bubblewrap") as served:
        admin = served.client("admin", "--admin")

        def is_furnished():
            cancel_others(admin)
            has_all = len(admin.benchmarks()) == len(shipped_benchmarks())
            return has_all and admin.leaderboard("worldtest-mini").total == 2

        eventually(is_furnished, 900, every=1)
        yield served


def cancel_others(admin):
    for each in admin.submissions():
        if not each.ended and not (each.baseline and each.benchmark == "worldtest-mini"):
            admin.cancel(each.id)


def script_of(page):
    left_out = NOT_RUN.get(page.name, {})
    steps = []
    for language, text in page.blocks("sh", "python"):
        if language == "python":
            steps.append(f"python -c {shlex.quote(text)}")
        else:
            steps += text.replace("\\\n", " ").splitlines()
    stale = [pattern for pattern in left_out if not any(re.search(pattern, each) for each in steps)]
    assert stale == [], f"NOT_RUN names what {page.name} does not have."
    return "\n".join(each for each in steps if not any(re.search(it, each) for it in left_out))


RUNNABLE = [page for page in PAGES.values() if script_of(page).strip()]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_commands_work_as_written(page, site, tmp_path):
    script, admin = script_of(page), site.client("admin", "--admin")
    cancel_others(admin)
    token = site.token(page.path.stem.lower(), "--admin")
    blanks = {
        r"http://127\.0\.0\.1:8000": site.url,
        r"\bID\b": admin.leaderboard("worldtest-mini").entries[0].submission,
    }
    for blank, value in [*REPLACED.get(page.name, {}).items(), *blanks.items()]:
        script = re.sub(blank, value, script)
    (tmp_path / "worldboard-data").symlink_to(site.data)
    variables = environment(url=site.url, token=token, sandbox="bubblewrap")
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    variables |= {"PYTHONPATH": str(ROOT), "XDG_CONFIG_HOME": str(tmp_path / ".config")}
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", f"{GIVEN.get(page.name, '')}\n{script}"],
        cwd=tmp_path,
        env=variables,
        input=f"{token}\n",
        text=True,
    )
    assert done.returncode == 0


@pytest.mark.parametrize(("name", "benchmark"), AGENTS.items())
def test_example_of_an_agent_plays(name, benchmark, tmp_path):
    blocks = PAGES[ROOT / "docs" / name].blocks("python")
    [source] = [text for _, text in blocks if "Episode()" in text]
    (tmp_path / "agent.py").write_text(source)
    done = worldboard("run", benchmark, tmp_path, "--json", sandbox="bubblewrap")
    assert json.loads(done.stdout)["diagnostics"]["lost"] == [], done.stderr
