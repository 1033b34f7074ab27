"""Tasks from an organiser's own programs, and how the work is shared out."""

import hashlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.reference import REFERENCE, needs_reference
from tests.worldtest.playing import play, task_of
from tests.worldtest.sample import PROGRAM
from worldboard.autumn import World
from worldboard.errors import DatasetError
from worldboard.tracks import ImportOptions, track_for_data
from worldboard.tracks.worldtest._generator._mutations import mutations

FAIRNESS = Path(__file__).parents[2] / "benchmarks" / "worldtest_fairness.py"
FAMILIES = ["masked_frame", "change_detection", "planning"]


def read(path, **options):
    return track_for_data(path).read(path, ImportOptions(**{"runs": 1, **options}))


@pytest.fixture
def walker(tmp_path):
    (path := tmp_path / "worlds" / "walker.sexp").parent.mkdir()
    path.write_text(PROGRAM)
    return path


def test_program_with_no_hints_gives_tasks_that_their_certificates_solve(walker):
    told = []
    dataset = read(walker, runs=2, progress=lambda *counts: told.append(counts))
    assert told == [(done, 6) for done in range(7)]
    assert [e.task for e in dataset.episodes] == [f"walker/{f}" for f in FAMILIES for _ in "01"]
    for episode in dataset.episodes:
        task = task_of(dataset, episode)
        if task.family == "masked_frame":
            calls = [f"choose {task.answer}"]
        else:
            calls = [*task.witness, f"report_change {len(task.witness)}"]
        assert play(dataset, episode, ["go_to_test", *calls]).verdict.score == 1


def test_file_folder_and_ways_of_saving_give_the_same_tasks(walker):
    plain = read(walker)
    walker.write_text(PROGRAM, encoding="utf-16", newline="\r\n")
    (walker.parent / "._walker.sexp").write_bytes(b"\0\5\26\7")
    (walker.parent / "README.md").write_text("Our worlds.")
    assert read(walker) == read(walker.parent) == read(walker.parents[1]) == plain


def test_secret_gives_a_hidden_split_alone(walker):
    public, ours, theirs = (read(walker, secret=secret) for secret in (None, b"ours", b"theirs"))
    assert {e.split for e in public.episodes} == {"dev"}
    assert {e.split for e in ours.episodes} == {"test"}
    assert len({file for each in (public, ours, theirs) for file in each.files.values()}) == 9


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("(program (= GRID_SIZE 4))", ["world walker", "no fair masked_frame", "Let actions"]),
        (PROGRAM.replace("4", "65"), ["walker.sexp", "GRID_SIZE is 65", "3 to 64"]),
        (PROGRAM.replace("(Stone click)", "(Stome click)"), ["walker.sexp", "line 13", "Stome"]),
        (PROGRAM.replace("  (object W", "; vary\n(object W"), ["walker.sexp", "line 3", "; vary"]),
    ],
)
def test_program_that_gives_no_task_is_named_with_the_reason(walker, source, words):
    walker.write_text(source)
    with pytest.raises(DatasetError) as caught:
        read(walker)
    assert all(word in str(caught.value) for word in words), caught.value


def test_what_chance_hides_at_the_start_is_the_same_in_the_test(walker):
    lagging = "(= lag (uniformChoice (list 0 1 2))) (= now (initnext 0 (+ (prev now) 1)))"
    marker = "(on (== now (+ lag 1)) (= stones (addObj stones (Stone (Position 3 3)))))"
    walker.write_text(PROGRAM.replace("(on left", f"{lagging} {marker} (on left"))
    dataset = read(walker, runs=3)
    for task in (task_of(dataset, episode) for episode in dataset.episodes):
        explored, tested = (World(task.program, seed) for seed in (task.seed, task.test_seed))
        assert (explored.rollout(["noop"] * 5) == tested.rollout(["noop"] * 5)).all()


def test_every_mutation_waits_for_its_step():
    actions = ["click 1 1", "right", "down", "down", "left", "up", "click 2 0", "click 3 3"]
    actions += actions[1:7]
    unchanged = World(PROGRAM).rollout(actions)
    firsts = set()
    for mutation in mutations(PROGRAM):
        changed = World(mutation.apply(PROGRAM, after_step=7)).rollout(actions)
        firsts.add(next((s for s in range(14) if (changed[s] != unchanged[s]).any()), 14) + 1)
    assert min(firsts) == 8 and len(firsts) > 4


def script_for(walker, runs):
    return f"""
import hashlib, pathlib
from worldboard.tracks import ImportOptions, get_track
options = ImportOptions(runs={runs}, progress=lambda done, _: print(done, flush=True))
dataset = get_track("worldtest").read(pathlib.Path({str(walker)!r}), options)
print(hashlib.sha256(b"".join(dataset.files.values())).hexdigest())
"""


def test_one_core_in_a_bare_script_and_all_cores_in_a_thread_give_the_same_tasks(walker):
    one_core = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    printed = subprocess.check_output([sys.executable, "-c", one_core + script_for(walker, 11)])
    with ThreadPoolExecutor(1) as thread:
        files = thread.submit(read, walker, runs=11).result().files
    assert printed.split()[-1].decode() == hashlib.sha256(b"".join(files.values())).hexdigest()


def test_workers_end_when_their_parent_is_killed(walker, tmp_path):
    (tmp_path / "script.py").write_text(script_for(walker, 2000))
    command = [sys.executable, tmp_path / "script.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        while int(parent.stdout.readline()) < 3:
            pass
        workers = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        parent.send_signal(signal.SIGKILL)

    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    deadline = time.monotonic() + 20
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    cores = len(os.sched_getaffinity(0))
    assert len(workers) == (cores if cores > 1 else 0)
    assert not any(map(running, workers))


@pytest.mark.long
def test_oracle_wins_and_shortcuts_fail_on_a_few_worlds():
    command = [sys.executable, FAIRNESS, "--worlds", "rink", "geyser", "--runs", "12"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("oracle") == 3


@needs_reference
@pytest.mark.parametrize("name", ["ice", "mario", "space_invaders"])
def test_reference_programs_give_all_three_families(name):
    dataset = read(REFERENCE / "autumn" / "programs" / f"{name}.sexp")
    assert [episode.family for episode in dataset.episodes] == FAMILIES
