//! From the bottom: a verge, four roads, a verge, four streams with logs, and five homes.

use std::ops::Range;

use crate::entity::around;
use crate::spec::{Role, Rules, Shape};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Field, Kind, Spec, World};

const FROG: usize = 0;
const CARS: Range<usize> = 1..13;
const LOGS: Range<usize> = 13..23;
const HOMES: Range<usize> = 23..28;

const ROWS: usize = 11;
const HOP: f32 = 1.0 / ROWS as f32;
/// Each row with traffic, and how many cars or logs it has, in the order of their slots.
const LANES: [(usize, usize); 8] = [
    (9, 3),
    (8, 3),
    (7, 3),
    (6, 3),
    (4, 3),
    (3, 2),
    (2, 3),
    (1, 2),
];
const FROG_RADIUS: f32 = 0.03;
/// Frames from one hop to the next.
const REST: u32 = 3;
const PAUSE: u32 = 6;

const RUN_OVER: Event = Event::collision("run_over", "A car hits the frog.");
const BOARDED: Event = Event::collision("log_ride", "The frog lands on a log, and rides it.");
const DROWNED: Event = Event::new("drowned", "The frog lands in the water.");
const SWEPT_AWAY: Event = Event::new("swept_away", "A log carries the frog off the edge.");
const HOME: Event = Event::new("home_reached", "The frog fills an empty home.");
const MISSED: Event = Event::collision("home_missed", "The frog hits the hedge or a full home.");
const ALL_HOME: Event = Event::new(
    "last_home",
    "The fifth home is filled, which wins the game.",
);

pub static SPEC: Spec = Spec {
    name: "frogger",
    kinds: &[
        Kind::new("frog", 1, Role::Player)
            .drawn(Shape::Disc, (FROG_RADIUS, FROG_RADIUS), [170, 255, 130])
            .with(&[Field::LaneType]),
        Kind::new("car", 12, Role::Hazard)
            .drawn(Shape::Box, (0.036, 0.028), [250, 90, 80])
            .with(&[Field::LaneType])
            .wrapping(),
        Kind::new("log", 10, Role::Carrier)
            .drawn(Shape::Box, (0.12, 0.034), [170, 115, 60])
            .with(&[Field::LaneType])
            .wrapping(),
        Kind::new("home", 5, Role::Goal)
            .drawn(Shape::Box, (0.055, 0.035), [250, 240, 120])
            .with(&[Field::LaneType, Field::Reached])
            .lit_by(Field::Reached),
    ],
    events: &[
        RUN_OVER, BOARDED, DROWNED, SWEPT_AWAY, HOME, MISSED, ALL_HOME, GAME_OVER,
    ],
    moves: &[
        Buttons::NONE,
        Buttons::UP,
        Buttons::UP,
        Buttons::DOWN,
        Buttons::LEFT,
        Buttons::RIGHT,
    ],
    ground: [24, 58, 36],
    patches: &[
        (0.0..1.0, HOP..5.0 * HOP, [20, 44, 104]),
        (0.0..1.0, 6.0 * HOP..10.0 * HOP, [32, 32, 38]),
    ],
    start,
};

/// Numbered as in `lane_type`.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Verge,
    Road,
    River,
    Homes,
}

impl Lane {
    fn of(row: usize) -> Self {
        match row {
            0 => Self::Homes,
            1..=4 => Self::River,
            6..=9 => Self::Road,
            _ => Self::Verge,
        }
    }
}

struct Frogger {
    speeds: [f32; ROWS],
}

fn start(world: &mut World) -> Box<dyn Rules> {
    let (mut speeds, mut slot) = ([0.0; ROWS], CARS.start);
    for (row, count) in LANES {
        let way = if row % 2 == 0 { 1.0 } else { -1.0 };
        speeds[row] = way * world.dice.between(0.005, 0.014);
        let phase = world.dice.between(0.0, 1.0);
        for place in 0..count {
            let x = (place as f32 + phase) / count as f32;
            put(world.spawn(slot, x, 0.0), row);
            world.entities[slot].vx = speeds[row];
            slot += 1;
        }
    }
    let (filled, spared) = (world.dice.between(0.0, 0.8), world.dice.below(HOMES.len()));
    for (place, slot) in HOMES.enumerate() {
        put(world.spawn(slot, 0.1 + 0.2 * place as f32, 0.0), 0);
        world.entities[slot][Field::Reached] =
            (world.dice.chance(filled) && place != spared).into();
    }
    // A careless frog dies within a dozen frames.
    world.lives += 2;
    hatch(world);
    Box::new(Frogger { speeds })
}

fn hatch(world: &mut World) {
    put(world.spawn(FROG, 0.5, 0.0), ROWS - 1);
}

