"""Finds the things on a plain background, and lets each carry on as it was going.

It never reads an action, so it shows what a model can score without them. Where there is no plain
background, it copies the last frame.

Try it with `worldboard run video-arcade .`
"""

from dataclasses import dataclass

import numpy as np

from worldboard.agent import Episode, rollouts

THRESHOLD = 40
"""The summed distance from the background's colour beyond which a pixel is part of a thing."""
ALIKE = 0.99
"""The cosine between two neighbours' colours beyond which they are parts of one thing."""
MOST_COVERED = 0.4
"""Of a frame. With more than this in things, it has no plain background to move them over."""


@dataclass
class Thing:
    look: np.ndarray
    """A whole frame, less the background, that is zero away from the thing."""
    centre: np.ndarray
    """As x, y."""
    reach: np.ndarray
    """Half its width and height."""
    velocity: np.ndarray


def find_things(frame: np.ndarray) -> list[Thing]:
    look = frame - np.median(frame, axis=(0, 1))
    weight = np.abs(look).sum(axis=-1)
    if (weight > THRESHOLD).mean() > MOST_COVERED:
        return []
    things = []
    for pixels in blobs(weight > THRESHOLD, look):
        xs, ys = pixels.T
        near = np.zeros(weight.shape, bool)
        near[ys, xs] = True
        centre = np.average(pixels, axis=0, weights=weight[ys, xs] - THRESHOLD)
        reach = np.ptp(pixels, axis=0) / 2 + 0.5
        things.append(Thing(look * grown(near)[..., None], centre, reach, np.zeros(2)))
    return things


def blobs(mask: np.ndarray, look: np.ndarray) -> list[np.ndarray]:
    """The x and y of the pixels in each of the largest connected patches of one hue."""
    hues = look / np.maximum(np.linalg.norm(look, axis=-1, keepdims=True), 1)
    left = {(x, y) for y, x in np.argwhere(mask).tolist()}
    found = []
    while left:
        patch = [left.pop()]
        for x, y in patch:
            beside = left & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
            touching = {(u, v) for u, v in beside if hues[v, u] @ hues[y, x] > ALIKE}
            left -= touching
            patch += touching
        if len(patch) >= 4:
            found.append(np.array(patch))
    return sorted(found, key=len, reverse=True)[:24]


def grown(mask: np.ndarray) -> np.ndarray:
    """By a pixel, to take in a thing's faint rim."""
    wide = np.pad(mask, 1)
    beside = [wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:]]
    return np.asarray(np.any([mask, *beside], axis=0))


def track(context: np.ndarray) -> list[Thing]:
    """The things of the last frame, each with its motion since the frame before."""
    things = find_things(context[-1])
    before = find_things(context[-2]) if len(context) > 1 else []
    for thing in things:
        moves = [thing.centre - each.centre for each in before]
        nearest = min(moves, key=lambda move: float(move @ move), default=thing.velocity)
        if 0 < np.linalg.norm(nearest) < thing.reach.max() and explains(thing, nearest, context):
            thing.velocity = nearest
    return things


def explains(thing: Thing, move: np.ndarray, context: np.ndarray) -> bool:
    """Whether it moved as a whole. A centre also shifts when a thing merely changes its shape."""
    change = context[-1].astype(np.float32) - context[-2]
    expected = thing.look - shifted(thing.look, -move)
    return bool(np.abs(change - expected).sum() < np.abs(change).sum())


def coast(thing: Thing, steps: int) -> np.ndarray:
    """Where it is at each step if it keeps its speed, and bounces off the frame's edges."""
    least, most = room(thing)
    straight = thing.centre + np.arange(1, steps + 1)[:, None] * thing.velocity
    span = np.maximum(most - least, 1e-6)
    path: np.ndarray = most - np.abs((straight - least) % (2 * span) - span)
    return path


def room(thing: Thing) -> tuple[np.ndarray, np.ndarray]:
    size = np.array(thing.look.shape[1::-1])
    least, most = thing.reach - 0.5, size - thing.reach - 0.5
    return np.minimum(least, thing.centre), np.maximum(most, thing.centre)


def draw(last: np.ndarray, things: list[Thing], paths: list[np.ndarray], steps: int) -> np.ndarray:
    frames = np.repeat(last[None].astype(np.float32), steps, axis=0)
    for thing, path in zip(things, paths, strict=True):
        if np.allclose(path, thing.centre):
            continue
        for frame, centre in zip(frames, path, strict=True):
            frame += shifted(thing.look, centre - thing.centre) - thing.look
    return frames.round().clip(0, 255).astype(np.uint8)


def shifted(image: np.ndarray, by: np.ndarray) -> np.ndarray:
    """By fractions of a pixel too."""
    for axis, distance in zip((1, 0), by, strict=True):
        whole, part = divmod(float(distance), 1)
        image = np.roll(image, int(whole), axis)
        image = (1 - part) * image + part * np.roll(image, 1, axis)
    return image


def predict(context: np.ndarray, actions: np.ndarray) -> np.ndarray:
    things, steps = track(context), len(actions)
    return draw(context[-1], things, [coast(thing, steps) for thing in things], steps)


if __name__ == "__main__":
    for rollout in rollouts(Episode()):
        rollout.predict(predict(np.asarray(rollout.context), np.array(rollout.actions)))
