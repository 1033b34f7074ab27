"""Plays a scene's context once, and then two futures from it."""

import math
from collections.abc import Sequence
from copy import copy

import numpy as np

from worldboard.tracks._dice import Dice
from worldboard.tracks.video._arcade._bodies import FULL, Action
from worldboard.tracks.video._arcade._painter import paint
from worldboard.tracks.video._arcade._scenes import Scene
from worldboard.tracks.video._rollouts import Frames, Rollout

CONTEXT = 4
HORIZON = 20


def film_twins(name: str, scene: Scene, dice: Dice) -> list[Rollout]:
    context = _film(scene, [scene.first_action] * CONTEXT)
    side = dice.sign()
    rollouts = []
    for index, grip in enumerate(scene.grips(dice)):
        actions = _plan(scene.first_action, side if index else -side, grip, dice)
        future = _fork(scene)
        truth = _film(future, actions)
        rollouts.append(
            Rollout(
                f"{name}{index}",
                context,
                (np.array(actions) / FULL).astype(np.float32),
                truth,
                twin_of=f"{name}{1 - index}",
                success=_film(_fork(scene, hopeful=True), actions) if future.failed else None,
            )
        )
    return rollouts


def _plan(first: Action, side: int, last_grip: int, dice: Dice) -> list[Action]:
    """Carry on for a moment, as a hand on a joystick would, and then swerve to one side."""
    x, y, grip = first
    speed = math.isqrt(x * x + y * y)
    swerves_at, turn = dice.between(1, 4), side * dice.between(70, 120)
    straightens_at, loosens_at = swerves_at + dice.between(3, 5), dice.between(0, 2)
    last_speed = dice.between(FULL * 5 // 8, FULL * 7 // 8)
    actions = []
    for step in range(HORIZON):
        if swerves_at <= step < straightens_at:
            x, y = 256 * x - turn * y, 256 * y + turn * x
            speed, length = min(last_speed, speed + FULL // 16), math.isqrt(x * x + y * y)
            x, y = x * speed // length, y * speed // length
        if step >= loosens_at:
            grip = max(last_grip, grip - FULL // 5)
        actions.append((x, y, grip))
    return actions


def _fork(scene: Scene, *, hopeful: bool = False) -> Scene:
    fork = copy(scene)
    fork.bodies, fork.hopeful = [copy(body) for body in scene.bodies], hopeful
    return fork


def _film(scene: Scene, actions: Sequence[Action]) -> Frames:
    moments = []
    for action in actions:
        scene.step(action)
        moments.append([copy(body) for body in scene.bodies])
    return paint(moments, scene.floor, scene.roof)