fn put(entity: &mut Entity, row: usize) {
    entity.y = (row as f32 + 0.5) * HOP;
    entity[Field::LaneType] = f32::from(Lane::of(row) as u8);
}

fn row_of(entity: &Entity) -> usize {
    (entity.y / HOP) as usize
}

impl Frogger {
    fn drift(&self, row: usize) -> f32 {
        self.speeds[row] * f32::from(Lane::of(row) == Lane::River)
    }

    /// The frog after one step. It hops along one axis, and not off the field.
    fn moved(&self, frog: &Entity, buttons: Buttons) -> Entity {
        let (mut next, row) = (*frog, row_of(frog));
        next.x += self.drift(row);
        let sideways = next.x + buttons.across() * HOP;
        if buttons.downwards() != 0.0 {
            put(
                &mut next,
                ((row as f32 + buttons.downwards()) as usize).min(ROWS - 1),
            );
        } else if (FROG_RADIUS..1.0 - FROG_RADIUS).contains(&sideways) {
            next.x = sideways;
        }
        (next.vx, next.vy) = (next.x - frog.x, next.y - frog.y);
        next
    }

    fn survives(&self, world: &World, buttons: Buttons) -> bool {
        let mut frog = self.moved(&world.entities[FROG], buttons);
        (1..=REST + 1).all(|frames| {
            let is_safe = peril(world, &frog, frames as f32).is_none();
            frog = self.moved(&frog, Buttons::NONE);
            is_safe
        })
    }
}

impl Rules for Frogger {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        for mover in &mut world.entities[CARS.start..LOGS.end] {
            mover.advance_wrapping();
        }
        let (before, is_ready) = (world.entities[FROG], world.tick());
        if !before.alive {
            if is_ready {
                hatch(world);
            }
            return;
        }
        let hop = buttons.when(is_ready);
        if hop.across() != 0.0 || hop.downwards() != 0.0 {
            world.timer = REST;
        }
        let frog = self.moved(&before, hop);
        world.entities[FROG] = frog;
        if let Some(event) = peril(world, &frog, 0.0) {
            world.lose_life(FROG, PAUSE, event);
        } else if let Some(home) = empty_home(world, &frog) {
            settle(world, home);
        } else if Lane::of(row_of(&frog)) == Lane::River && frog.vy != 0.0 {
            world.note(BOARDED);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        let frog = &world.entities[FROG];
        if !frog.alive || world.timer > 1 {
            return Buttons::NONE;
        }
        let empty = world.entities[HOMES]
            .iter()
            .filter(|home| home[Field::Reached] == 0.0);
        let gaps = empty.map(|home| home.x - frog.x);
        let nearest = gaps.min_by(|a, b| a.abs().total_cmp(&b.abs()));
        let homewards = Buttons::closing(nearest.unwrap_or(0.0), HOP / 2.0).when(row_of(frog) == 1);
        let wishes = [
            Buttons::UP,
            homewards,
            Buttons::NONE,
            Buttons::DOWN,
            Buttons::LEFT,
            Buttons::RIGHT,
        ];
        let safe = wishes.into_iter().find(|&wish| self.survives(world, wish));
        safe.unwrap_or(Buttons::NONE)
    }
}

/// What would kill a frog there, once the traffic has moved on for `frames`.
fn peril(world: &World, frog: &Entity, frames: f32) -> Option<Event> {
    let meets = |slots: Range<usize>, margin: f32| {
        world.entities[slots].iter().any(|other| {
            let gap = around(other.x + other.vx * frames - frog.x);
            other.y == frog.y && gap.abs() < other.half_width + margin
        })
    };
    match Lane::of(row_of(frog)) {
        Lane::Road if meets(CARS, FROG_RADIUS) => Some(RUN_OVER),
        Lane::River if !(FROG_RADIUS..1.0 - FROG_RADIUS).contains(&frog.x) => Some(SWEPT_AWAY),
        Lane::River if !meets(LOGS, 0.0) => Some(DROWNED),
        Lane::Homes if empty_home(world, frog).is_none() => Some(MISSED),
        _ => None,
    }
}

fn empty_home(world: &World, frog: &Entity) -> Option<usize> {
    HOMES.into_iter().find(|&slot| {
        let home = &world.entities[slot];
        home.y == frog.y && (home.x - frog.x).abs() < home.half_width && home[Field::Reached] == 0.0
    })
}

fn settle(world: &mut World, home: usize) {
    world.entities[home][Field::Reached] = 1.0;
    world.entities[FROG].kill();
    world.award(5, HOME);
    world.timer = PAUSE;
    if world.entities[HOMES]
        .iter()
        .all(|home| home[Field::Reached] == 1.0)
    {
        world.win(ALL_HOME);
    }
}
