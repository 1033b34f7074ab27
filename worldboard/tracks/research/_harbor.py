"""Writes the tasks in Harbor's layout, each with all that it needs."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import tomli_w

from worldboard.errors import ConflictError
from worldboard.tracks import Progress, draw_seed, unwatched
from worldboard.tracks.research import _data
from worldboard.tracks.research._benchmark import key_of
from worldboard.tracks.research._plan import Plan
from worldboard.tracks.research._programs import source_of
from worldboard.tracks.research._workspace import Briefing

_USUAL_BUDGET_SECONDS = 1800.0
"""Longer than a site's, as Harbor's clock also runs while an agent thinks."""
_BASE_IMAGE = "python:3.12-slim"
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}

_TEST = """\
#!/bin/bash
# Harbor runs this as root in a fresh container, to which only /workspace/model is carried.
set -eu
mkdir -p /logs/verifier
rm -f /logs/verifier/reward.json /logs/verifier/reward.txt
chmod -R a+rX /workspace/model 2>/dev/null || true
# The model runs as nobody, who can neither read the truth nor write the reward.
chmod 700 /tests
chmod go-w /logs/verifier
echo 0 > /logs/verifier/reward.txt
cd /
HOME=/tmp python -I /tests/score.py --model /workspace/model --windows /tests/windows.npz \\
    --seconds {seconds} --user 65534 --reward /logs/verifier/reward.txt || true
"""


def export(
    plan: Plan, folder: Path, secret: bytes, image: str | None, progress: Progress = unwatched
) -> None:
    """All or nothing. `image` has Python and the packages already. Raises ConflictError."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ConflictError(f"{folder} exists already. Name a new or an empty folder.")
    terms = plan.terms
    if "budget_seconds" not in terms.model_fields_set:
        terms = terms.model_copy(update={"budget_seconds": _USUAL_BUDGET_SECONDS})
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as scratch:
        shared, made = Path(scratch) / "shared", Path(scratch) / "tasks"
        for done, task in enumerate(plan.tasks):
            progress(done, len(plan.tasks))
            if not (shared / task.game).exists():
                _write_data(task.game, plan, secret, shared / task.game)
            target = made / f"{task.game}_{task.starter}"
            shutil.copytree(shared / task.game, target, copy_function=_link_or_copy)
            seed = draw_seed(secret, "research agent", task.name, 0)
            _write(target, _files(Briefing(task, terms, seed, "harbor"), image))
        for each in sorted(made.iterdir()):
            each.rename(folder / each.name)
    progress(len(plan.tasks), len(plan.tasks))


def _write_data(game: str, plan: Plan, secret: bytes, folder: Path) -> None:
    _data.write_public(game, plan.terms, folder / "environment/data")
    hidden = _data.windows(game, "test", plan.terms.windows, key_of(secret, game, 0))
    _write(folder, {"tests/windows.npz": _data.packed(_data.arrays_of(hidden))})


def _link_or_copy(source: str, target: str) -> None:
    """A game's four tasks share its data on disk."""
    with suppress(OSError):
        os.link(source, target)
        return
    shutil.copyfile(source, target)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if path.suffix == ".sh":
            path.chmod(0o755)


def _files(briefing: Briefing, image: str | None) -> dict[str, bytes]:
    texts = {
        "instruction.md": briefing.instructions(),
        "task.toml": _configuration(briefing),
        "environment/Dockerfile": _dockerfile(briefing, image),
        "solution/solve.sh": f"#!/bin/bash\nset -eu\ncd /workspace\n{briefing.starter_command}\n",
        "tests/test.sh": _TEST.format(seconds=briefing.terms.predict_seconds),
    }
    return {
        **{name: text.encode() for name, text in texts.items()},
        **{f"environment/workspace/{name}": data for name, data in briefing.files().items()},
        "tests/score.py": source_of("score.py"),
    }


def _dockerfile(briefing: Briefing, image: str | None) -> str:
    packages = [_DISTRIBUTIONS.get(name, name) for name in ("numpy", *briefing.terms.packages)]
    lines = [f"FROM {image or _BASE_IMAGE}"]
    if image is None:
        lines.append(f"RUN pip install --no-cache-dir {' '.join(packages)}")
    threads = max(1, int(briefing.terms.command_cpus))
    lines += [f"ENV OMP_NUM_THREADS={threads}", "COPY data /data", "COPY workspace /workspace"]
    return "\n".join([*lines, "WORKDIR /workspace", ""])


def _configuration(briefing: Briefing) -> str:
    task, terms = briefing.task, briefing.terms
    return tomli_w.dumps(
        {
            "artifacts": ["/workspace/model"],
            "task": {
                "name": f"worldboard/{task.game}_{task.starter}",
                "description": f"Improve a {task.starter} world model of {task.game}.",
                "keywords": ["world-models", "machine-learning", "research"],
            },
            "metadata": {"game": task.game, "starter": task.starter, "preset": terms.preset},
            "agent": {"timeout_sec": terms.budget_seconds},
            "verifier": {
                "timeout_sec": terms.predict_seconds + 60,
                "environment_mode": "separate",
                "user": "root",
            },
            "environment": {
                "build_timeout_sec": 1800.0,
                "cpus": max(1, round(terms.command_cpus)),
                "memory_mb": terms.command_memory_mib,
                "gpus": terms.gpus,
            },
        }
    )
