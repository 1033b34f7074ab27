//! A runner gathers coins on four tiers. It can jump up through a platform, or drop through it.

mod skill;

use std::ops::Range;

use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Field, Kind, Spec, World};

const RUNNER: usize = 0;
const ENEMIES: Range<usize> = 1..5;
const COINS: Range<usize> = 5..15;
const LIFTS: Range<usize> = 15..17;
const PLATFORMS: Range<usize> = 15..24;
/// The two sides of the pit. The ledges follow.
const GROUND: Range<usize> = 17..19;
/// The platform of each enemy.
const BEATS: [usize; 4] = [18, 19, 20, 23];
const LIFT_RANGES: [(f32, f32); 2] = [(0.08, 0.3), (0.7, 0.92)];

const TIERS: [f32; 4] = [0.95, 0.75, 0.55, 0.35];
const RUN: f32 = 0.024;
const LEAP: f32 = 0.068;
const GRAVITY: f32 = 0.008;
const FASTEST_FALL: f32 = 0.06;
const PAUSE: u32 = 5;

const LANDED: Event = Event::collision("landing", "The runner lands on a platform.");
const COIN: Event = Event::collision("coin_taken", "The runner takes a coin.");
const STOMP: Event = Event::collision(
    "enemy_stomped",
    "The runner lands on an enemy, and bounces.",
);
const CAUGHT: Event = Event::collision("enemy_hit", "An enemy catches the runner.");
const FELL: Event = Event::new("pit_fall", "The runner falls into the pit.");
const ALL_COINS: Event = Event::new("last_coin", "The last coin is taken, which wins the game.");

pub static SPEC: Spec = Spec {
    name: "platformer",
    kinds: &[
        Kind::new("runner", 1, Role::Player)
            .drawn(Shape::Box, (0.022, 0.035), WHITE)
            .with(&[Field::OnGround]),
        Kind::new("enemy", 4, Role::Hazard).drawn(Shape::Box, (0.026, 0.022), [250, 80, 70]),
        Kind::new("coin", 10, Role::Target).drawn(Shape::Disc, (0.018, 0.018), [255, 215, 60]),
        Kind::new("lift", 2, Role::Carrier).drawn(Shape::Box, (0.07, 0.012), [90, 210, 250]),
        Kind::new("platform", 7, Role::Scenery).drawn(Shape::Box, (0.14, 0.012), [90, 180, 100]),
    ],
    events: &[LANDED, COIN, STOMP, CAUGHT, FELL, ALL_COINS, GAME_OVER],
    moves: &[
        Buttons::NONE,
        Buttons::LEFT,
        Buttons::RIGHT,
        Buttons::RIGHT,
        Buttons::DOWN,
        Buttons::JUMP,
        Buttons::LEFT.and(Buttons::JUMP),
        Buttons::RIGHT.and(Buttons::JUMP),
    ],
    ground: [20, 28, 48],
    patches: &[],
    start,
};

struct Platformer {
    standing_on: Option<usize>,
}

fn start(world: &mut World) -> Box<dyn Rules> {
    build(world);
    for (slot, beat) in ENEMIES.zip(BEATS) {
        put_over(world, slot, beat, world.entities[slot].half_height);
        world.entities[slot].vx = world.dice.sign() * world.dice.between(0.008, 0.014);
    }
    for (slot, platform) in COINS.zip((GROUND.start..PLATFORMS.end).cycle().skip(1)) {
        let height = world.dice.between(0.04, 0.13);
        put_over(world, slot, platform, height);
    }
    let mut game = Platformer { standing_on: None };
    game.enter(world);
    Box::new(game)
}

fn build(world: &mut World) {
    for (slot, (least, most)) in LIFTS.zip(LIFT_RANGES) {
        world.entities[slot].place(world.dice.between(least, most), TIERS[2]);
        world.entities[slot].vx = world.dice.sign() * world.dice.between(0.008, 0.014);
    }
    let pit = world.dice.between(0.4, 0.6);
    for (slot, (left, right)) in GROUND.zip([(0.0, pit - 0.07), (pit + 0.07, 1.0)]) {
        world.spawn(slot, (left + right) / 2.0, TIERS[0]).half_width = (right - left) / 2.0;
    }
    let ledges = [(0.25, 1), (0.75, 1), (0.5, 2), (0.25, 3), (0.75, 3)];
    for (slot, (x, tier)) in (GROUND.end..).zip(ledges) {
        world.entities[slot].place(x + world.dice.between(-0.04, 0.04), TIERS[tier]);
        world.entities[slot].half_width =
            world.dice.between(0.1, 0.15) - 0.03 * f32::from(tier == 2);
    }
}

