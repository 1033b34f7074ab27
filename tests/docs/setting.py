"""What each page takes for granted, and what of it `make manual` leaves out, with the reason."""

_AGENT = "worldboard init worldtest my-agent --kit random"
_MAZE = """python -c 'from pathlib import Path; from tests.worldtest.sample import write_dataset
write_dataset(Path("maze"))'"""
_WORLDS = 'mkdir {0} && cp "$PYTHONPATH"/worldboard/tracks/worldtest/worlds/rink.sexp {0}'
_PREDICT = """predict() {
    python -c 'import re, sys
exec("".join(re.findall("```python\\n(.*?)```", open("README.md").read(), re.S)))'
}"""


def _outputs(benchmark, folder, *flags):
    """As the download's own README makes them."""
    return f"""{_PREDICT}
worldboard download {benchmark} for-{folder} {" ".join(flags)}
(cd for-{folder} && predict) && mv for-{folder}/predictions {folder}"""


GIVEN = {
    "api.md": f"{_AGENT} && cp my-agent/agent.py .",
    "conditions.md": "worldboard init alien my-agent --kit trusting",
    "diagnostics.md": _AGENT,
    "fair-play.md": _AGENT,
    "publishing.md": _MAZE,
    "state.md": _outputs("state-arcade", "predictions"),
    "submit.md": "\n".join(
        [
            _outputs("video-arcade", "predictions"),
            _outputs("video-arcade", "dev-predictions", "--dev"),
        ]
    ),
    "uploads.md": f"{_AGENT} && tar -cf agent.tar my-agent",
    "versions.md": f"{_WORLDS.format('worlds')}\n"
    "worldboard benchmark import worlds --name versioned --runs 1",
    "video.md": _outputs("video-arcade", "predictions"),
    "worldtest.md": _WORLDS.format("my-worlds"),
}

# To keep the pages out of each other's way, and to play 60 episodes in place of 387.
_MINI = {"worldtest my": "worldtest-mini my"}
REPLACED = {
    "diagnostics.md": _MINI,
    "fair-play.md": _MINI | {"--wait": "--wait --json >sent", r"\bID\b": "$(jq -r .id sent)"},
    # On data this easy the verdict is "cannot tell".
    "publishing.md": {"--dry-run": "--dry-run || [ $? = 4 ]"},
    "versions.md": {r"\bmaze\b": "versioned"},
}

_AN_AGENT = "It is an agent, which the test of such examples plays."
_COMPOSE = "It needs the production stack, which `make faults` starts."
_FRAGMENT = "It shows calls on the reader's own values."
_LONG = "It takes many minutes."
_MODEL = "It needs a language model. tests/language_model/ gives it a mock."

NOT_RUN = {
    "README.md": {r"^make |activate$": "That is how this test is started."},
    "accounts.md": {"OIDC": "It needs a provider. tests/web/test_single_sign_on.py has one."},
    "alien.md": {"--condition all": _LONG},
    "baselines.md": {"run worldtest ": _LONG},
    "benchmarks.md": {"^make ": _LONG},
    "gateway.md": {"OpenAI": _MODEL},
    "hosting.md": {
        "compose|make-env": _COMPOSE,
        "^export|^worldboard": "It runs until stopped. tests/service/test_serve.py starts each.",
    },
    "language-models.md": {"--model|--gateway": _MODEL},
    "learned-metrics.md": {".": "It needs the published weights."},
    "new-track.md": {".": "tests/test_new_track.py runs it."},
    "operations.md": {"compose": _COMPOSE, r"\[--": "It is a synopsis."},
    "papers.md": {"from rliable": "rliable needs an older pandas."},
    "protocol.md": {"Episode": _AN_AGENT},
    "queries.md": {r"my-world|World\(source": _FRAGMENT},
    "report-card.md": {"rollouts/": "tests/video/test_diagnose.py runs it on rollouts."},
    "research.md": {
        "^python model": "An agent runs it, inside its task.",
        "--kit search|research-gpu": _LONG,
        "^harbor": "It needs Harbor.",
    },
    "scheduling.md": {"GPUS": "It needs GPUs."},
    "starters.md": {".": f"{_LONG} benchmarks/starter_scores.py trains each."},
    "state-data.md": {"AutoWorldModel/": "It needs the hub.", r"^worldboard.* data\b": _LONG},
    "state.md": {"Episode": _AN_AGENT},
    "storage.md": {".": "tests/store/test_backups.py runs these on sites of its own."},
    "uploads.md": {"(?i)registr": "It needs a registry. tests/uploads/ has one."},
    "video-formats.md": {"predict": _FRAGMENT},
    "video.md": {"Episode": _AN_AGENT, "droid": "It needs the DROID data."},
    "webhooks.md": {".": "It needs a receiver. The webhooks' own tests have one."},
}
