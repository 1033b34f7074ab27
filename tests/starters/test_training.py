from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from worldboard import metrics, starters, states

torch = pytest.importorskip("torch", reason="`make test` installs PyTorch")

from worldboard.starters import checkpoint, options, predict, trainer  # noqa: E402
from worldboard.starters.world_model import UsageError  # noqa: E402

each_starter = pytest.mark.parametrize("name", starters.NAMES)


@pytest.fixture(scope="module")
def windows():
    return states.cut(states.draw("pong", "test", index) for index in range(5))


@pytest.fixture
def train(tiny, pong, tmp_path):
    def train(out="model", seconds=None, **changes):
        kind, config = tiny("maskgit", **changes)
        run = options.Run(pong, tmp_path / out, Path(), "small", config, 0, seconds, not seconds)
        return trainer.train(kind, run, trainer.time.monotonic())

    return train


@each_starter
def test_a_few_steps_lower_the_loss(name, untrained, pong):
    model, batch = untrained(name, pong, frames=9, learning_rate=0.01)
    step = trainer.Stepper(model, torch.device("cpu"))
    losses = [step(batch, progress=0.1) for _ in range(20)]
    assert np.mean(losses[-4:]) < 0.7 * np.mean(losses[:4])


@each_starter
def test_mixed_precision_trains(name, untrained, pong):
    model, batch = untrained(name, pong, frames=9, precision="bfloat16")
    torch.manual_seed(1)
    exact = float(model.loss(batch).detach())
    torch.manual_seed(1)
    mixed = trainer.Stepper(model, torch.device("cpu"))(batch, progress=0.1)
    assert mixed != exact
    assert mixed == pytest.approx(exact, rel=0.2)
    assert all(weights.grad.isfinite().all() for weights in model.parameters())


@each_starter
def test_a_prediction_depends_on_its_own_window_and_actions_alone(name, untrained, pong, windows):
    model, _ = untrained(name, pong)
    inputs = windows.inputs()
    whole = predict.predict(model, inputs)
    assert whole["states"].shape == (5, 20, 5, 3)
    assert whole["terminals"].shape == (5, 20)
    assert np.array_equal(predict.predict(model, inputs)["states"], whole["states"])
    alone = predict.predict(model, windows.take([3]).inputs())
    assert np.allclose(alone["states"][0], whole["states"][3], atol=1e-4)

    actions = inputs["actions"].copy()
    actions[:, 10:] = 1 - actions[:, 10:]
    steered = predict.predict(model, inputs | {"actions": actions})["terminals"]
    assert np.array_equal(steered[:, :10], whole["terminals"][:, :10])
    assert (steered[:, 10] != whole["terminals"][:, 10]).all()


def test_validation_is_the_track_s_composite(untrained, pong):
    _, batch = untrained("maskgit", pong)
    truth = batch.frames[:, 8:].numpy()
    guess = truth + np.random.default_rng(0).normal(0, [0.1, 0.1, 0.5], truth.shape)
    expected = {
        at: metrics.state_counts(guess[:, at - 1], truth[:, at - 1], batch.mutable.numpy())
        for at in (1, 10, 20)
    }
    validation = trainer.Validation.of(guess, batch)
    assert validation.composite == pytest.approx(states.Score(expected).composite)


def test_a_seed_gives_the_same_weights(train, tmp_path):
    assert train("a", steps=3)["steps"] == train("b", steps=3)["steps"] == 3
    first, second = ((tmp_path / each / predict.WEIGHTS).read_bytes() for each in "ab")
    assert first == second


def test_training_fills_its_seconds_and_ends_within_them(train, monkeypatch):
    spent = []

    def taking(seconds, work):
        return lambda *arguments: spent.append(seconds) or work(*arguments)

    monkeypatch.setattr(trainer, "time", SimpleNamespace(monotonic=lambda: sum(spent)))
    monkeypatch.setattr(trainer.Stepper, "__call__", taking(2, trainer.Stepper.__call__))
    monkeypatch.setattr(trainer, "validate", taking(4, trainer.validate))
    line = train(seconds=40, steps=2, validations=2)
    assert line["steps"] > 2
    assert 30 < line["seconds"] <= 40


def test_the_best_model_is_kept_and_one_exists_from_the_start(train, tmp_path, monkeypatch):
    scores, saved = iter([0.5, 0.9, 0.7]), []

    def validate(model, windows):
        saved.append((tmp_path / "model" / predict.WEIGHTS).read_bytes())
        return trainer.Validation(next(scores), {})

    monkeypatch.setattr(trainer, "validate", validate)
    assert train(steps=6, validations=3)["validation_composite"] == 0.9
    assert len(set(saved)) == 3
    assert (tmp_path / "model" / predict.WEIGHTS).read_bytes() == saved[-1]


def test_a_save_that_fails_leaves_the_last_model_whole(untrained, pong, tmp_path, monkeypatch):
    checkpoint.Checkpoint(untrained("d3pm", pong)[0], tmp_path).save()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    room, write = iter(range(2)), Path.write_bytes

    def filling(path, data):
        if next(room, None) is None:
            raise OSError("No space left on device")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(OSError, match="No space"):
        checkpoint.Checkpoint(untrained("dreamer", pong)[0], tmp_path).save()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_run_that_diverges_says_so(train):
    with pytest.raises(UsageError, match="Lower learning_rate"):
        train(steps=20, learning_rate=1e20)


def test_settings_change_the_preset(tiny):
    presets = tiny("d3pm")[0].presets
    run = options.parse(
        presets, ["--data", ".", "--set", "steps=1e3", "temperature=0", "--set=width=8"]
    )
    assert run.config == replace(presets["small"], steps=1000, temperature=0, width=8)
    assert tuple(presets) == starters.PRESETS


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--set=lr=1", "with a key of steps, .*learning_rate"),
        ("--set=steps=2.5", "a whole number, 1 or more"),
        ("--set=window=8", "a whole number, 9 or more"),
        ("--set=learning_rate=nan", "a number, 0 or more"),
        ("--set=width=33", "multiple of heads=2"),
        ("--set=device=tpu", "one of cpu, cuda, auto"),
        ("--seconds=0", "above 0"),
    ],
)
def test_bad_options_are_refused(argument, message, tiny):
    with pytest.raises(UsageError, match=message):
        options.parse(tiny("d3pm")[0].presets, ["--data", ".", argument])


def test_bad_inputs_are_refused(untrained, pong, windows):
    model, inputs = untrained("dreamer", pong)[0], windows.inputs()
    for wrong, message in (
        ({"states": inputs["states"]}, "no `registry`"),
        (inputs | {"globals": inputs["globals"][:, :7]}, r"`globals` .* must be \[5, 8, 17\]"),
        (inputs | {"states": inputs["states"] * np.nan}, "`states` must hold finite numbers"),
    ):
        with pytest.raises(UsageError, match=message):
            predict.predict(model, wrong)