fn put_over(world: &mut World, slot: usize, platform: usize, height: f32) {
    let platform = world.entities[platform];
    let x = platform.x + world.dice.between(-1.0, 1.0) * (platform.half_width - 0.03);
    world.spawn(slot, x, platform.top() - height);
}

/// It turns round rather than pass an end.
fn patrol(entity: &mut Entity, (least, most): (f32, f32)) {
    if !(least..=most).contains(&(entity.x + entity.vx)) {
        entity.vx = -entity.vx;
    }
    entity.advance();
}

impl Platformer {
    fn enter(&mut self, world: &mut World) {
        let y = world.entities[GROUND.start].top() - world.entities[RUNNER].half_height;
        world.spawn(RUNNER, 0.06, y)[Field::OnGround] = 1.0;
        self.standing_on = Some(GROUND.start);
    }

    fn run(&mut self, world: &mut World, buttons: Buttons) {
        let (before, mut runner) = (world.entities[RUNNER], world.entities[RUNNER]);
        let under = self.standing_on;
        let carried = under.map_or(0.0, |slot| world.entities[slot].vx);
        runner.slide(buttons.across() * RUN + carried, 0.0, 0.0);
        let leaps = under.is_some() && buttons.has(Buttons::JUMP);
        runner.vy = (if leaps { -LEAP } else { before.vy } + GRAVITY).min(FASTEST_FALL);
        runner.y = (runner.y + runner.vy).clamp(0.0, 1.0);
        let dropped = under.filter(|slot| buttons.has(Buttons::DOWN) && !GROUND.contains(slot));
        self.standing_on = PLATFORMS.into_iter().find(|&slot| {
            let platform = &world.entities[slot];
            let is_crossed = (before.bottom() - 0.001..=runner.bottom()).contains(&platform.top());
            is_crossed && runner.is_in_line_with(platform) && dropped != Some(slot)
        });
        if let Some(slot) = self.standing_on {
            (runner.y, runner.vy) = (world.entities[slot].top() - runner.half_height, 0.0);
            if under.is_none() {
                world.note(LANDED);
            }
        }
        runner[Field::OnGround] = self.standing_on.is_some().into();
        world.entities[RUNNER] = runner;
    }

    fn meet(&mut self, world: &mut World, feet_before: f32) {
        let runner = world.entities[RUNNER];
        if runner.y == 1.0 {
            return world.lose_life(RUNNER, PAUSE, FELL);
        }
        if let Some(enemy) = world.touching(&runner, ENEMIES) {
            if feet_before > world.entities[enemy].y || runner.bottom() < feet_before {
                return world.lose_life(RUNNER, PAUSE, CAUGHT);
            }
            world.entities[enemy].kill();
            world.award(2, STOMP);
            let runner = &mut world.entities[RUNNER];
            (runner.vy, runner[Field::OnGround], self.standing_on) = (-0.6 * LEAP, 0.0, None);
        }
        while let Some(coin) = world.touching(&runner, COINS) {
            world.entities[coin].kill();
            world.award(1, COIN);
        }
        if world.are_all_dead(COINS) {
            world.win(ALL_COINS);
        }
    }
}

impl Rules for Platformer {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        for (slot, range) in LIFTS.zip(LIFT_RANGES) {
            patrol(&mut world.entities[slot], range);
        }
        for (slot, beat) in ENEMIES.zip(BEATS) {
            let Entity { x, half_width, .. } = world.entities[beat];
            let reach = half_width - world.entities[slot].half_width;
            patrol(&mut world.entities[slot], (x - reach, x + reach));
        }
        let before = world.entities[RUNNER];
        if before.alive {
            self.run(world, buttons);
            self.meet(world, before.bottom());
        } else if world.tick() {
            self.enter(world);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        skill::choose(world, self.standing_on)
    }
}
