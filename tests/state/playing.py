"""Small made-up games, and the real judge against models of several kinds."""

import io

import numpy as np

from tests.video.playing import Script
from worldboard.judge._episode import play
from worldboard.judge._stand_in import StandIn
from worldboard.results import summarise
from worldboard.schemas import Outcome
from worldboard.states import Trajectory
from worldboard.tracks import Case, Manifest
from worldboard.tracks.state import track
from worldboard.tracks.state._protocol import calls_for
from worldboard.tracks.state._publishing import Source, build
from worldboard.tracks.state._storage import load


def trajectory(seed, frames=40, entities=4, *, ends=False, **fields):
    """Bodies that wander and flicker. The last is a wall, and globals[:, 0] counts the frames."""
    rng = np.random.default_rng([seed, entities])
    states = np.zeros((frames, entities, 23), np.float32)
    moves = rng.normal(rng.normal(0, 0.005, (entities, 2)), 0.004, (frames, entities, 2))
    states[..., :2] = np.clip(rng.random((entities, 2)) + moves.cumsum(axis=0), 0, 1)
    states[..., 2] = rng.random((frames, entities)) < 0.8
    states[::4, :, 2] = 1
    actions = np.eye(7, dtype=np.float32)[rng.integers(1, 4, frames)]
    actions[-1] = 0
    usual = {
        "game": "drift",
        "episode_id": f"secret_{seed}",
        "registry": np.eye(entities, 34, dtype=np.float32),
        "states": states,
        "actions": actions,
        "globals": np.arange(frames, dtype=np.float32)[:, None].repeat(17, axis=1),
        "terminals": (np.arange(frames) == frames - 1) & ends,
        "mutable_mask": np.arange(entities) < entities - 1,
        "gameplay_mask": np.zeros((entities, 14), bool),
    }
    return Trajectory(**usual | fields)


def two_games(count=30, *, hidden=False, first=0):
    """N varies in `swarm`, and only `drift` has scenarios."""
    seeds = range(first, first + count)
    staged = [
        trajectory(1000 + seed, 28, scenario=("bounce", "a|b@7")[seed % 2], key_frame=12)
        for seed in seeds
    ]
    sources = [
        Source("drift", [trajectory(seed, 30 + seed % 20, ends=seed % 2 == 0) for seed in seeds]),
        Source("drift", staged, scenarios=True),
        Source(
            "swarm", [trajectory(seed, 12 + seed % 40, 3 + seed % 7) for seed in seeds], False, 10
        ),
    ]
    return build("Two games", sources, hidden=hidden)


def windows_of(dataset, episode):
    return load(dataset.files[episode.files[0]])


def case_of(dataset, episode):
    return Case(episode, dataset.rules, {name: dataset.files[name] for name in episode.files})


def manifest_of(dataset):
    return Manifest.of(dataset, track="state", scorer_version=track.scorer_version)


def perfect(windows):
    return windows.truth.states, windows.truth.terminals.astype(np.float32)


def noisy(windows, spread=0.03):
    rng = np.random.default_rng(list(windows.ids[0].encode()))
    states, terminals = perfect(windows)
    states = states + rng.normal(0, [spread, spread, 0.3], states.shape)
    return states.astype(np.float32), (terminals + rng.normal(0, 0.25, terminals.shape)).astype(
        "f4"
    )


def calls_of(dataset, episode, model):
    return list(calls_for(*model(windows_of(dataset, episode)))) if episode.files else []


def judged(dataset, episode, channel):
    return Outcome(**play(track, case_of(dataset, episode), channel))


def outcomes_of(dataset, model):
    return {
        position: judged(dataset, episode, Script(calls_of(dataset, episode, model)))
        for position, episode in enumerate(dataset.episodes)
    }


def result_of(dataset, model):
    return summarise(manifest_of(dataset), outcomes_of(dataset, model)).result


def outcomes_of_upload(dataset, upload):
    outputs, file = track.file_submissions(), io.BytesIO(upload)
    assert outputs.recognises(file)
    pieces = outputs.split(file, dataset.rules, dict(enumerate(dataset.episodes)))
    return {
        at: judged(dataset, dataset.episodes[at], StandIn(track, piece)) for at, piece in pieces
    }
