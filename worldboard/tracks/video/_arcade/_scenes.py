"""The scenes. In each, the actions steer a white body, and all else follows from what is seen."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, Self

from worldboard.tracks._dice import Dice
from worldboard.tracks.video._arcade._bodies import FULL, PIXEL, Action, Body, Colour

WHITE = (250, 250, 250)
BRIGHT = ((255, 210, 60), (90, 230, 250), (120, 250, 120), (255, 140, 220), (255, 160, 90))
RUST = (250, 70, 60)


class Scene(ABC):
    name: ClassVar[str]
    floor: ClassVar[Colour]
    top_speed: ClassVar[int]
    """Of the steered body, under an action of 1."""

    bodies: list[Body]
    """The steered one, the scene's own, and a drifter."""
    first_action: Action
    """Held throughout the context."""
    roof = range(0)
    hopeful = False
    """Set it, and nothing fails: the future is the success that a model might hope for."""
    failed = False

    @abstractmethod
    def __init__(self, dice: Dice, troubled: bool) -> None:
        """A `troubled` scene is set up so that something may fail."""

    @classmethod
    def set_up(cls, dice: Dice, troubled: bool) -> Self:
        while not (scene := cls(dice, troubled))._is_fair():
            pass
        return scene

    @abstractmethod
    def step(self, action: Action) -> None: ...

    def grips(self, dice: Dice) -> tuple[int, int]:
        """Where the third action ends up, in each of two futures."""
        return 0, 0

    def _start(self, dice: Dice, x: int, y: int, radius: int, heading: tuple[int, int]) -> Body:
        self.first_action = (*heading, 0)
        vx, vy = (each * self.top_speed // FULL for each in heading)
        return Body(_near(dice, x), _near(dice, y), radius * PIXEL, WHITE, vx, vy)

    def _add_drifter(self, dice: Dice, colour: Colour) -> None:
        x, y = (dice.between(9 * PIXEL, 55 * PIXEL) for _ in "xy")
        self.bodies.append(Body(x, y, 7 * PIXEL, colour, *_heading(dice, dice.between(110, 170))))

    def _is_fair(self) -> bool:
        """The drifter is in plain sight, and heads roughly for the steered body."""
        steered, other, drifter = self.bodies
        closing = (steered.x - drifter.x) * drifter.vx + (steered.y - drifter.y) * drifter.vy
        return (
            closing > 2000 * PIXEL
            and min(drifter.clearance(steered), drifter.clearance(other)) > 5 * PIXEL
            and all(abs(drifter.x - column * PIXEL) > 10 * PIXEL for column in self.roof)
        )


class Push(Scene):
    """A pusher runs into a puck, which slides away. A red puck is bolted down, and stops it."""

    name, floor, top_speed = "push", (28, 34, 48), 250

    def __init__(self, dice: Dice, troubled: bool) -> None:
        colours = dice.shuffled(BRIGHT)
        x, y = _heading(dice, dice.between(32, 40))
        pusher = self._start(dice, 32 - x // 5, 32 - y // 5, 8, (x, y))
        puck = Body(pusher.x, pusher.y, 7 * PIXEL, RUST if troubled else colours[0])
        ahead = dice.between(3 * PIXEL, 7 * PIXEL // 2)
        apart, length = ahead - puck.clearance(pusher), math.isqrt(x * x + y * y)
        puck.x, puck.y = puck.x + x * apart // length, puck.y + y * apart // length
        self.bodies = [pusher, puck]
        self._add_drifter(dice, colours[1])

    def step(self, action: Action) -> None:
        pusher, puck, drifter = self.bodies
        pusher.steer(action, self.top_speed)
        pusher.move(bounce=0)
        if puck.colour == RUST and not self.hopeful:
            self.failed |= pusher.clearance(puck) < 0
            pusher.rebound(puck, bounce=0)
        else:
            puck.rebound(pusher, bounce=80)
            puck.vx, puck.vy = _slowed(puck.vx), _slowed(puck.vy)
            puck.move()
        drifter.move()
        drifter.rebound(pusher)
        drifter.rebound(puck)


class Carry(Scene):
    """A magnet carries a load, which falls once the grip is under a half."""

    name, floor, top_speed = "carry", (44, 30, 40), 230
    _GRAVITY = 32

    def __init__(self, dice: Dice, troubled: bool) -> None:
        colours, side = dice.shuffled(BRIGHT), dice.sign()
        heading = (side * dice.between(30, 40), dice.between(-10, 10))
        magnet = self._start(dice, 32 - 6 * side, 22, 8, heading)
        self.first_action = (*heading, FULL)
        self._troubled = troubled
        self.bodies = [magnet, Body(0, 0, 6 * PIXEL, colours[0])]
        self._hang()
        self._add_drifter(dice, colours[1])

    def grips(self, dice: Dice) -> tuple[int, int]:
        firm = [dice.between(FULL * 5 // 8, FULL) for _ in range(2)]
        weak = dice.between(0, FULL // 4)
        first, second = dice.shuffled([firm[0], weak if self._troubled else firm[1]])
        return first, second

    def step(self, action: Action) -> None:
        magnet, load, drifter = self.bodies
        magnet.steer(action, self.top_speed)
        magnet.move(bounce=0)
        self.failed |= action[2] < FULL // 2 and not self.hopeful
        if self.failed:
            load.vy += self._GRAVITY
            load.move(bounce=50)
            load.rebound(magnet, bounce=0)
        else:
            self._hang()
        drifter.move()
        drifter.rebound(magnet)
        drifter.rebound(load)

    def _hang(self) -> None:
        magnet, load = self.bodies[:2]
        load.x, load.y = magnet.x, magnet.y + magnet.radius + load.radius + 2 * PIXEL
        load.vx, load.vy = magnet.vx, magnet.vy


class Tunnel(Scene):
    """A marble rolls under a roof, is wholly hidden, and comes out on the other side."""

    name, floor, top_speed = "tunnel", (26, 42, 36), 240

    def __init__(self, dice: Dice, troubled: bool) -> None:
        colours, side = dice.shuffled(BRIGHT), dice.sign()
        middle = 32 + 12 * side
        self.roof = range(middle - 5, middle + 5)
        rover = self._start(dice, 32 - 12 * side, 32, 8, _heading(dice, dice.between(32, 40)))
        speed, edge = dice.between(240, 280), dice.sign()
        marble = Body(
            middle * PIXEL - side * speed * dice.between(13, 15),
            _near(dice, 32 + 22 * edge),
            4 * PIXEL,
            colours[0],
            side * speed,
            dice.between(-30, 30),
        )
        self.bodies = [rover, marble]
        self._add_drifter(dice, colours[1])

    def step(self, action: Action) -> None:
        rover, *rolling = self.bodies
        rover.steer(action, self.top_speed)
        rover.move(bounce=0)
        for body in rolling:
            body.move()
            body.rebound(rover)
        marble, drifter = rolling
        drifter.rebound(marble)


SCENES = (Push, Carry, Tunnel)


def _heading(dice: Dice, length: int) -> tuple[int, int]:
    """A vector of about this length, in any direction."""
    while True:
        x, y = dice.between(-1000, 1000), dice.between(-1000, 1000)
        if 300 <= (norm := math.isqrt(x * x + y * y)) <= 1000:
            return x * length // norm, y * length // norm


def _near(dice: Dice, pixel: int) -> int:
    return pixel * PIXEL + dice.between(-3 * PIXEL, 3 * PIXEL)


def _slowed(speed: int) -> int:
    loss = abs(speed) // 32
    return speed - loss if speed > 0 else speed + loss
