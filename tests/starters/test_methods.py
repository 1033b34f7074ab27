"""Each starter is its method: these hold the mathematics to the papers' definitions."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="`make test` installs PyTorch")

from worldboard.starters import d3pm, dreamer, maskgit  # noqa: E402
from worldboard.starters.scales import Channel, Scales  # noqa: E402
from worldboard.starters.tokens import Tokenizer  # noqa: E402
from worldboard.starters.world_model import sample  # noqa: E402

pytestmark = pytest.mark.usefixtures("tiny")


def close(actual, expected, tolerance=1e-5):
    return torch.allclose(actual, torch.as_tensor(expected, dtype=actual.dtype), atol=tolerance)


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)

    def recorded(*arguments):
        calls.append((arguments, result := real(*arguments)))
        return result

    monkeypatch.setattr(owner, name, recorded)
    return calls


def past_of(model, batch):
    return model.past(batch.frames[:, :8], model.embed.controls(batch)[:, :8], batch)


def test_samples_follow_their_distribution():
    drawn = sample(torch.tensor([0.0, 0.7, 0.0, 0.3, 0.0]).expand(20_000, -1))
    assert set(drawn.tolist()) == {1, 3}
    assert close((drawn == 1).float().mean(), 0.7, 0.015)


def test_both_dreamers_have_32_variables_of_32_classes():
    assert {(each.variables, each.classes) for each in dreamer.Dreamer.presets.values()} == {
        (32, 32)
    }


def test_unimix_leaves_no_class_impossible():
    probabilities = dreamer.mixed(torch.tensor([500.0, 0, 0, 0]), 0.01)
    assert close(probabilities, [0.9925, 0.0025, 0.0025, 0.0025])


def test_latent_samples_are_one_hot_with_the_gradient_of_their_probabilities():
    probabilities = torch.randn(3, 32, 32).softmax(-1).requires_grad_()
    drawn, pull = dreamer.straight_through(probabilities), torch.randn(3, 32, 32)
    (drawn * pull).sum().backward()
    assert set(drawn.flatten().tolist()) == {0, 1}
    assert (drawn.sum(-1) == 1).all()
    assert close(probabilities.grad, pull)


def test_kl_balancing_weighs_the_prior_and_the_posterior_apart():
    logits = torch.randn(2, 4, 32, 32, requires_grad=True)
    plain = torch.distributions.kl_divergence(
        *(torch.distributions.Categorical(logits=each) for each in logits)
    )
    [expected] = torch.autograd.grad(plain.sum(-1).mean(), logits)
    dreamer.balanced_kl(*logits.softmax(-1), dreamer.DreamerConfig()).backward()
    assert close(logits.grad[0], 0.1 * expected[0], 1e-6)
    assert close(logits.grad[1], 0.5 * expected[1], 1e-6)


def test_a_kl_within_the_free_nats_pulls_on_nothing():
    logits = (0.05 * torch.randn(2, 4, 32, 32)).requires_grad_()
    loss = dreamer.balanced_kl(*logits.softmax(-1), dreamer.DreamerConfig())
    loss.backward()
    assert close(loss, 0.6)
    assert not logits.grad.any()


def test_dreamer_follows_the_posterior_over_the_context_and_then_the_prior(
    untrained, pong, monkeypatch
):
    model, batch = untrained("dreamer", pong)
    posteriors, priors, draws = (
        calls_of(monkeypatch, model.rssm, name) for name in ("posterior", "prior", "draw")
    )
    model.rollout(replace(batch, frames=batch.frames[:, :8]), torch.Generator())
    assert (len(posteriors), len(priors)) == (8, 20)
    for (drawn_from, _), (_, distribution) in zip(draws, posteriors + priors, strict=True):
        assert drawn_from[0] is distribution


def test_the_transformer_sees_no_later_frame(untrained, pong):
    model, batch = untrained("ar_transformer", pong)
    x = torch.randn(4, 12, 5, 16)
    changed = x.clone()
    changed[:, 6, 0] = torch.randn(4, 16)
    difference = (model(x, batch.present)[0] - model(changed, batch.present)[0]).abs().amax((0, 3))
    assert not difference[:6].any()
    assert (difference[6:] > 1e-6).all()


def test_a_cached_rollout_equals_the_transformer_run_on_its_own_frames(untrained, pong):
    model, batch = untrained("ar_transformer", pong)
    predicted, _ = model.rollout(replace(batch, frames=batch.frames[:, :8]), None)
    frames = torch.cat([batch.frames[:, :8], predicted[:, :-1]], 1)
    given = model.embed.identity(batch)[:, None] + model.embed.controls(batch)[:, :, None]
    x, _ = model(model.embed(frames) + given, batch.present)
    again = model.head.next_frame(x[:, 7:], frames[:, 6:-1], frames[:, 7:], batch.mutable[:, None])
    assert not close(predicted[:, -1], frames[:, 7])
    assert close(predicted, again, 1e-4)


def test_the_forward_process_follows_the_cosine_schedule_to_uniform_noise():
    chain = d3pm.Chain(size=5, steps=6)
    signal = [math.cos((t / 6 + 0.008) / 1.008 * math.pi / 2) ** 2 for t in range(7)]
    for t in range(7):
        kept = signal[t] / signal[0]
        assert close(chain.cumulative[t], kept * torch.eye(5) + (1 - kept) / 5)
        assert close(chain.single[t].sum(-1), 1)
    assert close(chain.cumulative[6], 0.2)
    noisy = chain.corrupt(torch.full((1, 20_000), 3), torch.tensor([2]))
    assert close(noisy.flatten().bincount() / 20_000, chain.cumulative[2, 3], 0.015)


@pytest.mark.parametrize("t", [1, 2, 4])
def test_the_posterior_equals_bayes_rule_over_every_path(t):
    chain = d3pm.Chain(size=3, steps=4)
    joint = torch.zeros(3, 3, 3)  # x0, x_t, x_t-1
    for path in itertools.product(range(3), repeat=t + 1):
        steps = (chain.single[at + 1, path[at], path[at + 1]] for at in range(t))
        joint[path[0], path[-1], path[-2]] += math.prod(steps)
    belief = torch.tensor([0.6, 0.3, 0.1])
    expected = torch.einsum("a,abc->bc", belief, joint / joint.sum(-1, keepdim=True))
    actual = chain.posterior(belief.expand(1, 3, 3), torch.arange(3)[None], torch.tensor([t]))
    assert close(actual[0], expected)


def test_the_bound_is_zero_for_a_perfect_model_and_ends_in_the_likelihood():
    chain, t = d3pm.Chain(size=5, steps=4), torch.arange(1, 5)
    clean, noisy = torch.randint(5, (2, 4, 9))
    guess = torch.randn(4, 9, 5)
    assert close(chain.bound(50 * torch.eye(5)[clean], clean, noisy, t), 0)
    bound = chain.bound(guess, clean, noisy, t)
    assert (bound > 0).all()
    assert close(bound[0], torch.nn.functional.cross_entropy(guess[0], clean[0], reduction="none"))


def test_reverse_sampling_visits_every_step_from_the_last(untrained, pong, monkeypatch):
    model, batch = untrained("d3pm", pong, diffusion_steps=5)
    posteriors = calls_of(monkeypatch, model.chains[0], "posterior")
    denoised = calls_of(monkeypatch, model, "logits")
    model.generate(past_of(model, batch), torch.Generator())
    assert [int(arguments[2][0]) for arguments, _ in posteriors] == [5, 4, 3, 2]
    assert len(denoised) == 5
    assert not torch.equal(denoised[0][0][1], denoised[-1][0][1])


def test_maskgit_keeps_the_most_confident_tokens_on_a_cosine_schedule(untrained, pong, monkeypatch):
    model, batch = untrained("maskgit", pong)
    batch = replace(batch, mutable=torch.ones_like(batch.mutable))
    proposals = calls_of(monkeypatch, model, "propose")
    final = model.generate(past_of(model, batch), torch.Generator())
    masks = [arguments[2] for arguments, _ in proposals] + [torch.zeros_like(final, dtype=bool)]
    assert [int(mask[0].sum()) for mask in masks] == [15, 13, 10, 5, 0]
    for (hidden, left), (_, (drawn, confidence)) in zip(
        itertools.pairwise(masks), proposals, strict=True
    ):
        settled = hidden & ~left
        assert not (left & ~hidden).any()
        assert torch.equal(final[settled], drawn[settled])
        assert (confidence[0][left[0]] <= confidence[0][settled[0]].min()).all()


def test_maskgit_trains_on_a_cosine_share_of_the_mutable_tokens(untrained, pong, monkeypatch):
    model, batch = untrained("maskgit", pong, frames=9)
    masks = calls_of(monkeypatch, maskgit, "lowest")
    for _ in range(40):
        model.loss(batch)
    hidden = torch.cat([mask for _, mask in masks])
    assert not hidden[:, ~batch.mutable[0]].any()
    counts = hidden.sum((1, 2)).float()
    expected = np.ceil(9 * np.cos(np.linspace(0, np.pi / 2, 10_000))).mean()
    assert counts.min() >= 1
    assert counts.mean() == pytest.approx(expected, abs=0.6)


def test_tokens_keep_grid_moves_wraps_and_deaths_exactly():
    time = np.arange(60)
    frames = np.stack([time % 20 / 20, time // 7 % 2 / 20, time % 11 > 0], -1).astype(np.float32)
    channels = [Channel.measure(at, frames[:-1, at], frames[1:, at], 16) for at in range(3)]
    tokenizer = Tokenizer(Scales(1, channels, None, None, None))
    before, after = torch.from_numpy(frames[:-1]), torch.from_numpy(frames[1:])
    assert channels[0].step == pytest.approx(0.05)
    assert close(
        tokenizer.decode(before, tokenizer.encode(before, after), torch.ones(59) > 0), after
    )
