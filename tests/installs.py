"""Installs Worldboard away from the checkout, and takes each track's starter kit to its board.

The git URL installs the last commit, and the wheel the working tree. `research` plays a small plan,
as its shipped board takes hours, and installs PyTorch.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.servers import environment, eventually, serving
from worldboard import Client
from worldboard.tracks import all_tracks, get_track

ROOT = Path(__file__).parents[1]
SMALL_PLAN = """\
[research]
tasks = "pong/dreamer"
runs = 1
budget_seconds = 60
train_episodes = 16
val_episodes = 8
windows = 8
control = false
"""


class Failed(Exception):
    pass


def run(*command, **how):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, **how)
    if done.returncode:
        raise Failed(f"`{' '.join(done.args)}` exited with {done.returncode}.\n{done.stdout}")
    return done.stdout


def install(source, folder, options):
    """The path of the new `worldboard` command."""
    if source == "here":
        return Path(sys.executable).with_name("worldboard")
    if source == "git":
        package = f"worldboard @ git+{ROOT.resolve().as_uri()}"
    elif (package := options.wheel) is None:
        maturin = Path(sys.executable).with_name("maturin")
        run(maturin, "build", "--release", "--locked", "--out", folder / "wheel", cwd=ROOT)
        [package] = (folder / "wheel").glob("*.whl")
    run("uv", "venv", "--python", sys.executable, folder / "venv")
    pip = ("uv", "pip", "install", "--compile-bytecode", "--python", folder / "venv/bin/python")
    run(*pip, "--constraints", ROOT / "requirements.lock", "--no-verify-hashes", package)
    if "research" in options.tracks:
        run(*pip, "--no-deps", "--requirements", ROOT / "requirements-learned.lock")
    return folder / "venv/bin/worldboard"


def reach_board(track, slug, served, folder):
    """As a researcher would. Gives the score."""

    def worldboard(*arguments, input=""):
        variables = environment() | {"XDG_CONFIG_HOME": str(folder / "config")}
        return run(*served.program, *arguments, cwd=folder, env=variables, input=input)

    token = served.organise("admin", "token", f"tries-{track}")
    worldboard("login", served.url, input=token)
    worldboard("init", track, f"my-{track}")
    submission = json.loads(worldboard("submit", slug, f"my-{track}", "--wait", "--json"))
    if lost := submission["result"]["diagnostics"]["lost"]:
        raise Failed(f"It lost episodes: {lost}")
    board = json.loads(worldboard("leaderboard", slug, "--json"))
    if submission["id"] not in [entry["submission"] for entry in board["entries"]]:
        raise Failed(f"{submission['id']} is scored, but not on the board of {slug}.")
    return submission["result"]["score"]


def try_tracks(program, folder, options):
    """Each track's name, whether it passed, and a line about it."""
    slugs = {track: get_track(track).shipped[0].slug for track in options.tracks}
    has_plan = "research" in slugs and not options.full_research
    shipped = [slug for track, slug in slugs.items() if not (has_plan and track == "research")]
    settings = {"shipped": ",".join(shipped) or "none"}
    if sandbox := os.environ.get("WORLDBOARD_SANDBOX"):
        settings["sandbox"] = sandbox
    with serving(folder, program=[program], **settings) as served:
        admin = Client(served.url, served.organise("admin", "token", "organiser", "--admin"))
        if has_plan:
            (folder / "plan.toml").write_text(SMALL_PLAN)
            slugs["research"] = "small-research-plan"
            served.organise(
                "benchmark", "import", folder / "plan.toml", "--name", slugs["research"]
            )
        eventually(lambda: len(admin.benchmarks()) == len(slugs), 900, every=1)
        for track, slug in slugs.items():
            # They would share the workers with each kit, and double its wait.
            for baseline in [each for each in admin.submissions() if not each.ended]:
                admin.cancel(baseline.id)
            started = time.monotonic()
            try:
                score = reach_board(track, slug, served, folder)
            except Failed as error:
                yield track, False, str(error)
            else:
                yield track, True, f"{score:.3f} on {slug}, in {time.monotonic() - started:.0f} s"


def main():
    names = [track.name for track in all_tracks()]
    parser = argparse.ArgumentParser(prog="python -m tests.installs", description=__doc__)
    parser.add_argument(
        "--source",
        nargs="+",
        choices=("wheel", "git", "here"),
        default=("wheel", "git"),
        help="`here` installs nothing, and uses this environment.",
    )
    parser.add_argument("--tracks", nargs="+", choices=names, default=names)
    parser.add_argument("--wheel", type=Path, help="One that is built already.")
    parser.add_argument("--cargo-target-dir", type=Path, help="Keeps Rust's work between builds.")
    parser.add_argument("--full-research", action="store_true", help="Play research-arcade.")
    options = parser.parse_args()
    if set(options.source) != {"here"} and not shutil.which("uv"):
        sys.exit("uv is not on the PATH. `make setup` installs it.")
    if options.cargo_target_dir:
        os.environ["CARGO_TARGET_DIR"] = str(options.cargo_target_dir.resolve())
    # Else the new environment could import the checkout.
    os.environ.pop("PYTHONPATH", None)
    findings = []
    for source in options.source:
        with tempfile.TemporaryDirectory(prefix="worldboard-install-") as folder:
            try:
                program = install(source, Path(folder), options)
            except Failed as error:
                findings.append((source, "install", False, str(error)))
                continue
            findings += [(source, *each) for each in try_tracks(program, Path(folder), options)]
    for source, track, passed, words in findings:
        print(f"{'ok' if passed else 'FAILED':6} {source:5} {track:9} {words}")
    sys.exit(not all(passed for _, _, passed, _ in findings))


if __name__ == "__main__":
    main()
